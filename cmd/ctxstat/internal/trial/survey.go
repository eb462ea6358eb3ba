package trial

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
)

// An earlier is a run that a previous call put into the experiment.
type earlier struct {
	label   experiment.Label
	profile *measure.Profile
}

// Survey resolves the plan's tasks, and finds out which of its trials are done. It changes nothing.
func (r *Runner) Survey(ctx context.Context) error {
	done, err := r.earlierTrials(ctx)
	if err != nil {
		return err
	}
	if err := r.resolve(ctx, done); err != nil {
		return err
	}
	others := r.otherTasks(done)
	if others != nil && r.Plan.File != "" {
		r.warn("not-in-plan", "The experiment also has tasks that the plan does not: %s. They count in the verdict; "+
			"take their runs out with ctxstat runs label RUN --clear.", strings.Join(others, ", "))
	}
	for _, t := range r.Plan.Trials(len(others)) {
		slot := Slot{Trial: t}
		slot.Result = report.Trial{Task: t.Task.Name, Arm: t.Arm.Name, Repeat: t.Repeat, Status: report.TrialSkipped}
		repeat := 0
		for _, e := range done {
			switch {
			case !sameName(e.label.Task, t.Task.Name) || !sameName(e.label.Arm, t.Arm.Name):
			case e.profile.Trial.Conditions == r.Plan.Conditions(t):
				repeat++
				if repeat == t.Repeat {
					slot.Result.Measure(e.profile)
					slot.Result.Status = statusOf(e.label.NeverAccepted)
				}
			case t.Repeat == 1:
				r.outdated = append(r.outdated, e.profile.ID)
			}
		}
		r.Slots = append(r.Slots, slot)
	}
	return nil
}

// Outdated returns how many earlier trials will leave the experiment, since their task or arm has changed.
func (r *Runner) Outdated() int { return len(r.outdated) }

func sameName(a, b string) bool { return experiment.Fold(a) == experiment.Fold(b) }

// earlierTrials returns the experiment's trials, the oldest first. Runs that a person labelled are not among them.
func (r *Runner) earlierTrials(ctx context.Context) (done []earlier, err error) {
	if r.DB == nil {
		return nil, nil
	}
	runs, err := r.DB.Runs(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, run := range slices.Backward(runs) {
		if len(run.Labels) != 1 || !strings.EqualFold(run.Labels[0].Experiment, r.Plan.Name) {
			continue
		}
		ledger, err := r.DB.Ledger(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		if ledger.Trial.Conditions != "" {
			p := measure.NewProfile(ledger, measure.Options{Prices: r.Prices, TotalsOnly: true})
			done = append(done, earlier{label: run.Labels[0], profile: p})
		}
	}
	return done, nil
}

// resolve settles the commit at which the experiment began, and with it what each task starts from.
func (r *Runner) resolve(ctx context.Context, done []earlier) error {
	r.head = r.Bench.Head
	if r.Plan.File == "" {
		return nil // its one task is the working tree
	}
	if i := slices.IndexFunc(done, func(e earlier) bool { return e.profile.Trial.Head != "" }); i >= 0 {
		r.head = done[i].profile.Trial.Head
	}
	if _, found := r.Bench.Repo.Commit(ctx, r.head); !found {
		return r.Plan.Refuse("name", fmt.Errorf("the experiment %s began at commit %s, which this repository lacks; "+
			"give the plan another name", r.Plan.Name, measure.ShortID(r.head)))
	}
	if err := r.Plan.Resolve(ctx, r.Bench.Repo, r.Bench.Stage, r.head); err != nil {
		return err
	}
	var exposed []string
	for _, task := range r.Plan.Tasks {
		if path := r.planPath(); path != "" && r.Bench.Stage.InHistory(ctx, task.Start.Commit, path) {
			exposed = append(exposed, task.Name)
		}
	}
	if exposed != nil {
		r.warn("plan-in-history", "The plan is in the history of %s, where an agent could look up its bugs. "+
			"Name an earlier commit, or keep the plan out of the repository.", strings.Join(exposed, ", "))
	}
	return nil
}

// otherTasks returns the tasks of the experiment that the plan does not have.
func (r *Runner) otherTasks(done []earlier) (others []string) {
	seen := map[string]bool{}
	for _, task := range r.Plan.Tasks {
		seen[experiment.Fold(task.Name)] = true
	}
	for _, e := range done {
		if name := experiment.Fold(e.label.Task); !seen[name] {
			seen[name] = true
			others = append(others, e.label.Task)
		}
	}
	return others
}

// update brings the earlier trials in line with the plan as it is now: its bugs, its baseline and its rule.
func (r *Runner) update(ctx context.Context) error {
	if err := r.DB.Label(ctx, r.outdated, store.Labelling{Clear: true}, r.Now()); err != nil {
		return err
	}
	for i := range r.Slots {
		slot := &r.Slots[i]
		if slot.Pending() {
			continue
		}
		ledger, err := r.DB.Ledger(ctx, slot.Result.Run)
		if err != nil {
			return err
		}
		was, now := ledger.Trial, r.trial(ledger.Trial.Conditions)
		if was.Baseline != now.Baseline || was.Rule != now.Rule {
			now.At = max(now.At, was.At+1)
			if err := r.put(ctx, ledger.AsTrial(now, ledger.Project), nil); err != nil {
				return err
			}
		}
		if err := r.score(ctx, slot); err != nil {
			return err
		}
	}
	return nil
}
