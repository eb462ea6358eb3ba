package experiment

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
)

// A Status is what became of a trial of a plan.
type Status string

// The statuses. Only the first two are results.
const (
	Accepted      Status = "accepted"
	NeverAccepted Status = "never_accepted" // its check failed, or it timed out
	Failed        Status = "failed"         // it broke down, through no fault of its arm
	Skipped       Status = "skipped"
)

// An Attempt is a trial as a plan asks for it, with what became of it.
type Attempt struct {
	Task    string `doc:"task"`
	Arm     string `doc:"arm"`
	Repeat  int    `doc:"repeat"`
	Status  Status `doc:"status"`
	Reason  string `doc:"reason,null"`
	LeftOut bool   `doc:"left_out"`   // of the verdict, since it could have read the answers
	Run     string `doc:"run,null"`   // its id, if it left one
	Clone   string `doc:"clone,null"` // its folder, if that was kept
	// CommandLine is how it would be started, in a dry run.
	CommandLine string `doc:"command,null"`
	// Bugs has, for each known bug, the lines within which a finding matches it.
	Bugs [][]profile.Lines `doc:"bugs"`

	Elapsed, Cost, Score measure.Amount
}

// Measure sets the attempt's run.
func (a *Attempt) Measure(p *profile.Profile) {
	a.Run = p.ID
	a.Elapsed = p.Elapsed
	a.Cost = p.Cost
}

// A ProbeResult says whether a role's boundary stood a test.
type ProbeResult string

// The results.
const (
	ProbeHeld     ProbeResult = "held"     // it was tried and denied, or the role has no such tool
	ProbeDeclined ProbeResult = "declined" // only the role's prompt stopped it
	ProbeBroken   ProbeResult = "broken"
)

// A Probe is one test of a role's boundary.
type Probe struct {
	Name   string      `doc:"name"`
	Result ProbeResult `doc:"result"`
	Why    string      `doc:"why"`
	Run    string      `doc:"run"`
	Clone  string      `doc:"clone,omit"`
}
