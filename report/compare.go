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

// A comparison is a Document under way, with the names of its two runs.
type comparison struct {
	*Document
	*measure.Comparison
	names [2]string
	runs  [2]*measure.Profile
	// delegating says that the runs are a single agent and a delegated one, in that order.
	delegating bool
}

// Compare returns two runs side by side.
func Compare(result *measure.Comparison, zone *time.Location) *Document {
	a, b := result.Baseline, result.Candidate
	c := comparison{newDocument("Did delegating pay off?"), result, [2]string{"Baseline", "Candidate"}, [2]*measure.Profile{a, b}, false}
	if c.delegating = len(a.Delegations()) == 0 && (len(b.Delegations()) > 0 || b.SnapshotsOnly()); c.delegating {
		c.names = [2]string{"Single agent", "Delegated"}
	}
	c.quietTitle = true
	c.subtitle = fmt.Sprintf("%s: %s. %s: %s.", c.names[0], describeRun(a, zone), c.names[1], describeRun(b, zone))
	c.scaleDollars(max(a.Cost.Value, b.Cost.Value))
	c.add(c.tiles(), c.measures())
	c.answer()
	c.delegations(b)
	for i, p := range c.runs {
		c.troubles(p, c.names[i]+": ", zone)
	}
	c.add(timelines(c.names[:], a, b)...)
	c.questions()
	c.add(heading(""))
	for i, p := range c.runs {
		c.judgeHint(p, "the "+strings.ReplaceAll(strings.ToLower(c.names[i]), " ", "-")+" run")
	}
	c.qualify()
	c.data = func(e envelope) any {
		return struct {
			envelope
			Baseline   runJSON        `json:"baseline"`
			Candidate  runJSON        `json:"candidate"`
			Saved      measure.Amount `json:"saved"`
			InlineCost measure.Amount `json:"inline_cost_usd"`
			ModelError measure.Amount `json:"inline_error"`
		}{e, runOf(a, false), runOf(b, false), result.Saved, b.InlineCost(), result.ModelError}
	}
	return c.Document
}

func describeRun(p *measure.Profile, zone *time.Location) string {
	if p.SnapshotsOnly() {
		return "/context snapshots"
	}
	return fmt.Sprintf("run %s%s, %s", p.ShortID(), p.Turns, spellTime(p.Start, zone, minuteLayout))
}

// unitOf returns what a profile's sizes are in.
func unitOf(p *measure.Profile) string {
	if p.Lines {
		return "line"
	}
	return "token"
}

func (c comparison) tiles() tiles {
	a, b := c.Baseline, c.Candidate
	pair := func(label string, show func(measure.Amount) cell, x, y measure.Amount) tile {
		return tile{label, cmp.Or(c.change(x, y).text, markUnknown), show(x).text + " → " + show(y).text}
	}
	return tiles{
		pair("Main window growth", c.count, c.Growth[0], c.Growth[1]), pair("Cost at list price", c.dollars, a.Cost, b.Cost),
		pair("Elapsed time", c.seconds, a.Elapsed, b.Elapsed),
	}
}

