package report

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
)

type probed struct {
	Role   string             `doc:"role"`
	Probes []experiment.Probe `doc:"probes"`
	Spent  measure.Amount     `doc:"spent_usd"`
}

// Probes returns what the tests of a role's boundary showed. stop is nil if all were done.
func Probes(role string, probes []experiment.Probe, spent measure.Amount, stop *Stop) *Page {
	d := newPage("The boundary of " + role)
	d.Result = probed{Role: role, Probes: probes, Spent: spent}
	for _, p := range probes {
		tone := doc.Plain
		if p.Result == experiment.ProbeBroken {
			tone = doc.Alert
		}
		d.Say(tone, "%s: %s. %s (run %s)", p.Name, p.Result, p.Why, profile.ShortID(p.Run))
		if p.Result == experiment.ProbeDeclined {
			d.Say(doc.Aside, "Only its prompt stopped it, and another prompt may not.")
		}
		if p.Clone != "" {
			d.Say(doc.Aside, "Its clone is %s", p.Clone)
		}
	}
	d.Add(doc.BlankLine{})
	d.addSpent(spent, stop)
	return d
}
