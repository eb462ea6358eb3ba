package experiment

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

func (r *Evaluation) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, transcript.Warnf(code, format, args...))
}

func (r *Evaluation) warnUnlabelled(t Trial) {
	if t.profile == nil {
		r.warn("unlabelled", "Line %d of %s has no task or no arm, and is left out. Write both, and import it again.",
			t.Line, t.Sheet)
		return
	}
	w := transcript.Warnf("unlabelled", "Run %s has no task or no arm, and is left out. Give both with",
		t.profile.ShortID())
	r.Warnings = append(r.Warnings, w.WithRemedy("runs", "label", t.profile.Name, "--task", "T", "--arm", "A"))
}

func (r *Evaluation) warnLeak(t Trial) {
	const start = "Run %s (%s, %s) is left out of the verdict, since it could have read the answers: "
	if t.profile.Trial.Leak == ledger.PlanInHistory {
		r.warn("plan-in-history", start+"the plan is in the history of its clone.", t.profile.ShortID(), t.Task, t.Arm)
		return
	}
	w := transcript.Warnf("read-outside", start+"it read your checkout or the plan. To have the plan do it again",
		t.profile.ShortID(), t.Task, t.Arm)
	r.Warnings = append(r.Warnings, w.WithRemedy("runs", "label", t.profile.Name, "--clear"))
}

// addWarnings warns of what a verdict leaves out, and of what could make it misleading.
func (r *Evaluation) addWarnings(v *Verdict) {
	if v.Unpaired != nil {
		r.warn("unpaired", "Left out of the verdict on %s, for lack of one arm: %s.",
			v.Arm, strings.Join(v.Unpaired, ", "))
	}
	outcomeBy := func(timed clock) Outcome {
		outcome, _ := changesOf(v.compared(), r.Measure, timed, r.Terms).outcome()
		return outcome
	}
	if byWaiting := outcomeBy(withWaiting); byWaiting != v.Outcome {
		r.warn("waiting-time", "Elapsed time leaves out waiting, as at a permission prompt. "+
			"If that counted, the outcome for %s would be %s.", v.Arm, byWaiting)
	}
	if byWall := outcomeBy(wallTime); byWall != v.Outcome {
		r.warn("wall-time", "By wall time, which includes waiting for a person, the outcome for %s would be %s.",
			v.Arm, byWall)
	}
	if v.Changes.Cost.Baseline.Basis == measure.Estimated {
		r.warn("floor-difference", "Some costs are only lower bounds, so their likely costs are compared in their place.")
	}

	// Each confound is told once, with all the tasks that have it.
	var confounds []transcript.Warning
	tasks := map[transcript.Warning][]string{}
	for _, p := range v.Pairs {
		for _, w := range p.confounds() {
			if r.Rule == ModelRule && (w.Code == "differ-model" || w.Code == "differ-tokenizer") {
				continue // that is what is being tested
			}
			if tasks[w] == nil {
				confounds = append(confounds, w)
			}
			if !slices.Contains(tasks[w], p.Task) {
				tasks[w] = append(tasks[w], p.Task)
			}
		}
	}
	for _, w := range confounds {
		r.warn(w.Code, "%s, on %s: %s", v.Arm, strings.Join(tasks[w], ", "), w.Message)
	}
}

// confounds returns what else, such as the model or the commit, differs between
// any run of the arm and any of the baseline.
func (p Pair) confounds() []transcript.Warning {
	var all []transcript.Warning
	baselines := p.Baseline.profiles()
	for _, run := range p.Candidate.profiles() {
		if baselines == nil {
			// Against a sheet's row, only what is wrong with the run itself can show.
			all = append(all, profile.Confounds(run, run)...)
		}
		for _, baseline := range baselines {
			all = append(all, profile.Confounds(baseline, run)...)
		}
	}
	return all
}
