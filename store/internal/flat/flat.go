// Package flat writes a value as bytes that only the same program can read back.
//
// It is for a cache, which is renewed whenever the program changes. So it keeps no
// names or versions, and is several times quicker than gob or JSON on small values.
// Unlike them, it takes unexported fields, so that types need not be opened up to be cached.
package flat

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"reflect"
	"unsafe"
)

// Append appends a value, which may hold no interface, function or cycle.
func Append[T any](data []byte, value *T) []byte { return write(data, reflect.ValueOf(value).Elem()) }

func write(data []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case v.CanInt():
		return binary.AppendVarint(data, v.Int())
	case v.CanUint():
		return binary.AppendUvarint(data, v.Uint())
	case v.CanFloat():
		return binary.AppendUvarint(data, bits.ReverseBytes64(math.Float64bits(v.Float()))) // so that 0 and 1 are short
	case kind == reflect.String:
		return append(binary.AppendUvarint(data, uint64(v.Len())), v.String()...)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			data = write(data, v.Field(i))
		}
		return data
	case kind == reflect.Array:
		return writeElements(data, v)
	case v.IsZero():
		return append(data, 0) // false, or nil
	case kind == reflect.Bool:
		return append(data, 1)
	case kind == reflect.Pointer:
		return write(append(data, 1), v.Elem())
	case kind == reflect.Slice:
		return writeElements(binary.AppendUvarint(data, uint64(v.Len()+1)), v)
	case kind == reflect.Map:
		data = binary.AppendUvarint(data, uint64(v.Len()+1))
		for entry := v.MapRange(); entry.Next(); {
			data = write(write(data, entry.Key()), entry.Value())
		}
		return data
	}
	panic("flat: cannot write a " + v.Type().String())
}

func writeElements(data []byte, v reflect.Value) []byte {
	for i := range v.Len() {
		data = write(data, v.Index(i))
	}
	return data
}

// Read sets a zero value to what Append wrote of one of its type.
func Read[T any](data []byte, value *T) error {
	r := reader{data: data}
	r.read(reflect.ValueOf(value).Elem())
	if r.damaged || len(r.data) > 0 {
		return errors.New("flat: the data is damaged")
	}
	return nil
}

type reader struct {
	data    []byte
	damaged bool
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.data)
	r.damaged = r.damaged || size <= 0
	r.data = r.data[max(size, 0):]
	return n
}

// length reads a count of things that each take at least a byte.
func (r *reader) length(spare uint64) int {
	n := r.number()
	if n > uint64(len(r.data))+spare {
		r.damaged = true
		return 0
	}
	return int(n)
}

func (r *reader) read(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		zigzag := r.number()
		v.SetInt(int64(zigzag>>1) ^ -int64(zigzag&1))
	case v.CanUint():
		v.SetUint(r.number())
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(bits.ReverseBytes64(r.number())))
	case kind == reflect.Bool:
		v.SetBool(r.number() != 0)
	case kind == reflect.String:
		n := r.length(0)
		v.SetString(string(r.data[:n]))
		r.data = r.data[n:]
	case kind == reflect.Struct:
		for i := range v.NumField() {
			r.read(settable(v.Field(i)))
		}
	case kind == reflect.Array:
		r.readElements(v)
	default:
		r.readUnlessNil(v)
	}
}

func (r *reader) readUnlessNil(v reflect.Value) {
	n := r.length(1) - 1
	if n < 0 {
		return
	}
	switch t := v.Type(); t.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		r.read(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(t, n, n))
		r.readElements(v)
	case reflect.Map:
		v.Set(reflect.MakeMapWithSize(t, n))
		for range n {
			key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			r.read(key)
			r.read(value)
			v.SetMapIndex(key, value)
		}
	default:
		r.damaged = true
	}
}

func (r *reader) readElements(v reflect.Value) {
	for i := range v.Len() {
		r.read(v.Index(i))
	}
}

// settable returns a field that can be set, even if it is not exported.
func settable(field reflect.Value) reflect.Value {
	if field.CanSet() {
		return field
	}
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem() //nolint:gosec // the field's own type
}