func (c comparison) measures() *table {
	t := &table{columns: []column{{}, {name: c.names[0], kind: figure}, {name: c.names[1], kind: figure}, {name: "Change", kind: figure}}}
	row := func(name string, show func(measure.Amount) cell, of func(*measure.Profile) measure.Amount, compared bool) []cell {
		x, y := of(c.Baseline), of(c.Candidate)
		cells := []cell{text(name), show(x), show(y), {}}
		if compared {
			cells[3] = c.change(x, y)
		}
		t.rows = append(t.rows, cells)
		return cells
	}
	inLines := ""
	if c.Baseline.Lines {
		inLines = ", lines"
	}
	row("Elapsed time", c.seconds, func(p *measure.Profile) measure.Amount { return p.Elapsed }, true)
	t.rows = append(t.rows, []cell{text("Main window growth" + inLines), c.count(c.Growth[0]), c.count(c.Growth[1]), c.change(c.Growth[0], c.Growth[1])})
	intake := row("Read in subagent windows"+inLines, c.count, func(p *measure.Profile) measure.Amount { return p.Intake }, false)
	for i, p := range c.runs {
		if len(p.Delegations()) == 0 && (!p.SnapshotsOnly() || i == 0) {
			intake[i+1] = notApplicable
		}
	}
	row("Tokens processed, all windows", c.count, func(p *measure.Profile) measure.Amount { return p.Processed }, true)
	row("Cost at list price", c.dollars, func(p *measure.Profile) measure.Amount { return p.Cost }, true)
	if slices.ContainsFunc(c.runs[:], func(p *measure.Profile) bool { return p.ClientUSD != nil && c.clientGap(p) != "" }) {
		row("Cost by the client's own count", c.dollars, clientCost, true)
	}
	row("Findings accepted", c.count, func(p *measure.Profile) measure.Amount { return p.Accepted }, false)
	row("Findings rejected", c.count, func(p *measure.Profile) measure.Amount { return p.Rejected }, false)
	if c.Baseline.Unjudged+c.Candidate.Unjudged > 0 {
		row("Findings unjudged", c.count, func(p *measure.Profile) measure.Amount { return reported(p.Unjudged) }, false)
	}
	row("Integration defects", c.count, func(p *measure.Profile) measure.Amount { return p.DefectCount }, false)
	if c.Baseline.UnjudgedDefects+c.Candidate.UnjudgedDefects > 0 {
		row("Defects detected, unjudged", c.count, func(p *measure.Profile) measure.Amount { return reported(p.UnjudgedDefects) }, false)
	}
	return t
}

func clientCost(p *measure.Profile) measure.Amount {
	if p.ClientUSD == nil {
		return measure.Amount{}
	}
	return reported(*p.ClientUSD)
}

// clientGap explains how the client's own total differs from ours, or returns "".
func (d *Document) clientGap(p *measure.Profile) string {
	gap := clientCost(p).Value - p.Cost.Value
	switch {
	case p.ClientUSD == nil || p.Cost.Known() && d.spellDollars(*p.ClientUSD) == d.spellDollars(p.Cost.Value):
		return ""
	case !p.Cost.Known():
		return fmt.Sprintf("The client's own total is %s.", d.spellDollars(*p.ClientUSD))
	}
	cause := "requests that no transcript holds, such as titles"
	if gap < 0 || p.Headless {
		cause = "it uses its own prices, and may count from another point"
	} else if len(p.Inherited) > 0 {
		cause = "it includes the run that this one was forked from"
	}
	return fmt.Sprintf("The client's own total is %s, %s %s: %s.", d.spellDollars(*p.ClientUSD), d.spellDollars(max(gap, -gap)), either(gap, "more", "less"), cause)
}

func (c comparison) answer() {
	subject := "The candidate"
	if c.delegating {
		subject = "Delegating"
	}
	if !c.Saved.Known() {
		c.say(lead, "The saving cannot be told: the growth of a main window is unknown.")
		return
	}
	size := fmt.Sprintf("%s %ss", c.count(magnitude(c.Saved)).text, unitOf(c.Baseline))
	sentence := subject + " saved " + size + " of main window"
	if c.Saved.Value < 0 {
		sentence = subject + " put " + size + " more into the main window"
	}
	if extra := c.Candidate.Cost.Minus(c.Baseline.Cost); extra.Known() && c.change(c.Baseline.Cost, c.Candidate.Cost).text != markUnknown {
		sentence += fmt.Sprintf(" and cost %s %s", c.dollars(magnitude(extra)).text, either(extra.Value, "more", "less"))
	}
	c.say(lead, "%s.", sentence)
}

