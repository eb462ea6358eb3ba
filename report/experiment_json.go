package report

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report/doc"
)

type experimentJSON struct {
	doc.Envelope
	Experiment string          `json:"experiment"`
	Rule       experiment.Rule `json:"rule"`
	Baseline   string          `json:"baseline"`
	Verdicts   []verdictJSON   `json:"verdicts"`
}

func (d *Page) newExperimentJSON(e doc.Envelope, result *experiment.Evaluation) experimentJSON {
	return experimentJSON{
		Envelope:   e,
		Experiment: result.Name,
		Rule:       result.Rule,
		Baseline:   result.Baseline,
		Verdicts:   list.Map(result.Verdicts, d.newVerdictJSON),
	}
}

type verdictJSON struct {
	Arm           string              `json:"arm"`
	Tasks         int                 `json:"tasks"`
	Outcome       experiment.Outcome  `json:"outcome"`
	Evidence      experiment.Evidence `json:"evidence"`
	Measure       *string             `json:"measure"`
	P             *float64            `json:"p"`
	Provisional   bool                `json:"provisional"`
	MoreWins      int                 `json:"more_wins"`
	Against       []string            `json:"against"`
	Settle        []string            `json:"settle"`
	Time          experiment.Tally    `json:"time"`
	Findings      experiment.Tally    `json:"findings"`
	Cost          experiment.Tally    `json:"cost"`
	TimeRatio     measure.Amount      `json:"time_ratio"`
	CostRatio     measure.Amount      `json:"cost_ratio"`
	TimeInterval  *[2]float64         `json:"time_interval"`
	CostInterval  *[2]float64         `json:"cost_interval"`
	OnlyBaseline  *int                `json:"only_baseline"`
	OnlyCandidate *int                `json:"only_candidate"`
	JudgedBy      *judgesJSON         `json:"judged_by"`
	Baseline      experiment.Measures `json:"baseline"`
	Candidate     experiment.Measures `json:"candidate"`
	Pairs         []experiment.Pair   `json:"pairs"`
	Unpaired      []string            `json:"unpaired"`
}

func (d *Page) newVerdictJSON(v experiment.Verdict) verdictJSON {
	out := verdictJSON{
		Arm:          v.Arm,
		Tasks:        len(v.Pairs),
		Outcome:      v.Outcome,
		Evidence:     v.Evidence,
		Measure:      doc.OrNull(v.Measure),
		Provisional:  v.MoreWins > 0,
		MoreWins:     v.MoreWins,
		Against:      doc.OrEmpty(v.Against),
		Settle:       list.Map(stepsOf(&v), d.StepText),
		Time:         v.Time,
		Findings:     v.Findings,
		Cost:         v.Cost,
		TimeRatio:    v.TimeRatio,
		CostRatio:    v.CostRatio,
		TimeInterval: v.TimeInterval,
		CostInterval: v.CostInterval,
		Baseline:     v.Baseline,
		Candidate:    v.Candidate,
		Pairs:        doc.OrEmpty(v.Pairs),
		Unpaired:     doc.OrEmpty(v.Unpaired),
	}
	if v.Found != nil {
		out.OnlyBaseline = new(len(v.Found.Baseline.Only))
		out.OnlyCandidate = new(len(v.Found.Candidate.Only))
		out.JudgedBy = new(newJudgesJSON(v.Found.Judged))
	}
	if v.Measure != "" {
		out.P = new(doc.Reported(v.P).Rounded())
	}
	return out
}
