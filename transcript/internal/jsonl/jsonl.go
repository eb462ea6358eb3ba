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
		indented := first && err == nil && len(text) == 1 && (text[0] == '{' || text[0] == '[')
		if indented {
			opener := text[0]
			line, err = s.readUntil(0) // all the rest: JSON holds no NUL
			text = append([]byte{opener}, line...)
		}
		switch {
		case errors.Is(err, bufio.ErrTooLong) && indented:
			return damage, fmt.Errorf("%s: indented JSON is larger than the limit of %d MiB; write it with one record to a line (jq -c)",
				name, MaxLine>>20)
		case errors.Is(err, bufio.ErrTooLong):
			return damage, fmt.Errorf("%s:%d: line is longer than the limit of %d MiB; remove that line from a copy of the file",
				name, number, MaxLine>>20)
		case err != nil && !errors.Is(err, io.EOF):
			return damage, textfile.Explain(name, err)
		case indented:
			return visitIndented(text, visit)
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

// visitIndented visits a series of values. Without a line for each, there is
// nowhere to go on from after damage.
func visitIndented(text []byte, visit func(*fastjson.Value) error) (Damage, error) {
	var values fastjson.Scanner
	for values.InitBytes(text); values.Next(); {
		if err := visitAll(values.Value(), visit); errors.Is(err, ErrStop) {
			return Damage{}, nil
		} else if err != nil {
			return Damage{}, err
		}
	}
	return Damage{Cut: values.Error() != nil}, nil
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
		warnings = append(warnings, transcript.Warnf(transcript.DamagedLines,
			"%s:%d: skipped %d damaged line(s), starting here. Whatever they held is not counted, so the cost is a floor.", name, d.First, d.Lines))
	}
	if d.Cut {
		warnings = append(warnings, transcript.Warnf("unfinished-line",
			"%s: the last line is unfinished and was skipped. If the run is still going, read it again when it has ended.", name))
	}
	return warnings
}
