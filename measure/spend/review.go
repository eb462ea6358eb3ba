package spend

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// A RunCost is one run's spend within the period.
type RunCost struct {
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
	Runs      int       // that spent anything in the period
	Dearest   []RunCost // dearest first
	// Previous is the month before. Comparable is the same or, while the month is
	// under way, its part up to the same day and time.
	Previous, Comparable Slice

	Misses profile.MissSum

	byRole, byModel, byProject, byUser, byDay, byBranch, byTeam breakdown

	places  map[Checkout]place
	folders map[string][]string        // by project
	daysOf  map[string]map[string]bool // by user
	rows    map[string]*Row

	sources   []Source
	items     map[ItemKey]*Item
	itemOrder []*Item

	// For the change from Comparable. A pair has the period first.
	before          map[Dimension]breakdown
	delegatedBefore Slice
	userChanges     map[userProject]float64
	roleModels      [2]map[string]breakdown // by role
	gauges          [2]Gauges

	// For advice.
	advised      []*advisedRun
	listings     map[listing]*listingCost
	listingOrder []*listingCost

	daily    map[dayRole]float64     // in dollars
	changes  map[projectRole]float64 // dollars in the period, less those in Comparable
	roles    roleSet
	gaps     profile.Gaps
	undated  int                  // requests that were left out for lack of a time
	warnings []transcript.Warning // about single runs
	notes    []transcript.Warning
}

type dayRole struct{ day, role string }

type projectRole struct{ project, role string }

// NewReview returns a review without any runs.
func NewReview(o Options) *Review {
	return &Review{
		Options:     o.withDefaults(),
		Total:       Slice{Name: "total"},
		byRole:      breakdown{},
		byModel:     breakdown{},
		byProject:   breakdown{},
		byUser:      breakdown{},
		byDay:       breakdown{},
		byBranch:    breakdown{},
		byTeam:      breakdown{},
		places:      map[Checkout]place{},
		folders:     map[string][]string{},
		daysOf:      map[string]map[string]bool{},
		rows:        map[string]*Row{},
		items:       map[ItemKey]*Item{},
		before:      map[Dimension]breakdown{ByProject: {}, ByUser: {}, ByTeam: {}},
		userChanges: map[userProject]float64{},
		roleModels:  [2]map[string]breakdown{{}, {}},
		listings:    map[listing]*listingCost{},
		daily:       map[dayRole]float64{},
		changes:     map[projectRole]float64{},
		roles:       roleSet{},
	}
}

// Add adds a run, whose part was made with the review's options.
func (r *Review) Add(part *Part) {
	run := part.summary
	at := r.placeOf(Checkout{User: run.User, Folder: run.Project})
	at[ByClient] = string(part.client)
	r.undated += part.undated
	for _, note := range part.notes {
		if !slices.Contains(r.notes, note) {
			r.notes = append(r.notes, note)
		}
	}
	r.gauges[0].merge(part.gauges[0])
	r.gauges[1].merge(part.gauges[1])

	var total Slice // the run's, within the period
	spent := false
	for _, b := range part.buckets {
		switch b.stretch {
		case inPeriod:
			spent = true
			total.merge(b.spend)
			r.addBucket(b, at)
		case inComparable:
			r.Previous.merge(b.spend)
			r.addEarlierBucket(b, at)
		case inRestOfPrevious:
			r.Previous.merge(b.spend)
		}
	}
	if !spent {
		return
	}

	if !r.Redacts() && run.Project != "" {
		r.folders[at[ByProject]] = addNames(r.folders[at[ByProject]], run.Project)
	}
	run.Project = at[ByProject]
	r.Runs++
	r.Total.merge(total)
	r.byProject.add(run.Project, total)
	r.byUser.add(run.User, total)
	r.byTeam.add(at[ByTeam], total)
	r.Classes.add(part.classes)
	r.Misses.Merge(part.misses)
	r.gaps.Merge(part.gaps)
	r.addItems(part.items, run.Project)
	r.addBasis(part)
	for _, w := range part.warnings {
		if r.Redacts() {
			w = transcript.Warnf(w.Code, "Run %s has the warning %q, whose text is redacted.", profile.ShortID(run.ID), w.Code)
		}
		r.warnings = append(r.warnings, w)
	}
	for name, role := range part.roles {
		r.roles.get(name).merge(role)
		run.Delegations += role.Delegations
	}
	run.Cost = total.Cost()
	if r.Redacts() {
		run.Title = ""
	}
	r.rank(run)
}

