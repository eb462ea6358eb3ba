package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// ProfileOptions say how much of a profile is shown.
type ProfileOptions struct {
	Items  bool           // list every item
	All    bool           // trim no table
	Zone   *time.Location // nil means UTC
	Prices *price.Table
}

// The lengths to which the parts of a profile are trimmed, so that it stays within a few screens.
const (
	shownWindows  = 12
	shownRoles    = 4
	shownSources  = 10
	shownHeaviest = 8
	shownPhases   = 3
	shownFindings = 10
)

// A profilePage builds the Page of one run.
type profilePage struct {
	*Page
	run     *profile.Profile
	misses  charge.Misses
	options ProfileOptions
	names   map[*profile.Window]string
}

// Profile returns where one run's tokens and money went.
func Profile(p *profile.Profile, o ProfileOptions) *Page {
	run := measureRun(p)
	d := profilePage{
		Page:    newPage(cmp.Or(p.Title, "Run "+p.ShortID())),
		run:     p,
		misses:  run.Misses,
		options: o,
		names:   windowNames(p),
	}
	d.Pprof = func(w io.Writer) error { return writePprof(w, p) }
	if o.Items {
		p.ListItems()
	}
	d.ScaleDollars(p.Cost.Value)
	advised := d.adviseOnRun(p, o.Prices)
	d.Result = struct {
		oneRun
		Advice []runAdvice `doc:"advice"`
	}{oneRun{Run: run}, advised}
	d.Warn(p.Warnings...)
	if p.SnapshotsOnly() {
		d.Subtitle = p.Main().Model
		d.addSnapshots()
		return d.Page
	}

	if ledger.IsUsageExport(p.Session) {
		d.addUsageExport()
		return d.Page
	}

	client := strings.TrimSpace(string(p.Client) + " " + p.Version)
	d.Subtitle = show.JoinNonEmpty(", ", describeRun(p, o.Zone), client, show.Plural(cmp.Or(len(p.ByTurn), p.TurnCount), "turn"), p.Project)
	d.addSummary()
	d.addPicture("What filled the windows", panelOf("", p))
	d.addRunAdvice(advised)
	d.addTurns()
	shown, rest := d.chooseWindows()
	d.addWindows(shown, rest)
	d.addDelegations(shown)
	d.addSources()
	d.addStartUp()
	d.addHeaviest()
	d.addReading()
	if o.Items {
		d.addItems()
	}
	d.addQuality()
	return d.Page
}

func (d profilePage) rowsToShow(n, limit int) int { return rowsToShow(n, limit, d.options.All) }

// rowsToShow returns how many of n rows are shown. One row over the limit is
// shown too, since to say that it is hidden would take as much room.
func rowsToShow(n, limit int, all bool) int {
	if all || n <= limit+1 {
		return n
	}
	return limit
}

func (d profilePage) addSummary() {
	p := d.run
	main := p.Main()
	var waiting string
	elapsed := d.Seconds(p.Elapsed).Text
	if p.Waiting.Value > 0 {
		waiting = "and " + d.Seconds(p.Waiting).Text + " of waiting"
		elapsed += " (" + waiting + ")"
	}
	d.Add(doc.Tiles{
		{
			Label: "Cost at list price",
			Value: d.Dollars(p.Cost).Text,
			Note:  d.Compact(p.Processed).Text + " tokens processed",
		},
		{
			Label: "Main window growth",
			Value: d.Compact(main.Growth).Text,
			Note:  "peak " + d.Compact(main.Peak).Text + " " + sizeUnit(p),
		},
		{
			Label: "Elapsed time",
			Value: d.Seconds(p.Elapsed).Text,
			Note:  cmp.Or(waiting, "wall time "+d.Seconds(p.Wall).Text),
		},
	})
	d.Say(doc.Lead, "Cost %s at list price, elapsed time %s, main window growth %s.",
		d.DollarsAndLikely(p.Cost), elapsed, d.size(p, main.Growth))
	d.Say(doc.Plain, "%s", d.resendingSentence(p))
	d.Say(doc.Plain, "%s", d.missesSentence(d.misses, p.Cost))
	switch delegations := p.Delegations(); {
	case len(delegations) == 1:
		d.Say(doc.Plain, "%s", d.delegationSentence(p, delegations[0]))
	case len(delegations) > 1:
		d.Say(doc.Plain, "%s", d.allDelegationsSentence(p))
	}
	d.addWhatIf(p)
	if readings, ok := p.Reconcile(); ok {
		d.Say(doc.Aside, "%s", d.readingsSentence(readings))
	}
	if p.ClientUSD != nil {
		d.Say(doc.Aside, "%s", d.clientCostSentence(p))
	}
}

// addQuality adds what the run found, and what it broke.
func (d profilePage) addQuality() {
	p := d.run
	shown := d.rowsToShow(len(p.Findings), shownFindings)
	t := findingsTable(p.Findings[:shown])
	t.Title = "Findings"
	if shown < len(p.Findings) {
		t.Note = fmt.Sprintf("These are %d of %d; --all shows every one.", shown, len(p.Findings))
	}
	d.AddTable(t)

	d.Add(doc.BlankLine{})
	d.addAlerts(p, "", d.options.Zone)
	if p.UnseenCommands > 0 && len(p.Delegations()) > 0 {
		commands := show.Plural(p.UnseenCommands, "shell command")
		d.Say(doc.Aside, "%s could have written unseen by the defect detectors.", commands)
	}
	d.suggestJudging(p, "this run")
}
