package experiment

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ctxstat/ctxstat/measure"
)

// meanRatio returns the geometric mean of the arm's figure over the baseline's, on the
// tasks that count and where both are above zero. Its 95% interval is Student's t on
// the logarithms, and is nil for too few tasks.
func meanRatio(
	pairs []Pair, figure func(Pair) (baseline, arm measure.Amount, counts bool),
) (ratio measure.Amount, interval *[2]float64) {
	var logs []float64
	var differences measure.Sum // only for their basis, which the ratio shares
	for _, p := range pairs {
		baseline, arm, counts := figure(p)
		if counts && min(baseline.Value, arm.Value) > 0 {
			logs = append(logs, math.Log(arm.Value/baseline.Value))
			differences.Add(arm.Minus(baseline))
		}
	}
	if logs == nil {
		return measure.Amount{}, nil
	}
	centre := mean(logs)
	ratio = measure.Amount{Value: math.Exp(centre), Basis: differences.Amount().Basis}
	if len(logs) < fewestTasks {
		return ratio, nil
	}
	n := float64(len(logs))
	t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(1 - alpha/2)
	margin := t * stat.StdDev(logs, nil) / math.Sqrt(n)
	bound := func(x float64) float64 { return measure.Amount{Value: min(math.Exp(x), unbounded)}.Rounded() }
	return ratio, &[2]float64{bound(centre - margin), bound(centre + margin)}
}

// CostPerExtraFinding returns what the arm pays for each accepted finding beyond the
// baseline's. It is unknown unless the arm both finds more and costs more, on all tasks.
func (v *Verdict) CostPerExtraFinding() measure.Amount {
	baseline, arm := v.Baseline.Accepted, v.Candidate.Accepted
	dearer := v.CostedTotals[1].Minus(v.CostedTotals[0])
	if !baseline.Exact() || !arm.Exact() || arm.Value <= baseline.Value || dearer.Value <= 0 || v.Costed < len(v.Pairs) {
		return measure.Amount{}
	}
	return dearer.Times(1 / (arm.Value - baseline.Value))
}
