package trial

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
)

// A purse holds all the calls, however many run at once, to one cap. It has a lock of its own,
// so that the cap is still watched while a paused terminal holds up the line of progress.
type purse struct {
	cap float64 // dollars

	lock    sync.Mutex
	charged map[*launch.Call]float64
}

// charge notes what a call has spent so far.
func (p *purse) charge(call *launch.Call, dollars float64) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.charged == nil {
		p.charged = map[*launch.Call]float64{}
	}
	p.charged[call] = max(p.charged[call], dollars)
}

func (p *purse) left() float64 {
	p.lock.Lock()
	defer p.lock.Unlock()
	left := p.cap
	for _, dollars := range p.charged {
		left -= dollars
	}
	return left
}

// A Forecast is what some trials will likely take.
type Forecast struct {
	Dollars, Seconds float64
	Source           string // what it rests on, as a phrase
}

// Cost returns the forecast's dollars.
func (f Forecast) Cost() measure.Amount {
	return measure.Amount{Value: f.Dollars, Basis: measure.Estimated}
}

// Times returns the forecast for so many times as many trials.
func (f Forecast) Times(n int) Forecast {
	return Forecast{Dollars: f.Dollars * float64(n), Seconds: f.Seconds * float64(n), Source: f.Source}
}

// Cap returns whole dollars that the forecast fits well within. A user's past prompts can be far smaller than
// a task, so it is never below the default for that many trials.
func (f Forecast) Cap(trials int) float64 {
	return math.Ceil(max(2*f.Dollars, defaultForecast.Times(trials).Dollars))
}

// defaultForecast is a choice, for someone who has no runs yet.
var defaultForecast = Forecast{Dollars: 1, Seconds: 240, Source: "a default of $1 and 4 minutes a trial"}

// A first prompt is like a trial if it led to some work. The latest few of those are enough.
const (
	leastRequests = 5
	latestRuns    = 40
	fewestRuns    = 3
)

// Typical returns what one trial will likely take, by the first prompts of a user's stored runs. db may be nil.
func Typical(ctx context.Context, db *store.DB, prices *price.Table, client transcript.Client) (Forecast, error) {
	if db == nil {
		return defaultForecast, nil
	}
	runs, err := db.Runs(ctx, "")
	if err != nil {
		return Forecast{}, err
	}
	runs = slices.DeleteFunc(runs, func(run store.Summary) bool { return run.Client != client })
	firstTurn := func(_ store.Summary, l *ledger.Ledger) *profile.Profile {
		return profile.Of(l, profile.Options{Prices: prices, Turns: measure.Turns{First: 1, Last: 1}, SkipItems: true})
	}
	var worked []*profile.Profile
	err = store.Each(ctx, db, runs[:min(len(runs), latestRuns)], firstTurn, func(p *profile.Profile) error {
		if p.Cost.Known() && p.Usage.Requests >= leastRequests {
			worked = append(worked, p)
		}
		return nil
	})
	if len(worked) < fewestRuns {
		return defaultForecast, err
	}
	return meanOf(worked, "the first prompts of your stored runs"), err
}

func meanOf(runs []*profile.Profile, source string) Forecast {
	f := Forecast{Source: source}
	for _, p := range runs {
		f.Dollars += p.Cost.Likely().Value / float64(len(runs))
		f.Seconds += p.Elapsed.Value / float64(len(runs))
	}
	return f
}

// ForecastOf returns what one more trial of an arm will likely take: as its own earlier trials did,
// else as those of the experiment did, else as is typical.
func (r *Runner) ForecastOf(ctx context.Context, arm string) (Forecast, error) {
	done := slices.DeleteFunc(slices.Clone(r.done), func(e earlier) bool { return !e.profile.Cost.Known() })
	if own := slices.DeleteFunc(slices.Clone(done), func(e earlier) bool { return !sameName(e.Arm, arm) }); len(own) > 0 {
		done = own
	}
	if len(done) == 0 {
		return Typical(ctx, r.DB, r.Prices, r.Plan.Client)
	}
	return meanOf(list.Map(done, func(e earlier) *profile.Profile { return e.profile }), "this experiment's trials"), nil
}

// forecast returns what the pending trials will likely take, one after the other.
func (r *Runner) forecast(ctx context.Context) (total Forecast, err error) {
	for _, arm := range r.Plan.Arms {
		one, err := r.ForecastOf(ctx, arm.Name)
		if err != nil {
			return total, err
		}
		for _, slot := range r.Slots {
			if slot.Pending() && slot.Arm.Name == arm.Name {
				total.Dollars += one.Dollars
				total.Seconds += one.Seconds
			}
		}
		total.Source = one.Source
	}
	return total, nil
}
