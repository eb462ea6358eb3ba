package advice

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ctxstat/ctxstat/measure/replay"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file has the changes that have other agents or models do the work. Each needs a test.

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
	s.offer(Advice{
		Code:      Delegate,
		Risk:      QualityRisk,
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

// A Move is a change of one client's model.
type Move struct {
	Client   transcript.Client
	From, To string // From is the model that most of the saving comes of
}

// tryCheaperModel advises one model for each client, since a setting names one. It counts only the requests that would move to that.
func (s *session) tryCheaperModel(role *roleEvidence) {
	option := transcript.RoleModel
	if role.Name == transcript.MainID {
		option = transcript.MainModel
	} else if role.Delegations < EnoughCases {
		return
	}
	slices.SortStableFunc(role.moves, func(x, y *moveEvidence) int { return cmp.Compare(y.likely, x.likely) })
	advice := Advice{Code: CheaperModel, Risk: QualityRisk, Role: role.RoleRecord}
	var all effect
	for _, move := range role.moves {
		set := transcript.Setting{Client: move.Client, Option: option, Values: []string{move.To}, Role: role.Name}
		isSet := slices.ContainsFunc(advice.Moves, func(other Move) bool { return other.Client == move.Client })
		if !isSet && s.clients.How(set) != "" && (move.likely > 0 || advice.Moves == nil) {
			advice.Moves = append(advice.Moves, move.Move)
			advice.Settings = append(advice.Settings, set)
			all.merge(&move.effect)
		}
	}
	if advice.Moves != nil {
		advice.Indicator = s.inRole(role.Name, advice.Moves[0].To)
		s.offer(advice, &all)
	}
}
