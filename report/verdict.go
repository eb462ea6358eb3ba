package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// headline words the outcome no more strongly than its evidence allows.
func (d verdictPage) headline() string {
	v := d.verdict
	switch v.Outcome {
	case experiment.Keep:
		return fmt.Sprintf("Keep %s: %s.", v.Arm, v.Why)
	case experiment.Move:
		return fmt.Sprintf("Move to %s: %s.", v.Arm, v.Why)
	case experiment.Drop:
		return fmt.Sprintf("Drop %s: %s.", v.Arm, v.Why)
	case experiment.Stay:
		return fmt.Sprintf("Stay with %s, not %s: %s.", d.Baseline, v.Arm, v.Why)
	case experiment.Undecided:
	}
	c := v.Changes
	luck := fmt.Sprintf("on %s that could be luck.", d.pairs(v.Compared, ""))
	switch {
	case v.SoFar == "":
		return fmt.Sprintf("Not settled: the verdict on %s needs %s.", v.Arm, d.whatIsUnknown())
	case v.SoFar.IsYes():
		return fmt.Sprintf("Not settled: %s is ahead so far, but %s", v.Arm, luck)
	case c.Quality.Candidate.Value == 0 && c.Quality.Baseline.Value == 0:
		return "Not settled: quality is 0 in both arms, so these tasks cannot tell them apart."
	case c.AddsDefects():
		return fmt.Sprintf("Not settled: %s has more integration defects so far, which rules it out, but %s", v.Arm, luck)
	}
	return fmt.Sprintf("Not settled: %s is not ahead so far, but %s", v.Arm, luck)
}

// pairs returns such a phrase as "9 more tasks". With one task, its repeats are the pairs.
func (d verdictPage) pairs(n int, adjective string) string {
	noun := "task"
	if d.verdict.Tasks == 1 && d.verdict.Compared > 1 {
		noun = "repeat"
	}
	return show.Plural(n, show.JoinNonEmpty(" ", adjective, noun))
}

// A change is one row of the verdict: an estimate, and how to show it.
type change struct {
	name string
	experiment.Estimate
	figure doc.FigureFunc // for the two arms' means
	// relative turns a change into a share of the baseline. It is nil if that is 0.
	relative       func(float64) float64
	lower, higher  string // what a clear change is called
	higherIsBetter bool
}

func (d verdictPage) changes() []change {
	v := d.verdict
	total := func(e experiment.Estimate) doc.FigureFunc {
		return func(mean measure.Amount) doc.Cell { return d.Count(mean.Times(float64(e.Pairs))) }
	}
	outOf := func(whole int) doc.FigureFunc {
		return func(mean measure.Amount) doc.Cell {
			return d.Figure(mean.Times(float64(v.Changes.Quality.Pairs)), func(n float64) string {
				return fmt.Sprintf("%s of %d", show.Count(n), whole)
			})
		}
	}
	quality := change{Estimate: v.Changes.Quality, lower: "lower", higher: "higher", higherIsBetter: true}
	switch {
	case v.Quality.Measure == experiment.ByScore:
		quality.name, quality.figure = "Score", func(a measure.Amount) doc.Cell { return d.Figure(a, twoDecimals) }
	case v.Quality.Measure == experiment.ByFinished:
		quality.name, quality.figure = "Finished", outOf(quality.Pairs)
	case v.Quality.KnownBugs > 0:
		quality.name, quality.figure = "Known bugs found", outOf(v.Quality.KnownBugs)
	default:
		quality.name, quality.figure = "Accepted findings", total(quality.Estimate)
	}
	quality.relative = shareOf(quality.Baseline)
	defects := v.Changes.Defects
	return []change{
		quality,
		{name: "Elapsed time", Estimate: v.Changes.Time, figure: d.Seconds, relative: math.Expm1, lower: "faster", higher: "slower"},
		{name: "Cost a task", Estimate: v.Changes.Cost, figure: d.Dollars, relative: math.Expm1, lower: "less", higher: "more"},
		{name: "Defects", Estimate: defects, figure: total(defects), relative: shareOf(defects.Baseline), lower: "fewer", higher: "more"},
	}
}

func twoDecimals(v float64) string { return strconv.FormatFloat(v, 'f', 2, 64) }

// shareOf returns what turns a difference into a share of a baseline, or nil if that is 0. Nothing falls by more than all of it.
func shareOf(baseline measure.Amount) func(float64) float64 {
	if baseline.Value == 0 {
		return nil
	}
	return func(difference float64) float64 { return max(difference/baseline.Value, -1) }
}

// isBlank reports whether there is no change to speak of: it is unknown, or both arms have none.
func (c change) isBlank() bool { return !c.Known() || c.Baseline.Value == 0 && c.Candidate.Value == 0 }

