package spend

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// Work is what one window did, as far as its role's figures need it.
type Work struct {
	Run      string          `doc:"run"`
	Start    transcript.Time `doc:"started"`
	Cost     measure.Amount  `doc:"cost_usd"`
	KeptOut  measure.Amount  `doc:"kept_out"`
	Saved    measure.Amount  `doc:"net_saving_usd"` // against the same steps without the subagent
	Findings int             `doc:"findings"`
	Project  string

	// Raised and Writes are kept only in a review of one role.
	Raised []profile.Finding
	Writes []defect.Write
	Calls  []profile.Share // by tool

	role       string
	judged     profile.FindingTally
	allJudged  bool
	defects    int
	delegation *delegation // nil for a main window
}

type delegation struct {
	startUp, read, returned measure.Amount // the start-up is unknown if it held an earlier conversation
	keptOut                 measure.Amount // or the least that it can be
	replay                  profile.Replays
	whole, wrote, readOnly  bool
}

func workOf(p *profile.Profile, w *profile.Window, start transcript.Time, inDetail bool) Work {
	work := Work{Start: start, Cost: w.Cost, KeptOut: w.KeptOut, role: w.Role}
	raised := p.FindingsOf(w)
	for _, f := range raised {
		work.judged.Add(f)
	}
	work.Findings = len(raised)
	work.allJudged = work.judged.Open == 0 && p.Accepted.Known()
	for _, d := range p.Defects {
		work.defects += list.OneIf(d.By == w.ID && d.Counts())
	}
	if inDetail {
		work.Raised = raised
		work.Writes = w.Writes
	}
	if !w.Kind.Delegated() {
		return work
	}

	d := &delegation{read: w.Read, returned: w.Returned, keptOut: w.LeastKeptOut(), readOnly: w.ReadOnly}
	if !w.Inherits {
		d.startUp = w.StartUp
	}
	d.replay.Add(w)
	d.whole = w.Coverage == transcript.Whole
	d.wrote = slices.ContainsFunc(w.Writes, defect.Write.Changed)
	work.delegation = d
	work.Saved = d.replay.NetSaving()
	work.Calls = w.Tools()
	return work
}

// A Role is what the windows of one role did in a period. A window belongs to the period of its first request.
type Role struct {
	Name        string         `doc:"name"`
	Delegations int            `doc:"delegations"`
	Cost        measure.Amount `doc:"cost_usd"`
	// These are of its delegations: three medians and a sum, in tokens.
	StartUp  measure.Amount `doc:"median_start_up"`
	Read     measure.Amount `doc:"median_intake"`
	Returned measure.Amount `doc:"median_returned"`
	KeptOut  measure.Amount `doc:"kept_out"`
	profile.ReplaySummary

	// Judged counts its findings. Unjudged leaves out those that the parent skipped.
	Judged     profile.FindingTally `doc:",inline"`
	Unjudged   int                  `doc:"unjudged"`
	Acceptance *profile.Acceptance  `doc:"acceptance"`
	// CostPerAccepted divides the cost of the windows whose findings are all judged by the findings accepted there.
	CostPerAccepted measure.Amount `doc:"cost_per_accepted_usd"`
	// Defects counts those that it caused, unless they are routine or were rejected.
	Defects int `doc:"defects"`
	// Wrote counts the delegations in which it changed files, and Violations those in which it had no tool for that.
	Wrote      int      `doc:"delegations_that_wrote"`
	Violations int      `doc:"violations"`
	Tools      []string `doc:"tools_used"`
	// CheaperCost is what its delegations' requests would have cost on CheaperModels.
	CheaperModels []string       `doc:"cheaper_models"`
	CheaperCost   measure.Amount `doc:"cheaper_cost_usd"`

	// Whole counts the delegations whose transcript is all there. Of the others, the counts above may lack some.
	Whole int `doc:"whole"`

	Reported int      // the delegations whose report is in some log
	Projects []string // the folders in which it ran
	Work     []Work   // of each window, in a review of this one role
	Replays  profile.Replays

	startUps, reads, returns []measure.Amount
	keptOut, judgedCost      measure.Sum
	judgedAccepted           int
}

