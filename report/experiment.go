package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// A verdictPage builds the part of an experiment's Page that is about one arm.
type verdictPage struct {
	*Page
	verdict  *experiment.Verdict
	name     string // of the experiment
	baseline string // the name of the arm that it is held against
}

// Experiment returns the verdict on each arm of an experiment, with its evidence.
func Experiment(result *experiment.Evaluation) *Page {
	d := newPage("Experiment: " + result.Name)
	d.Subtitle = describeRule(result.Rule)
	d.Result = d.newExperimentJSON(result)
	if !slices.ContainsFunc(result.Verdicts, hasCheapTasks) {
		d.DollarDecimals = 2
	}
	for i := range result.Verdicts {
		verdict := &result.Verdicts[i]
		if len(result.Verdicts) > 1 {
			d.Add(doc.Heading(verdict.Arm + " against " + result.Baseline))
		}
		verdictPage{Page: d, verdict: verdict, name: result.Name, baseline: result.Baseline}.addVerdict()
	}
	d.Warn(result.Warnings...)
	return d
}

func describeRule(rule experiment.Rule) string {
	if rule == experiment.ModelRule {
		return "A role moves to a model that costs less, " +
			"when accepted findings do not fall and no integration defects are added."
	}
	return "A role is kept when it wins on accepted findings or elapsed time, and adds no integration defects."
}

// hasCheapTasks reports whether the tasks cost so little, in both arms, that tenths of a cent matter.
func hasCheapTasks(v experiment.Verdict) bool {
	const dollarsPerTask = 0.25
	return max(v.Baseline.Cost.Value, v.Candidate.Cost.Value) < dollarsPerTask*float64(len(v.Pairs))
}

func (d verdictPage) addVerdict() {
	v := d.verdict
	d.Say(doc.Lead, "%s", show.JoinNonEmpty(" ", d.outcomeSentence(), d.priceSentence()))
	if v.Outcome == experiment.Undecided {
		d.Say(doc.Plain, "To settle it:")
		d.Add(stepsOf(v))
	}
	if v.Outcome == experiment.Keep || v.Outcome == experiment.Move {
		d.addEvidence()
	} else if v.Measure != "" {
		d.Say(doc.Plain, "It does win on %s, in %s (evidence: %s).", v.Measure, d.tasksWon(), v.Evidence)
	}
	if v.Roles != nil {
		d.Say(doc.Plain, "Its runs delegated to %s.", strings.Join(v.Roles, ", "))
	}
	d.addWitnesses()
	if len(v.Pairs) > 0 {
		d.Add(d.totalTiles())
		d.AddChart(d.pairedChart())
		d.Add(d.tasksTable(), d.scoresTable())
	}
	d.addFound()
}

// outcomeSentence words the outcome no more strongly than its evidence allows.
func (d verdictPage) outcomeSentence() string {
	v := d.verdict
	var order, leaning string // "Keep x", "keeping x"
	reason := strings.Join(v.Against, ", and ")
	switch v.Outcome {
	case experiment.Keep:
		order, leaning = "Keep "+v.Arm, "keeping "+v.Arm
		reason = fmt.Sprintf("it wins on %s in %s, and adds no integration defects", v.Measure, d.tasksWon())
		if v.Measure == experiment.OnFindings && v.Found != nil && v.Found.WinsOnNitsAlone() {
			reason += ". That win is on nits alone"
		}
	case experiment.Move:
		order, leaning = "Move to "+v.Arm, "moving to "+v.Arm
		reason = "it costs less, accepted findings do not fall, and it adds no integration defects"
	case experiment.Drop:
		order, leaning = "Drop "+v.Arm, "dropping "+v.Arm
	case experiment.Stay:
		order, leaning = "Stay with "+d.baseline+", not "+v.Arm, "staying with "+d.baseline+", not "+v.Arm
	case experiment.Undecided:
		return "Undecided on " + v.Arm + ": what is still unknown could change the outcome."
	}
	switch {
	case v.Evidence == experiment.Anecdote || v.Evidence == experiment.Mixed:
		return "Too early to tell. The rule leans to " + leaning + ": " + reason + "."
	case v.MoreWins > 0:
		order += " (provisional)"
	}
	return order + ": " + reason + "."
}

// priceSentence says what the arm takes in time and money, against the baseline.
func (d verdictPage) priceSentence() string {
	v := d.verdict
	if len(v.Pairs) == 0 {
		return ""
	}
	ratio := func(a measure.Amount, interval *[2]float64, what string) string {
		if !a.Known() {
			return "an unknown " + what
		}
		text := d.Figure(a, show.Ratio).Text + " the " + what
		if interval != nil {
			text += fmt.Sprintf(" (95%%: %s to %s)", show.Ratio(interval[0]), show.Ratio(interval[1]))
		}
		return text
	}
	sentence := fmt.Sprintf("Against %s it takes %s, at %s.",
		d.baseline, ratio(v.TimeRatio, v.TimeInterval, "time"), ratio(v.CostRatio, v.CostInterval, "cost"))
	if each := v.CostPerExtraFinding(); each.Known() {
		return show.JoinNonEmpty(" ", sentence, d.costSentence(), "Each extra accepted finding costs "+d.Dollars(each).Text+".")
	}
	return show.JoinNonEmpty(" ", sentence, d.costSentence())
}

