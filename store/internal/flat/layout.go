package flat

import (
	"reflect"
	"sync"
	"unsafe"
)

// A layout lists where the fields of a type lie in memory, with its structs and arrays
// taken apart. It is worked out once, since to ask reflect for every value takes
// three times as long. Each address is that of a field, and is used as that field's type.
type layout struct {
	of     reflect.Type
	fields []field
}

type field struct {
	of           reflect.Type
	form         form
	offset       uintptr
	key, element *layout // of a reference; only a map has a key
}

// A form is how a field is written.
type form uint8

const (
	// A whole number is written as an unsigned one of its size.
	oneByte form = iota
	twoBytes
	fourBytes
	eightBytes
	boolean
	float
	text
	reference // a pointer, slice or map
)

var formOfSize = map[uintptr]form{1: oneByte, 2: twoBytes, 4: fourBytes, 8: eightBytes}

// layouts has the layout of each type that Append or Read was called for.
var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	l, known := layouts.Load(t)
	if !known {
		l = newLayout(t, map[reflect.Type]*layout{})
		layouts.Store(t, l)
	}
	return l.(*layout)
}

// newLayout works out a layout. begun has those under way, as a type may refer to itself.
func newLayout(t reflect.Type, begun map[reflect.Type]*layout) *layout {
	if begun[t] == nil {
		begun[t] = &layout{of: t}
		begun[t].add(t, 0, begun)
	}
	return begun[t]
}

// add adds the fields of a value that lies at an offset.
func (l *layout) add(t reflect.Type, offset uintptr, begun map[reflect.Type]*layout) {
	f := field{of: t, offset: offset}
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		for inner := range t.Fields() {
			l.add(inner.Type, offset+inner.Offset, begun)
		}
		return
	case kind == reflect.Array:
		for i := range t.Len() {
			l.add(t.Elem(), offset+uintptr(i)*t.Elem().Size(), begun)
		}
		return
	case kind == reflect.Bool:
		f.form = boolean
	case kind >= reflect.Int && kind <= reflect.Uint64:
		f.form = formOfSize[t.Size()]
	case kind == reflect.Float64:
		f.form = float
	case kind == reflect.String:
		f.form = text
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		f.form = reference
		f.element = newLayout(t.Elem(), begun)
		if kind == reflect.Map {
			f.key = newLayout(t.Key(), begun)
		}
	default:
		panic("flat: cannot write a " + t.String())
	}
	l.fields = append(l.fields, f)
}

// nth returns the address of an element of a slice.
func (l *layout) nth(slice reflect.Value, i int) unsafe.Pointer {
	return unsafe.Add(slice.UnsafePointer(), uintptr(i)*l.of.Size())
}

// within returns the field's address, given that of the whole value.
func (f *field) within(value unsafe.Pointer) unsafe.Pointer {
	return unsafe.Add(value, f.offset)
}

// valueAt returns the field at its address. It can be set even if it is not exported.
func (f *field) valueAt(address unsafe.Pointer) reflect.Value {
	return reflect.NewAt(f.of, address).Elem()
}
