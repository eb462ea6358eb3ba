// Package jsonl streams the records of a log: one JSON object per line, or a
// single indented document or array of them.
//
// It parses with fastjson, which unescapes a string only when asked for it.
// Most of a transcript's bytes are in fields that never reach a window.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// MaxLine is the longest line that is read. Real logs have lines of 22 MB.
const MaxLine = 128 << 20

const bufferSize = 64 << 10

// ErrStop is what a visitor returns to end a Scan early without an error.
var ErrStop = errors.New("stop")

// A Scanner holds buffers that are reused from file to file.
type Scanner struct {
	raw, lines *bufio.Reader
	long       []byte
	parser     fastjson.Parser
}

// Damage is what a Scan had to skip.
type Damage struct {
	Lines int
	First int  // number of the first damaged line
	Cut   bool // the last line is unfinished, as in a file that is being written
}

// Scan calls visit for each object in r. The value is valid only during the
// call. Lines that are not JSON, or nest more than 300 deep, are skipped and
// counted. Errors begin with name.
func (s *Scanner) Scan(r io.Reader, name string, visit func(record *fastjson.Value) error) (Damage, error) {
	if s.raw == nil {
		s.raw, s.lines = bufio.NewReaderSize(nil, bufferSize), bufio.NewReaderSize(nil, bufferSize)
	}
	s.raw.Reset(r)
	s.lines.Reset(textfile.NewReader(s.raw))
	var damage Damage
	for number, first := 1, true; ; number++ {
		line, err := s.readUntil('\n')
		text := bytes.TrimSpace(line)
		if first && err == nil && len(text) == 1 && (text[0] == '{' || text[0] == '[') {
			opener := text[0]
			line, err = s.readUntil(0) // an indented document: JSON holds no NUL
			text = append([]byte{opener}, line...)
		}
		switch {
		case errors.Is(err, bufio.ErrTooLong):
			return damage, fmt.Errorf("%s:%d: line is longer than the limit of %d MiB; remove that line from a copy of the file",
				name, number, MaxLine>>20)
		case err != nil && !errors.Is(err, io.EOF):
			return damage, textfile.Explain(name, err)
		}
		if len(text) > 0 {
			first = false
			if value, bad := s.parser.ParseBytes(text); bad != nil {
				damage.add(number, err != nil)
			} else if err := visitAll(value, visit); errors.Is(err, ErrStop) {
				return damage, nil
			} else if err != nil {
				return damage, err
			}
		}
		if errors.Is(err, io.EOF) {
			return damage, nil
		}
	}
}

func (d *Damage) add(line int, last bool) {
	if last {
		d.Cut = true
	} else if d.Lines++; d.First == 0 {
		d.First = line
	}
}

func visitAll(value *fastjson.Value, visit func(*fastjson.Value) error) error {
	if value.Type() == fastjson.TypeObject {
		return visit(value)
	}
	for _, element := range value.GetArray() {
		if err := visit(element); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scanner) readUntil(delimiter byte) ([]byte, error) {
	line, err := s.lines.ReadSlice(delimiter)
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	s.long = append(s.long[:0], line...)
	for errors.Is(err, bufio.ErrBufferFull) {
		line, err = s.lines.ReadSlice(delimiter)
		if s.long = append(s.long, line...); len(s.long) > MaxLine {
			return nil, bufio.ErrTooLong
		}
	}
	return s.long, err
}

// Warnings describes the damage to the named file.
func (d Damage) Warnings(name string) []transcript.Warning {
	var warnings []transcript.Warning
	if d.Lines > 0 {
		warnings = append(warnings, transcript.Warnf("damaged-lines",
			"%s:%d: skipped %d damaged line(s), starting here. Whatever they held is not counted.", name, d.First, d.Lines))
	}
	if d.Cut {
		warnings = append(warnings, transcript.Warnf("unfinished-line",
			"%s: the last line is unfinished and was skipped. If the run is still going, read it again when it has ended.", name))
	}
	return warnings
}

// String returns the string at a path of keys, or "".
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

// Time returns the RFC 3339 time at a path of keys, or 0.
func Time(v *fastjson.Value, keys ...string) transcript.Time {
	text := v.GetStringBytes(keys...)
	var t time.Time
	if text == nil || t.UnmarshalText(text) != nil {
		return 0
	}
	return transcript.Time(max(t.UnixMilli(), 0))
}

// Fields calls visit for each member of the object at a path of keys.
func Fields(v *fastjson.Value, visit func(key []byte, value *fastjson.Value), keys ...string) {
	v.GetObject(keys...).Visit(visit)
}

// AppendText appends every key and value in v as a model would write them:
// strings bare, one value to a line.
func AppendText(text []byte, v *fastjson.Value) []byte {
	if v == nil {
		return text
	}
	switch v.Type() {
	case fastjson.TypeObject:
		Fields(v, func(key []byte, value *fastjson.Value) {
			text = AppendText(append(append(text, key...), ": "...), value)
		})
		return text
	case fastjson.TypeArray:
		for _, element := range v.GetArray() {
			text = AppendText(text, element)
		}
		return text
	case fastjson.TypeString:
		return append(append(text, v.GetStringBytes()...), '\n')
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
			text = part[:len(part):len(part)] // so that appending copies
		default:
			text = append(append(text, '\n'), part...)
		}
	}
	return text, opaque
}

// Between returns the text from the first <tag> to the first </tag> after it.
func Between(text []byte, tag string) []byte {
	_, after, _ := bytes.Cut(text, []byte("<"+tag+">"))
	inner, _, _ := bytes.Cut(after, []byte("</"+tag+">"))
	return inner
}
