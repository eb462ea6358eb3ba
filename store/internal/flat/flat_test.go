package flat

import (
	"reflect"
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
}

func TestWhatIsWrittenIsReadWholeOrNotAtAll(t *testing.T) {
	want := sample{
		name: "é", n: -7, share: 0.1, flags: [2]bool{false, true}, list: []uint16{1, 999}, empty: []string{},
		byName: map[string]*sample{"child": {n: 1}}, nothing: nil,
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
