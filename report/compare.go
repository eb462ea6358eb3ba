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
	return compare(result, zone).Document
}

// CompareLatest is Compare for two runs that the user did not name. It opens
// with how each began, so that a wrong choice shows.
func CompareLatest(result *measure.Comparison, zone *time.Location) *Document {
	c := compare(result, zone)
	c.title, c.quietTitle = "The last two runs in this folder", false
	var titles bullets
	for i, p := range c.runs {
		if p.Title != "" {
			titles = append(titles, c.names[i]+": "+p.Title)
		}
	}
	if titles != nil {
		c.blocks = slices.Insert(c.blocks, 0, block(titles))
	}
	return c.Document
}

func compare(result *measure.Comparison, zone *time.Location) comparison {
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
	return c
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
	open := func(p *measure.Profile, count int) measure.Amount {
		if p.SnapshotsOnly() {
			return measure.Amount{}
		}
		return reported(count)
	}
	if c.Baseline.Unjudged+c.Candidate.Unjudged > 0 {
		row("Findings unjudged", c.count, func(p *measure.Profile) measure.Amount { return open(p, p.Unjudged) }, false)
	}
	row("Integration defects", c.count, func(p *measure.Profile) measure.Amount { return p.DefectCount }, false)
	if c.Baseline.UnjudgedDefects+c.Candidate.UnjudgedDefects > 0 {
		row("Defects detected, unjudged", c.count, func(p *measure.Profile) measure.Amount { return open(p, p.UnjudgedDefects) }, false)
	}
	return t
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
		c.add(suggest("For each of them", "profile", p.Name))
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
