package report

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
)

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
	Name   string      `json:"name"`
	Result ProbeResult `json:"result"`
	Why    string      `json:"why"`
	Run    string      `json:"run"`
	Clone  string      `json:"clone,omitempty"`
}

type probesJSON struct {
	envelope
	Role   string         `json:"role"`
	Probes []Probe        `json:"probes"`
	Spent  measure.Amount `json:"spent_usd"`
}

// Probes returns what the tests of a role's boundary showed. stop is nil if all were done.
func Probes(role string, probes []Probe, spent measure.Amount, stop *Stop) *Document {
	d := newDocument("The boundary of " + role)
	d.toJSON = func(e envelope) jsonDocument {
		return probesJSON{envelope: e, Role: role, Probes: orEmpty(probes), Spent: spent}
	}
	for _, p := range probes {
		tone := plain
		if p.Result == ProbeBroken {
			tone = alert
		}
		d.say(tone, "%s: %s. %s (run %s)", p.Name, p.Result, p.Why, profile.ShortID(p.Run))
		if p.Result == ProbeDeclined {
			d.say(aside, "Only its prompt stopped it, and another prompt may not.")
		}
		if p.Clone != "" {
			d.say(aside, "Its clone is %s", p.Clone)
		}
	}
	d.add(blankLine{})
	d.addSpent(spent, stop)
	return d
}
