// Package advice says which changes would have made a period cheaper, and by how much.
//
// Each change is tried on the user's own requests with package replay, and pays for all that it
// adds. [Gather] takes what that needs from one run, and an [Advisor] tries the changes on many.
// docs/cost-review.md describes each one.
package advice

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/replay"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Code names a kind of advice.
type Code string

// The kinds of advice.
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
	Code Code `doc:"code"`
	Risk Risk `doc:"risk"`
	// Low and High are the saving under the least and the most hopeful assumptions.
	Saving    measure.Amount `doc:"saving_usd"`
	Low       measure.Amount `doc:"low_usd,value"`
	High      measure.Amount `doc:"high_usd,value"`
	Runs      []string       `doc:"runs"` // those in which it saves most
	Indicator Indicator      `doc:"gauge"`
	Settings  []transcript.Setting
	// First is the index of the request at which it first makes a difference, in advice on one run.
	First int

	// The rest says what the change is. Each field goes with the codes beside it.
	Lifetimes []Lifetime // CacheLifetime
	Size      int64      // Compact: in tokens
	Summaries int        // Compact and FreshStart: how many the replay paid for
	Unused    Unused     // StartUp
	Reading   Reading    // Delegate
	Role      RoleRecord // DropRole and CheaperModel
	Moves     []Move     // CheaperModel: one for each client, that which saves most first
}

// Clients tells what the clients can be set to, and what they do by default.
type Clients interface {
	// How returns how a setting is made, or "" if it cannot be.
	How(transcript.Setting) string
	CompactsAt(client transcript.Client, loggedLimit, listedLimit int64) int64
}

func setting(client transcript.Client, option transcript.Option, values ...string) transcript.Setting {
	return transcript.Setting{Client: client, Option: option, Values: values}
}

func (s *session) offers(client transcript.Client, option transcript.Option, values ...string) bool {
	return s.clients.How(setting(client, option, values...)) != ""
}

// Advised is all the advice on a period.
type Advised struct {
	Advice []Advice // the largest saving first
	// Losses are the changes that were tried, and would have cost more.
	Losses []Advice
	// Joint is what all the advice without a QualityRisk would have saved together. Savings overlap, so it is no sum.
	Joint measure.Amount
	// Total is what the savings are shares of: the cost, with each unpriced model at the prices of its nearest.
	Total float64
}

// Choices of what is worth saying, and of how much data that takes.
const (
	LeastSaving = 0.01 // of the period's cost
	EnoughCases = 3    // delegations, or runs in which something was listed
	shownRuns   = 5
)

// A session tries changes on one period. It collects those that it advises into one joint change.
type session struct {
	*Advisor
	Advised
	indicators
	charges *charge.Charges
	now     requests
	clients Clients
	startUp int64 // the usual one of a main window

	joint         replay.Change               // for every user
	subagents     map[float64]replay.Subagent // by the doubt
	lifetimeOf    map[string]replay.Lifetime  // for each user
	childSaving   float64                     // by the subagents' lifetimes
	droppedOf     map[string]float64          // what each user's unused listings cost in main windows
	droppedOthers float64                     // and all of them elsewhere
}

// Advise tries each change in turn, and then all that are safe together. The charges are those of the runs that were added.
func (a *Advisor) Advise(charges *charge.Charges, clients Clients) Advised {
	if clients == nil {
		return Advised{}
	}
	s := &session{Advisor: a, indicators: newIndicators(charges), charges: charges, clients: clients}
	s.now = charges.Requests.Where(charge.When, charge.Now)
	total := s.now.Total().Cost()
	s.Total = total.Value + a.guessed
	s.droppedOf = map[string]float64{}
	s.startUp = int64(s.meanStartUp().Now.Value)
	s.tryLifetimes()
	s.tryCompacting()
	s.tryFreshStarts()
	s.tryDroppingListings()
	s.tryDelegating()
	for _, try := range []func(*roleEvidence){s.tryDropping, s.tryCheaperModel} {
		for _, role := range s.rolesByCost() {
			try(role)
		}
	}
	slices.SortStableFunc(s.Advice, func(x, y Advice) int { return cmp.Compare(y.Saving.Value, x.Saving.Value) })
	if total.Known() || a.guessed > 0 {
		s.Joint = modelled(s.jointSaving())
	}
	return s.Advised
}

// OnRun returns the advice on one run that needs no test of quality.
func OnRun(p *profile.Profile, scope charge.Scope, clients Clients) []Advice {
	var advisor Advisor
	charges := charge.Of(p, scope)
	advisor.Add(Gather(p, "", nil, scope, clients), charges)
	return slices.DeleteFunc(advisor.Advise(charges, clients).Advice, func(a Advice) bool { return a.Risk == QualityRisk })
}

func modelled(dollars float64) measure.Amount {
	return measure.Amount{Value: dollars, Basis: measure.Modelled}
}

// A saving is in dollars, under three sets of assumptions.
type saving struct{ hopeful, likely, doubtful float64 }

// The values of [replay.Change.Doubt] that give them.
const (
	hopeful  = 0
	likely   = 0.5
	doubtful = 1
)

// savingAt returns the saving that a function gives at each doubt.
func savingAt(dollars func(doubt float64) float64) saving {
	return saving{hopeful: dollars(hopeful), likely: dollars(likely), doubtful: dollars(doubtful)}
}

// certain returns a saving that rests on no assumption.
func certain(dollars float64) saving {
	return saving{hopeful: dollars, likely: dollars, doubtful: dollars}
}

