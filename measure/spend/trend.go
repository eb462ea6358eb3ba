package spend

import (
	"math"
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
)

// A Cover says which days of the period a user's data spans. They are empty if it has none.
type Cover struct {
	User  string `doc:"user"`
	First string `doc:"first_day,null"`
	Last  string `doc:"last_day,null"`
	Days  int    `doc:"days"` // with any spend
}

// usersOf returns the users who have some charges, in order.
func usersOf(requests charge.Selection[charge.Spend]) []string {
	return list.Map(InOrder(requests, charge.User), func(s Slice) string { return s.Name })
}

// coverage returns the cover of each user in the period or in the one before.
func (r *Review) coverage() []Cover {
	daysOf := map[string][]string{}
	for _, g := range r.InPeriod().By(charge.User, charge.Day) {
		if user, day := g.Values[0], g.Values[1]; day != charge.Undated {
			daysOf[user] = append(daysOf[user], day)
		}
	}
	return list.Map(usersOf(r.Requests.Where(charge.When, charge.Now, charge.Before)), func(user string) Cover {
		days := daysOf[user]
		if days == nil {
			return Cover{User: user}
		}
		return Cover{User: user, First: slices.Min(days), Last: slices.Max(days), Days: len(days)}
	})
}

// A Trend is the change from the month before, among the users who are in both.
// Someone whose data is in only one would show as a change that never happened.
type Trend struct {
	Now, Before measure.Amount
	Both        int      // users
	Others      []string // who are in one period only
	// Project moved most in the direction of the total, by so many dollars. It is empty if none did.
	Project string
	Change  float64
}

// Trend returns the change from the period before.
func (r *Review) Trend() (t Trend) {
	now, before := r.InPeriod(), r.Earlier()
	usersNow, usersBefore := usersOf(now), usersOf(before)
	inBoth := map[string]bool{}
	for _, user := range list.AddSorted(slices.Clone(usersNow), usersBefore...) {
		if slices.Contains(usersNow, user) && slices.Contains(usersBefore, user) {
			inBoth[user] = true
		} else {
			t.Others = append(t.Others, user)
		}
	}
	isInBoth := func(user string) bool { return inBoth[user] }
	now = now.WhereFunc(charge.User, isInBoth)
	before = before.WhereFunc(charge.User, isInBoth)
	t.Both = len(inBoth)
	t.Now = now.Total().Cost()
	t.Before = before.Total().Cost()

	var projects []string
	changes := map[string]float64{}
	for _, s := range InOrder(now, charge.Project) {
		projects = list.AddSorted(projects, s.Name)
		changes[s.Name] += s.Cost.Value
	}
	for _, s := range InOrder(before, charge.Project) {
		projects = list.AddSorted(projects, s.Name)
		changes[s.Name] -= s.Cost.Value
	}
	direction := math.Copysign(1, t.Now.Value-t.Before.Value)
	for _, project := range projects {
		if changes[project]*direction > t.Change*direction {
			t.Project = project
			t.Change = changes[project]
		}
	}
	return t
}

// heading returns what a period that is under way will cost at its pace so far. For any other it is unknown.
func (r *Review) heading(soFar measure.Amount) measure.Amount {
	p := r.Period
	// Under a day says nothing of a month's pace.
	passed := r.Now.Sub(p.From)
	if !r.UnderWay() || p.From.IsZero() || p.Until.IsZero() || passed < 24*time.Hour || !soFar.Known() {
		return measure.Amount{}
	}
	return measure.Amount{Value: soFar.Value * float64(p.Until.Sub(p.From)) / float64(passed), Basis: measure.Modelled}
}
