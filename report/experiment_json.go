package report

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
)

type experimentJSON struct {
	Experiment string          `doc:"experiment"`
	Rule       experiment.Rule `doc:"rule"`
	Baseline   string          `doc:"baseline"`
	Verdicts   []verdictJSON   `doc:"verdicts"`
}

func (d *Page) newExperimentJSON(result *experiment.Evaluation) experimentJSON {
	return experimentJSON{
		Experiment: result.Name,
		Rule:       result.Rule,
		Baseline:   result.Baseline,
		Verdicts:   list.Map(result.Verdicts, d.newVerdictJSON),
	}
}

type verdictJSON struct {
	Arm           string              `doc:"arm"`
	Tasks         int                 `doc:"tasks"`
	Outcome       experiment.Outcome  `doc:"outcome"`
	Evidence      experiment.Evidence `doc:"evidence"`
	Measure       string              `doc:"measure,null"`
	P             *float64            `doc:"p"`
	Provisional   bool                `doc:"provisional"`
	MoreWins      int                 `doc:"more_wins"`
	Against       []string            `doc:"against"`
	Settle        doc.Steps           `doc:"settle"`
	Time          experiment.Tally    `doc:"time"`
	Findings      experiment.Tally    `doc:"findings"`
	Cost          experiment.Tally    `doc:"cost"`
	TimeRatio     measure.Amount      `doc:"time_ratio"`
	CostRatio     measure.Amount      `doc:"cost_ratio"`
	TimeInterval  *[2]float64         `doc:"time_interval"`
	CostInterval  *[2]float64         `doc:"cost_interval"`
	OnlyBaseline  *int                `doc:"only_baseline"`
	OnlyCandidate *int                `doc:"only_candidate"`
	JudgedBy      *profile.Judges     `doc:"judged_by"`
	Baseline      experiment.Measures `doc:"baseline"`
	Candidate     experiment.Measures `doc:"candidate"`
	Pairs         []experiment.Pair   `doc:"pairs"`
	Unpaired      []string            `doc:"unpaired"`
}

func (d *Page) newVerdictJSON(v experiment.Verdict) verdictJSON {
	out := verdictJSON{
		Arm:          v.Arm,
		Tasks:        len(v.Pairs),
		Outcome:      v.Outcome,
		Evidence:     v.Evidence,
		Measure:      v.Measure,
		Provisional:  v.MoreWins > 0,
		MoreWins:     v.MoreWins,
		Against:      v.Against,
		Settle:       stepsOf(&v),
		Time:         v.Time,
		Findings:     v.Findings,
		Cost:         v.Cost,
		TimeRatio:    v.TimeRatio,
		CostRatio:    v.CostRatio,
		TimeInterval: v.TimeInterval,
		CostInterval: v.CostInterval,
		Baseline:     v.Baseline,
		Candidate:    v.Candidate,
		Pairs:        v.Pairs,
		Unpaired:     v.Unpaired,
	}
	if v.Found != nil {
		out.OnlyBaseline = new(len(v.Found.Baseline.Only))
		out.OnlyCandidate = new(len(v.Found.Candidate.Only))
		out.JudgedBy = &v.Found.Judged.Judges
	}
	if v.Measure != "" {
		out.P = new(doc.Reported(v.P).Rounded())
	}
	return out
}