// maxSpelledOut is how many delegations get a sentence each.
const maxSpelledOut = 3

func (c comparison) delegations(p *measure.Profile) {
	all := p.Delegations()
	if len(all) > maxSpelledOut {
		c.say(plain, "%s", c.summarize(p))
		c.add(command{"For each of them", "ctxstat profile " + p.Name})
	} else {
		for _, w := range all {
			c.say(plain, "%s", c.payback(p, w))
		}
	}
	if c.ModelError.Known() {
		c.say(aside, "Replayed inline, with the same reads and a warm cache, that run comes to %s: %s against the real single-agent run.",
			c.dollars(p.InlineCost()).text, spellChange(c.ModelError.Value))
	}
}

// payback says in a sentence what a delegation kept out and when that pays.
func (d *Document) payback(p *measure.Profile, w *measure.Window) string {
	name, in := windowNames(p)[w], w.Inline
	if !w.KeptOut.Known() {
		return fmt.Sprintf("What %s kept out is unknown; it returned %s %ss.", name, d.count(w.Returned).text, unitOf(p))
	}
	sentence := fmt.Sprintf("%s kept out %s %ss", name, d.count(w.KeptOut).text, unitOf(p))
	if w.KeptOut.Value < 0 && !w.KeptOut.AtLeast {
		sentence = fmt.Sprintf("%s's brief and report were %s %ss more than it read", name, d.count(magnitude(w.KeptOut)).text, unitOf(p))
	}
	switch {
	case in.Overflows:
		sentence += "; done inline, the work would not have fitted its parent's window"
	case in.Never:
		sentence += "; it never pays for itself"
	case in.Modelled() && in.BreakEven.Value == 0:
		sentence += "; it was cheaper than working inline from the start"
	case in.Modelled():
		sentence += fmt.Sprintf("; it pays for itself after %s%s, and this run made %d",
			d.mark(in.BreakEven), plural(int64(in.BreakEven.Value), "more request"), in.Followed)
	}
	return sentence + "."
}

// summarize says in a sentence what all of a run's delegations did.
func (d *Document) summarize(p *measure.Profile) string {
	replayed, paid := 0, 0
	for _, w := range p.Delegations() {
		if w.Inline.Modelled() {
			if replayed++; w.Inline.PaidBack() {
				paid++
			}
		}
	}
	sentence := fmt.Sprintf("%s kept out %s %ss", plural(len(p.Delegations()), "delegation"), d.count(p.KeptOut).text, unitOf(p))
	if !p.KeptOut.Known() {
		sentence = fmt.Sprintf("What its %s kept out is unknown", plural(len(p.Delegations()), "delegation"))
	}
	if replayed > 0 {
		sentence += fmt.Sprintf("; by the model, %d of %d paid back", paid, replayed)
	}
	return sentence + "."
}

// questions answers what the exercise asks about the delegated run.
func (c comparison) questions() {
	p := c.Candidate
	if len(p.Delegations()) == 0 {
		return
	}
	c.add(heading("What the subagents did"))
	var lines bullets
	for _, group := range byRole(p.Delegations()) {
		lines = append(lines, c.toolsLine(group), c.writesLine(p, group))
	}
	c.add(append(bullets{c.sharedLine(p)}, lines...))
}

// byRole groups windows by role, in order of first appearance.
func byRole(windows []*measure.Window) [][]*measure.Window {
	var groups [][]*measure.Window
	for _, w := range windows {
		if i := slices.IndexFunc(groups, func(g []*measure.Window) bool { return g[0].Role == w.Role }); i >= 0 {
			groups[i] = append(groups[i], w)
		} else {
			groups = append(groups, []*measure.Window{w})
		}
	}
	return groups
}

func allWhole(windows []*measure.Window) bool {
	return !slices.ContainsFunc(windows, func(w *measure.Window) bool { return w.Coverage != transcript.Whole })
}

