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
	// unevenLookahead is how many may wait in all, where one job can take a hundred times as long as the next.
	unevenLookahead = maxWorkers * lookahead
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
	return ordered(ctx, inputs, newJob, consume, workersFor(len(inputs))*lookahead)
}

// Uneven is Ordered for jobs of very different lengths. More results may wait, so consume should be quick.
func Uneven[In, Out any](ctx context.Context, inputs []In, newJob func() Job[In, Out], consume func(Out) error) error {
	return ordered(ctx, inputs, newJob, consume, unevenLookahead)
}

func workersFor(inputs int) int { return min(runtime.GOMAXPROCS(0), maxWorkers, inputs) }

func ordered[In, Out any](
	ctx context.Context, inputs []In, newJob func() Job[In, Out], consume func(Out) error, maxPending int,
) error {
	tasks := make(chan task[In, Out], maxPending)
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	for range workersFor(len(inputs)) {
		group.Go(func() { work(ctx, tasks, newJob()) })
	}
	defer func() {
		cancel()
		close(tasks)
		group.Wait()
	}()

	// pending holds the tasks that were handed out and not yet consumed, the oldest first.
	var pending []chan result[Out]
	for len(inputs) > 0 || len(pending) > 0 {
		for len(inputs) > 0 && len(pending) < maxPending {
			done := make(chan result[Out], 1)
			tasks <- task[In, Out]{in: inputs[0], done: done}
			inputs = inputs[1:]
			pending = append(pending, done)
		}
		oldest := <-pending[0]
		pending = pending[1:]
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
