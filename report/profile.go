package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
)

// ProfileOptions say how much of a profile is shown.
type ProfileOptions struct {
	Items bool           // list every item
	All   bool           // trim no table
	Zone  *time.Location // nil means UTC
}

// The lengths to which the parts of a profile are trimmed, so that it stays within a few screens.
const (
	shownWindows   = 12
	shownRoles     = 4
	shownSources   = 10
	shownHeaviest  = 8
	shownStretches = 3
	shownFindings  = 10
)

// A profileDocument builds the Document of one run.
type profileDocument struct {
	*Document
	run     *profile.Profile
	options ProfileOptions
	names   map[*profile.Window]string
}

// Profile returns where one run's tokens and money went.
func Profile(p *profile.Profile, o ProfileOptions) *Document {
	d := profileDocument{
		Document: newDocument(cmp.Or(p.Title, "Run "+p.ShortID())),
		run:      p,
		options:  o,
		names:    windowNames(p),
	}
	d.toPprof = func(w io.Writer) error { return writePprof(w, p) }
	d.toJSON = d.json
	d.scaleDollars(p.Cost.Value)
	d.Warn(p.Warnings...)
	if p.SnapshotsOnly() {
		d.subtitle = p.Main().Model
		d.addSnapshots()
		return d.Document
	}

	if ledger.IsUsageExport(p.Session) {
		d.addStatement()
		return d.Document
	}

	client := strings.TrimSpace(string(p.Client) + " " + p.Version)
	d.subtitle = joinNonEmpty(", ", describeRun(p, o.Zone), client, plural(p.TurnCount, "turn"), p.Project)
	d.addSummary()
	d.addTimeline("Size of each window", p, scaleToFit(p))
	shown, rest := d.chooseWindows()
	d.addWindows(shown, rest)
	d.addDelegations(shown)
	d.addSources()
	d.addHeaviest()
	d.addStretches()
	if o.Items {
		d.addItems()
	}
	d.addQuality()
	return d.Document
}

func (d profileDocument) json(e envelope) jsonDocument {
	run := newRunJSON(d.run)
	if d.options.Items {
		for i, w := range d.run.Windows {
			run.Windows[i].Items = newItemsJSON(d.run, w)
		}
	}
	return oneRunJSON{envelope: e, Run: run}
}

func (d profileDocument) rowsToShow(n, limit int) int { return rowsToShow(n, limit, d.options.All) }

// rowsToShow returns how many of n rows are shown. One row over the limit is
// shown too, since to say that it is hidden would take as much room.
func rowsToShow(n, limit int, all bool) int {
	if all || n <= limit+1 {
		return n
	}
	return limit
}

func (d profileDocument) addSummary() {
	p := d.run
	main := p.Main()
	var waiting string
	elapsed := d.seconds(p.Elapsed).text
	if p.Waiting.Value > 0 {
		waiting = "and " + d.seconds(p.Waiting).text + " of waiting"
		elapsed += " (" + waiting + ")"
	}
	d.add(tiles{
		{
			Label: "Cost at list price",
			Value: d.dollars(p.Cost).text,
			Note:  d.compact(p.Processed).text + " tokens processed",
		},
		{
			Label: "Main window growth",
			Value: d.compact(main.Growth).text,
			Note:  "peak " + d.compact(main.Peak).text + " " + sizeUnit(p),
		},
		{
			Label: "Elapsed time",
			Value: d.seconds(p.Elapsed).text,
			Note:  cmp.Or(waiting, "wall time "+d.seconds(p.Wall).text),
		},
	})
	d.say(lead, "Cost %s at list price, elapsed time %s, main window growth %s.",
		d.dollarsAndLikely(p.Cost), elapsed, d.size(p, main.Growth))
	switch delegations := p.Delegations(); {
	case len(delegations) == 1:
		d.say(plain, "%s", d.delegationSentence(p, delegations[0]))
	case len(delegations) > 1:
		d.say(plain, "%s", d.allDelegationsSentence(p))
	}
	d.say(plain, "%s", d.missesSentence(p.Misses(), p.Cost))
	if readings, ok := p.Readings(); ok {
		d.say(aside, "%s", d.readingsSentence(readings))
	}
	if p.ClientUSD != nil {
		d.say(aside, "%s", d.clientCostSentence(p))
	}
}

// addQuality adds what the run found, and what it broke.
func (d profileDocument) addQuality() {
	p := d.run
	shown := d.rowsToShow(len(p.Findings), shownFindings)
	t := findingsTable(p.Findings[:shown])
	t.title = "Findings"
	if shown < len(p.Findings) {
		t.note = fmt.Sprintf("These are %d of %d; --all shows every one.", shown, len(p.Findings))
	}
	d.addTable(t)

	d.add(blankLine{})
	d.addAlerts(p, "", d.options.Zone)
	if p.UnseenCommands > 0 && len(p.Delegations()) > 0 {
		commands := plural(p.UnseenCommands, "shell command")
		d.say(aside, "%s could have written unseen by the defect detectors.", commands)
	}
	d.suggestJudging(p, "this run")
}
