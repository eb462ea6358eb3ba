package profile

import (
	"math"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/list"
)

// A FindingTally counts findings by what became of them, and by who said so.
type FindingTally struct {
	All      int `doc:"findings"`
	Accepted int `doc:"accepted"`
	Rejected int `doc:"rejected"`
	Open     int
	Fixed    int `doc:"fixed"` // by the parent's word, where nobody overruled it
	Skipped  int `doc:"skipped"`
	// Unscored are unjudged, but hold no verdict open, since known bugs or a check decide it.
	Unscored int
	Judges   `doc:"judged_by"`
	// Rated are the accepted and rejected ones whose judge could have said either.
	Rated, RatedAccepted int
	// Audited have both the parent's outcome and a person's judgment, which Agreed or not.
	Audited, Agreed int
}

// Waiting returns how many findings have no judgment, less those that the parent skipped.
func (t FindingTally) Waiting() int { return t.Open + t.Unscored }

// Judges counts the findings that each judge settled.
type Judges struct {
	Person int `doc:"person"`
	Match  int `doc:"match"`
	Parent int `doc:"parent"`
}

// Add counts a finding.
func (t *FindingTally) Add(f Finding) {
	decided := f.Status == judgment.Accepted || f.Status == judgment.Rejected
	rated := decided && (f.JudgedBy == ByPerson || f.JudgedBy == ByParent && f.ByContract)
	parents := statusOfResponse[f.Response]
	audited := decided && f.JudgedBy == ByPerson && (parents == judgment.Accepted || parents == judgment.Rejected)
	t.All++
	t.Accepted += list.OneIf(f.Status == judgment.Accepted)
	t.Rejected += list.OneIf(f.Status == judgment.Rejected)
	t.Open += list.OneIf(f.Open)
	t.Fixed += list.OneIf(f.JudgedBy == ByParent && f.Response == finding.Fixed)
	t.Skipped += list.OneIf(f.JudgedBy == ByParent && f.Response == finding.Skipped)
	t.Unscored += list.OneIf(f.JudgedBy == "" && !f.Open)
	t.Person += list.OneIf(f.JudgedBy == ByPerson)
	t.Match += list.OneIf(f.JudgedBy == ByMatch)
	t.Parent += list.OneIf(f.JudgedBy == ByParent)
	t.Rated += list.OneIf(rated)
	t.RatedAccepted += list.OneIf(rated && f.Status == judgment.Accepted)
	t.Audited += list.OneIf(audited)
	t.Agreed += list.OneIf(audited && parents == f.Status)
}

// Merge adds the counts of another tally.
func (t *FindingTally) Merge(u FindingTally) {
	t.All += u.All
	t.Accepted += u.Accepted
	t.Rejected += u.Rejected
	t.Open += u.Open
	t.Fixed += u.Fixed
	t.Skipped += u.Skipped
	t.Unscored += u.Unscored
	t.Person += u.Person
	t.Match += u.Match
	t.Parent += u.Parent
	t.Rated += u.Rated
	t.RatedAccepted += u.RatedAccepted
	t.Audited += u.Audited
	t.Agreed += u.Agreed
}

// Acceptance is the share of the rated findings that were accepted, with its 95% Wilson interval.
type Acceptance struct {
	Rate   float64 `doc:"rate"`
	Low    float64 `doc:"low"`
	High   float64 `doc:"high"`
	Judged int     `doc:"judged"`
}

// Acceptance returns nil if no finding is rated.
func (t FindingTally) Acceptance() *Acceptance {
	if t.Rated == 0 {
		return nil
	}
	const z = 1.959964 // the normal distribution's 97.5th percentile
	n := float64(t.Rated)
	rate := float64(t.RatedAccepted) / n
	centre := rate + z*z/(2*n)
	margin := z * math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	bound := func(x float64) float64 { return measure.Amount{Value: min(max(x/(1+z*z/n), 0), 1)}.Rounded() }
	return &Acceptance{
		Rate:   measure.Amount{Value: rate}.Rounded(),
		Low:    bound(centre - margin),
		High:   bound(centre + margin),
		Judged: t.Rated,
	}
}
