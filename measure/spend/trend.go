package spend

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/measure"
)

// A Cover says which days of the period a user's data spans. They are empty if it has none.
type Cover struct {
	User        string
	First, Last string
	Days        int // with any spend
}

// Coverage returns the cover of each user in the period or in the one before, by name.
func (r *Review) Coverage() (covers []Cover) {
	users := slices.Concat(slices.Collect(maps.Keys(r.byUser)), slices.Collect(maps.Keys(r.before[ByUser])))
	slices.Sort(users)
	for _, user := range slices.Compact(users) {
		days := slices.DeleteFunc(slices.Sorted(maps.Keys(r.daysOf[user])), func(day string) bool { return day == Undated })
		cover := Cover{User: user, Days: len(days)}
		if len(days) > 0 {
			cover.First = days[0]
			cover.Last = days[len(days)-1]
		}
		covers = append(covers, cover)
	}
	return covers
}

// Earlier returns what each project, user or team spent in Comparable, dearest first.
func (r *Review) Earlier(d Dimension) []Slice { return r.before[d].sorted() }

// A Trend is the change from Comparable among the users who are in both periods.
// Someone whose data is in only one would show as a change that never happened.
type Trend struct {
	Now, Before measure.Amount
	Both        int      // users
	Others      []string // who are in one period only
	// Project moved most in the direction of the total, by so many dollars. It is empty if none did.
	Project string
	Change  float64
}

type userProject struct{ user, project string }

// Trend returns the change from the period before.
func (r *Review) Trend() (t Trend) {
	var now, before measure.Sum
	inBoth := func(user string) bool { return r.byUser[user] != nil && r.before[ByUser][user] != nil }
	for _, cover := range r.Coverage() {
		if !inBoth(cover.User) {
			t.Others = append(t.Others, cover.User)
			continue
		}
		t.Both++
		now.Merge(r.byUser[cover.User].cost)
		before.Merge(r.before[ByUser][cover.User].cost)
	}
	t.Now = now.Amount()
	t.Before = before.Amount()

	changes := map[string]float64{}
	for _, key := range slices.SortedFunc(maps.Keys(r.userChanges), func(a, b userProject) int {
		return cmp.Or(cmp.Compare(a.project, b.project), cmp.Compare(a.user, b.user))
	}) {
		if inBoth(key.user) {
			changes[key.project] += r.userChanges[key]
		}
	}
	direction := math.Copysign(1, t.Now.Value-t.Before.Value)
	for _, project := range slices.Sorted(maps.Keys(changes)) {
		if changes[project]*direction > t.Change*direction {
			t.Project = project
			t.Change = changes[project]
		}
	}
	return t
}

// Heading returns what a period that is under way will cost at its pace so far. For any other it is unknown.
func (r *Review) Heading() measure.Amount {
	p := r.Period
	// Under a day says nothing of a month's pace.
	soFar := r.Now.Sub(p.From)
	if !r.UnderWay() || p.From.IsZero() || p.Until.IsZero() || soFar < 24*time.Hour || !r.Total.Cost().Known() {
		return measure.Amount{}
	}
	return modelled(r.Total.Cost().Likely().Value * float64(p.Until.Sub(p.From)) / float64(soFar))
}
