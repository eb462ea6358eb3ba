package jsonl

import (
	"bytes"
	"slices"
	"time"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
)

// String returns the string at a path of keys, or "". For example,
// String(record, "message", "id") finds "m1" in {"message":{"id":"m1"}}. Like the
// other functions here, it takes a nil value for one without fields.
func String(v *fastjson.Value, keys ...string) string { return string(v.GetStringBytes(keys...)) }

// Is reports whether the string at a path of keys is want.
func Is(v *fastjson.Value, want string, keys ...string) bool {
	return string(v.GetStringBytes(keys...)) == want
}

// Has reports whether there is a value other than null at a path of keys.
func Has(v *fastjson.Value, keys ...string) bool {
	v = v.Get(keys...)
	return v != nil && v.Type() != fastjson.TypeNull
}

// maxCount is far above any real count, and low enough that sums cannot overflow.
const maxCount = 1 << 40

// Count returns the count at a path of keys. Anything else is 0.
func Count(v *fastjson.Value, keys ...string) int64 {
	if n := v.GetFloat64(keys...); n > 0 && n < maxCount {
		return int64(n)
	}
	return 0
}

// Dollars returns the amount at a path of keys, and whether there is one.
func Dollars(v *fastjson.Value, keys ...string) (float64, bool) {
	v = v.Get(keys...)
	if v == nil {
		return 0, false
	}
	// The bounds also keep out NaN and Inf, which the parser takes for numbers.
	if usd, err := v.Float64(); err == nil && usd >= 0 && usd < maxCount {
		return usd, true
	}
	return 0, false
}

// Time returns the RFC 3339 time at a path of keys, or 0.
func Time(v *fastjson.Value, keys ...string) transcript.Time {
	text := v.GetStringBytes(keys...)
	if text == nil {
		return 0
	}
	var t time.Time
	if err := t.UnmarshalText(text); err != nil {
		return 0
	}
	return transcript.Time(max(t.UnixMilli(), 0))
}

// Millis returns the time at a path of keys that is given in milliseconds since 1970, or 0.
func Millis(v *fastjson.Value, keys ...string) transcript.Time {
	const year3000 = 32_503_680_000_000
	if n := v.GetFloat64(keys...); n > 0 && n < year3000 {
		return transcript.Time(n)
	}
	return 0
}

// Fields calls visit for each member of the object at a path of keys.
func Fields(v *fastjson.Value, visit func(key []byte, value *fastjson.Value), keys ...string) {
	v.GetObject(keys...).Visit(visit)
}

// AppendText appends every key and value in v as a model would write them:
// strings bare, one value to a line. {"path":"a.go","limit":5} becomes
//
//	path: a.go
//	limit: 5
func AppendText(text []byte, v *fastjson.Value) []byte {
	if v == nil {
		return text
	}
	switch v.Type() {
	case fastjson.TypeObject:
		Fields(v, func(key []byte, value *fastjson.Value) {
			text = append(text, key...)
			text = append(text, ": "...)
			text = AppendText(text, value)
		})
		return text
	case fastjson.TypeArray:
		for _, element := range v.GetArray() {
			text = AppendText(text, element)
		}
		return text
	case fastjson.TypeString:
		text = append(text, v.GetStringBytes()...)
		return append(text, '\n')
	default:
		return append(v.MarshalTo(text), '\n')
	}
}

// Content returns the text of a message's content, which is a string or a list
// of blocks, and whether it also holds blocks that are not text. The text is
// valid as long as v is.
func Content(v *fastjson.Value) (text []byte, opaque bool) {
	if s := v.GetStringBytes(); s != nil {
		return s, false
	}
	for _, block := range v.GetArray() {
		switch part := block.GetStringBytes("text"); {
		case part == nil:
			opaque = true
		case text == nil:
			text = slices.Clip(part) // so that appending does not write into the parser's buffer
		default:
			text = append(text, '\n')
			text = append(text, part...)
		}
	}
	return text, opaque
}

// HasPrefix reports whether a text from a log begins with prefix.
func HasPrefix(text []byte, prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }

// Between returns the text from the first <tag> to the first </tag> after it.
func Between(text []byte, tag string) []byte {
	_, after, _ := bytes.Cut(text, []byte("<"+tag+">"))
	inner, _, _ := bytes.Cut(after, []byte("</"+tag+">"))
	return inner
}
