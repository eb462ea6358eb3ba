package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// A verdictPage builds the part of an experiment's Page that is about one arm.
type verdictPage struct {
	*Page
	experiment.Terms
	verdict *experiment.Verdict
	name    string // of the experiment
}

// verdictSchema is the version of the JSON of the documents that hold verdicts or plans.
const verdictSchema = 2

// A gated is an evaluation with what its gate said, if it was asked.
type gated struct {
	*experiment.Evaluation
	Gate *experiment.Gate `doc:"gate,omit"`
}

// Experiment returns the verdict on each arm of an experiment, with its evidence. gate may be nil.
func Experiment(result *experiment.Evaluation, gate *experiment.Gate) *Page {
	d := newPage("Experiment: " + result.Name)
	d.Subtitle = describeRule(result.Rule)
	d.Schema = verdictSchema
	d.Result = gated{Evaluation: result, Gate: gate}
	d.CSVOrder = []string{byTask}
	if !slices.ContainsFunc(result.Verdicts, hasCheapTasks) {
		d.DollarDecimals = 2
	}
	d.addGate(result, gate)
	for i := range result.Verdicts {
		verdict := &result.Verdicts[i]
		if len(result.Verdicts) > 1 {
			d.Add(doc.Heading(verdict.Arm + " against " + result.Baseline))
		}
		verdictPage{Page: d, Terms: result.Terms, verdict: verdict, name: result.Name}.addVerdict()
	}
	d.Warn(result.Warnings...)
	return d
}

func describeRule(rule experiment.Rule) string {
	if rule == experiment.ModelRule {
		return "A change is made when it costs less, quality holds, and it adds no integration defects."
	}
	return "A role is kept when it wins on quality or elapsed time, and adds no integration defects."
}

func (d *Page) addGate(result *experiment.Evaluation, gate *experiment.Gate) {
	switch {
	case gate == nil && len(result.Verdicts) == 0 && result.Require > 0:
		d.Say(doc.Plain, "There is no second arm to compare. --gate holds %s to the required %s.", result.LastArm, show.Share(result.Require))
	case gate == nil:
	case !gate.Passed:
		d.Say(doc.Alert, "The gate fails: %s.", strings.Join(gate.Failures, "; "))
	case result.Require > 0:
		d.Say(doc.Plain, "The gate passes: %s reached %s, and %s is required.",
			result.LastArm, show.Share(gate.Reached.Value), show.Share(result.Require))
	default:
		d.Say(doc.Plain, "The gate passes: no arm's quality is clearly lower than that of %s.", result.Baseline)
	}
}

// hasCheapTasks reports whether the tasks cost so little, in both arms, that tenths of a cent matter.
func hasCheapTasks(v experiment.Verdict) bool {
	const dollarsPerTask = 0.25
	return max(v.Baseline.Cost.Value, v.Candidate.Cost.Value) < dollarsPerTask*float64(len(v.Pairs))
}

func (d verdictPage) addVerdict() {
	v := d.verdict
	d.Say(doc.Lead, "%s", d.headline())
	if v.Tasks == 0 {
		d.addNextSteps()
		return
	}
	d.Add(d.changesTable(), doc.BlankLine{})
	d.addNextSteps()
	if v.Roles != nil {
		d.Say(doc.Plain, "Its runs delegated to %s.", strings.Join(v.Roles, ", "))
	}
	d.addWitnesses()
	d.AddChart(d.intervalsChart())
	d.Add(d.tasksTable())
	d.addFound()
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
	if d.verdict.Why == experiment.HigherQuality && d.verdict.Found.WinsOnNitsAlone() {
		d.Say(doc.Alert, "Its lead in findings is in nits alone.")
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
			armColumn(d.Baseline),
			armColumn(d.verdict.Arm),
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
	addOnly(d.Baseline, found.Baseline.Only)
	addOnly(d.verdict.Arm, found.Candidate.Only)
}
