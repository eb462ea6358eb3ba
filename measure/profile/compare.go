package profile

import (
	"math"
	"path"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/token"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Comparison is a single-agent run beside a delegated one.
type Comparison struct {
	Baseline, Candidate *Profile
	// Growth is that of the two main windows, on the best basis that both have.
	Growth [2]measure.Amount
	// Saved is the baseline's growth less the candidate's.
	Saved measure.Amount `doc:"saved"`
	// StartUpRise is how much larger the candidate began, if their start-ups can be held against each other.
	StartUpRise measure.Amount
	// NetSaved is Saved less that.
	NetSaved measure.Amount `doc:"net_saved"`
	// ReplayedCost is what the candidate would have cost without its subagents, taking the same steps.
	ReplayedCost measure.Amount `doc:"inline_cost_usd"`
	// ModelError is how far the candidate's replay is from the baseline's
	// real cost, as a share of that.
	ModelError measure.Amount `doc:"inline_error"`
	Warnings   []transcript.Warning
}

// startUpShare is the part of the saving by which two start-ups may differ
// before the difference is pointed out.
const startUpShare = 0.25

// Compare sets two runs side by side.
func Compare(baseline, candidate *Profile) *Comparison {
	c := &Comparison{Baseline: baseline, Candidate: candidate, ReplayedCost: candidate.CostWithoutSubagents()}
	c.chooseGrowth()
	// Results are what delegating keeps out, so without them only its price would show.
	if c.bySnapshots() || !baseline.Main().HidesResults() && !candidate.Main().HidesResults() {
		c.Saved = c.Growth[0].Minus(c.Growth[1])
	}
	if !c.Saved.Known() {
		return c
	}
	c.netOfStartUp()
	c.qualifySaving()

	// A baseline that did everything itself is what the replay tries to predict.
	paid := baseline.Cost.Likely()
	if len(baseline.Delegations()) == 0 && c.ReplayedCost.Basis == measure.Modelled && paid.Exact() && paid.Value > 0 {
		c.ModelError = measure.Amount{Value: c.ReplayedCost.Value/paid.Value - 1, Basis: measure.Modelled}
	}
	return c
}

// bySnapshots reports whether either run is known only from /context.
func (c *Comparison) bySnapshots() bool {
	return c.Baseline.SnapshotsOnly() || c.Candidate.SnapshotsOnly()
}

// chooseGrowth takes both growths from usage or, if one run has none, both from snapshots.
func (c *Comparison) chooseGrowth() {
	c.Growth = [2]measure.Amount{c.Baseline.Main().Growth, c.Candidate.Main().Growth}
	if !c.bySnapshots() {
		return
	}
	before, after := c.Baseline.snapshots.growth, c.Candidate.snapshots.growth
	if before.Known() && after.Known() && !c.Baseline.Lines {
		c.Growth = [2]measure.Amount{before, after}
	} else if c.Growth[0].Known() && c.Growth[1].Known() {
		c.warn("mixed-bases", "One run is measured from its usage and the other from /context, "+
			"which also counts its own output.")
	}
}

func (c *Comparison) qualifySaving() {
	if c.Growth[0].AtLeast || c.Growth[1].AtLeast {
		c.warn("floor-difference", "A main window's growth is only a lower bound, "+
			"so the saving is an estimate and may be off either way.")
	}
	rounding := c.Baseline.snapshots.rounding + c.Candidate.snapshots.rounding
	if c.bySnapshots() && rounding > 0 && float64(rounding) >= math.Abs(c.NetSaved.Value) {
		c.warn("rounding", "/context rounds its figures, here by up to %d tokens in all. "+
			"That could reverse the result.", rounding)
	}
}

// netOfStartUp takes a larger start-up off the saving. That of a later turn holds the earlier
// conversation, which is no cost of delegating, so there it is only pointed out.
func (c *Comparison) netOfStartUp() {
	c.NetSaved = c.Saved
	baseline, candidate := c.Baseline.Main(), c.Candidate.Main()
	rise := candidate.StartUp.Minus(baseline.StartUp)
	switch {
	case !rise.Known() || c.Baseline.SnapshotsOnly() != c.Candidate.SnapshotsOnly():
	case !baseline.Inherits && !candidate.Inherits:
		c.StartUpRise = rise
		c.NetSaved = c.Saved.Minus(rise)
	case math.Abs(rise.Value) > startUpShare*math.Abs(c.Saved.Value):
		c.warn("openings-differ", "The runs' start-ups differ by %.0f tokens, which the saving leaves out: one of them "+
			"re-sends an earlier conversation, and may have had less to read because of it.", math.Abs(rise.Value))
	}
}

func (c *Comparison) warn(code, format string, args ...any) {
	c.Warnings = append(c.Warnings, transcript.Warnf(code, format, args...))
}

// warmShare is the part of a first prompt that, read from the cache, shows that
// an earlier run had warmed it.
const warmShare = 0.5

// Confounds returns the ways in which two runs differ, apart from delegating.
func Confounds(baseline, candidate *Profile) []transcript.Warning {
	var all []transcript.Warning
	differ := func(code, what, a, b string) {
		if a != "" && b != "" && a != b {
			all = append(all, transcript.Warnf(code, "The runs differ in %s: %s against %s.", what, a, b))
		}
	}
	a, b := baseline.Main(), candidate.Main()
	differ("differ-client", "client", string(baseline.Client), string(candidate.Client))
	if baseline.Client == candidate.Client {
		differ("differ-version", "client version", baseline.Version, candidate.Version)
	}
	// Two people's codes for one project differ.
	isCode := strings.HasPrefix(baseline.Project, ledger.CodeMark) || strings.HasPrefix(candidate.Project, ledger.CodeMark)
	if path.Base(baseline.Project) != path.Base(candidate.Project) && !isCode {
		differ("differ-project", "repository", baseline.Project, candidate.Project)
	}
	differ("differ-model", "main model", a.Model, b.Model)
	differ("differ-effort", "reasoning effort", baseline.Effort, candidate.Effort)
	differ("differ-commit", "starting commit", ShortID(baseline.Commit), ShortID(candidate.Commit))
	differ("differ-cache", "cache warmth, which changes cost", warmth(a), warmth(b))
	for _, w := range candidate.Windows {
		bothKnown := a.Model != "" && w.Model != ""
		if w.Kind != transcript.Side && bothKnown && token.ScaleFor(a.Model) != token.ScaleFor(w.Model) {
			all = append(all, transcript.Warnf("differ-tokenizer",
				"%s and %s use different tokenizers, so the same text is not the same number "+
					"of tokens.", a.Model, w.Model))
			break
		}
	}
	if !candidate.SnapshotsOnly() && len(candidate.Delegations()) == 0 {
		name := candidate.ShortID() + candidate.Turns.String()
		all = append(all, transcript.Warnf("no-delegation", "Run %s delegated nothing.", name))
	}
	return all
}

// warmth returns "warm" or "cold" for the cache that a window started with, or "" if that is not known.
func warmth(w *Window) string {
	if len(w.Requests) == 0 || !w.Requests[0].Sized() {
		return ""
	}
	if first := w.Requests[0]; float64(first.Read) > warmShare*float64(first.Prompt()) {
		return "warm"
	}
	return "cold"
}
