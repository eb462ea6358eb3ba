package store

import (
	"encoding/json"
	"strconv"
)

// An encoder writes JSON arrays and leaves out the empty values at their ends.
type encoder struct {
	text []byte
	used int // the length of text after the last value that is not empty
}

func (e *encoder) open() {
	e.text = append(e.text, '[')
	e.used = len(e.text)
}

// close ends an array. Each value is followed by a comma until then.
func (e *encoder) close() {
	if e.text = e.text[:e.used]; e.text[e.used-1] == ',' {
		e.text = e.text[:e.used-1]
	}
	e.text = append(e.text, "],"...)
	e.used = len(e.text)
}

func (e *encoder) ints(values ...int64) {
	for _, v := range values {
		if e.text = append(strconv.AppendInt(e.text, max(v, 0), 10), ','); v > 0 {
			e.used = len(e.text)
		}
	}
}

func (e *encoder) string(s string) {
	if isPlain(s) {
		e.text = append(append(append(e.text, '"'), s...), `",`...)
	} else {
		quoted, _ := json.Marshal(s) // a string always can be
		e.text = append(append(e.text, quoted...), ',')
	}
	if s != "" {
		e.used = len(e.text)
	}
}

func (e *encoder) strings(values []string) {
	if len(values) == 0 {
		e.text = append(e.text, "[],"...)
		return
	}
	e.open()
	for _, s := range values {
		e.string(s)
	}
	e.used = len(e.text) // a list keeps its length
	e.close()
}

// isPlain reports whether a string needs no escapes in JSON.
func isPlain(s string) bool {
	for i := range len(s) {
		if s[i]-' ' > '~'-' ' || s[i] == '"' || s[i] == '\\' {
			return false
		}
	}
	return true
}

// finish closes the outermost array, and returns the text.
func (e *encoder) finish() string {
	e.close()
	return string(e.text[:len(e.text)-1])
}
