// Package jsonl streams the records of a log: one JSON object per line, or
// indented objects or arrays of them, as jq writes.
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

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// MaxLine is the size in bytes of the longest line that is read. Real logs have lines of 22 MB.
const MaxLine = 128 << 20

const bufferSize = 64 << 10

// ErrStop is what a visitor returns to end a Scan early without an error.
var ErrStop = errors.New("stop")

// A Scanner holds buffers that are reused from file to file. Its zero value is
// ready for use.
type Scanner struct {
	raw    *bufio.Reader // the file's bytes
	text   *bufio.Reader // the same, as UTF-8
	long   []byte        // a line that does not fit in the buffer of text
	parser fastjson.Parser
}

// Scan calls visit for each object in r. The value is valid only during the
// call. Lines that are not JSON, or nest more than 300 deep, are skipped and
// counted. Errors begin with name.
func (s *Scanner) Scan(r io.Reader, name string, visit func(record *fastjson.Value) error) (Damage, error) {
	if s.raw == nil {
		s.raw = bufio.NewReaderSize(nil, bufferSize)
		s.text = bufio.NewReaderSize(nil, bufferSize)
	}
	s.raw.Reset(r)
	s.text.Reset(textfile.NewReader(s.raw))
	damage, err := s.scanLines(name, visit)
	if errors.Is(err, ErrStop) {
		return damage, nil
	}
	return damage, err
}

func (s *Scanner) scanLines(name string, visit func(*fastjson.Value) error) (Damage, error) {
	var damage Damage
	atStart := true // only blank lines have been read
	atEnd := false
	for number := 1; !atEnd; number++ {
		line, err := s.readUntil('\n')
		atEnd = errors.Is(err, io.EOF)
		if errors.Is(err, bufio.ErrTooLong) {
			return damage, fmt.Errorf("%s:%d: line is longer than the limit of %d MiB; "+
				"remove that line from a copy of the file", name, number, MaxLine>>20)
		}
		if err != nil && !atEnd {
			return damage, textfile.Explain(name, err)
		}
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		// Indented JSON opens with a bracket on a line of its own.
		isBracket := string(line) == "{" || string(line) == "["
		if atStart && isBracket && !atEnd {
			return s.scanIndented(line[0], name, visit)
		}
		atStart = false

		value, err := s.parser.ParseBytes(line)
		if err != nil {
			damage.add(number, atEnd)
			continue
		}
		if err := visitRecords(value, visit); err != nil {
			return damage, err
		}
	}
	return damage, nil
}

// scanIndented visits a series of values, of which the first bracket has been
// read. Without a line for each, there is nowhere to go on from after damage.
func (s *Scanner) scanIndented(bracket byte, name string, visit func(*fastjson.Value) error) (Damage, error) {
	rest, err := s.readUntil(0) // to the end, since JSON holds no NUL
	if errors.Is(err, bufio.ErrTooLong) {
		return Damage{}, fmt.Errorf("%s: indented JSON is larger than the limit of %d MiB; "+
			"write it with one record to a line (jq -c)", name, MaxLine>>20)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return Damage{}, textfile.Explain(name, err)
	}
	var values fastjson.Scanner
	values.InitBytes(append([]byte{bracket}, rest...))
	for values.Next() {
		if err := visitRecords(values.Value(), visit); err != nil {
			return Damage{}, err
		}
	}
	return Damage{Cut: values.Error() != nil}, nil
}

// visitRecords visits an object, or each element of an array.
func visitRecords(value *fastjson.Value, visit func(*fastjson.Value) error) error {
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

// readUntil returns the text up to and including a delimiter, valid until the
// next call. Only text that outgrows the buffer is copied.
func (s *Scanner) readUntil(delimiter byte) ([]byte, error) {
	part, err := s.text.ReadSlice(delimiter)
	if !errors.Is(err, bufio.ErrBufferFull) {
		return part, err
	}
	s.long = append(s.long[:0], part...)
	for errors.Is(err, bufio.ErrBufferFull) {
		part, err = s.text.ReadSlice(delimiter)
		s.long = append(s.long, part...)
		if len(s.long) > MaxLine {
			return nil, bufio.ErrTooLong
		}
	}
	return s.long, err
}