// addWitnesses says who judged the findings that the verdict rests on.
func (d verdictPage) addWitnesses() {
	if d.verdict.Found == nil {
		return
	}
	judged := d.verdict.Found.Judged
	if sentence := judgesSentence(judged); sentence != "" {
		d.Say(doc.Plain, "%s", sentence)
	}
	if judged.Parent > 0 {
		d.Suggest("An agent that grades its own findings is a weak witness. To audit a sample, blind",
			"judge", "--experiment", d.name, "--sample", "10")
	}
}

// shownOnly is how many of the findings that only one arm made are listed.
const shownOnly = 5

// addFound adds the accepted findings by severity, and those that only one arm made.
func (d verdictPage) addFound() {
	found := d.verdict.Found
	if found == nil {
		return
	}
	t := &doc.Table{
		Title: "Accepted findings, each problem once",
		Columns: []doc.Column{
			{Name: "Severity"},
			{Name: d.baseline, Kind: doc.FigureColumn},
			{Name: d.verdict.Arm, Kind: doc.FigureColumn},
		},
	}
	for _, grade := range finding.Grades() {
		if baseline, arm := found.Baseline.ByGrade[grade], found.Candidate.ByGrade[grade]; baseline+arm > 0 {
			t.AddRow(doc.TextCell(string(grade)), doc.IntegerCell(baseline), doc.IntegerCell(arm))
		}
	}
	d.AddTable(t)
	addOnly := func(arm string, only []experiment.TaskFinding) {
		t := &doc.Table{
			Title:   "Found only by " + arm,
			Columns: []doc.Column{{Name: "Task", Kind: doc.ProseColumn}, {Name: "Severity"}, {Name: "Finding", Kind: doc.ProseColumn}},
		}
		only = slices.Clone(only)
		slices.SortStableFunc(only, func(a, b experiment.TaskFinding) int {
			return slices.Index(finding.Grades(), a.Grade()) - slices.Index(finding.Grades(), b.Grade())
		})
		for _, f := range only[:min(len(only), shownOnly)] {
			t.AddRow(doc.TextCell(f.Task), doc.TextCell(string(f.Grade())), doc.TextCell(cmp.Or(f.Text, redacted)))
		}
		if len(only) > shownOnly {
			t.Note = fmt.Sprintf("These are the gravest %d of %d.", shownOnly, len(only))
		}
		d.AddTable(t)
	}
	addOnly(d.baseline, found.Baseline.Only)
	addOnly(d.verdict.Arm, found.Candidate.Only)
}

// winningScores returns the wins and losses on the measure that the arm wins on, if there is one.
func (d verdictPage) winningScores() experiment.Tally {
	switch d.verdict.Measure {
	case experiment.OnTime:
		return d.verdict.Time
	case experiment.OnFindings:
		return d.verdict.Findings
	case experiment.OnCost:
		return d.verdict.Cost
	}
	return experiment.Tally{}
}

// tasksWon returns a phrase such as "4 of 5 tasks".
func (d verdictPage) tasksWon() string {
	return fmt.Sprintf("%d of %s", d.winningScores().Wins, show.Plural(len(d.verdict.Pairs), "task"))
}

func (d verdictPage) addEvidence() {
	v := d.verdict
	var reason string
	switch v.Evidence {
	case experiment.Anecdote:
		reason = "there are under three tasks"
	case experiment.Mixed:
		reason = "some task was lost"
		if d.winningScores().Losses == 0 {
			reason = "an open task may yet be lost"
		}
	case experiment.Consistent:
		reason = "no task was lost"
	case experiment.Significant:
		reason = "it is unlikely to be chance"
	}
	pValue := fmt.Sprintf("p=%.3f", v.P)
	if v.P < 0.001 {
		pValue = "p<0.001"
	}
	d.Say(doc.Plain, "Evidence on %s: %s, as %s (sign test, %s).", v.Measure, v.Evidence, reason, pValue)
	if v.MoreWins > 0 {
		d.Say(doc.Plain, "Winning %s, with no loss, would settle it.", show.Plural(v.MoreWins, "more task"))
	}
}

// costSentence gives the difference in dollars, on the tasks where the cost is known for both arms.
func (d verdictPage) costSentence() string {
	v := d.verdict
	baseline, candidate := v.CostedTotals[0], v.CostedTotals[1]
	extra := candidate.Minus(baseline)
	if extra.Rounded() == 0 {
		return ""
	}
	scope := ""
	if v.Costed < len(v.Pairs) {
		scope = fmt.Sprintf(", on the %s with both costs", show.Plural(v.Costed, "task"))
	}
	perTask := doc.Magnitude(extra).Times(1 / float64(v.Costed))
	return fmt.Sprintf("That is %s %s per task%s.", d.Dollars(perTask).Text, show.MoreOrLess(extra.Value), scope)
}

func stepsOf(v *experiment.Verdict) doc.Steps {
	return list.Map(v.Steps, func(s experiment.Step) doc.Suggestion { return doc.Suggestion{Purpose: s.Text, Command: s.Command} })
}
