package spend

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend/internal/replay"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// A Code names a kind of advice.
type Code string

// The kinds of advice. docs/cost-review.md has the replay of each.
const (
	CacheLifetime Code = "cache_lifetime"
	Compact       Code = "compact"
	FreshStart    Code = "fresh_start"
	StartUp       Code = "start_up"
	Delegate      Code = "delegate"
	DropRole      Code = "drop_role"
	CheaperModel  Code = "model"
)

// A Risk is what a change could affect.
type Risk string

// The risks, from the least.
const (
	PriceRisk     Risk = "price"     // only what is paid
	BehaviourRisk Risk = "behaviour" // what the agent has in view
	QualityRisk   Risk = "quality"   // the work itself
)

// Advice is one change, with what it would have saved in the period, net of its own cost.
type Advice struct {
	Code Code
	Risk Risk
	// Change says what to do, and Basis what the replay did and assumed.
	Change, Basis string
	Settings      []string
	// Saving is modelled, and Low and High are its ends under the least and the most hopeful assumptions.
	Saving    measure.Amount
	Low, High float64
	Runs      []string // those in which it saves most
	Gauge     Gauge
	// Test is the command that would show whether quality holds.
	Test transcript.Command
}

// Counsel is all the advice on a period.
type Counsel struct {
	Advice []Advice // the largest saving first
	// Losses are the changes that were tried, and would have cost more.
	Losses []Advice
	// Joint is what all the advice without a QualityRisk would have saved together. Savings overlap, so it is no sum.
	Joint measure.Amount
}

// Choices of what is worth saying, and of how much data that takes.
const (
	leastSaving = 0.01 // of the period's cost
	enoughCases = 3    // delegations, or runs in which something was listed
	shownRuns   = 5
)

// An advisor tries changes on a review. It collects those that it advises into one joint change.
type advisor struct {
	*Review
	counsel Counsel
	startUp int64 // the usual one of a main window

	joint         replay.Change                  // for every user
	lifetimeOf    map[string]replay.Lifetime     // for each
	childSaving   float64                        // by the subagents' lifetimes
	subagents     [len(cautions)]replay.Subagent // if the joint change has one
	droppedOf     map[string]float64             // what each user's unused listings cost in main windows
	droppedOthers float64                        // and all of them elsewhere
}

// Advise replays the period with each change in turn, and then with all that are safe together.
func (r *Review) Advise() Counsel {
	a := &advisor{Review: r, lifetimeOf: map[string]replay.Lifetime{}, droppedOf: map[string]float64{}}
	a.startUp = int64(r.startUpGauge().Now.Value)
	a.tryLifetimes()
	a.tryCompacting()
	a.tryFreshStarts()
	a.tryDroppingListings()
	a.tryDelegating()
	a.tryDroppingRoles()
	a.tryCheaperModels()
	slices.SortStableFunc(a.counsel.Advice, func(x, y Advice) int { return cmp.Compare(y.Saving.Value, x.Saving.Value) })
	if r.Total.Cost().Known() {
		a.counsel.Joint = modelled(a.jointSaving())
	}
	return a.counsel
}

func modelled(dollars float64) measure.Amount {
	return measure.Amount{Value: dollars, Basis: measure.Modelled}
}

// An outcome is the result of one change over many runs.
type outcome struct {
	savings   [len(cautions)]float64
	shares    []share
	clients   []transcript.Client // in which it made a difference
	summaries int
	stretches int
}

func (t *outcome) saving() float64 { return t.savings[1] }

// add adds one run's savings at each caution.
func (t *outcome) add(run *advisedRun, savings [len(cautions)]float64) {
	const noise = 1e-9 // dollars
	for i, saving := range savings {
		t.savings[i] += saving
	}
	if savings[1] > noise {
		t.shares = append(t.shares, share{run: run.id, dollars: savings[1]})
	}
	if math.Abs(savings[1]) > noise && !slices.Contains(t.clients, run.client) {
		t.clients = append(t.clients, run.client)
	}
}

