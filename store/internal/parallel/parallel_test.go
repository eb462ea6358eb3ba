package parallel

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestResultsComeInOrderUpToTheFirstError(t *testing.T) {
	var inputs, got []int
	for i := range 500 {
		inputs = append(inputs, i)
	}
	failure := errors.New("failed")
	err := Ordered(t.Context(), inputs, func() func(int) (int, error) {
		return func(i int) (int, error) {
			for range i % 7 {
				runtime.Gosched()
			}
			if i >= 400 {
				return 0, failure
			}
			return i, nil
		}
	}, func(i int) error {
		got = append(got, i)
		return nil
	})
	if !errors.Is(err, failure) || !slices.Equal(got, inputs[:400]) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestOnlySmallInputsGoFarAhead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for size, want := range map[int64]int32{1: maxPending, maxWaitingBytes / 50: 1 + 50, maxWaitingBytes: 2 * lookahead} {
		synctest.Test(t, func(t *testing.T) {
			var begun atomic.Int32
			newJob := func() Job[int64, int64] {
				return func(in int64) (int64, error) {
					begun.Add(1)
					return in, nil
				}
			}
			stop := errors.New("stop")
			consume := func(int64) error {
				synctest.Wait() // for the workers to have done all that they were given
				return stop
			}
			sizeOf := func(in int64) int64 { return in }
			err := Uneven(t.Context(), slices.Repeat([]int64{size}, 200), sizeOf, newJob, consume)
			if !errors.Is(err, stop) || begun.Load() != want {
				t.Errorf("of %d bytes each, %d were begun (%v), want %d", size, begun.Load(), err, want)
			}
		})
	}
}
