package spend

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Role is what the windows of one role did in a period. A window belongs to
// the period of its first request.
type Role struct {
	Name        string
	Cost        measure.Amount
	Delegations int
	// PaidBack counts, of the Replayed delegations, those that reached their break-even.
	PaidBack, Replayed int
	// Findings counts all that it raised.
	Findings, Accepted, Rejected, Unjudged int
	// Defects are those that it caused and that nobody rejected.
	Defects, Violations int
	// Wrote counts the windows in which it changed files, Whole those with a
	// whole transcript, and Tools names all that it called.
	Wrote, Whole int
	Tools        []string
	// CheaperModels are those to which CheaperCost repriced it.
	CheaperModels []string

	startUps, intakes, returns []measure.Amount
	keptOut                    measure.KeptOutSum
	judgedCost                 measure.Sum // of its windows whose findings are all judged
	judgedAccepted             int
	cheaper                    float64
}

// StartUp returns the median size of a fresh subagent's first prompt.
func (r *Role) StartUp() measure.Amount { return measure.Median(r.startUps) }

// Intake returns the median of what a delegation took in.
func (r *Role) Intake() measure.Amount { return measure.Median(r.intakes) }

// Returned returns the median of what a delegation put into its parent.
func (r *Role) Returned() measure.Amount { return measure.Median(r.returns) }

// KeptOut returns the total over its delegations.
func (r *Role) KeptOut() measure.Amount { return r.keptOut.Amount() }

// CostPerAccepted divides the cost of the windows whose findings a person has
// judged by the findings accepted there. It is unknown if there are none.
func (r *Role) CostPerAccepted() measure.Amount {
	cost := r.judgedCost.Amount()
	if r.judgedAccepted == 0 {
		return measure.Amount{}
	}
	cost.Value /= float64(r.judgedAccepted)
	return cost
}

// CheaperCost returns what the same requests would have cost on CheaperModels.
func (r *Role) CheaperCost() measure.Amount {
	if r.CheaperModels == nil {
		return measure.Amount{}
	}
	return measure.Amount{Value: r.cheaper, Basis: measure.Modelled, AtLeast: r.Cost.AtLeast}
}

func (r *Role) observe(p *measure.Profile, w *measure.Window) {
	counts := map[measure.Status]int{}
	for _, f := range p.Findings {
		if f.Window == w.ID {
			counts[f.Status]++
			r.Findings++
		}
	}
	r.Accepted, r.Rejected, r.Unjudged = r.Accepted+counts[measure.Accepted], r.Rejected+counts[measure.Rejected], r.Unjudged+counts[measure.Unjudged]
	if counts[measure.Unjudged] == 0 && p.Accepted.Known() {
		r.judgedCost.Add(w.Cost)
		r.judgedAccepted += counts[measure.Accepted]
	}
	for _, d := range p.Defects {
		if d.By == w.ID && (d.Status == measure.Accepted || d.Status == measure.Unjudged) {
			r.Defects++
		}
	}
	if w.Kind.Delegated() {
		r.observeDelegation(w)
	}
}

func (r *Role) observeDelegation(w *measure.Window) {
	r.Delegations++
	if !w.Inherits {
		r.startUps = append(r.startUps, w.Opening)
	}
	r.intakes, r.returns = append(r.intakes, w.Intake), append(r.returns, w.Returned)
	r.keptOut.Add(w)
	if w.Inline.Modelled() {
		if r.Replayed++; w.Inline.PaidBack() {
			r.PaidBack++
		}
	}
	if w.Coverage == transcript.Whole {
		r.Whole++
	}
	for _, tool := range w.Tools() {
		r.Tools = addName(r.Tools, tool.Name)
	}
	if slices.ContainsFunc(w.Writes, func(write defect.Write) bool { return !write.Unseen && write.Outcome == transcript.Done }) {
		if r.Wrote++; w.ReadOnly {
			r.Violations++
		}
	}
}

func (r *Role) merge(s *Role) {
	r.Delegations, r.PaidBack, r.Replayed = r.Delegations+s.Delegations, r.PaidBack+s.PaidBack, r.Replayed+s.Replayed
	r.Findings, r.Accepted, r.Rejected, r.Unjudged = r.Findings+s.Findings, r.Accepted+s.Accepted, r.Rejected+s.Rejected, r.Unjudged+s.Unjudged
	r.Defects, r.Violations, r.Wrote, r.Whole = r.Defects+s.Defects, r.Violations+s.Violations, r.Wrote+s.Wrote, r.Whole+s.Whole
	r.Tools, r.CheaperModels = addName(r.Tools, s.Tools...), addName(r.CheaperModels, s.CheaperModels...)
	r.startUps, r.intakes, r.returns = append(r.startUps, s.startUps...), append(r.intakes, s.intakes...), append(r.returns, s.returns...)
	r.keptOut.Merge(s.keptOut)
	r.judgedCost.Merge(s.judgedCost)
	r.judgedAccepted, r.cheaper = r.judgedAccepted+s.judgedAccepted, r.cheaper+s.cheaper
}

// addName adds to a sorted set of names.
func addName(set []string, names ...string) []string {
	for _, name := range names {
		if i, found := slices.BinarySearch(set, name); !found {
			set = slices.Insert(set, i, name)
		}
	}
	return set
}
