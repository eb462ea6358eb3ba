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
		}{e, result.Name, result.Rule, result.Baseline, mapList(result.Verdicts, verdictOf)}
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
		v.say(lead, "Undecided on %s: what is still unknown could change the outcome. To settle it:", v.Arm)
		v.add(bullets(v.Settle))
	}
	if v.Measure != "" {
		meaning := map[experiment.Evidence]string{
			experiment.Anecdote: "under three tasks", experiment.Mixed: "some task was lost", experiment.Consistent: "no task was lost",
			experiment.Significant: "unlikely to be chance",
		}[v.Evidence]
		v.say(plain, "Evidence on %s: %s (%s; sign test p = %.3f).", v.Measure, v.Evidence, meaning, v.P)
	}
	if v.MoreWins > 0 {
		v.say(plain, "Winning %s, with no loss, would settle it.", plural(v.MoreWins, "more task"))
	}
	if extra := v.Candidate.Cost.Minus(v.Baseline.Cost); extra.Known() {
		perTask := magnitude(extra)
		perTask.Value /= float64(len(v.Pairs))
		v.say(plain, "%s costs %s %s per task than %s (%s).", v.Arm, v.dollars(perTask).text, either(extra.Value, "more", "less"),
			v.result.Baseline, v.change(v.Baseline.Cost, v.Candidate.Cost).text)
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
	t := &table{title: "By task", total: true, columns: []column{
		{name: "Task", kind: prose}, {name: "Arm", kind: prose}, {name: "Elapsed", kind: figure}, {name: "Tokens", kind: figure}, {name: "Cost", kind: figure},
		{name: "Accepted", kind: figure}, {name: "Rejected", kind: figure}, {name: "Defects", kind: figure},
	}}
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
				notes = append(notes, fmt.Sprintf("On %s, %d of %s of %s never reached an accepted result.", p.Task, c.NeverAccepted, plural(c.Repeats, "run"), arm))
			}
			if entered = entered || c.Elapsed.Basis == measure.Entered || c.Cost.Basis == measure.Entered; c.Repeats > 1 {
				repeats, arm = true, fmt.Sprintf("%s ×%d", arm, c.Repeats)
			}
			row(p.Task, arm, c.Measures)
		}
	}
	row("Total", v.result.Baseline, v.Baseline)
	row("Total", v.Arm, v.Candidate)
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
	ratio := v.TimeRatio
	ratio.Value--
	for _, m := range []struct {
		name    string
		tally   experiment.Tally
		overall cell
	}{
		{"Elapsed time", v.Time, v.figure(ratio, spellChange)},
		{"Accepted findings", v.Findings, v.figure(v.Candidate.Accepted.Minus(v.Baseline.Accepted), func(n float64) string { return either(n, "+", "") + spellCount(n) })},
		{"Cost", v.Cost, v.change(v.Baseline.Cost, v.Candidate.Cost)},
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

func verdictOf(v experiment.Verdict) verdictJSON {
	out := verdictJSON{
		Arm: v.Arm, Tasks: len(v.Pairs), Outcome: v.Outcome, Evidence: v.Evidence, Measure: orNull(v.Measure),
		Provisional: v.MoreWins > 0, MoreWins: v.MoreWins, Against: listOf(v.Against), Settle: listOf(v.Settle),
		Time: v.Time, Findings: v.Findings, Cost: v.Cost, TimeRatio: v.TimeRatio, Baseline: v.Baseline, Candidate: v.Candidate,
		Pairs: listOf(v.Pairs), Unpaired: listOf(v.Unpaired),
	}
	if v.Measure != "" {
		out.P = new(reported(v.P).Rounded())
	}
	return out
}
