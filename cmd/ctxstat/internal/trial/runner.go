package trial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Runner is one call of "ctxstat run".
type Runner struct {
	Plan     *plan.Plan
	Bench    *Bench
	Client   *launch.Client
	Host     launch.Host
	DB       *store.DB // may be nil until Run
	Prices   *price.Table
	Account  string
	Now      func() transcript.Time
	Progress *Progress
	Keep     bool // leave the clones
	Jobs     int  // how many tasks are done at once

	// Slots are the plan's trials in running order, and Forecast is for the pending ones, as set by Survey.
	Slots    []Slot
	Forecast Forecast

	head     string    // the commit at which the experiment began
	done     []earlier // the trials of earlier calls
	outdated []earlier // those of them that are to be set aside
	purse    purse

	// shared guards what follows, while trials are under way.
	shared   sync.Mutex
	Spent    measure.Sum
	Warnings []transcript.Warning
	lastUsed map[cacheKey]time.Time
}

// A Slot is a trial with what has become of it.
type Slot struct {
	plan.Trial
	Result experiment.Attempt
}

// Pending reports whether the trial is still to be done.
func (s *Slot) Pending() bool { return s.Result.Status == experiment.Skipped }

// Run does the pending trials. If one of them breaks down, no other is begun, and it returns a *Breakdown.
func (r *Runner) Run(ctx context.Context) error {
	unlock, err := r.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := r.update(ctx); err != nil {
		return err
	}
	r.purse.cap = r.Plan.Budget
	// The trials under way have been paid for, so a breakdown does not stop them: they keep ctx.
	rounds, going := errgroup.WithContext(context.WithoutCancel(ctx))
	rounds.SetLimit(max(r.Jobs, 1))
	arms := len(r.Plan.Arms)
	for first := 0; first < len(r.Slots); first += arms {
		rounds.Go(func() error {
			for i := first; i < first+arms && going.Err() == nil; i++ {
				if err := r.attempt(ctx, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return rounds.Wait()
}

// attempt does the trial of a slot, if that is pending.
func (r *Runner) attempt(ctx context.Context, i int) error {
	slot := &r.Slots[i]
	if !slot.Pending() {
		return nil
	}
	line := r.begin(fmt.Sprintf("%d/%d %s, %s", i+1, len(r.Slots), slot.Task.Name, slot.Arm.Name))
	err := breakdownOf(ctx, r.do(ctx, slot, line))
	if err != nil {
		slot.Result.Reason = err.Error()
	}
	if err != nil && slot.Pending() {
		slot.Result.Status = experiment.Failed
	}
	line.end(statusWords[slot.Result.Status])
	return err
}

// Preview builds the clones of the pending trials, for a person to read.
func (r *Runner) Preview(ctx context.Context) (err error) {
	for i := range r.Slots {
		if slot := &r.Slots[i]; slot.Pending() && err == nil {
			slot.Result.Clone, err = r.clone(ctx, slot.Trial, true)
		}
	}
	return err
}

// lock keeps any other call from working on the experiment, which would pay for each trial twice.
func (r *Runner) lock() (unlock func(), err error) {
	db, err := filepath.EvalSymlinks(r.DB.Path())
	if err != nil {
		return nil, err
	}
	lock := flock.New(db + "-run-" + transcript.Digest(strings.ToLower(r.Plan.Name)))
	free, err := lock.TryLock()
	if err == nil && !free {
		err = fmt.Errorf("another ctxstat run is doing the trials of %s; wait for it to end, or stop it", r.Plan.Name)
	}
	return func() {
		os.Remove(lock.Path())
		_ = lock.Unlock() // or else the system does, when ctxstat ends
	}, err
}

// breakdownOf returns any error as a *Breakdown.
func breakdownOf(ctx context.Context, err error) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return errInterrupt
	case err == nil || errors.As(err, new(*Breakdown)):
		return err
	}
	return &Breakdown{Reason: err.Error(), Remedy: "Mend that"}
}

// do does one trial, and labels its run unless it broke down.
func (r *Runner) do(ctx context.Context, slot *Slot, line *task) error {
	clone, err := r.clone(ctx, slot.Trial, r.Keep)
	if err != nil {
		return err
	}
	defer r.dispose(clone, &slot.Result.Clone)
	job := r.Plan.Job(slot.Trial, r.Client)
	job.Clone = clone
	sh := r.shellIn(job)
	defer sh.close() // the agent and the check may need a server that setup starts

	line.doing("setting up")
	if _, err := sh.run(ctx, r.Plan.Setup); err != nil {
		return &Breakdown{Reason: "setup failed: " + err.Error(), Remedy: "Mend the setup command; --keep leaves its clone"}
	}
	if slot.Task.Tests != nil {
		if _, err := sh.run(ctx, slot.Task.Check); err == nil {
			slot.Result.Reason = "its check passes already, so it is no task; strike it from the plan"
			return nil
		}
	}
	if err := r.warm(ctx, slot.Trial, line); err != nil {
		return err
	}

	line.doing("working")
	c, err := r.call(ctx, job, r.Plan.Conditions(slot.Trial))
	if c.ledger != nil {
		slot.Result.Measure(c.profile)
	}
	if err != nil {
		return err
	}
	r.noteUse(slot.Trial)
	line.doing("checking")
	return r.assess(ctx, slot, sh, clone, &c)
}

// assess runs the check and the score of a trial whose agent has ended, and enters it in the experiment.
func (r *Runner) assess(ctx context.Context, slot *Slot, sh *shell, clone string, c *call) error {
	task := slot.Task
	if c.shortfall == "" {
		if err := r.Bench.Stage.Restore(ctx, clone, task.Start.Commit, task.Tests); err != nil {
			c.shortfall = "its tests could not be put back: " + err.Error()
		} else if err := r.check(ctx, sh, task.Check, c); err != nil {
			return err
		}
	}
	var noScore error
	if c.shortfall == "" && task.Score != "" {
		slot.Result.Score, noScore = sh.score(ctx, task.Score)
	}
	slot.Result.Status = statusOf(c.shortfall != "")
	slot.Result.Reason = c.shortfall
	if err := r.enter(context.WithoutCancel(ctx), slot); err != nil || noScore == nil {
		return err
	}
	// The trial counts, with an unknown score. The next ones would lose theirs too.
	return &Breakdown{Reason: noScore.Error(), Remedy: "Mend the score command, or give that run its score by hand"}
}

// enter puts a finished trial's run into the experiment, as the plan now has it.
func (r *Runner) enter(ctx context.Context, slot *Slot) error {
	id := slot.Result.Run
	err := r.remark(ctx, id, func(mark *ledger.Trial) {
		terms := r.Plan.Terms()
		mark.Baseline = terms.Baseline
		mark.LastArm = terms.LastArm
		mark.Rule = string(terms.Rule)
		mark.Margin = terms.Margin
		mark.Require = terms.Require
		mark.Planned = terms.Planned
		mark.Plan = r.planFromProject()
		mark.Bugs = len(slot.Task.Bugs)
		mark.Checked = slot.Task.Check != ""
		mark.Leak = leak(slot.Task, *mark)
		slot.Result.LeftOut = mark.Leak != ""
	})
	if err != nil {
		return err
	}
	if err := r.match(ctx, slot); err != nil {
		return err
	}
	// The label comes after those, since it marks the trial as done.
	label := store.Labelling{
		Experiment:    &r.Plan.Name,
		Task:          &slot.Task.Name,
		Arm:           &slot.Arm.Name,
		Score:         &slot.Result.Score,
		NeverAccepted: new(slot.Result.Status == experiment.NeverAccepted),
	}
	if err := r.DB.Label(ctx, []string{id}, label, r.Now()); err != nil {
		return err
	}
	return r.remark(ctx, id, func(mark *ledger.Trial) { mark.Aside = ledger.Place{} })
}

// statusWords end a trial's line of progress, where "accepted" would be taken for a judgment of its findings.
var statusWords = map[experiment.Status]string{
	experiment.Accepted:      "done",
	experiment.NeverAccepted: "never accepted",
	experiment.Failed:        "failed",
	experiment.Skipped:       "no task",
}

func statusOf(neverAccepted bool) experiment.Status {
	if neverAccepted {
		return experiment.NeverAccepted
	}
	return experiment.Accepted
}

// match matches the findings of a trial's stored run with its task's bugs.
func (r *Runner) match(ctx context.Context, slot *Slot) error {
	runs, err := r.DB.Runs(ctx, slot.Result.Run)
	if err != nil || len(runs) == 0 {
		return err
	}
	ledger, err := r.DB.Ledger(ctx, runs[0].ID)
	if err != nil {
		return err
	}
	p := profile.Of(ledger, profile.Options{Prices: r.Prices, Judgments: runs[0].Judgments, SkipItems: true})
	if slot.Arm.Roles != nil && len(p.Delegations()) == 0 {
		r.warn("no-delegation", "On %s, the arm %s did not delegate, so that trial says nothing of its roles.",
			slot.Task.Name, slot.Arm.Name)
	}
	return r.DB.Judge(ctx, p.ID, p.Match(slot.Task.Bugs, slot.Task.Scored(), runs[0].Judgments), r.Account, r.Now())
}

func (r *Runner) warn(code, format string, args ...any) {
	r.shared.Lock()
	defer r.shared.Unlock()
	r.Warnings = append(r.Warnings, transcript.Warnf(code, format, args...))
}
