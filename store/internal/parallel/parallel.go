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
)

// A Job turns one input into one result.
type Job[In, Out any] = func(In) (Out, error)

// A task is an input on its way through a worker.
type task[In, Out any] struct {
	in   In
	out  Out
	err  error
	done chan struct{} // closed once out and err are set
}

// Ordered runs a job for each input, and hands the results to consume in the
// order of the inputs. Each worker calls newJob once, so a job may keep state
// without a lock. Ordered stops at the first error, and returns once all workers have.
func Ordered[In, Out any](ctx context.Context, inputs []In, newJob func() Job[In, Out], consume func(Out) error) error {
	workers := min(runtime.GOMAXPROCS(0), maxWorkers, len(inputs))
	tasks := make(chan *task[In, Out], workers*lookahead)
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

	// pending holds the tasks that were handed out and not yet consumed, the oldest first.
	pending := make(chan *task[In, Out], cap(tasks))
	for len(inputs) > 0 || len(pending) > 0 {
		for len(inputs) > 0 && len(pending) < cap(pending) {
			next := &task[In, Out]{in: inputs[0], done: make(chan struct{})}
			inputs = inputs[1:]
			tasks <- next
			pending <- next
		}
		oldest := <-pending
		<-oldest.done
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
func work[In, Out any](ctx context.Context, tasks <-chan *task[In, Out], job Job[In, Out]) {
	for t := range tasks {
		if t.err = ctx.Err(); t.err == nil {
			t.out, t.err = job(t.in)
		}
		close(t.done)
	}
}
