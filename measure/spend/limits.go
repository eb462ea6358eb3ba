package spend

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Limit is one period of a plan's limit, with what the logs show of it. Use that is in no log fills
// it too, so its percentage is never divided among runs.
type Limit struct {
	User    string            `doc:"user"`
	Client  transcript.Client `doc:"client"`
	Plan    string            `doc:"plan,null"`
	Minutes int               `doc:"window_minutes,null"`
	Resets  transcript.Time   `doc:"resets"`
	Percent *float64          `doc:"peak_percent"`
	Stopped bool              `doc:"stopped"`
	// Wait is the seconds from the first stop to the reset.
	Wait measure.Amount `doc:"wait_s"`
	Cost measure.Amount `doc:"cost_usd"`
	Runs []string       `doc:"runs"` // that cost most within it

	reading transcript.Limit
}

// A planUse is what a run tells of its user's plan, and what it spent that a plan may have paid for.
type planUse struct {
	run, user string
	client    transcript.Client
	readings  []transcript.Limit
	minutes   []minuteOfUse // in no order
}

// A minuteOfUse is the spend of one minute. A month has very many, so it is small.
type minuteOfUse struct {
	minute  int32 // since 1970
	atLeast bool
	dollars float64
	plan    string
}

const minute = 60_000

func planUseOf(p *profile.Profile, user string, scope charge.Scope) planUse {
	use := planUse{run: p.ID, user: user, client: p.Client, readings: p.Limits}
	scope.EachRequest(p, func(r charge.Billed) {
		paid := p.PaymentAt(r.Time)
		if paid.Payer == transcript.OnAPI || r.Time == 0 {
			return
		}
		at := int32(r.Time / minute)
		if last := len(use.minutes) - 1; last < 0 || use.minutes[last].minute != at || use.minutes[last].plan != paid.Plan {
			use.minutes = append(use.minutes, minuteOfUse{minute: at, plan: paid.Plan})
		}
		m := &use.minutes[len(use.minutes)-1]
		m.dollars += r.Bill.Cost.Value
		m.atLeast = m.atLeast || !r.Bill.Cost.Exact()
	})
	return use
}

// limits returns the periods of limits that reach into the review's, by their ends.
func (r *Review) limits() (all []Limit) {
	if r.OmitsLimits {
		return nil
	}
	usesOf := map[account][]*planUse{}
	for _, use := range r.planUses {
		owner := account{user: use.user, client: use.client}
		usesOf[owner] = append(usesOf[owner], use)
	}
	for owner, uses := range usesOf {
		for _, reading := range joinReadings(uses) {
			first, last := cmp.Or(reading.Start(), reading.Stopped), cmp.Or(reading.Resets, reading.Stopped)
			if !r.Period.Meets(first, last) {
				continue
			}
			if !r.Period.Has(reading.Stopped) {
				reading.Stopped = 0 // it is another period's stop
			}
			all = append(all, r.newLimit(owner, reading, uses))
		}
	}
	slices.SortFunc(all, func(a, b Limit) int {
		return cmp.Or(cmp.Compare(a.Resets, b.Resets), cmp.Compare(a.User, b.User), cmp.Compare(a.Client, b.Client),
			a.Minutes-b.Minutes, cmp.Compare(a.Plan+a.reading.Name, b.Plan+b.reading.Name))
	})
	return all
}

type account struct {
	user   string
	client transcript.Client
}

// joinReadings returns one reading for each period. A stop that names no limit goes to the fullest that was then open.
func joinReadings(uses []*planUse) (joined []transcript.Limit) {
	var stops []transcript.Time
	for _, use := range uses {
	readings:
		for _, reading := range use.readings {
			if reading.Resets == 0 {
				stops = append(stops, reading.Stopped)
				continue
			}
			for i := range joined {
				if joined[i].Join(reading) {
					continue readings
				}
			}
			joined = append(joined, reading)
		}
	}
	slices.Sort(stops)
	for _, at := range stops {
		var fullest *transcript.Limit
		for i := range joined {
			l := &joined[i]
			if l.Percent != nil && l.Start() <= at && at < l.Resets && (fullest == nil || *l.Percent > *fullest.Percent) {
				fullest = l
			}
		}
		const retrying = 60 * minute // within which further tries are the same stop
		switch last := len(joined) - 1; {
		case fullest != nil:
			fullest.Stop(at)
		case last < 0 || joined[last].Resets != 0 || at-joined[last].Stopped > retrying:
			joined = append(joined, transcript.Limit{Stopped: at})
		}
	}
	return joined
}

func (r *Review) newLimit(owner account, reading transcript.Limit, uses []*planUse) Limit {
	l := Limit{
		User: owner.user, Client: owner.client, Plan: reading.Plan, Minutes: reading.Minutes,
		Resets: reading.Resets, Percent: reading.Percent, Stopped: reading.Stopped != 0, reading: reading,
	}
	if l.Stopped && l.Resets != 0 {
		l.Wait = measure.Amount{Value: float64(max(l.Resets-reading.Stopped, 0)) / 1000, Basis: measure.Reported}
	}
	if l.Minutes == 0 {
		return l
	}
	// A period begins with its first request, which a drifting end must not leave out.
	from, until := int32((reading.Start()-transcript.ResetDrift)/minute), int32(l.Resets/minute)
	l.Cost = measure.Amount{Basis: measure.Reported, AtLeast: !r.Period.Has(l.Resets)}
	costOf := map[string]float64{}
	for _, use := range uses {
		for _, m := range use.minutes {
			if m.minute >= from && m.minute < until && m.plan == l.Plan {
				costOf[use.run] += m.dollars
				l.Cost.Value += m.dollars
				l.Cost.AtLeast = l.Cost.AtLeast || m.atLeast
			}
		}
	}
	l.Runs = slices.SortedFunc(maps.Keys(costOf), func(a, b string) int { return cmp.Or(cmp.Compare(costOf[b], costOf[a]), cmp.Compare(a, b)) })
	const named = 3
	l.Runs = l.Runs[:min(len(l.Runs), named)]
	return l
}
