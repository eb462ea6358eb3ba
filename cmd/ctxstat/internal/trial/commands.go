package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/child"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/scratch"
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/ledger"
)

// This file runs a plan's own commands: setup, check and score.

// A shell runs commands in one clone. What they leave in the background runs until it is closed.
type shell struct {
	host    launch.Host
	dir     string
	limit   time.Duration
	started []*child.Process
}

// shellIn has a limit of its own, since a short timeout is meant for the agent, and must not cut off a build.
func (r *Runner) shellIn(job launch.Job) *shell {
	return &shell{host: r.Host.In(r.Bench.Checkout, job.Clone), dir: job.Dir(), limit: max(r.Plan.Timeout, plan.DefaultTimeout)}
}

// run returns the process of a command once that has ended, whether or not it failed. It is nil if none was started.
func (s *shell) run(ctx context.Context, command string) (*child.Process, error) {
	if command == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.limit, errTimeout)
	defer cancel()
	process, err := s.host.Shell(ctx, s.dir, command)
	if err != nil {
		return nil, err
	}
	s.started = append(s.started, process)
	if err = process.Wait(); err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return process, err
}

func (s *shell) close() {
	for _, process := range s.started {
		process.Close()
	}
}

// check runs a task's check after a call, and notes its failure as the call's shortfall.
func (r *Runner) check(ctx context.Context, sh *shell, command string, c *call) error {
	_, err := sh.run(ctx, command)
	if err == nil || ctx.Err() != nil {
		return err
	}
	c.shortfall = "its check failed: " + err.Error()
	if !errors.Is(err, errTimeout) {
		return nil
	}
	return r.remark(ctx, c.ledger.ID, func(mark *ledger.Trial) { mark.CutOffAfter = sh.limit.Seconds() })
}

// score returns the last line that a command prints. Its exit code does not matter, since tests that fail may still give one.
func (s *shell) score(ctx context.Context, command string) (measure.Amount, error) {
	process, failure := s.run(ctx, command)
	if process == nil {
		return measure.Amount{}, fmt.Errorf("its score command failed: %w", failure)
	}
	process.Close() // only then is its output sure to be whole
	output := strings.TrimSpace(string(process.Output()))
	last := output[strings.LastIndexByte(output, '\n')+1:]
	score, err := experiment.ParseShare(last)
	switch {
	case err == nil && !errors.Is(failure, errTimeout) && ctx.Err() == nil:
		return measure.Amount{Value: score, Basis: measure.Entered}, nil
	case failure != nil:
		return measure.Amount{}, fmt.Errorf("its score command failed: %w", failure)
	}
	return measure.Amount{}, fmt.Errorf("the last line of its score command, %.40q, %w", last, err)
}

// TryRepair returns why a fix would make no task to repair, or nil: its tests must fail a check without it, and pass with it.
func (b *Bench) TryRepair(ctx context.Context, host launch.Host, fix *repo.Fix, setup, check string) error {
	try := func(state repo.State, err error) (checkErr, otherErr error) {
		dir, tempErr := os.MkdirTemp(b.scratch.Dir, "try-")
		if err := cmp.Or(err, tempErr); err != nil {
			return nil, err
		}
		defer scratch.Remove(dir)
		if _, err := b.Stage.Clone(ctx, state, dir); err != nil {
			return nil, err
		}
		sh := &shell{host: host.In(b.Checkout, dir), dir: dir, limit: plan.DefaultTimeout}
		defer sh.close()
		if _, err := sh.run(ctx, setup); err != nil {
			return nil, fmt.Errorf("setup failed: %w", err)
		}
		_, checkErr = sh.run(ctx, check)
		return checkErr, nil
	}
	if withFix, err := try(b.Stage.At(ctx, fix.ID, "")); err != nil {
		return err
	} else if withFix != nil {
		return fmt.Errorf("the check fails even with the real fix: %w", withFix)
	}
	without, err := try(b.Stage.WithTestsOf(ctx, fix))
	if err == nil && without == nil {
		return errors.New("the check passes without the fix")
	}
	return err
}
