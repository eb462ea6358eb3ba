package store

import (
	"encoding/json"
	"fmt"
)

// An arrayReader reads what an arrayWriter wrote, a value at a time. It exists for
// speed: a cost review reads every stored request, and a general JSON parser takes
// five times as long.
//
// A value past the end of its array reads as empty, and values that are not asked
// for are passed over. That is what lets one version of ctxstat read the arrays of
// another. After an error all values are empty, so it is enough to check err at the end.
type arrayReader struct {
	text string
	pos  int // the offset of the next byte to read
	err  error
}

// fail records that the text is malformed here, and skips the rest of it.
func (r *arrayReader) fail() {
	if r.err == nil {
		r.err = fmt.Errorf("a list is malformed at byte %d", r.pos)
	}
	r.pos = len(r.text)
}

// more moves to the next value, and reports whether the current array has one.
func (r *arrayReader) more() bool {
	if r.pos < len(r.text) && r.text[r.pos] == ',' {
		r.pos++
	}
	return r.pos < len(r.text) && r.text[r.pos] != ']'
}

// open enters the next value, which is an array. It returns false if there is no
// next value. Otherwise a call to close leaves the array again.
func (r *arrayReader) open() bool {
	if !r.more() {
		return false
	}
	if r.text[r.pos] != '[' {
		r.fail()
		return false
	}
	r.pos++
	return true
}

// close leaves the current array, passing over any values that remain in it.
func (r *arrayReader) close() {
	depth := 1
	for depth > 0 {
		more := r.more()
		switch {
		case r.pos == len(r.text):
			r.fail()
			return
		case !more: // at a "]"
			r.pos++
			depth--
		case r.text[r.pos] == '[':
			r.pos++
			depth++
		case r.text[r.pos] == '"':
			r.string()
		default:
			r.int()
		}
	}
}

// int reads a number, which is never negative.
func (r *arrayReader) int() int64 {
	if !r.more() {
		return 0
	}
	var n int64
	end := r.pos
	for end < len(r.text) && isDigit(r.text[end]) {
		n = 10*n + int64(r.text[end]-'0')
		end++
	}
	const maxDigits = 18 // any more could overflow
	digits := end - r.pos
	if digits == 0 || digits > maxDigits {
		r.fail()
		return 0
	}
	r.pos = end
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// string reads a string. Unless it has escapes, it shares the memory of the text.
func (r *arrayReader) string() string {
	if !r.more() {
		return ""
	}
	start := r.pos
	if r.text[start] != '"' {
		r.fail()
		return ""
	}
	escaped := false
	for i := start + 1; i < len(r.text); i++ {
		switch r.text[i] {
		case '\\':
			escaped = true
			i++ // the next byte may be a quote, which does not end the string
		case '"':
			r.pos = i + 1
			if escaped {
				return r.unescape(r.text[start:r.pos])
			}
			return r.text[start+1 : i]
		}
	}
	r.fail()
	return ""
}

func (r *arrayReader) unescape(quoted string) string {
	var s string
	if err := json.Unmarshal([]byte(quoted), &s); err != nil {
		r.fail()
	}
	return s
}

// strings reads an array of strings.
func (r *arrayReader) strings() []string {
	if !r.open() {
		return nil
	}
	var list []string
	for r.more() {
		list = append(list, r.string())
	}
	r.close()
	return list
}
