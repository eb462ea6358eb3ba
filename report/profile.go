package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// ProfileOptions say how much of a profile is shown.
type ProfileOptions struct {
	Items bool // list every item
	All   bool // trim no table
	Zone  *time.Location
}

// The lengths to which the tables of a profile are trimmed.
const (
	shownWindows   = 12
	shownRoles     = 4
	shownSources   = 10
	shownHeaviest  = 8
	shownStretches = 3
	shownFindings  = 10
)

type profileDocument struct {
	*Document
	ProfileOptions
	p     *measure.Profile
	names map[*measure.Window]string
	unit  string // as a column's name
}

// Profile returns where one run's tokens and money went.
func Profile(p *measure.Profile, o ProfileOptions) *Document {
	d := profileDocument{newDocument(cmp.Or(p.Title, "Run "+p.ShortID())), o, p, windowNames(p), "Tokens"}
	if d.profile = p; p.Lines {
		d.unit = "Lines"
	}
	d.scaleDollars(p.Cost.Value)
	d.Warn(p.Warnings...)
	d.data = runData(p, o.Items)
	if p.SnapshotsOnly() {
		d.snapshots()
		return d.Document
	}
	facts := []string{describeRun(p, o.Zone), strings.TrimSpace(string(p.Client) + " " + p.Version), plural(p.TurnCount, "turn"), p.Project}
	d.subtitle = strings.Join(slices.DeleteFunc(facts, func(s string) bool { return s == "" }), ", ")
	d.summary()
	d.add(timelines([]string{""}, p)...)
	shown := d.windows()
	d.delegations(shown)
	d.sources()
	d.heaviest()
	d.stretches()
	if o.Items {
		d.items()
	}
	d.quality()
	return d.Document
}

// limit returns how many of n rows are shown.
func (d profileDocument) limit(n, most int) int {
	if d.All || n == most+1 {
		return n
	}
	return min(n, most)
}

func (d profileDocument) summary() {
	p, main := d.p, d.p.Main()
	d.add(tiles{
		{"Cost at list price", d.dollars(p.Cost).text, d.compact(p.Processed).text + " tokens processed"},
		{"Main window growth", d.compact(main.Growth).text, "peak " + d.compact(main.Peak).text + " " + unitOf(p) + "s"},
		{"Elapsed time", d.seconds(p.Elapsed).text, "wall time " + d.seconds(p.Wall).text},
	})
	d.say(lead, "Cost %s at list price, elapsed time %s, main window growth %s %ss.",
		d.dollars(p.Cost).text, d.seconds(p.Elapsed).text, d.count(main.Growth).text, unitOf(p))
	if all := p.Delegations(); len(all) == 1 {
		d.say(plain, "%s", d.payback(p, all[0]))
	} else if len(all) > 1 {
		d.say(plain, "%s", d.summarize(p))
	}
	if p.ClientUSD != nil {
		d.say(aside, "%s", cmp.Or(d.clientGap(p), "The client's own total is the same."))
	}
}

// windows adds the tree, and returns the windows in it: all, or the dearest with their parents.
func (d profileDocument) windows() []*measure.Window {
	p := d.p
	ranked := slices.Clone(p.Windows[1:])
	slices.SortStableFunc(ranked, func(a, b *measure.Window) int { return cmp.Compare(b.Cost.Value, a.Cost.Value) })
	keep := map[string]bool{transcript.MainID: true}
	for _, w := range ranked[:d.limit(len(ranked), shownWindows)] {
		keep[w.ID] = true
	}
	for _, w := range slices.Backward(p.Windows) {
		keep[w.Parent] = keep[w.Parent] || keep[w.ID]
	}
	t := &table{title: "Windows", columns: []column{
		{name: "Role", kind: prose}, {name: "Model", kind: path, spare: true}, {name: "Reqs", kind: figure}, {name: "Start-up", kind: figure},
		{name: "Peak", kind: figure}, {name: "Time", kind: figure}, {name: "Cost", kind: figure}, {kind: barOnly},
	}}
	var shown, rest []*measure.Window
	for _, w := range p.Windows {
		if !keep[w.ID] {
			rest = append(rest, w)
			continue
		}
		_, bar := share(w.Cost.Value, p.Cost.Value)
		elapsed := d.seconds(w.Elapsed)
		if w.Kind == transcript.Side {
			elapsed = notApplicable
		}
		shown, t.rows = append(shown, w), append(t.rows, []cell{
			{text: d.names[w], indent: w.Depth}, text(strings.TrimPrefix(w.Model, "claude-")), d.count(requestsOf(w.Usage)),
			d.compact(w.Opening), d.compact(w.Peak), elapsed, d.dollars(w.Cost), bar,
		})
	}
	for _, group := range byRole(rest) {
		var requests, cost measure.Sum
		for _, w := range group {
			requests.Add(requestsOf(w.Usage))
			cost.Add(w.Cost)
		}
		_, bar := share(cost.Amount().Value, p.Cost.Value)
		name := cell{text: fmt.Sprintf("%d more %s", len(group), group[0].Role), indent: 1}
		t.rows = append(t.rows, []cell{name, {}, d.count(requests.Amount()), {}, {}, {}, d.dollars(cost.Amount()), bar})
		t.note = "The dearest windows are shown; --all shows every one."
	}
	d.add(t)
	return shown
}