func (s saving) plus(t saving) saving {
	return saving{hopeful: s.hopeful + t.hopeful, likely: s.likely + t.likely, doubtful: s.doubtful + t.doubtful}
}

// An effect is what one change does over many runs.
type effect struct {
	saving
	shares  []share
	clients []transcript.Client // in which it made a difference
	// summaries and delegations count what the replays added.
	summaries, delegations int
	first                  int // as in Advice
}

// A share is one run's part of a saving.
type share struct {
	run     string
	dollars float64
}

// add adds the saving in one run.
func (e *effect) add(run *Evidence, s saving) {
	const noise = 1e-9 // dollars
	e.saving = e.plus(s)
	if s.likely > noise {
		e.shares = append(e.shares, share{run: run.id, dollars: s.likely})
	}
	if math.Abs(s.likely) > noise && !slices.Contains(e.clients, run.client) {
		e.clients = append(e.clients, run.client)
	}
}

func (e *effect) merge(f *effect) {
	e.saving = e.plus(f.saving)
	e.shares = append(e.shares, f.shares...)
	e.clients = append(e.clients, f.clients...)
}

// settings returns an option's value for each client in which the change made a difference.
func (e *effect) settings(option transcript.Option, value string) (settings []transcript.Setting) {
	for _, client := range slices.Compact(slices.Sorted(slices.Values(e.clients))) {
		settings = append(settings, setting(client, option, value))
	}
	return settings
}

// replayAll prices each main window again as if a setting had been different: with compaction at 200k tokens,
// say. It skips the runs of clients that have no such option, and those to which it cannot matter.
func (s *session) replayAll(change replay.Change, option transcript.Option, matters func(*replay.Trace) bool) *effect {
	e := &effect{}
	for _, run := range s.runs {
		if !matters(&run.main) || !s.offers(run.client, option) {
			continue
		}
		e.add(run, savingAt(func(doubt float64) float64 {
			replayed := s.replay(run, change, option == transcript.Delegate, doubt)
			if doubt == likely {
				e.summaries += replayed.Summaries
				e.delegations += replayed.Delegations
				e.first = replayed.First
			}
			return s.unchanged(run, doubt).Cost - replayed.Cost
		}))
	}
	return e
}

// unchanged returns what a run's main window would cost at its client's defaults, against which a setting saves.
func (s *session) unchanged(run *Evidence, doubt float64) replay.Replayed {
	if run.main.Peak <= run.main.CompactsAt {
		return run.paid
	}
	return s.replay(run, replay.Change{}, false, doubt)
}

func (s *session) replay(run *Evidence, change replay.Change, delegates bool, doubt float64) replay.Replayed {
	change.Doubt = doubt
	change.StartUp = s.startUp
	if delegates {
		change.Subagent = new(s.subagents[doubt])
	}
	return run.main.Replay(change)
}

// offer completes advice from its effect, and reports whether it saves enough to be given.
func (s *session) offer(advice Advice, e *effect) bool {
	advice.First = e.first
	advice.Saving = modelled(e.likely)
	advice.Low = modelled(min(e.hopeful, e.likely, e.doubtful))
	advice.High = modelled(max(e.hopeful, e.likely, e.doubtful))
	slices.SortStableFunc(e.shares, func(x, y share) int { return cmp.Compare(y.dollars, x.dollars) })
	for _, share := range e.shares {
		if len(advice.Runs) < shownRuns && !slices.Contains(advice.Runs, share.run) {
			advice.Runs = append(advice.Runs, share.run)
		}
	}
	least := LeastSaving * s.Total
	// What could as well lose more than it is thought to save is no advice.
	pays := e.likely > least && advice.Low.Value > -e.likely
	switch {
	case pays:
		s.Advice = append(s.Advice, advice)
	case e.likely < -least:
		s.Losses = append(s.Losses, advice)
	}
	return pays
}

// jointSaving replays all the changes that were advised together. Where they work
// against each other, it is what the best of them saves by itself.
func (s *session) jointSaving() float64 {
	joint := s.childSaving + s.droppedOthers
	type fronts struct{ before, after float64 }
	frontsOf := map[string]fronts{}
	for _, run := range s.runs {
		change := replay.Change{FreshStart: s.joint.FreshStart && s.offers(run.client, transcript.CompactNow)}
		if s.offers(run.client, transcript.CacheLifetime) {
			change.Lifetime = s.lifetimeOf[run.user]
		}
		if s.offers(run.client, transcript.CompactAt) {
			change.CompactAt = s.joint.CompactAt
		}
		replayed := s.replay(run, change, false, likely)
		paid := s.unchanged(run, likely)
		joint += paid.Cost - replayed.Cost
		f := frontsOf[run.user]
		frontsOf[run.user] = fronts{before: f.before + paid.Front, after: f.after + replayed.Front}
	}
	// A listing lies at the front of each prompt, so its cost changes as the price of a token there does.
	for _, user := range slices.Sorted(maps.Keys(s.droppedOf)) {
		if f := frontsOf[user]; f.before > 0 {
			joint += s.droppedOf[user] * f.after / f.before
		}
	}
	var sum float64
	for _, advice := range s.Advice {
		if advice.Risk != QualityRisk {
			joint = max(joint, advice.Saving.Value)
			sum += advice.Saving.Value
		}
	}
	return min(joint, sum) // and it promises no more than its parts
}
