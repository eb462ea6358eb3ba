package spend

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Role is what the windows of one role did in a period. A window belongs to
// the period of its first request.
type Role struct {
	Name        string
	Cost        measure.Amount
	Delegations int
	// PaidBack counts the delegations that reached their break-even, of the
	// Replayed ones: those that could be held against the same work done inline.
	PaidBack, Replayed int
	// Replays has those counts too, with the dollars.
	Replays profile.Replays
	// Findings counts all that it raised, and the others those with each status.
	// Unjudged leaves out those that the parent skipped.
	Findings, Accepted, Rejected, Unjudged int
	// Judged has those counts in more detail.
	Judged profile.FindingTally
	// Projects are the folders in which it ran.
	Projects []string
	// Detail is kept only in a review of this one role.
	Detail RoleDetail
	// Defects counts those that it caused, unless they are routine or were rejected.
	Defects int
	// Violations counts the delegations in which it wrote without an editing tool.
	Violations int
	// Wrote counts the delegations in which it changed files.
	Wrote int
	// Whole counts the delegations whose transcript is all there.
	Whole int
	// Tools names all that it called, in order.
	Tools []string
	// CheaperModels are those to which CheaperCost repriced it.
	CheaperModels []string

	startUps, intakes, returns []measure.Amount // of each delegation
	keptOut                    profile.KeptOutSum
	judgedCost                 measure.Sum // of its windows whose findings are all judged
	judgedAccepted             int         // the findings accepted in those windows
	cheaperUSD                 float64     // see CheaperCost
}

// A roleSet holds roles by name.
type roleSet map[string]*Role

// get returns the role with a name, and adds it if it is new.
func (s roleSet) get(name string) *Role {
	if s[name] == nil {
		s[name] = &Role{Name: name}
	}
	return s[name]
}

// StartUp returns the median size of a fresh subagent's first prompt.
func (r *Role) StartUp() measure.Amount { return measure.Median(r.startUps) }

// Intake returns the median of what a delegation took in.
func (r *Role) Intake() measure.Amount { return measure.Median(r.intakes) }

// Returned returns the median of what a delegation put into its parent.
func (r *Role) Returned() measure.Amount { return measure.Median(r.returns) }

// KeptOut returns the tokens that all its delegations kept out of their parents.
func (r *Role) KeptOut() measure.Amount { return r.keptOut.Amount() }

// CostPerAccepted divides the cost of the windows whose findings are all
// settled by the findings accepted there. It is unknown if there are none.
func (r *Role) CostPerAccepted() measure.Amount {
	if r.judgedAccepted == 0 {
		return measure.Amount{}
	}
	return r.judgedCost.Amount().Times(1 / float64(r.judgedAccepted))
}

// CheaperCost returns what the same requests would have cost on CheaperModels.
func (r *Role) CheaperCost() measure.Amount {
	if r.CheaperModels == nil {
		return measure.Amount{}
	}
	return measure.Amount{Value: r.cheaperUSD, Basis: measure.Modelled, AtLeast: r.Cost.AtLeast}
}

// observe adds what one of the role's windows did.
func (r *Role) observe(p *profile.Profile, w *profile.Window) {
	var tally profile.FindingTally
	for _, f := range findingsOf(p, w) {
		tally.Add(f)
	}
	r.addFindings(tally)
	if tally.Open == 0 && p.Accepted.Known() {
		r.judgedCost.Add(w.Cost)
		r.judgedAccepted += tally.Accepted
	}
	r.Projects = addNames(r.Projects, p.Project)
	for _, d := range p.Defects {
		if d.By == w.ID && d.Counts() {
			r.Defects++
		}
	}
	if w.Kind.Delegated() {
		r.observeDelegation(w)
	}
}

// findingsOf returns the findings that count for a window. A problem that several
// windows of one role raised counts for the first of them.
func findingsOf(p *profile.Profile, w *profile.Window) (findings []profile.Finding) {
	for _, f := range p.Findings {
		authors := f.Windows()
		first := slices.IndexFunc(authors, func(id string) bool { return p.RoleOf(id) == w.Role })
		if first >= 0 && authors[first] == w.ID {
			findings = append(findings, f)
		}
	}
	return findings
}

func (r *Role) addFindings(tally profile.FindingTally) {
	r.Judged.Merge(tally)
	r.Findings = r.Judged.All
	r.Accepted = r.Judged.Accepted
	r.Rejected = r.Judged.Rejected
	r.Unjudged = r.Judged.Open + r.Judged.Unscored
}

func (r *Role) observeDelegation(w *profile.Window) {
	r.Delegations++
	if !w.Inherits {
		r.startUps = append(r.startUps, w.StartUp)
	}
	r.intakes = append(r.intakes, w.Read)
	r.returns = append(r.returns, w.Returned)
	r.keptOut.Add(w)
	r.Replays.Add(w)
	r.PaidBack = r.Replays.PaidBack
	r.Replayed = r.Replays.Replayed
	if w.Coverage == transcript.Whole {
		r.Whole++
	}
	for _, tool := range w.Tools() {
		r.Tools = addNames(r.Tools, tool.Name)
	}
	certain := func(write defect.Write) bool { return !write.Unseen && write.Outcome == transcript.Done }
	if slices.ContainsFunc(w.Writes, certain) {
		r.Wrote++
		if w.ReadOnly {
			r.Violations++
		}
	}
}

func (r *Role) merge(s *Role) {
	r.Delegations += s.Delegations
	r.PaidBack += s.PaidBack
	r.Replayed += s.Replayed
	r.Replays.Merge(s.Replays)
	r.addFindings(s.Judged)
	r.Projects = addNames(r.Projects, s.Projects...)
	r.Detail.merge(s.Detail)
	r.Defects += s.Defects
	r.Violations += s.Violations
	r.Wrote += s.Wrote
	r.Whole += s.Whole
	r.Tools = addNames(r.Tools, s.Tools...)
	r.CheaperModels = addNames(r.CheaperModels, s.CheaperModels...)

	r.startUps = append(r.startUps, s.startUps...)
	r.intakes = append(r.intakes, s.intakes...)
	r.returns = append(r.returns, s.returns...)
	r.keptOut.Merge(s.keptOut)
	r.judgedCost.Merge(s.judgedCost)
	r.judgedAccepted += s.judgedAccepted
	r.cheaperUSD += s.cheaperUSD
}

// addNames adds to a sorted set of names.
func addNames(set []string, names ...string) []string {
	for _, name := range names {
		if i, found := slices.BinarySearch(set, name); !found {
			set = slices.Insert(set, i, name)
		}
	}
	return set
}