func requestsOf(u *measure.Usage) measure.Amount {
	if u == nil || u.Requests == 0 && u.Uncounted {
		return measure.Amount{}
	}
	return reported(u.Requests).Floor(u.Uncounted)
}

func (d profileDocument) delegations(shown []*measure.Window) {
	t := &table{title: "Delegations, in " + unitOf(d.p) + "s", columns: []column{
		{name: "Role", kind: prose}, {name: "Intake", kind: figure}, {name: "Brief", kind: figure}, {name: "Returned", kind: figure},
		{name: "Kept out", kind: figure}, {name: "Re-read", kind: figure}, {name: "Even at", kind: figure}, {name: "Made", kind: figure},
	}}
	for _, w := range shown {
		if !w.Kind.Delegated() {
			continue
		}
		breakEven, made := d.count(w.Inline.BreakEven), cell{}
		if w.Inline.Modelled() {
			made = integer(w.Inline.Followed)
			t.note = "Even at: the later requests after which delegating is cheaper than working inline. Made: those that followed. " +
				"The model assumes the same reads, result and later conversation, and a warm cache."
		}
		if w.Inline.Never {
			breakEven = cell{text: "never", raw: "never", basis: string(measure.Modelled)}
		} else if w.Inline.Overflows {
			breakEven = cell{text: "no room", raw: "no room", basis: string(measure.Modelled)}
		}
		t.rows = append(t.rows, []cell{
			{text: d.names[w], indent: w.Depth - 1}, d.compact(w.Intake), d.compact(w.Brief), d.compact(w.Returned),
			d.compact(w.KeptOut), d.compact(w.Reread), breakEven, made,
		})
	}
	if t.rows != nil {
		d.add(t)
	}
}

func (d profileDocument) quality() {
	p := d.p
	if n := d.limit(len(p.Findings), shownFindings); n > 0 {
		t := findingsTable(p.Findings[:n])
		if t.title = "Findings"; n < len(p.Findings) {
			t.note = fmt.Sprintf("These are %d of %d; --all shows every one.", n, len(p.Findings))
		}
		d.add(t)
	}
	d.add(heading(""))
	d.troubles(p, "", d.Zone)
	if p.UnseenCommands > 0 && len(p.Delegations()) > 0 {
		d.say(aside, "%s could have written unseen by the defect detectors.", plural(p.UnseenCommands, "shell command"))
	}
	d.judgeHint(p, "this run")
}

// snapshots shows a run of which only /context output is known.
func (d profileDocument) snapshots() {
	p := d.p
	shown := []transcript.Snapshot{p.Snapshots[0]}
	t := &table{columns: []column{{name: "Category"}, {name: "Tokens", kind: figure}}}
	if d.subtitle = p.Main().Model; len(p.Snapshots) > 1 {
		shown = append(shown, p.Snapshots[len(p.Snapshots)-1])
		t.columns = []column{{name: "Category"}, {name: "Before", kind: figure}, {name: "After", kind: figure}}
	}
	estimate := func(n int64) cell { return d.count(measure.Amount{Value: float64(n), Basis: measure.Estimated}) }
	total := []cell{text("In the window")}
	for i, s := range shown {
		for _, row := range s.Rows {
			n := slices.IndexFunc(t.rows, func(cells []cell) bool { return cells[0].text == row.Label })
			if row.Class != transcript.Content {
				continue
			} else if n < 0 {
				n, t.rows = len(t.rows), append(t.rows, []cell{text(row.Label), notApplicable, notApplicable}[:len(t.columns)])
			}
			t.rows[n][i+1] = estimate(row.Tokens)
		}
		total = append(total, estimate(s.Used()))
	}
	t.rows, t.totals, t.note = append(t.rows, total), 1, "Free space, buffers and deferred tools are not in the window."
	if d.add(t); p.Main().Growth.Known() {
		d.say(lead, "The main window grew by %s tokens.", d.count(p.Main().Growth).text)
	}
}
