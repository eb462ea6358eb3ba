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
	Runs      int   // that spent anything in the period
	Dearest   []Run // dearest first
	// Previous is the month before. Comparable is the same or, while the month is
	// under way, its part up to the same day and time.
	Previous, Comparable Slice

	byRole, byModel, byProject, byUser, byDay breakdown

	daily    map[dayRole]float64     // in dollars
	changes  map[projectRole]float64 // dollars in the period, less those in Comparable
	roles    roleSet
	gaps     measure.Gaps
	undated  int                  // requests that were left out for lack of a time
	warnings []transcript.Warning // about single runs
}

type dayRole struct{ day, role string }

type projectRole struct{ project, role string }

// NewReview returns a review without any runs.
func NewReview(o Options) *Review {
	return &Review{
		Options:   o.withDefaults(),
		Total:     Slice{Name: "total"},
		byRole:    breakdown{},
		byModel:   breakdown{},
		byProject: breakdown{},
		byUser:    breakdown{},
		byDay:     breakdown{},
		daily:     map[dayRole]float64{},
		changes:   map[projectRole]float64{},
		roles:     roleSet{},
	}
}

// Add adds a run, whose part was made with the review's options.
func (r *Review) Add(part *Part) {
	run := part.summary
	r.undated += part.undated

	var total Slice // the run's, within the period
	spent := false
	for _, b := range part.buckets {
		switch b.stretch {
		case inPeriod:
			spent = true
			total.merge(b.spend)
			r.addBucket(b, run.Project)
		case inComparable:
			r.Previous.merge(b.spend)
			r.Comparable.merge(b.spend)
			r.changes[projectRole{project: run.Project, role: b.role}] -= b.spend.Cost().Value
		case inRestOfPrevious:
			r.Previous.merge(b.spend)
		}
	}
	if !spent {
		return
	}

	r.Runs++
	r.Total.merge(total)
	r.byProject.add(run.Project, total)
	r.byUser.add(run.User, total)
	r.Classes.add(part.classes)
	r.gaps.Merge(part.gaps)
	r.warnings = append(r.warnings, part.warnings...)
	for name, role := range part.roles {
		r.roles.get(name).merge(role)
		run.Delegations += role.Delegations
	}
	run.Cost = total.Cost()
	r.rank(run)
}

// addBucket adds spend within the period to the breakdowns that divide a run.
func (r *Review) addBucket(b bucket, project string) {
	r.byRole.add(b.role, b.spend)
	r.byModel.add(cmp.Or(r.Prices.Name(b.model), unknownName), b.spend)
	r.byDay.add(b.day, b.spend)
	if b.delegated {
		r.Delegated.merge(b.spend)
	}
	dollars := b.spend.Cost().Value
	r.daily[dayRole{day: b.day, role: b.role}] += dollars
	r.changes[projectRole{project: project, role: b.role}] += dollars
}

// rank puts a run in its place in Dearest, if it has one.
func (r *Review) rank(run Run) {
	place := slices.IndexFunc(r.Dearest, func(other Run) bool { return other.Cost.Value < run.Cost.Value })
	if place < 0 {
		place = len(r.Dearest)
	}
	r.Dearest = slices.Insert(r.Dearest, place, run)
	r.Dearest = r.Dearest[:min(len(r.Dearest), dearestRuns)]
}

// ByRole returns the spend of each role, dearest first. Like every breakdown, it
// adds up to Total.
func (r *Review) ByRole() []Slice { return r.byRole.sorted() }

// ByModel returns the spend of each model, dearest first.
func (r *Review) ByModel() []Slice { return r.byModel.sorted() }

// ByProject returns the spend of each project, dearest first.
func (r *Review) ByProject() []Slice { return r.byProject.sorted() }

// ByUser returns the spend of each user, dearest first.
func (r *Review) ByUser() []Slice { return r.byUser.sorted() }

// ByDay returns the spend of each day that has any, in order.
func (r *Review) ByDay() []Slice {
	all := r.byDay.sorted()
	slices.SortFunc(all, func(s, t Slice) int { return cmp.Compare(s.Name, t.Name) })
	return all
}

// DailyCost returns the dollars that are known for a role on a day.
func (r *Review) DailyCost(day, role string) float64 { return r.daily[dayRole{day: day, role: role}] }

// Roles returns what each role did, dearest first.
func (r *Review) Roles() []*Role {
	var all []*Role
	for _, role := range r.roles {
		if s := r.byRole[role.Name]; s != nil {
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
	Change        float64 // in dollars
}

// LargestCause returns the part that moved most in the direction of the total.
func (r *Review) LargestCause() Cause {
	direction := math.Copysign(1, r.Total.Cost().Value-r.Comparable.Cost().Value)
	// In order, so that a tie goes the same way each time.
	keys := slices.SortedFunc(maps.Keys(r.changes), func(a, b projectRole) int {
		return cmp.Or(cmp.Compare(a.project, b.project), cmp.Compare(a.role, b.role))
	})
	var largest Cause
	for _, key := range keys {
		change := r.changes[key]
		if change*direction > largest.Change*direction {
			largest = Cause{Project: key.project, Role: key.role, Change: change}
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
		all = append(all, transcript.Warnf("undated",
			"%d request(s) have no time, and are in no month. See them with --month all.", r.undated))
	}
	all = append(all, r.warnings[:min(len(r.warnings), maxRunWarnings)]...)
	if more := len(r.warnings) - maxRunWarnings; more > 0 {
		all = append(all, transcript.Warnf("more-warnings",
			"There are %d more warnings of that kind; ctxstat profile shows each run's.", more))
	}
	return all
}