// replayMain adds a run's main window to a outcome, under a change that may depend on the caution.
func (a *advisor) replayMain(t *outcome, run *advisedRun, change replay.Change) {
	var savings [len(cautions)]float64
	for i := range cautions {
		result := a.replay(run, change, i)
		savings[i] = run.paid.Cost - result.Cost
		if i == 1 {
			t.summaries += result.Summaries
			t.stretches += result.Stretches
		}
	}
	t.add(run, savings)
}

func (a *advisor) replay(run *advisedRun, change replay.Change, caution int) replay.Replayed {
	change.Caution = cautions[caution]
	change.StartUp = a.startUp
	if change.Subagent != nil {
		change.Subagent = &a.subagents[caution]
	}
	return run.main.Replay(change)
}

// offers reports whether a run's client has a lever.
func (run *advisedRun) offers(lever transcript.Option) bool {
	return client.Setting(run.client, lever, "") != ""
}

// settings returns how to set a lever in each client that a outcome is about.
func (t *outcome) settings(lever transcript.Option, value string) (settings []string) {
	for _, id := range slices.Sorted(slices.Values(t.clients)) {
		if setting := client.Setting(id, lever, value); setting != "" && !slices.Contains(settings, setting) {
			settings = append(settings, setting)
		}
	}
	return settings
}

// offer completes advice from its outcome, and reports whether it saves enough to be given.
func (a *advisor) offer(advice Advice, t *outcome) bool {
	advice.Saving = modelled(t.saving())
	advice.Low = slices.Min(t.savings[:])
	advice.High = slices.Max(t.savings[:])
	slices.SortStableFunc(t.shares, func(x, y share) int { return cmp.Compare(y.dollars, x.dollars) })
	for _, s := range t.shares {
		if len(advice.Runs) < shownRuns && !slices.Contains(advice.Runs, s.run) {
			advice.Runs = append(advice.Runs, s.run)
		}
	}
	least := leastSaving * a.Total.Cost().Value
	// What could as well lose more than it is thought to save is no advice.
	pays := t.saving() > least && advice.Low > -t.saving()
	switch {
	case pays:
		a.counsel.Advice = append(a.counsel.Advice, advice)
	case t.saving() < -least:
		a.counsel.Losses = append(a.counsel.Losses, advice)
	}
	return pays
}

// jointSaving replays all the changes that were advised together. Where they work
// against each other, it is what the best of them saves by itself.
func (a *advisor) jointSaving() float64 {
	saving := a.childSaving + a.droppedOthers
	type fronts struct{ before, after float64 }
	frontsOf := map[string]fronts{}
	for _, run := range a.advised {
		change := replay.Change{}
		if run.offers(transcript.CacheLifetime) {
			change.Lifetime = a.lifetimeOf[run.user]
		}
		if run.offers(transcript.CompactAt) {
			change.CompactAt = a.joint.CompactAt
		}
		if run.offers(transcript.Delegate) {
			change.Subagent = a.joint.Subagent
		}
		change.FreshStart = a.joint.FreshStart && run.offers(transcript.CompactNow)
		result := a.replay(run, change, 1)
		saving += run.paid.Cost - result.Cost
		f := frontsOf[run.user]
		frontsOf[run.user] = fronts{before: f.before + run.paid.Front, after: f.after + result.Front}
	}
	// A listing lies at the front of each prompt, so its carry changes as the price of a token there does.
	for _, user := range slices.Sorted(maps.Keys(a.droppedOf)) {
		if f := frontsOf[user]; f.before > 0 {
			saving += a.droppedOf[user] * f.after / f.before
		}
	}
	var sum float64
	for _, advice := range a.counsel.Advice {
		if advice.Risk != QualityRisk {
			saving = max(saving, advice.Saving.Value)
			sum += advice.Saving.Value
		}
	}
	return min(saving, sum) // and it promises no more than its parts
}
