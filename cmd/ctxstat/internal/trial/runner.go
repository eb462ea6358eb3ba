package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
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

	// Slots are the plan's trials in running order, as set by Survey.
	Slots    []Slot
	Spent    measure.Sum
	Warnings []transcript.Warning

	head     string    // the commit at which the experiment began
	outdated []earlier // the trials that are to be set aside
	// charged is what counts against the cap: the likely cost, or the client's own figure if that is higher.
	charged  float64
	lastUsed map[cacheKey]time.Time
	reader   ingest.Reader
}

// A Slot is a trial with what has become of it.
type Slot struct {
	plan.Trial
	Result report.Trial
}

// Pending reports whether the trial is still to be done.
func (s *Slot) Pending() bool { return s.Result.Status == report.TrialSkipped }

// Run does the pending trials. It returns a *Breakdown if one of them breaks down.
func (r *Runner) Run(ctx context.Context) error {
	unlock, err := r.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := r.update(ctx); err != nil {
		return err
	}
	for i := range r.Slots {
		slot := &r.Slots[i]
		if !slot.Pending() {
			continue
		}
		name := fmt.Sprintf("%d/%d %s, %s", i+1, len(r.Slots), slot.Task.Name, slot.Arm.Name)
		r.Progress.Begin(name)
		err := breakdownOf(ctx, r.do(ctx, slot))
		if err != nil {
			slot.Result.Status = report.TrialFailed
			slot.Result.Reason = err.Error()
		}
		r.Progress.End(statusWords[slot.Result.Status], r.charged)
		if err != nil {
			return err
		}
	}
	return nil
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
func (r *Runner) do(ctx context.Context, slot *Slot) error {
	clone, err := r.clone(ctx, slot.Task.Start, r.Keep)
	if err != nil {
		return err
	}
	defer r.dispose(clone, &slot.Result.Clone)
	job := r.Plan.Job(slot.Trial, r.Client)
	job.Clone = clone
	if r.Plan.Setup != "" {
		r.Progress.Step("setting up")
		stopServers, err := r.shell(ctx, job, r.Plan.Setup)
		defer stopServers() // which the agent and the check may need
		if err != nil {
			return &Breakdown{Reason: "setup failed: " + err.Error(), Remedy: "Mend the setup command; --keep leaves its clone"}
		}
	}
	if err := r.warm(ctx, slot.Trial); err != nil {
		return err
	}

	r.Progress.Step("working")
	c, err := r.call(ctx, job, r.Plan.Conditions(slot.Trial))
	if c.ledger != nil {
		slot.Result.Measure(c.profile)
	}
	if err != nil {
		return err
	}
	r.noteUse(slot.Trial)
	if c.shortfall == "" && slot.Task.Check != "" {
		if err := r.check(ctx, job, slot.Task.Check, &c); err != nil {
			return err
		}
	}
	slot.Result.Status = statusOf(c.shortfall != "")
	slot.Result.Reason = c.shortfall
	return r.enter(context.WithoutCancel(ctx), slot)
}

// check runs a task's check after a call, and notes its failure as the call's shortfall.
func (r *Runner) check(ctx context.Context, job launch.Job, command string, c *call) error {
	r.Progress.Step("checking")
	stopServers, err := r.shell(ctx, job, command)
	stopServers()
	if err == nil || ctx.Err() != nil {
		return err
	}
	c.shortfall = "its check failed: " + err.Error()
	if !errors.Is(err, errTimeout) {
		return nil
	}
	return r.remark(ctx, c.ledger.ID, func(mark *ledger.Trial) { mark.CutOffAfter = r.shellLimit().Seconds() })
}

// shellLimit keeps a short timeout, which is meant for the agent, from cutting off a build.
func (r *Runner) shellLimit() time.Duration { return max(r.Plan.Timeout, plan.DefaultTimeout) }

// shell runs a command of the plan. What that leaves in the background runs until stop is called.
func (r *Runner) shell(ctx context.Context, job launch.Job, command string) (stop func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.shellLimit(), errTimeout)
	defer cancel()
	process, err := r.Host.In(r.Bench.Checkout, job.Clone).Shell(ctx, job.Dir(), command)
	if err != nil {
		return func() {}, err
	}
	if err := process.Wait(); err != nil {
		return process.Close, cmp.Or(context.Cause(ctx), err)
	}
	return process.Close, nil
}

// enter puts a finished trial's run into the experiment, as the plan now has it.
func (r *Runner) enter(ctx context.Context, slot *Slot) error {
	id := slot.Result.Run
	err := r.remark(ctx, id, func(mark *ledger.Trial) {
		mark.Baseline = r.Plan.Arms[0].Name
		mark.Rule = string(r.Plan.Rule)
		mark.Leak = leak(slot.Task, *mark)
		slot.Result.LeftOut = mark.Leak != ""
	})
	if err != nil {
		return err
	}
	if err := r.score(ctx, slot); err != nil {
		return err
	}
	// The label comes after those, since it marks the trial as done.
	label := store.Labelling{
		Experiment:    &r.Plan.Name,
		Task:          &slot.Task.Name,
		Arm:           &slot.Arm.Name,
		NeverAccepted: new(slot.Result.Status == report.TrialNeverAccepted),
	}
	if err := r.DB.Label(ctx, []string{id}, label, r.Now()); err != nil {
		return err
	}
	return r.remark(ctx, id, func(mark *ledger.Trial) { mark.Aside = ledger.Place{} })
}

// statusWords end a trial's line of progress, where "accepted" would be taken for a judgment of its findings.
var statusWords = map[report.TrialStatus]string{
	report.TrialAccepted:      "done",
	report.TrialNeverAccepted: "never accepted",
	report.TrialFailed:        "failed",
}

func statusOf(neverAccepted bool) report.TrialStatus {
	if neverAccepted {
		return report.TrialNeverAccepted
	}
	return report.TrialAccepted
}

// score matches the findings of a trial's stored run with its task's bugs.
func (r *Runner) score(ctx context.Context, slot *Slot) error {
	runs, err := r.DB.Runs(ctx, slot.Result.Run)
	if err != nil || len(runs) == 0 {
		return err
	}
	ledger, err := r.DB.Ledger(ctx, runs[0].ID)
	if err != nil {
		return err
	}
	p := profile.Of(ledger, profile.Options{Prices: r.Prices, Judgments: runs[0].Judgments, TotalsOnly: true})
	if slot.Arm.Roles != nil && len(p.Delegations()) == 0 {
		r.warn("no-delegation", "On %s, the arm %s did not delegate, so that trial says nothing of its roles.",
			slot.Task.Name, slot.Arm.Name)
	}
	return r.DB.Judge(ctx, p.ID, p.Match(slot.Task.Bugs, slot.Task.Scored(), runs[0].Judgments), r.Account, r.Now())
}

func (r *Runner) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, transcript.Warnf(code, format, args...))
}
