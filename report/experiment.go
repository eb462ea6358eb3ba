package report

import (
	"fmt"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
)

// Experiment returns the verdict on each arm of an experiment, with its evidence.
func Experiment(result *experiment.Result) *Document {
	d := newDocument("Experiment: " + result.Name)
	d.subtitle = "A role is kept when it wins on accepted findings or elapsed time, and adds no integration defects."
	if result.Rule == experiment.ModelRule {
		d.subtitle = "A role moves to a model that costs less, when accepted findings do not fall and no integration defects are added."
	}
	d.decimals = 2
	for _, v := range result.Verdicts {
		if max(v.Baseline.Cost.Value, v.Candidate.Cost.Value) < float64(len(v.Pairs))/4 {
			d.decimals = 3
		}
	}
	for i := range result.Verdicts {
		v := verdict{d, &result.Verdicts[i], result}
		if len(result.Verdicts) > 1 {
			d.add(heading(v.Arm + " against " + result.Baseline))
		}
		if v.answer(); len(v.Pairs) > 0 {
			d.add(v.tiles(), pairedChart(v), v.tasks(), v.tallies())
		}
	}
	d.Warn(result.Warnings...)
	d.data = func(e envelope) any {
		return struct {
			envelope
			Experiment string          `json:"experiment"`
			Rule       experiment.Rule `json:"rule"`
			Baseline   string          `json:"baseline"`
			Verdicts   []verdictJSON   `json:"verdicts"`
		}{e, result.Name, result.Rule, result.Baseline, mapList(result.Verdicts, d.verdictOf)}
	}
	return d
}

type verdict struct {
	*Document
	*experiment.Verdict
	result *experiment.Result
}

func (v verdict) answer() {
	tally := map[string]experiment.Tally{experiment.OnTime: v.Time, experiment.OnFindings: v.Findings, experiment.OnCost: v.Cost}[v.Measure]
	won := fmt.Sprintf("it wins on %s in %d of %s", v.Measure, tally.Wins, plural(len(v.Pairs), "task"))
	provisional := ""
	if v.MoreWins > 0 {
		provisional = " (provisional)"
	}
	switch v.Outcome {
	case experiment.Keep:
		v.say(lead, "Keep %s%s: %s, and adds no integration defects.", v.Arm, provisional, won)
	case experiment.Move:
		v.say(lead, "Move to %s%s: it costs less, accepted findings do not fall, and it adds no integration defects.", v.Arm, provisional)
	case experiment.Drop:
		v.say(lead, "Drop %s: %s.", v.Arm, strings.Join(v.Against, ", and "))
	case experiment.Stay:
		v.say(lead, "Stay with %s, not %s: %s.", v.result.Baseline, v.Arm, strings.Join(v.Against, ", and "))
	case experiment.Undecided:
		v.say(lead, "Undecided on %s: what is still unknown could change the outcome.", v.Arm)
		v.say(plain, "To settle it:")
		v.add(steps(v.Steps))
	}
	switch {
	case v.Outcome == experiment.Keep || v.Outcome == experiment.Move:
		v.evidence(tally)
	case v.Measure != "":
		v.say(plain, "It does win on %s, in %d of %s (evidence: %s).", v.Measure, tally.Wins, plural(len(v.Pairs), "task"), v.Evidence)
	}
	if len(v.Pairs) > 0 {
		v.price()
	}
	if v.Roles != nil {
		v.say(plain, "Its runs delegated to %s.", strings.Join(v.Roles, ", "))
	}
}

func (v verdict) evidence(tally experiment.Tally) {
	meaning := map[experiment.Evidence]string{
		experiment.Anecdote: "there are under three tasks", experiment.Mixed: "some task was lost", experiment.Consistent: "no task was lost",
		experiment.Significant: "it is unlikely to be chance",
	}[v.Evidence]
	if v.Evidence == experiment.Mixed && tally.Losses == 0 {
		meaning = "an open task may yet be lost"
	}
	p := fmt.Sprintf("p=%.3f", v.P)
	if v.P < 0.001 {
		p = "p<0.001"
	}
	v.say(plain, "Evidence on %s: %s, as %s (sign test, %s).", v.Measure, v.Evidence, meaning, p)
	if v.MoreWins > 0 {
		v.say(plain, "Winning %s, with no loss, would settle it.", plural(v.MoreWins, "more task"))
	}
}

// price says what the arm costs, on the tasks where that is known for both.
func (v verdict) price() {
	a, b := v.CostedTotals[0], v.CostedTotals[1]
	extra, scope := b.Minus(a), ""
	if v.Costed < len(v.Pairs) {
		scope = fmt.Sprintf(", on the %s with both costs", plural(v.Costed, "task"))
	}
	switch change := v.change(a, b); {
	case v.Costed == 0:
		v.say(plain, "What it costs against %s is not known.", v.result.Baseline)
	case extra.Rounded() == 0:
		v.say(plain, "It costs the same as %s%s.", v.result.Baseline, scope)
	default:
		if change.raw != "" {
			scope = " (" + change.text + ")" + scope
		}
		perTask := magnitude(extra)
		perTask.Value /= float64(v.Costed)
		v.say(plain, "It costs %s %s per task than %s%s.", v.dollars(perTask).text, either(extra.Value, "more", "less"), v.result.Baseline, scope)
	}
}

func (v verdict) tiles() tiles {
	pair := func(label string, show func(measure.Amount) cell, a, b measure.Amount) tile {
		return tile{label, show(b).text, v.result.Baseline + ": " + show(a).text}
	}
	a, b := v.Baseline, v.Candidate
	return tiles{
		pair("Elapsed time", v.seconds, a.Elapsed, b.Elapsed), pair("Accepted findings", v.count, a.Accepted, b.Accepted),
		pair("Integration defects", v.count, a.Defects, b.Defects), pair("Cost", v.dollars, a.Cost, b.Cost),
	}
}

