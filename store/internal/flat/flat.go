// Package flat writes a value as bytes that only the same program can read back.
//
// It is for a cache, which is renewed whenever the program changes. So it keeps no
// names or versions, and is several times quicker than gob or JSON on small values.
// Unlike them, it takes unexported fields, so that types need not be opened up to be cached.
package flat

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"reflect"
	"unsafe"
)

// Append appends a value without a cycle. It may be made of whole numbers, bools,
// float64s and strings, in structs, arrays, slices, maps and pointers.
func Append[T any](data []byte, value *T) []byte {
	return write(data, layoutOf(reflect.TypeFor[T]()), unsafe.Pointer(value)) //nolint:gosec // see layout
}

// write appends the value at an address. A pointer, slice or map opens with its
// length plus one, so that 0 is nil.
func write(data []byte, l *layout, value unsafe.Pointer) []byte {
	for i := range l.fields {
		f := &l.fields[i]
		at := f.within(value)
		switch f.form {
		case oneByte, boolean:
			data = binary.AppendUvarint(data, uint64(*(*uint8)(at)))
		case twoBytes:
			data = binary.AppendUvarint(data, uint64(*(*uint16)(at)))
		case fourBytes:
			data = binary.AppendUvarint(data, uint64(*(*uint32)(at)))
		case eightBytes:
			data = binary.AppendUvarint(data, *(*uint64)(at))
		case float:
			data = binary.AppendUvarint(data, bits.ReverseBytes64(*(*uint64)(at))) // so that 0 and 1 are short
		case text:
			s := *(*string)(at)
			data = binary.AppendUvarint(data, uint64(len(s)))
			data = append(data, s...)
		case reference:
			data = writeReference(data, f, f.valueAt(at))
		}
	}
	return data
}

func writeReference(data []byte, f *field, v reflect.Value) []byte {
	switch {
	case v.IsNil():
		return append(data, 0)
	case v.Kind() == reflect.Pointer:
		return write(append(data, 1), f.element, v.UnsafePointer())
	}
	data = binary.AppendUvarint(data, uint64(v.Len()+1))
	if v.Kind() == reflect.Slice {
		for i := range v.Len() {
			data = write(data, f.element, f.element.nth(v, i))
		}
		return data
	}
	key := reflect.New(f.key.of)
	element := reflect.New(f.element.of)
	for entry := v.MapRange(); entry.Next(); {
		key.Elem().SetIterKey(entry)
		element.Elem().SetIterValue(entry)
		data = write(data, f.key, key.UnsafePointer())
		data = write(data, f.element, element.UnsafePointer())
	}
	return data
}

// Read sets a zero value to what Append wrote of one of its type.
func Read[T any](data []byte, value *T) error {
	r := reader{data: data}
	r.read(layoutOf(reflect.TypeFor[T]()), unsafe.Pointer(value)) //nolint:gosec // see layout
	if r.damaged || r.pos < len(data) {
		return errors.New("flat: the data is damaged")
	}
	return nil
}

type reader struct {
	data    []byte
	pos     int // the offset of the next byte to read
	damaged bool
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.data[r.pos:])
	if size <= 0 {
		r.damaged = true
		return 0
	}
	r.pos += size
	return n
}

// length reads a count of things that each take at least a byte.
func (r *reader) length(spare uint64) int {
	n := r.number()
	if n > uint64(len(r.data)-r.pos)+spare {
		r.damaged = true
		return 0
	}
	return int(n)
}

func (r *reader) read(l *layout, value unsafe.Pointer) {
	for i := range l.fields {
		f := &l.fields[i]
		at := f.within(value)
		switch f.form {
		case oneByte:
			*(*uint8)(at) = uint8(r.number())
		case twoBytes:
			*(*uint16)(at) = uint16(r.number())
		case fourBytes:
			*(*uint32)(at) = uint32(r.number())
		case eightBytes:
			*(*uint64)(at) = r.number()
		case boolean:
			*(*bool)(at) = r.number() != 0
		case float:
			*(*uint64)(at) = bits.ReverseBytes64(r.number())
		case text:
			n := r.length(0)
			*(*string)(at) = string(r.data[r.pos : r.pos+n])
			r.pos += n
		case reference:
			if n := r.length(1) - 1; n >= 0 {
				r.readReference(f, f.valueAt(at), n)
			}
		}
	}
}

func (r *reader) readReference(f *field, v reflect.Value, length int) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(f.element.of))
		r.read(f.element, v.UnsafePointer())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(f.of, length, length))
		for i := range length {
			r.read(f.element, f.element.nth(v, i))
		}
	default:
		v.Set(reflect.MakeMapWithSize(f.of, length))
		for range length {
			key := reflect.New(f.key.of)
			element := reflect.New(f.element.of)
			r.read(f.key, key.UnsafePointer())
			r.read(f.element, element.UnsafePointer())
			v.SetMapIndex(key.Elem(), element.Elem())
		}
	}
}
