package parallel

import (
	"errors"
	"runtime"
	"slices"
	"testing"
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