// placeOf returns a place with the user, project and team of a checkout. It is the same map each time.
func (r *Review) placeOf(c Checkout) place {
	if r.places[c] == nil {
		project, team := r.Place(c)
		r.places[c] = place{ByUser: c.User, ByProject: project, ByTeam: team}
	}
	return r.places[c]
}

// addBucket adds spend within the period to the breakdowns that divide a run.
func (r *Review) addBucket(b bucket, at place) {
	at[ByRole] = b.role
	at[ByModel] = cmp.Or(r.ModelName(b.model), unknownName)
	at[ByBranch] = cmp.Or(b.branch, unknownName)
	if r.Redacts() {
		at[ByBranch] = "(redacted)"
	}
	at[ByDay] = b.day
	at[ByMonth] = b.day[:len("2006-01")] // which leaves Undated whole
	r.byRole.add(b.role, b.spend)
	r.byModel.add(at[ByModel], b.spend)
	r.byBranch.add(at[ByBranch], b.spend)
	r.byDay.add(b.day, b.spend)
	if b.delegated {
		r.Delegated.merge(b.spend)
	}
	for _, s := range b.sources {
		r.sources = addSource(r.sources, s)
	}
	if r.By != nil {
		r.addRows(b, at)
	}
	if r.daysOf[at[ByUser]] == nil {
		r.daysOf[at[ByUser]] = map[string]bool{}
	}
	r.daysOf[at[ByUser]][b.day] = true
	r.daily[dayRole{day: b.day, role: b.role}] += b.spend.Cost().Value
	r.addChange(b, at, 0)
}

// addEarlierBucket adds spend within Comparable.
func (r *Review) addEarlierBucket(b bucket, at place) {
	r.Comparable.merge(b.spend)
	if b.delegated {
		r.delegatedBefore.merge(b.spend)
	}
	for dimension, sums := range r.before {
		sums.add(at[dimension], b.spend)
	}
	r.addChange(b, at, 1)
}

// addChange counts a bucket in what compares the period, which is 0, with the one before, which is 1.
func (r *Review) addChange(b bucket, at place, period int) {
	dollars := b.spend.Cost().Value
	if period == 1 {
		dollars = -dollars
	}
	r.changes[projectRole{project: at[ByProject], role: b.role}] += dollars
	r.userChanges[userProject{user: at[ByUser], project: at[ByProject]}] += dollars
	if r.roleModels[period][b.role] == nil {
		r.roleModels[period][b.role] = breakdown{}
	}
	r.roleModels[period][b.role].add(r.ModelName(b.model), b.spend)
}

// rank puts a run in its place in Dearest, if it has one.
func (r *Review) rank(run RunCost) {
	place := slices.IndexFunc(r.Dearest, func(other RunCost) bool { return other.Cost.Value < run.Cost.Value })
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

// ByBranch returns the spend on each branch, dearest first. Projects may share a name such as main.
func (r *Review) ByBranch() []Slice { return r.byBranch.sorted() }

// ByTeam returns the spend of each team, dearest first.
func (r *Review) ByTeam() []Slice { return r.byTeam.sorted() }

// Folders returns the folders in which a project's runs worked.
func (r *Review) Folders(project string) []string { return r.folders[project] }

// ByDay returns the spend of each day that has any, in order.
func (r *Review) ByDay() []Slice {
	all := r.byDay.all()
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
	gaps := r.gaps
	gaps.Hide(r.Redactor)
	all := append(gaps.Warnings(), r.notes...)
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
