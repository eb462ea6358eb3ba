package spend

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/spend/internal/replay"
	"github.com/ctxstat/ctxstat/transcript"
)

// A lifetimeSetting is a lifetime of the cache in main windows, or in subagents: each has a lever of its own.
type lifetimeSetting struct {
	lever    transcript.Option
	lifetime replay.Lifetime
}

var lifetimeWords = map[replay.Lifetime]string{replay.FiveMinutes: "five minutes", replay.OneHour: "an hour"}

func (s lifetimeSetting) String() string {
	if s.lever == transcript.ChildCacheLifetime {
		return "in subagents for " + lifetimeWords[s.lifetime]
	}
	return "for " + lifetimeWords[s.lifetime]
}

// lifetimeOutcomes holds what each setting would have done for each user.
type lifetimeOutcomes map[lifetimeSetting]map[string]*outcome

func (o lifetimeOutcomes) of(s lifetimeSetting, user string) *outcome {
	if o[s] == nil {
		o[s] = map[string]*outcome{}
	}
	o[s][user] = cmp.Or(o[s][user], &outcome{})
	return o[s][user]
}

func (o lifetimeOutcomes) sum(s lifetimeSetting, users []string) *outcome {
	var sum outcome
	for _, user := range users {
		sum.merge(o.of(s, user))
	}
	return &sum
}

func (a *advisor) sumLifetimes() lifetimeOutcomes {
	outcomes := lifetimeOutcomes{}
	for _, run := range a.advised {
		if !run.offers(transcript.CacheLifetime) {
			continue
		}
		for l, lifetime := range lifetimes {
			inMain := lifetimeSetting{lever: transcript.CacheLifetime, lifetime: lifetime}
			inChildren := lifetimeSetting{lever: transcript.ChildCacheLifetime, lifetime: lifetime}
			outcomes.of(inMain, run.user).add(run, run.mainSaving[l])
			outcomes.of(inChildren, run.user).add(run, run.childSaving[l])
		}
	}
	return outcomes
}

// whoGains returns the users for whom a setting saves more than its rival.
// Nobody is asked to change a setting for a sliver of their own cost.
func (a *advisor) whoGains(outcomes lifetimeOutcomes, s, rival lifetimeSetting) []string {
	return slices.DeleteFunc(a.users(), func(user string) bool {
		sliver := leastSaving * a.byUser[user].Cost().Value
		return outcomes.of(s, user).saving() <= max(outcomes.of(rival, user).saving(), sliver)
	})
}

func (a *advisor) users() []string { return slices.Sorted(maps.Keys(a.byUser)) }

// tryLifetimes advises each user of the lifetimes that would have cost them least.
func (a *advisor) tryLifetimes() {
	outcomes := a.sumLifetimes()
	advice := Advice{Code: CacheLifetime, Risk: PriceRisk, Gauge: a.hourlyGauge()}
	advice.Basis = "A pause of five minutes to an hour is a read or a miss by the lifetime, and every write is repriced."
	var gains outcome
	var changes []string
	var childSaving float64
	lifetimeOf := map[string]replay.Lifetime{}
	for _, lever := range []transcript.Option{transcript.CacheLifetime, transcript.ChildCacheLifetime} {
		for l, lifetime := range lifetimes {
			setting := lifetimeSetting{lever: lever, lifetime: lifetime}
			who := a.whoGains(outcomes, setting, lifetimeSetting{lever: lever, lifetime: lifetimes[1-l]})
			if len(who) == 0 {
				continue
			}
			sum := outcomes.sum(setting, who)
			gains.merge(sum)
			changes = append(changes, setting.String()+a.forWhom(who))
			advice.Settings = append(advice.Settings, sum.settings(lever, string(lifetime))...)
			if lifetime == replay.OneHour {
				advice.Gauge = a.expiredGauge()
			}
			if lever == transcript.ChildCacheLifetime {
				childSaving += sum.saving()
				continue
			}
			for _, user := range who {
				lifetimeOf[user] = lifetime
			}
		}
	}
	advice.Change = "Cache " + strings.Join(changes, ", and ")
	if !a.offer(advice, &gains) {
		a.noteLosingLifetimes(advice, outcomes)
		return
	}
	a.lifetimeOf = lifetimeOf
	a.childSaving = childSaving
}

// noteLosingLifetimes says what everyone would have lost with the lifetime that they do not use.
func (a *advisor) noteLosingLifetimes(advice Advice, outcomes lifetimeOutcomes) {
	for _, lifetime := range lifetimes {
		setting := lifetimeSetting{lever: transcript.CacheLifetime, lifetime: lifetime}
		advice.Change = "Cache " + setting.String()
		if everyone := outcomes.sum(setting, a.users()); everyone.saving() < 0 {
			a.offer(advice, everyone)
		}
	}
}

// forWhom names some of the users, unless that is all of them.
func (a *advisor) forWhom(who []string) string {
	if len(who) == len(a.byUser) {
		return ""
	}
	return " (" + firstNames(who) + ")"
}
