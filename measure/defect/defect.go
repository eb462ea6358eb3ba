// Package defect finds where the agents of a run got in each other's way.
//
// [Detect] follows what each window, which is one agent's conversation, did to
// files, and finds three kinds of integration defect: merge conflicts, reverted
// edits and lost updates. [Writes] lists what the subagents wrote, which shows
// whether a read-only role kept to reading.
//
// A defect is a proposal for a person to confirm, and a false alarm costs more
// than a miss. So each rule fires only on what the log shows to have happened,
// and an undone change that is later put back is no defect.
package defect

import "github.com/ctxstat/ctxstat/transcript"

// A Kind is a type of integration defect.
type Kind string

// The kinds of defect.
const (
	// MergeConflict is a conflict that git reported.
	MergeConflict Kind = "merge_conflict"
	// RevertedEdit is a change that another window undid, by the inverse edit or with git.
	RevertedEdit Kind = "reverted_edit"
	// LostUpdate is a change that another window overwrote without having seen it.
	LostUpdate Kind = "lost_update"
	// Entered is a defect that a person recorded. Detect finds none.
	Entered Kind = "entered"
)

// SameIncident reports whether a defect and a later one are one event: the conflicts
// of one merge or rebase, or what one window undid of another's work in one turn.
func SameIncident(a, b Defect) bool {
	if a.Kind != b.Kind || a.By != b.By || a.Turn != b.Turn || a.Victim != b.Victim {
		return false
	}
	return a.Kind != MergeConflict || a.Time == b.Time || b.Continues
}

// A Defect is what an incident did to one file, with its evidence. Its JSON form is stored in databases.
type Defect struct {
	Key  string `json:"key"` // the same at every import
	Kind Kind   `json:"kind" doc:"kind"`
	Path string `json:"path" doc:"path"`

	// The action that caused it. By is the id of its window.
	Turn int             `json:"turn"`
	Time transcript.Time `json:"time" doc:"time"`
	By   string          `json:"by" doc:"window,null"`
	Tool string          `json:"tool"`

	// Victim is the window whose change, made at VictimTime, was undone. A merge conflict has none.
	Victim     string          `json:"victim,omitempty" doc:"victim,null"`
	VictimTime transcript.Time `json:"victim_time,omitempty"`

	// Continues marks a conflict in a later step of a rebase.
	Continues bool `json:"continues,omitempty"`
	// Routine marks ordinary work with git, which delegating did not cause. See [MarkRoutine].
	Routine bool `json:"routine,omitempty" doc:"routine"`
}