func (r *Role) add(work Work, run RunCost, keep bool) {
	r.Projects = list.AddSorted(r.Projects, run.Project)
	r.Judged.Merge(work.judged)
	r.Defects += work.defects
	if work.allJudged {
		r.judgedCost.Add(work.Cost)
		r.judgedAccepted += work.judged.Accepted
	}
	if keep {
		work.Run = run.ID
		work.Project = run.Project
		r.Work = append(r.Work, work)
	}
	d := work.delegation
	if d == nil {
		return
	}
	r.Delegations++
	r.startUps = append(r.startUps, d.startUp)
	r.reads = append(r.reads, d.read)
	r.returns = append(r.returns, d.returned)
	r.keptOut.Add(d.keptOut)
	r.Replays.Merge(d.replay)
	r.Whole += list.OneIf(d.whole)
	r.Reported += list.OneIf(d.whole || d.returned.Known())
	r.Wrote += list.OneIf(d.wrote)
	r.Violations += list.OneIf(d.wrote && d.readOnly)
	for _, tool := range work.Calls {
		r.Tools = list.AddSorted(r.Tools, tool.Name)
	}
}

// Findings returns how many it raised, as far as its reports are logged.
func (r *Role) Findings() measure.Amount { return r.seenIn(r.Reported, r.Judged.All) }

// Seen gives a basis to a count of what it did, which only a whole transcript is sure to show.
func (r *Role) Seen(count int) measure.Amount { return r.seenIn(r.Whole, count) }

// seenIn gives a basis to a count that comes of only so many of its delegations.
func (r *Role) seenIn(delegations, count int) measure.Amount {
	isPartial := delegations < r.Delegations
	if isPartial && count == 0 {
		return measure.Amount{}
	}
	return measure.Count(int64(count), measure.Reported).AtLeastIf(isPartial)
}

// finish works out the figures that need all of the role's work, and its charges.
func (r *Role) finish(requests charge.Selection[charge.Spend]) {
	if !requests.Empty() {
		r.Cost = requests.Total().Cost()
	}
	r.StartUp = measure.Median(r.startUps)
	r.Read = measure.Median(r.reads)
	r.Returned = measure.Median(r.returns)
	r.KeptOut = profile.TotalKeptOut(r.keptOut)
	r.ReplaySummary = r.Replays.Summary()
	r.Unjudged = r.Judged.Waiting()
	r.Acceptance = r.Judged.Acceptance()
	if r.judgedAccepted > 0 {
		r.CostPerAccepted = r.judgedCost.Amount().Times(1 / float64(r.judgedAccepted))
	}

	delegated := requests.Where(charge.Subagent, charge.Yes)
	for _, g := range delegated.By(charge.Cheaper) {
		if g.Values[0] != "" {
			r.CheaperModels = list.AddSorted(r.CheaperModels, g.Values[0])
		}
	}
	if total := delegated.Total(); r.CheaperModels != nil {
		r.CheaperCost = measure.Amount{Value: total.Cost().Value - total.CheaperSaving, Basis: measure.Modelled, AtLeast: r.Cost.AtLeast}
	}
}

// Roles returns what each role did, the most expensive first.
func (r *Review) Roles() []*Role {
	now := r.InPeriod()
	all := slices.Collect(maps.Values(r.roles))
	for _, role := range all {
		role.finish(now.Where(charge.Role, role.Name))
	}
	slices.SortFunc(all, func(a, b *Role) int {
		return cmp.Or(cmp.Compare(b.Cost.Value, a.Cost.Value), cmp.Compare(a.Name, b.Name))
	})
	return all
}
