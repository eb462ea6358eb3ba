package trial

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/price"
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

	head     string   // the commit at which the experiment began
	outdated []string // the runs that are to leave it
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
	clone, err := r.Bench.clone(ctx, slot.Task.Start, r.planPath())
	if err != nil {
		return err
	}
	defer r.dispose(clone.Dir, &slot.Result.Clone)
	if err := r.setUp(ctx, clone.Dir); err != nil {
		return err
	}
	if err := r.warm(ctx, slot.Trial); err != nil {
		return err
	}

	r.Progress.Step("working")
	job := r.Plan.Job(slot.Trial, r.Client)
	job.Dir = clone.Dir
	c, err := r.call(ctx, job, r.Plan.Conditions(slot.Trial))
	if c.ledger != nil {
		slot.Result.Measure(c.profile)
	}
	if err != nil {
		return err
	}
	r.noteUse(slot.Trial)
	r.warnOfStrays(slot, c, clone.Dir)
	if c.shortfall == "" && slot.Task.Check != "" {
		r.Progress.Step("checking")
		if err := r.shell(ctx, clone.Dir, slot.Task.Check); err != nil {
			c.shortfall = "its check failed: " + err.Error()
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return r.enter(context.WithoutCancel(ctx), slot, c)
}

// planPath returns where the plan lies in the repository, or "".
func (r *Runner) planPath() string {
	if r.Plan.File == "" {
		return ""
	}
	return r.Bench.Within(r.Plan.File)
}

// dispose removes a clone or, if it is to be kept, notes where it is.
func (r *Runner) dispose(clone string, kept *string) {
	if r.Keep {
		*kept = clone
	} else {
		remove(clone)
	}
}

func (r *Runner) setUp(ctx context.Context, dir string) error {
	if r.Plan.Setup == "" {
		return nil
	}
	r.Progress.Step("setting up")
	if err := r.shell(ctx, dir, r.Plan.Setup); err != nil {
		return &Breakdown{Reason: "setup failed: " + err.Error(), Remedy: "Mend the setup command; --keep leaves its clone"}
	}
	return nil
}

// shortestShellLimit keeps a short timeout, which is meant for the agent, from cutting off a build.
const shortestShellLimit = plan.DefaultTimeout

func (r *Runner) shell(ctx context.Context, dir, command string) error {
	ctx, cancel := context.WithTimeout(ctx, max(r.Plan.Timeout, shortestShellLimit))
	defer cancel()
	return launch.Shell(ctx, r.Host, dir, command)
}

// enter puts a finished trial's run into the experiment. The label comes last, since it marks the trial as done.
func (r *Runner) enter(ctx context.Context, slot *Slot, c call) error {
	if err := r.score(ctx, slot); err != nil {
		return err
	}
	label := store.Labelling{
		Experiment:    &r.Plan.Name,
		Task:          &slot.Task.Name,
		Arm:           &slot.Arm.Name,
		NeverAccepted: new(c.shortfall != ""),
	}
	slot.Result.Status = statusOf(*label.NeverAccepted)
	slot.Result.Reason = c.shortfall
	return r.DB.Label(ctx, []string{slot.Result.Run}, label, r.Now())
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
	p := measure.NewProfile(ledger, measure.Options{Prices: r.Prices, Judgments: runs[0].Judgments, TotalsOnly: true})
	if slot.Arm.Roles != nil && len(p.Delegations()) == 0 {
		r.warn("no-delegation", "On %s, the arm %s did not delegate, so that trial says nothing of its roles.",
			slot.Task.Name, slot.Arm.Name)
	}
	return r.DB.Judge(ctx, p.ID, p.Match(slot.Task.Bugs, slot.Task.Scored(), runs[0].Judgments), r.Account, r.Now())
}

// warnOfStrays warns if an agent read files outside its clone, among which the answers may be.
func (r *Runner) warnOfStrays(slot *Slot, c call, clone string) {
	var strays []string
	for _, w := range c.profile.Windows {
		for _, item := range w.Items {
			for _, file := range item.Files {
				outside := filepath.IsAbs(file) && !isWithin(filepath.FromSlash(file), clone)
				if item.Kind == transcript.Result && outside && !slices.Contains(strays, file) {
					strays = append(strays, file)
				}
			}
		}
	}
	if strays != nil {
		const shown = 3
		r.warn("read-outside", "On %s, the arm %s read outside its clone, where answers may be: %s.",
			slot.Task.Name, slot.Arm.Name, strings.Join(strays[:min(len(strays), shown)], ", "))
	}
}

func (r *Runner) warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, transcript.Warnf(code, format, args...))
}
