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

// Ordered runs a job for each input, and hands the results to consume in the
// order of the inputs. Each worker gets its job from newJob, so a job may keep
// state. Ordered stops at the first error, and returns once all workers have.
func Ordered[In, Out any](ctx context.Context, inputs []In, newJob func() func(In) (Out, error), consume func(Out) error) error {
	type result struct {
		out Out
		err error
	}
	type task struct {
		in   In
		done chan result
	}
	workers := min(runtime.GOMAXPROCS(0), maxWorkers, len(inputs))
	tasks := make(chan task, workers*lookahead)
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer func() { cancel(); close(tasks); group.Wait() }()
	for range workers {
		group.Go(func() {
			job := newJob()
			for t := range tasks {
				r := result{err: ctx.Err()}
				if r.err == nil {
					r.out, r.err = job(t.in)
				}
				t.done <- r
			}
		})
	}
	var waiting []chan result
	for len(inputs)+len(waiting) > 0 {
		for len(inputs) > 0 && len(waiting) < cap(tasks) {
			t := task{inputs[0], make(chan result, 1)}
			inputs, waiting = inputs[1:], append(waiting, t.done)
			tasks <- t
		}
		r := <-waiting[0]
		if waiting = waiting[1:]; r.err == nil {
			r.err = consume(r.out)
		}
		if r.err != nil {
			return r.err
		}
	}
	return nil
}
