package report

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
)

type experimentJSON struct {
	envelope
	Experiment string          `json:"experiment"`
	Rule       experiment.Rule `json:"rule"`
	Baseline   string          `json:"baseline"`
	Verdicts   []verdictJSON   `json:"verdicts"`
}

func (d *Document) newExperimentJSON(e envelope, result *experiment.Evaluation) experimentJSON {
	return experimentJSON{
		envelope:   e,
		Experiment: result.Name,
		Rule:       result.Rule,
		Baseline:   result.Baseline,
		Verdicts:   mapList(result.Verdicts, d.newVerdictJSON),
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

func (d *Document) newVerdictJSON(v experiment.Verdict) verdictJSON {
	out := verdictJSON{
		Arm:          v.Arm,
		Tasks:        len(v.Pairs),
		Outcome:      v.Outcome,
		Evidence:     v.Evidence,
		Measure:      orNull(v.Measure),
		Provisional:  v.MoreWins > 0,
		MoreWins:     v.MoreWins,
		Against:      orEmpty(v.Against),
		Settle:       mapList(v.Steps, d.stepText),
		Time:         v.Time,
		Findings:     v.Findings,
		Cost:         v.Cost,
		TimeRatio:    v.TimeRatio,
		CostRatio:    v.CostRatio,
		TimeInterval: v.TimeInterval,
		CostInterval: v.CostInterval,
		Baseline:     v.Baseline,
		Candidate:    v.Candidate,
		Pairs:        orEmpty(v.Pairs),
		Unpaired:     orEmpty(v.Unpaired),
	}
	if v.Found != nil {
		out.OnlyBaseline = new(len(v.Found.Baseline.Only))
		out.OnlyCandidate = new(len(v.Found.Candidate.Only))
		out.JudgedBy = new(newJudgesJSON(v.Found.Judged))
	}
	if v.Measure != "" {
		out.P = new(reported(v.P).Rounded())
	}
	return out
}
