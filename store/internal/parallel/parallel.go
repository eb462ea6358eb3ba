// Package parallel spreads independent jobs over all cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
)

const (
	// maxWorkers bounds memory, which grows with each worker, on large machines.
	maxWorkers = 16
	// lookahead is how many results per worker may wait for a slow one before them.
	lookahead = 8
	// Uneven lets up to maxPending results wait in all, as long as their inputs take no more than maxWaitingBytes.
	maxPending      = maxWorkers * lookahead
	maxWaitingBytes = 16 << 20
)

// A Job turns one input into one result.
type Job[In, Out any] = func(In) (Out, error)

// A task is an input on its way to a worker.
type task[In, Out any] struct {
	in   In
	done chan result[Out] // has room for the result, so that the worker never waits
}

type result[Out any] struct {
	out Out
	err error
}

// Ordered runs a job for each input, and hands the results to consume in the
// order of the inputs. Each worker calls newJob once, so a job may keep state
// without a lock. Ordered stops at the first error, and returns once all workers have.
func Ordered[In, Out any](ctx context.Context, inputs []In, newJob func() Job[In, Out], consume func(Out) error) error {
	return ordered(ctx, inputs, newJob, consume, func([]In) bool { return false })
}

// Uneven is Ordered for inputs of very different sizes in bytes. While a large one
// is worked on, more small ones may be done and wait, so consume should be quick.
func Uneven[In, Out any](
	ctx context.Context, inputs []In, size func(In) int64, newJob func() Job[In, Out], consume func(Out) error,
) error {
	areSmall := func(waiting []In) bool {
		var total int64
		for _, in := range waiting {
			total += size(in)
		}
		return total <= maxWaitingBytes
	}
	return ordered(ctx, inputs, newJob, consume, areSmall)
}

func workersFor(inputs int) int { return min(runtime.GOMAXPROCS(0), maxWorkers, inputs) }

// ordered goes beyond the lookahead while mayWait allows it for the inputs after the oldest.
func ordered[In, Out any](
	ctx context.Context, inputs []In, newJob func() Job[In, Out], consume func(Out) error, mayWait func([]In) bool,
) error {
	workers := workersFor(len(inputs))
	tasks := make(chan task[In, Out], maxPending)
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	for range workers {
		group.Go(func() { work(ctx, tasks, newJob()) })
	}
	defer func() {
		cancel()
		close(tasks)
		group.Wait()
	}()

	// pending holds the tasks that were handed out and not yet consumed: those of the first inputs.
	var pending []chan result[Out]
	hasRoom := func() bool {
		n := len(pending)
		if n < workers*lookahead {
			return true
		}
		waiting := inputs[1 : n+1] // those behind the oldest, with the next one
		return n < maxPending && mayWait(waiting)
	}
	for len(inputs) > 0 {
		for len(pending) < len(inputs) && hasRoom() {
			done := make(chan result[Out], 1)
			tasks <- task[In, Out]{in: inputs[len(pending)], done: done}
			pending = append(pending, done)
		}
		oldest := <-pending[0]
		pending = pending[1:]
		inputs = inputs[1:]
		if oldest.err != nil {
			return oldest.err
		}
		if err := consume(oldest.out); err != nil {
			return err
		}
	}
	return nil
}

// work answers every task: with the job's result or, once ctx is done, with its error.
func work[In, Out any](ctx context.Context, tasks <-chan task[In, Out], job Job[In, Out]) {
	for t := range tasks {
		if err := ctx.Err(); err != nil {
			t.done <- result[Out]{err: err}
			continue
		}
		out, err := job(t.in)
		t.done <- result[Out]{out: out, err: err}
	}
}
