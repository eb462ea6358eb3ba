package flat

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

type sample struct {
	name    string
	n       int32
	share   float64
	flags   [2]bool
	list    []uint16
	empty   []string
	byName  map[string]*sample
	nothing *sample
	small   int8
	pairs   [2]pair
	points  []pair
}

// A pair has padding between its fields and after them.
type pair struct {
	first  uint8
	large  int64
	second string
	last   bool
}

func TestWhatIsWrittenIsReadWholeOrNotAtAll(t *testing.T) {
	want := sample{
		name: "é", n: -7, share: 0.1, flags: [2]bool{false, true}, list: []uint16{1, 999}, empty: []string{},
		byName: map[string]*sample{"child": {n: 1}}, nothing: nil, small: -1,
		pairs:  [2]pair{1: {first: 200, large: math.MinInt64, second: "b", last: true}},
		points: []pair{{large: 1}, {second: "x"}, {last: true}},
	}
	data := Append(nil, &want)
	var got sample
	if err := Read(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
	for end := range data {
		if Read(data[:end], new(sample)) == nil {
			t.Errorf("%d of %d bytes are taken for all", end, len(data))
		}
	}
}

func TestADamagedByteStillMakesAProperBool(t *testing.T) {
	var got bool
	if err := Read([]byte{2}, &got); err != nil || !slices.Equal(Append(nil, &got), []byte{1}) {
		t.Errorf("got the byte %v and %v, want 1", Append(nil, &got), err)
	}
}