// cell shows a change in per cent or, from a baseline of 0, in the unit of its row.
func (c change) cell(difference float64) doc.Cell {
	value, format := difference*float64(c.Pairs), show.SignedCount
	if c.relative != nil {
		value, format = c.relative(difference), show.Change
	} else if c.name == "Score" {
		value, format = difference, func(v float64) string { return fmt.Sprintf("%+.2f", v) }
	}
	return doc.Cell{Text: format(value), Raw: show.Raw(doc.Reported(value))}
}

func (c change) interval() string {
	low, high := c.Interval()
	return c.cell(low).Text + " to " + c.cell(high).Text
}

// clearly returns such words as "clearly slower", or "" if the interval allows no change.
func (c change) clearly() string {
	switch {
	case c.ClearlyAbove(0):
		return "clearly " + c.higher
	case c.ClearlyBelow(0):
		return "clearly " + c.lower
	}
	return ""
}

// armColumn cuts a long name, so that the table fits a terminal.
func armColumn(arm string) doc.Column {
	const longest = 12
	return doc.Column{Name: show.Widths.Truncate(show.Clean(arm), longest, "…"), CSVName: arm, Kind: doc.FigureColumn}
}

func (d verdictPage) changesTable() *doc.Table {
	t := &doc.Table{Columns: []doc.Column{
		{CSVName: "Measure"},
		armColumn(d.Baseline),
		armColumn(d.verdict.Arm),
		{Name: "Change", Kind: doc.FigureColumn},
		{Name: "95% interval", Kind: doc.FigureColumn},
		{CSVName: "Clear", Kind: doc.ProseColumn},
	}}
	for _, c := range d.changes() {
		row := []doc.Cell{doc.TextCell(c.name), c.figure(c.Baseline), c.figure(c.Candidate), {}, {}, {}}
		if !c.isBlank() {
			copy(row[3:], []doc.Cell{c.cell(c.Change), doc.TextCell(c.interval()), doc.TextCell(c.clearly())})
		}
		t.AddRow(row...)
		if c.Known() && c.Pairs < d.verdict.Compared {
			t.Note += fmt.Sprintf("%s: known in only %s. ", c.name, d.pairs(c.Pairs, ""))
		}
	}
	if d.verdict.Quality.Measure == experiment.ByFinished {
		t.Note += "Quality is whether a run finished, since nothing finer was measured. "
	}
	if d.verdict.Tasks == 1 {
		t.Note += "This holds for the task " + d.verdict.Pairs[0].Task + " only. "
	}
	t.Note += "Time and cost are geometric means."
	return t
}

// addNextSteps says what would settle an undecided verdict, and what to do until then.
func (d verdictPage) addNextSteps() {
	v := d.verdict
	if v.Outcome == experiment.Undecided && v.SoFar != "" {
		d.addMoreTasks()
		d.Say(doc.Plain, "%s", d.adviceForToday())
	}
	if v.Settle != nil {
		d.Say(doc.Plain, "To fill in what is unknown:")
		d.Add(doc.Steps(v.Settle))
	}
}

func (d verdictPage) adviceForToday() string {
	v := d.verdict
	choice := func(outcome experiment.Outcome) string {
		if outcome.IsYes() {
			return "choose " + v.Arm
		}
		return "stay with " + d.Baseline
	}
	if v.Heading != experiment.Undecided && v.Heading != v.SoFar {
		return fmt.Sprintf("If you must act today, it is a close call: the averages alone say to %s, but more tasks like these would say to %s.",
			choice(v.SoFar), choice(v.Heading))
	}
	return fmt.Sprintf("If you must act today, the averages say to %s. Equal arms look ahead one time in three.", choice(v.SoFar))
}

// whatIsUnknown names the measure that keeps the rule from saying anything.
func (d verdictPage) whatIsUnknown() string {
	v := d.verdict
	switch {
	case v.Compared == 0:
		return "a task that was done in both arms"
	case v.Changes.Quality.Pairs < v.Compared:
		return "the quality of every run, and some is unknown"
	case v.Changes.Defects.Pairs < v.Compared:
		return "the defects of every run, and some are unknown"
	case d.Rule == experiment.ModelRule:
		return "the cost, which is unknown"
	}
	return "the elapsed time, which is unknown"
}

func (d verdictPage) addMoreTasks() {
	v := d.verdict
	if v.MoreTasks == nil {
		d.Say(doc.Plain, "At these averages, even %s would not settle it.", d.pairs(experiment.MostFurtherPairs, "more"))
		return
	}
	sentence := "About " + d.pairs(*v.MoreTasks, "more")
	if v.MoreCost.Known() {
		sentence += " (" + d.Dollars(v.MoreCost).Text + ")"
	}
	sentence += " would settle it, if the averages hold"
	if d.Plan == "" || v.Tasks == 1 && v.Compared > 1 {
		d.Say(doc.Plain, "%s.", sentence)
		return
	}
	d.Suggest(sentence, "plan", d.Plan, "--add", strconv.Itoa(*v.MoreTasks))
}
