package advice

import (
	"maps"
	"slices"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/replay"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Lifetime is how long some users should have the cache last.
type Lifetime struct {
	replay.Lifetime
	// Option is for main windows or for subagents, which each have their own.
	Option transcript.Option
	Users  []string // nil for everyone
}

// lifetimeSavings are what each of the two lifetimes would have saved.
type lifetimeSavings struct{ fiveMinutes, oneHour saving }

// add adds the savings in one window, and returns its replay with no change.
func (s *lifetimeSavings) add(trace *replay.Trace) (paid replay.Replayed) {
	paid = trace.Replay(replay.Change{})
	with := func(lifetime replay.Lifetime) saving {
		return savingAt(func(doubt float64) float64 {
			unchanged := paid
			if trace.CompactsAt > 0 && trace.Peak > trace.CompactsAt {
				unchanged = trace.Replay(replay.Change{Doubt: doubt})
			}
			return unchanged.Cost - trace.Replay(replay.Change{Lifetime: lifetime, Doubt: doubt}).Cost
		})
	}
	s.fiveMinutes = s.fiveMinutes.plus(with(replay.FiveMinutes))
	s.oneHour = s.oneHour.plus(with(replay.OneHour))
	return paid
}

// effectsOf returns what a lifetime would have done for each user.
func (s *session) effectsOf(option transcript.Option, lifetime replay.Lifetime) map[string]effect {
	effects := map[string]effect{}
	for _, run := range s.runs {
		if !s.offers(run.client, transcript.CacheLifetime) {
			continue
		}
		savings := run.mainSavings
		if option == transcript.ChildCacheLifetime {
			savings = run.childSavings
		}
		e := effects[run.user]
		if lifetime == replay.OneHour {
			e.add(run, savings.oneHour)
		} else {
			e.add(run, savings.fiveMinutes)
		}
		effects[run.user] = e
	}
	return effects
}

func sumFor(users []string, effects map[string]effect) *effect {
	var sum effect
	for _, user := range users {
		sum.merge(new(effects[user]))
	}
	return &sum
}

var otherLifetime = map[replay.Lifetime]replay.Lifetime{replay.FiveMinutes: replay.OneHour, replay.OneHour: replay.FiveMinutes}

// tryLifetimes advises each user of the lifetimes that would have cost them least.
func (s *session) tryLifetimes() {
	costOf := map[string]float64{}
	for _, g := range s.now.By(charge.User) {
		costOf[g.Values[0]] = g.Sum.Cost().Value
	}
	everyone := slices.Sorted(maps.Keys(costOf))
	lifetimes := []replay.Lifetime{replay.FiveMinutes, replay.OneHour}

	advice := Advice{Code: CacheLifetime, Risk: PriceRisk, Indicator: s.hourlyCache()}
	var gains effect
	var childSaving float64
	lifetimeOf := map[string]replay.Lifetime{}
	for _, option := range []transcript.Option{transcript.CacheLifetime, transcript.ChildCacheLifetime} {
		for _, lifetime := range lifetimes {
			effects, rivals := s.effectsOf(option, lifetime), s.effectsOf(option, otherLifetime[lifetime])
			// Nobody is asked to change a setting for a sliver of their own cost.
			who := slices.DeleteFunc(slices.Clone(everyone), func(user string) bool {
				return effects[user].likely <= max(rivals[user].likely, LeastSaving*costOf[user])
			})
			if len(who) == 0 {
				continue
			}
			sum := sumFor(who, effects)
			gains.merge(sum)
			change := Lifetime{Lifetime: lifetime, Option: option}
			if len(who) < len(everyone) {
				change.Users = who
			}
			advice.Lifetimes = append(advice.Lifetimes, change)
			advice.Settings = append(advice.Settings, sum.settings(option, string(lifetime))...)
			if lifetime == replay.OneHour {
				advice.Indicator = s.expiredCache()
			}
			if option == transcript.ChildCacheLifetime {
				childSaving += sum.likely
				continue
			}
			for _, user := range who {
				lifetimeOf[user] = lifetime
			}
		}
	}
	if s.offer(advice, &gains) {
		s.lifetimeOf = lifetimeOf
		s.childSaving = childSaving
		return
	}

	// Where there is nothing to gain, it is worth saying what the other lifetime would have lost.
	for _, lifetime := range lifetimes {
		advice.Lifetimes = []Lifetime{{Lifetime: lifetime, Option: transcript.CacheLifetime}}
		if all := sumFor(everyone, s.effectsOf(transcript.CacheLifetime, lifetime)); all.likely < 0 {
			s.offer(advice, all)
		}
	}
}