func (v verdict) tasks() *table {
	t := &table{title: "By task", totals: 2, columns: []column{
		{name: "Task", kind: prose}, {name: "Arm", kind: prose}, {name: "Elapsed", kind: figure}, {name: "Tokens", kind: figure}, {name: "Cost", kind: figure},
		{name: "Accepted", kind: figure}, {name: "Rejected", kind: figure}, {name: "Defects", kind: figure},
	}}
	const elapsedColumn = 2
	row := func(task, arm string, m experiment.Measures) {
		t.rows = append(t.rows, []cell{
			text(task), text(arm), v.seconds(m.Elapsed), v.compact(m.Tokens), v.dollars(m.Cost), v.count(m.Accepted), v.count(m.Rejected), v.count(m.Defects),
		})
	}
	var notes []string
	repeats, entered := false, false
	for _, p := range v.Pairs {
		for i, c := range []experiment.Cell{p.Baseline, p.Candidate} {
			arm := []string{v.result.Baseline, v.Arm}[i]
			if c.NeverAccepted > 0 {
				notes = append(notes, fmt.Sprintf("On %s, %d of %s of %s never reached an accepted result.",
					p.Task, c.NeverAccepted, plural(c.Repeats, "run"), arm))
			}
			if entered = entered || c.Elapsed.Basis == measure.Entered || c.Cost.Basis == measure.Entered; c.Repeats > 1 {
				repeats, arm = true, fmt.Sprintf("%s ×%d", arm, c.Repeats)
			}
			if row(p.Task, arm, c.Measures); c.NeverAccepted == c.Repeats && !c.Elapsed.Known() {
				t.rows[len(t.rows)-1][elapsedColumn].text = "never"
			}
		}
	}
	row("Total", v.result.Baseline, v.Baseline)
	row("Total", v.Arm, v.Candidate)
	if notes != nil {
		notes = append(notes, "Such a run counts as the slowest and as finding nothing; its cost still counts.")
	}
	if repeats {
		notes = append(notes, "Repeats are reduced by the median, and their counts by the mean.")
	}
	if entered {
		notes = append(notes, "Figures from a results sheet are as a person entered them.")
	}
	t.note = strings.Join(notes, " ")
	return t
}

func (v verdict) tallies() *table {
	t := &table{title: "How " + v.Arm + " did", columns: []column{
		{name: "Measure"}, {name: "Wins", kind: figure}, {name: "Ties", kind: figure}, {name: "Losses", kind: figure}, {name: "Open", kind: figure},
		{name: "Overall", kind: figure},
	}, note: "Time wins a task when it is 10% shorter, and findings when there is one more. Overall time is the geometric mean of the ratios."}
	if v.Time.Open+v.Findings.Open+v.Cost.Open > 0 {
		t.note += " A task is open while an unknown could change it."
	}
	var found measure.Amount
	if v.Candidate.Accepted.Exact() && v.Baseline.Accepted.Exact() {
		found = v.Candidate.Accepted.Minus(v.Baseline.Accepted)
	}
	cost := v.change(v.CostedTotals[0], v.CostedTotals[1])
	if v.Costed == 0 {
		cost = v.dollars(measure.Amount{})
	}
	ratio := v.TimeRatio
	ratio.Value--
	for _, m := range []struct {
		name    string
		tally   experiment.Tally
		overall cell
	}{
		{"Elapsed time", v.Time, v.figure(ratio, spellChange)},
		{"Accepted findings", v.Findings, v.figure(found, func(n float64) string { return either(n, "+", "") + spellCount(n) })},
		{"Cost", v.Cost, cost},
	} {
		t.rows = append(t.rows, []cell{text(m.name), integer(m.tally.Wins), integer(m.tally.Ties), integer(m.tally.Losses), integer(m.tally.Open), m.overall})
	}
	return t
}

type verdictJSON struct {
	Arm         string              `json:"arm"`
	Tasks       int                 `json:"tasks"`
	Outcome     experiment.Outcome  `json:"outcome"`
	Evidence    experiment.Evidence `json:"evidence"`
	Measure     *string             `json:"measure"`
	P           *float64            `json:"p"`
	Provisional bool                `json:"provisional"`
	MoreWins    int                 `json:"more_wins"`
	Against     []string            `json:"against"`
	Settle      []string            `json:"settle"`
	Time        experiment.Tally    `json:"time"`
	Findings    experiment.Tally    `json:"findings"`
	Cost        experiment.Tally    `json:"cost"`
	TimeRatio   measure.Amount      `json:"time_ratio"`
	Baseline    experiment.Measures `json:"baseline"`
	Candidate   experiment.Measures `json:"candidate"`
	Pairs       []experiment.Pair   `json:"pairs"`
	Unpaired    []string            `json:"unpaired"`
}

func (d *Document) verdictOf(v experiment.Verdict) verdictJSON {
	out := verdictJSON{
		Arm: v.Arm, Tasks: len(v.Pairs), Outcome: v.Outcome, Evidence: v.Evidence, Measure: orNull(v.Measure),
		Provisional: v.MoreWins > 0, MoreWins: v.MoreWins, Against: listOf(v.Against), Settle: d.spellSteps(v.Steps),
		Time: v.Time, Findings: v.Findings, Cost: v.Cost, TimeRatio: v.TimeRatio, Baseline: v.Baseline, Candidate: v.Candidate,
		Pairs: listOf(v.Pairs), Unpaired: listOf(v.Unpaired),
	}
	if v.Measure != "" {
		out.P = new(reported(v.P).Rounded())
	}
	return out
}