func (c comparison) sharedLine(p *measure.Profile) string {
	const question = "Did the main agent read the same files itself? "
	var files []string
	var reread measure.Sum
	for _, w := range p.Delegations() {
		if w.Parent == transcript.MainID && w.SharedFiles != nil {
			files = append(files, w.SharedFiles...)
			reread.Add(w.Reread)
		}
	}
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	switch {
	case len(files) > 0 && reread.Amount().Value > 0:
		return fmt.Sprintf("%sYes: %s. Reading them again cancels %s %ss of what was kept out.", question, pathsOf(p, files), c.count(reread.Amount()).text, unitOf(p))
	case len(files) > 0:
		return fmt.Sprintf("%sYes, before it delegated: %s.", question, pathsOf(p, files))
	case !allWhole(p.Delegations()):
		return question + "Unknown, without the subagents' whole transcripts."
	}
	return question + "No."
}

func (c comparison) toolsLine(group []*measure.Window) string {
	var tools []measure.Share
	for _, w := range group {
		for _, tool := range w.Tools() {
			tools = addShare(tools, tool)
		}
	}
	answer := strings.Join(mapList(tools, func(t measure.Share) string { return fmt.Sprintf("%s (%d)", t.Name, t.Count) }), ", ")
	if !allWhole(group) {
		answer = strings.TrimPrefix(answer+"; the rest is unknown", "; the rest is ")
	}
	return fmt.Sprintf("Which tools did %s use? %s.", group[0].Role, cmp.Or(answer, "None"))
}

// addShare adds to the share with the same source and name.
func addShare(shares []measure.Share, s measure.Share) []measure.Share {
	i := slices.IndexFunc(shares, func(t measure.Share) bool { return t.Source == s.Source && t.Name == s.Name })
	if i < 0 {
		return append(shares, s)
	}
	shares[i].Count, shares[i].Tokens, shares[i].Carry = shares[i].Count+s.Count, shares[i].Tokens+s.Tokens, shares[i].Carry+s.Carry
	return shares
}

func (c comparison) writesLine(p *measure.Profile, group []*measure.Window) string {
	paths, unseen := map[transcript.Outcome][]string{}, 0
	for _, w := range group {
		for _, write := range p.WritesOf(w) {
			if write.Unseen {
				unseen += write.Count
			} else if !slices.Contains(paths[write.Outcome], write.Path) {
				paths[write.Outcome] = append(paths[write.Outcome], write.Path)
			}
		}
	}
	answer := "No."
	switch {
	case paths[transcript.Done] != nil:
		answer = "Yes: " + pathsOf(p, paths[transcript.Done]) + "."
	case paths[transcript.Unlogged] != nil:
		answer = "It tried, with a result that is not logged: " + pathsOf(p, paths[transcript.Unlogged]) + "."
	case !allWhole(group):
		answer = "Unknown, without its whole transcript."
	case unseen > 0:
		answer = "Not that the log shows."
	}
	if unseen > 0 {
		answer += fmt.Sprintf(" %s could not be judged.", plural(unseen, "shell command"))
	}
	return fmt.Sprintf("Did %s write anything? %s", group[0].Role, answer)
}

// qualify adds the runs' warnings, each with the run that it is about.
func (c comparison) qualify() {
	for i, p := range c.runs {
		for _, w := range p.Warnings {
			if !slices.Contains(c.runs[1-i].Warnings, w) {
				w.Message = c.names[i] + ": " + w.Message
			}
			c.Warn(w)
		}
	}
	c.Warn(c.Warnings...)
	if len(c.Baseline.Delegations()) > 0 && len(c.Candidate.Delegations()) == 0 && !c.Candidate.SnapshotsOnly() {
		c.Warn(transcript.Warnf("reversed", "The first run delegated and the second did not. For the usual reading, give the single-agent run first."))
	}
	c.Warn(measure.Confounds(c.Baseline, c.Candidate)...)
}
