package spend

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Run is one run's spend within the period.
type Run struct {
	ID, Title, Project, User string
	Start                    transcript.Time
	Cost                     measure.Amount
	Delegations              int
}

// dearestRuns is how many runs a review lists.
const dearestRuns = 10

// A Review is the spend of a period. Parts are added in a fixed order, so that
// sums of dollars come out the same each time.
type Review struct {
	Options
	Total     Slice
	Delegated Slice // the part of Total in subagents and forks
	Classes   Classes
	Runs      int
	Dearest   []Run
	// Previous is the month before. Comparable is the same or, while the month is
	// under way, its part up to the same day and time.
	Previous, Comparable Slice

	roles, models, projects, users, days breakdown
	daily                                map[[2]string]float64 // cost by day and role
	causes                               map[Cause]float64
	stats                                map[string]*Role
	gaps                                 measure.Gaps
	undated                              int
	warnings                             []transcript.Warning
}

type breakdown map[string]*Slice

func (b breakdown) add(name string, s Slice) {
	if b[name] == nil {
		b[name] = &Slice{Name: name}
	}
	b[name].merge(s)
}

func (s *Slice) merge(t Slice) {
	s.Usage = s.Usage.Add(t.Usage)
	s.cost.Merge(t.cost)
}

// sorted returns the slices, dearest first.
func (b breakdown) sorted() []Slice {
	all := make([]Slice, 0, len(b))
	for _, s := range b {
		all = append(all, *s)
	}
	slices.SortFunc(all, func(s, t Slice) int {
		return cmp.Or(cmp.Compare(t.Cost().Value, s.Cost().Value), cmp.Compare(t.Usage.Processed(), s.Usage.Processed()), cmp.Compare(s.Name, t.Name))
	})
	return all
}

// NewReview returns a review without any runs.
func NewReview(o Options) *Review {
	return &Review{
		Options: o, Total: Slice{Name: "total"}, roles: breakdown{}, models: breakdown{}, projects: breakdown{}, users: breakdown{}, days: breakdown{},
		daily: map[[2]string]float64{}, causes: map[Cause]float64{}, stats: map[string]*Role{},
	}
}

// Add adds a run.
func (r *Review) Add(part *Part) {
	run, own := part.summary, Slice{}
	spent := false
	for i, c := range part.cells {
		s, cause := part.slices[i], Cause{Project: run.Project, Role: c.role}
		if c.when != inPeriod {
			if r.Previous.merge(s); c.when == likePeriod {
				r.Comparable.merge(s)
				r.causes[cause] -= s.Cost().Value
			}
			continue
		}
		spent = true
		own.merge(s)
		r.roles.add(c.role, s)
		r.models.add(cmp.Or(r.Prices.Name(c.model), unknownName), s)
		r.days.add(c.day, s)
		r.daily[[2]string{c.day, c.role}] += s.Cost().Value
		if r.causes[cause] += s.Cost().Value; c.delegated {
			r.Delegated.merge(s)
		}
	}
	if r.undated += part.undated; !spent {
		return
	}
	r.Total.merge(own)
	r.projects.add(run.Project, own)
	r.users.add(run.User, own)
	r.Classes.add(part.classes)
	r.gaps.Merge(part.gaps)
	for name, role := range part.roles {
		if r.stats[name] == nil {
			r.stats[name] = &Role{Name: name}
		}
		r.stats[name].merge(role)
		run.Delegations += role.Delegations
	}
	r.Runs, run.Cost, r.warnings = r.Runs+1, own.Cost(), append(r.warnings, part.warnings...)
	if i := slices.IndexFunc(r.Dearest, func(other Run) bool { return other.Cost.Value < run.Cost.Value }); i >= 0 {
		r.Dearest = slices.Insert(r.Dearest, i, run)
	} else {
		r.Dearest = append(r.Dearest, run)
	}
	r.Dearest = r.Dearest[:min(len(r.Dearest), dearestRuns)]
}

// ByRole returns the spend of each role, dearest first. So do the next three
// for their own keys. Each adds up to Total.
func (r *Review) ByRole() []Slice { return r.roles.sorted() }

// ByModel returns the spend of each model.
func (r *Review) ByModel() []Slice { return r.models.sorted() }

// ByProject returns the spend of each project.
func (r *Review) ByProject() []Slice { return r.projects.sorted() }

// ByUser returns the spend of each user.
func (r *Review) ByUser() []Slice { return r.users.sorted() }

// ByDay returns the spend of each day that has any, in order.
func (r *Review) ByDay() []Slice {
	all := r.days.sorted()
	slices.SortFunc(all, func(s, t Slice) int { return cmp.Compare(s.Name, t.Name) })
	return all
}

// DailyCost returns the dollars that are known for a role on a day.
func (r *Review) DailyCost(day, role string) float64 { return r.daily[[2]string{day, role}] }

// Roles returns what each role did, dearest first.
func (r *Review) Roles() []*Role {
	var all []*Role
	for _, role := range r.stats {
		if s := r.roles[role.Name]; s != nil {
			role.Cost = s.Cost()
		}
		all = append(all, role)
	}
	slices.SortFunc(all, func(a, b *Role) int {
		return cmp.Or(cmp.Compare(b.Cost.Value, a.Cost.Value), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// A Cause is one role's part, in one project, of the change from Comparable.
type Cause struct {
	Project, Role string
	Change        float64
}

// LargestCause returns the part that moved most in the direction of the total.
func (r *Review) LargestCause() Cause {
	direction := math.Copysign(1, r.Total.Cost().Value-r.Comparable.Cost().Value)
	var largest Cause
	for _, c := range slices.SortedFunc(maps.Keys(r.causes), func(a, b Cause) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Role, b.Role))
	}) {
		if c.Change = r.causes[c]; c.Change*direction > largest.Change*direction {
			largest = c
		}
	}
	return largest
}

// maxRunWarnings is how many warnings about single runs a review repeats.
const maxRunWarnings = 5

// Warnings says what is unpriced or incomplete.
func (r *Review) Warnings() []transcript.Warning {
	all := r.gaps.Warnings()
	if r.undated > 0 {
		all = append(all, transcript.Warnf("undated", "%d request(s) have no time, and are in no month. See them with --month all.", r.undated))
	}
	all = append(all, r.warnings[:min(len(r.warnings), maxRunWarnings)]...)
	if more := len(r.warnings) - maxRunWarnings; more > 0 {
		all = append(all, transcript.Warnf("more-warnings", "There are %d more warnings of that kind; ctxstat profile shows each run's.", more))
	}
	return all
}

// Combine returns the sum of some slices under a new name.
func Combine(name string, parts []Slice) Slice {
	sum := Slice{Name: name}
	for _, part := range parts {
		sum.merge(part)
	}
	return sum
}
