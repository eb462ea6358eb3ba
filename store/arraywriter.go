package store

import (
	"encoding/json"
	"strconv"
)

// An arrayWriter writes nested JSON arrays of strings and whole numbers.
//
// To save space it drops the empty values at the end of each array: ["a",0,7,"",0]
// becomes ["a",0,7]. An arrayReader returns them all the same.
type arrayWriter struct {
	// text is the output so far, with a comma after every value.
	text []byte
	// kept is how much of text stays if the current array ends now.
	kept int
}

// take returns the text, whose arrays must all be closed, and starts a new one in the same memory.
func (w *arrayWriter) take() string {
	w.trimComma()
	text := string(w.text)
	w.text = w.text[:0]
	return text
}

// open begins an array. It stays in the text even if it turns out empty.
func (w *arrayWriter) open() {
	w.text = append(w.text, '[')
	w.keep()
}

// close ends an array.
func (w *arrayWriter) close() {
	w.text = w.text[:w.kept]
	w.trimComma()
	w.text = append(w.text, "],"...)
	w.keep()
}

// keep protects all the values so far from being dropped.
func (w *arrayWriter) keep() { w.kept = len(w.text) }

func (w *arrayWriter) trimComma() {
	last := len(w.text) - 1
	if w.text[last] == ',' {
		w.text = w.text[:last]
	}
}

// int writes a number. A negative one becomes 0.
func (w *arrayWriter) int(n int64) {
	w.text = strconv.AppendInt(w.text, max(n, 0), 10)
	w.text = append(w.text, ',')
	if n > 0 {
		w.keep()
	}
}

func (w *arrayWriter) string(s string) {
	if isPlain(s) {
		w.text = append(w.text, '"')
		w.text = append(w.text, s...)
		w.text = append(w.text, '"')
	} else {
		quoted, _ := json.Marshal(s) // never fails for a string
		w.text = append(w.text, quoted...)
	}
	w.text = append(w.text, ',')
	if s != "" {
		w.keep()
	}
}

// strings writes a list as an array. A list without elements counts as an empty value.
func (w *arrayWriter) strings(list []string) {
	if len(list) == 0 {
		w.text = append(w.text, "[],"...)
		return
	}
	w.open()
	for _, s := range list {
		w.string(s)
	}
	w.keep() // to drop an empty string would shorten the list
	w.close()
}

// isPlain reports whether a string is printable ASCII that needs no escapes in JSON.
func isPlain(s string) bool {
	for i := range len(s) {
		c := s[i]
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}
