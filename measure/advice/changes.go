package advice

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/replay"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file has the changes that are tried, but for the cache's lifetime.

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
	unused := slices.DeleteFunc(slices.Clone(s.listings), func(l *listingCost) bool { return l.isUsed || l.runs < EnoughCases })
	slices.SortStableFunc(unused, func(x, y *listingCost) int { return cmp.Compare(y.dollars, x.dollars) })
	names := map[string][]string{}
	advice := Advice{Code: StartUp, Risk: BehaviourRisk, Indicator: s.meanStartUp(), Unused: Unused{Names: names}}
	var e effect
	for _, l := range unused {
		e.merge(&effect{saving: certain(l.dollars), shares: []share{l.largest}})
		if names[l.kind] == nil { // one example of each setting
			advice.Settings = append(advice.Settings, Setting{Client: l.client, Option: optionToDrop[l.kind], Value: l.name})
		}
		if !slices.Contains(names[l.kind], l.name) {
			names[l.kind] = append(names[l.kind], l.name)
		}
	}
	if files := s.charges.Contents.Where(charge.Kind, charge.Instructions).Total().Cost(); files.Value > LeastSaving*s.total.Value {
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

// Reading is the long phases of reading that a subagent could have done.
type Reading struct {
	Phases int
	// Subagent has the medians of so many Examples among the user's own delegations.
	Subagent replay.Subagent
	Examples int
}

// tryDelegating models a subagent on the median of the real ones. The quartiles give the range.
func (s *session) tryDelegating() {
	var startUps, passed, reread []float64
	for _, run := range s.runs {
		for _, d := range run.delegations {
			startUps = append(startUps, d.startUp)
			passed = append(passed, d.passed)
			reread = append(reread, d.reread)
		}
	}
	if len(startUps) < EnoughCases {
		return
	}
	s.subagents = map[float64]replay.Subagent{}
	for _, doubt := range []float64{hopeful, likely, doubtful} {
		quantile := func(values []float64) float64 {
			slices.Sort(values)
			return stat.Quantile(0.25+doubt/2, stat.Empirical, values, nil)
		}
		s.subagents[doubt] = replay.Subagent{StartUp: int64(quantile(startUps)), Passed: quantile(passed), Reread: quantile(reread)}
	}
	e := s.replayAll(replay.Change{}, transcript.Delegate, (*replay.Trace).HasReading)
	s.delegates = s.offer(Advice{
		Code:      Delegate,
		Risk:      BehaviourRisk,
		Reading:   Reading{Phases: e.delegations, Subagent: s.subagents[likely], Examples: len(startUps)},
		Settings:  e.settings(transcript.Delegate, ""),
		Indicator: s.inSubagents(),
	}, e)
}

func (s *session) tryDropping(role *roleEvidence) {
	if role.Replays.Replayed < EnoughCases || role.Replays.NetSaving().Value >= 0 {
		return
	}
	s.offer(Advice{
		Code:      DropRole,
		Risk:      QualityRisk,
		Role:      role.RoleRecord,
		Settings:  role.dropping.settings(transcript.DropRole, role.Name),
		Indicator: s.inRole(role.Name, ""),
	}, &role.dropping)
}

func (s *session) tryCheaperModel(role *roleEvidence) {
	option := transcript.RoleModel
	if role.Name == transcript.MainID {
		option = transcript.MainModel
	}
	if len(role.savingOf) == 0 || option == transcript.RoleModel && role.Delegations < EnoughCases {
		return
	}
	moves := slices.SortedFunc(maps.Keys(role.savingOf), func(x, y Setting) int {
		return cmp.Or(cmp.Compare(role.savingOf[y], role.savingOf[x]), cmp.Compare(x.Value, y.Value), cmp.Compare(x.Client, y.Client))
	})
	advice := Advice{Code: CheaperModel, Risk: QualityRisk, Role: role.RoleRecord, Indicator: s.inRole(role.Name, moves[0].Value)}
	for _, move := range moves {
		if !slices.Contains(advice.Models, move.Value) {
			advice.Models = append(advice.Models, move.Value)
		}
		// Each client's setting names the model that saves most in it.
		if !slices.ContainsFunc(advice.Settings, func(other Setting) bool { return other.Client == move.Client }) {
			move.Option = option
			advice.Settings = append(advice.Settings, move)
		}
	}
	s.offer(advice, &role.moving)
}
