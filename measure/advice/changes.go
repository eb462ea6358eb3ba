package advice

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/replay"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file has the changes to what an agent has in view.

// nearBest is the share of the best saving for which a later, and so rarer, compaction is preferred. It is a choice.
const nearBest = 0.8

func (s *session) tryCompacting() {
	var effects []*effect
	var best float64
	for _, size := range charge.Sizes {
		exceeds := func(t *replay.Trace) bool { return t.Peak > size }
		e := s.replayAll(replay.Change{CompactAt: size}, transcript.CompactAt, exceeds)
		effects = append(effects, e)
		best = max(best, e.likely)
	}
	chosen := 0
	for i, e := range effects {
		if best > 0 && e.likely >= nearBest*best {
			chosen = i
		}
	}
	size, e := charge.Sizes[chosen], effects[chosen]
	advice := Advice{
		Code:      Compact,
		Risk:      BehaviourRisk,
		Size:      size,
		Summaries: e.summaries,
		Settings:  e.settings(transcript.CompactAt, strconv.FormatInt(size, 10)),
		Indicator: s.costOver(size),
	}
	if s.offer(advice, e) {
		s.joint.CompactAt = size
	}
}

func (s *session) tryFreshStarts() {
	matters := func(t *replay.Trace) bool { return t.Peak > replay.FreshStartFrom && t.HasIdleMiss() }
	e := s.replayAll(replay.Change{FreshStart: true}, transcript.CompactNow, matters)
	s.joint.FreshStart = s.offer(Advice{
		Code:      FreshStart,
		Risk:      BehaviourRisk,
		Summaries: e.summaries,
		Settings:  e.settings(transcript.CompactNow, ""),
		Indicator: s.coldResumes(),
	}, e)
}

// Unused is what the model was told of in every prompt, and never used.
type Unused struct {
	Names map[string][]string // by kind, the most expensive first
	// Instructions is what the files of instructions cost besides, in dollars, if that is worth saying.
	Instructions float64
}

var optionToDrop = map[string]transcript.Option{
	charge.Server:       transcript.DropServer,
	charge.SkillListing: transcript.DropSkill,
	charge.RoleListing:  transcript.DropRole,
}

// tryDroppingListings needs no replay: what an unused listing cost is measured.
func (s *session) tryDroppingListings() {
	// The setting goes to everyone who reads the review, so what one of them uses stays.
	inUse := map[thing]bool{}
	for _, l := range s.listings {
		inUse[l.thing] = inUse[l.thing] || l.isUsed
	}
	unused := slices.DeleteFunc(slices.Clone(s.listings), func(l *listingCost) bool {
		return inUse[l.thing] || l.runs < EnoughCases || !s.offers(l.client, optionToDrop[l.kind], l.name)
	})
	slices.SortStableFunc(unused, func(x, y *listingCost) int { return cmp.Compare(y.dollars, x.dollars) })
	names := map[string][]string{}
	advice := Advice{Code: StartUp, Risk: BehaviourRisk, Indicator: s.meanStartUp(), Unused: Unused{Names: names}}
	var e effect
	for _, l := range unused {
		e.merge(&effect{saving: certain(l.dollars), shares: []share{l.largest}})
		option := optionToDrop[l.kind]
		i := slices.IndexFunc(advice.Settings, func(set transcript.Setting) bool { return set.Client == l.client && set.Option == option })
		if i < 0 {
			i = len(advice.Settings)
			advice.Settings = append(advice.Settings, setting(l.client, option))
		}
		advice.Settings[i].Values = list.AddSorted(advice.Settings[i].Values, l.name)
		if !slices.Contains(names[l.kind], l.name) {
			names[l.kind] = append(names[l.kind], l.name)
		}
	}
	if files := s.charges.Contents.Where(charge.Kind, charge.Instructions).Total().Cost(); files.Value > LeastSaving*s.Total {
		advice.Unused.Instructions = files.Value
	}
	if !s.offer(advice, &e) {
		return
	}
	for _, l := range unused {
		s.droppedOf[l.user] += l.inMain
		s.droppedOthers += l.dollars - l.inMain
	}
}
