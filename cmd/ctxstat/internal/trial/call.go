package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// A Breakdown is why a trial says nothing about its arm. It stops the plan.
type Breakdown struct {
	Reason string
	Remedy string // a sentence without its full stop
}

func (b *Breakdown) Error() string { return b.Reason }

var (
	errTimeout   = errors.New("it timed out")
	errCap       = &Breakdown{Reason: "the cap was reached", Remedy: string(launch.OverBudget)}
	errInterrupt = &Breakdown{Reason: "it was interrupted", Remedy: "Nothing of it is left running"}
	errUnpriced  = &Breakdown{
		Reason: "a model has no price, so the cap cannot be kept",
		Remedy: "Give its price with --prices FILE",
	}
)

// A call is one run of the client, as far as it got.
type call struct {
	ledger  *ledger.Ledger // nil if no request was answered
	profile *profile.Profile
	source  load.Source
	// shortfall says why the agent did not finish, where that is a result and no breakdown.
	shortfall string
}

// watchEvery is the least time between two readings of a transcript that grows.
const watchEvery = 200 * time.Millisecond

// call runs a job and stores its run, without a label, however it ends.
func (r *Runner) call(ctx context.Context, job launch.Job, conditions string) (call, error) {
	job.Budget = r.purse.left()
	if job.Budget <= 0 {
		return call{}, errCap
	}
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer time.AfterFunc(r.Plan.Timeout, func() { stop(errTimeout) }).Stop()
	started, err := r.Client.Start(limited, job)
	if err != nil {
		return call{}, err
	}
	reader := new(ingest.Reader)
	r.watch(limited, reader, started, stop)
	cause := context.Cause(limited)
	ending := started.Wait()
	if ending.Fault == "" {
		cause = nil // the agent had finished, and that is paid for
	}

	// What was spent is stored even after Ctrl-C.
	lasting := context.WithoutCancel(ctx)
	c := r.read(lasting, reader, started.Transcript())
	r.purse.charge(started, max(c.dollars(), ending.USD)) // the client's own figure may be higher
	breakdown := c.settle(ending, cause, r.Plan.Timeout)
	if c.ledger == nil {
		return c, breakdown
	}
	r.shared.Lock()
	r.Spent.Add(c.profile.Cost)
	r.shared.Unlock()
	mark := ledger.Trial{
		Conditions:  conditions,
		Head:        r.head,
		At:          r.Now(),
		Waited:      ending.Waited.Seconds(),
		ReadOutside: r.readOutside(lasting, c.source, job.Clone),
	}
	if errors.Is(cause, errTimeout) {
		mark.CutOffAfter = r.Plan.Timeout.Seconds()
	}
	project := filepath.ToSlash(filepath.Join(r.Bench.Repo.Dir, job.Folder))
	return c, cmp.Or(r.put(lasting, c.ledger.AsTrial(mark, project), c.source.Files), breakdown)
}

// watch follows a call's transcript until it ends, and stops it at the cap.
func (r *Runner) watch(ctx context.Context, reader *ingest.Reader, started *launch.Call, stop func(error)) {
	pause := watchEvery
	for {
		select {
		case <-started.Done():
			return
		case <-time.After(pause):
		}
		began := time.Now()
		c := r.read(ctx, reader, started.Transcript())
		pause = max(watchEvery, 10*time.Since(began)) // so that watching does not slow the trial
		r.purse.charge(started, c.dollars())
		if r.purse.left() <= 0 {
			stop(errCap)
		} else if c.isUnpriced() && !r.Client.HasCap {
			stop(errUnpriced)
		}
	}
}

// read reads a run as far as it is written. Without a ledger, there is nothing yet.
func (r *Runner) read(ctx context.Context, reader *ingest.Reader, path string) (c call) {
	if path == "" {
		return c
	}
	found, err := load.Find([]string{path}, nil)
	if err != nil || len(found.Sources) == 0 {
		return c
	}
	ledger, err := reader.Read(ctx, found.Sources[0])
	if err != nil || ledger.Empty() {
		return c
	}
	profile := profile.Of(ledger, profile.Options{Prices: r.Prices, SkipItems: true})
	return call{ledger: ledger, profile: profile, source: found.Sources[0]}
}

func (c *call) dollars() float64 {
	if c.profile == nil {
		return 0
	}
	return c.profile.Cost.Likely().Value
}

func (c *call) isUnpriced() bool {
	return c.profile != nil && slices.ContainsFunc(c.profile.Warnings, func(w transcript.Warning) bool {
		return w.Code == "unpriced"
	})
}

// settle returns a call's breakdown, if it had one, or else notes its shortfall. cause is why ctxstat stopped it.
func (c *call) settle(ending launch.Ending, cause error, timeout time.Duration) error {
	timedOut := errors.Is(cause, errTimeout)
	apiFailed := func(w *profile.Window) bool { return w.Ending == transcript.APIError }
	switch {
	case cause != nil && !timedOut:
		return cause
	case c.profile != nil && slices.ContainsFunc(c.profile.Windows, apiFailed):
		return &Breakdown{Reason: "the API failed a subagent", Remedy: string(launch.APIFailure)}
	case timedOut && c.ledger == nil: // a client retries a refused request for minutes
		return &Breakdown{Reason: "no request was answered before the timeout", Remedy: string(launch.ClientError)}
	case timedOut && (ending.Retrying || ending.Waited > timeout/20):
		return &Breakdown{Reason: "it timed out while the API was refusing requests", Remedy: string(launch.APIFailure)}
	case timedOut:
		c.shortfall = fmt.Sprintf("it timed out after %v", timeout)
	case ending.Fault != "":
		return &Breakdown{Reason: ending.Message, Remedy: string(ending.Fault)}
	case c.ledger == nil:
		return &Breakdown{Reason: "the client left no transcript", Remedy: string(launch.ClientError)}
	default:
		c.shortfall = ending.Message
	}
	return nil
}

func (r *Runner) put(ctx context.Context, l *ledger.Ledger, files []load.File) error {
	record, err := store.Encode(l)
	if err != nil {
		return err
	}
	im := store.Import{Record: record, Asked: true}
	for _, f := range files {
		im.Files = append(im.Files, store.File{Path: f.Path, Size: f.Size, ModTime: f.ModTime, Head: f.Head, Run: l.ID})
	}
	_, err = r.DB.Put(ctx, []store.Import{im}, r.Account)
	return err
}
