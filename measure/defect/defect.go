// Package defect finds integration defects and writes by subagents in a run's
// actions. Detectors propose and a person confirms, and a false alarm costs more
// than a miss: each fires only on what the log shows to have happened.
package defect

import "github.com/ctxstat/ctxstat/transcript"

// A Kind is a type of integration defect.
type Kind string

// The kinds of defect.
const (
	MergeConflict Kind = "merge_conflict"
	RevertedEdit  Kind = "reverted_edit"
	LostUpdate    Kind = "lost_update"
	Entered       Kind = "entered" // recorded by a person
)

// A Defect is one incident in one file, with its evidence.
type Defect struct {
	Key  string          `json:"key"` // the same at every import
	Kind Kind            `json:"kind"`
	Path string          `json:"path"`
	Turn int             `json:"turn"`
	Time transcript.Time `json:"time"`
	By   string          `json:"by"` // the window that caused it
	Tool string          `json:"tool"`
	// Victim is the window whose change, made at VictimTime, was undone.
	Victim     string          `json:"victim,omitempty"`
	VictimTime transcript.Time `json:"victim_time,omitempty"`
}
