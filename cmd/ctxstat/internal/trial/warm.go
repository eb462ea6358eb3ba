package trial

import (
	"context"
	"time"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/scratch"
)

// A request begins with the tools and the system prompt, and is cheaper if an
// earlier one has left those in the cache. The arms of a task must meet that cache
// in the same state. In a plan's first round they are all cold, unless two of them
// may have the same tools, or other tasks run beside it. From then on, each is made warm just before its trial.

// staysWarm is how long a cache is relied on: its five minutes, less a margin.
const staysWarm = 4 * time.Minute

const warmUpPrompt = "This is a warm-up call by ctxstat. Do nothing, and answer at once."

// A cacheKey is the same for trials whose requests begin alike.
type cacheKey struct {
	arm       *plan.Arm
	hasSchema bool
}

func cacheKeyOf(t plan.Trial) cacheKey { return cacheKey{arm: t.Arm, hasSchema: len(t.Task.Bugs) > 0} }

// startsCold reports whether a trial and the others of its round go without a warm-up.
func (r *Runner) startsCold(t plan.Trial) bool {
	type start struct {
		canDelegate bool
		model       string
	}
	starts := map[start]bool{}
	for _, arm := range r.Plan.Arms {
		starts[start{canDelegate: arm.Roles != nil, model: r.Plan.ModelOf(arm)}] = true
	}
	return t.Round == 0 && r.Jobs <= 1 && len(starts) == len(r.Plan.Arms)
}

func (r *Runner) noteUse(t plan.Trial) {
	r.shared.Lock()
	defer r.shared.Unlock()
	if r.lastUsed == nil {
		r.lastUsed = map[cacheKey]time.Time{}
	}
	r.lastUsed[cacheKeyOf(t)] = time.Now()
}

func (r *Runner) isWarm(t plan.Trial) bool {
	r.shared.Lock()
	defer r.shared.Unlock()
	return time.Since(r.lastUsed[cacheKeyOf(t)]) < staysWarm
}

// warm makes a trial's cache warm if it has to be, with a call in a clone of its own.
func (r *Runner) warm(ctx context.Context, t plan.Trial, line *task) error {
	if r.startsCold(t) || r.isWarm(t) {
		return nil
	}
	line.doing("warming the cache")
	clone, err := r.clone(ctx, t, false)
	if err != nil {
		return err
	}
	defer scratch.Remove(clone)
	job := r.Plan.Job(t, r.Client)
	job.Clone = clone
	job.Prompt = warmUpPrompt
	_, err = r.call(ctx, job, "warm-up")
	return err
}
