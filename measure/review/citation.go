package review

import (
	"fmt"
	"slices"
	"strings"
)

// A State is the result of checking a citation.
type State string

// The states of a citation.
const (
	Matches   State = "matches"   // text that the finding quotes is on the cited line
	Near      State = "near"      // it is within nearLines of it
	Exists    State = "exists"    // the line exists; no quotation settles it
	False     State = "false"     // the file or line is absent from a complete source of that time
	Unchecked State = "unchecked" // there is no such source, or the name is ambiguous
)

// nearLines allows for models being a line or so off.
const nearLines = 3

// A Citation is a finding's pointer to some lines of a file.
type Citation struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	End   int    `json:"end,omitempty"` // of a range
	State State  `json:"state"`
	// FileLines is the length of the file, if that is what makes the citation false.
	FileLines int `json:"file_lines,omitempty"`

	// implied marks a ":N" that takes its path from the citation before. It could
	// be a port, so it is never false.
	implied bool
}

// String returns the citation as it is usually written.
func (c Citation) String() string {
	if c.End > c.Line {
		return fmt.Sprintf("%s:%d-%d", c.Path, c.Line, c.End)
	}
	return fmt.Sprintf("%s:%d", c.Path, c.Line)
}

func (c Citation) last() int { return max(c.Line, c.End) }

func (c Citation) overlaps(d Citation) bool {
	return c.Line <= d.last() && d.Line <= c.last() && (endsWith(c.Path, d.Path) || endsWith(d.Path, c.Path))
}

// Objection says why a false citation is false, beginning with the citation.
func (c Citation) Objection() string {
	if c.FileLines == 0 {
		return c.String() + ", but that file is missing or empty"
	}
	return fmt.Sprintf("%s, but the file has %d lines", c, c.FileLines)
}

// refuted returns the citation as false of a file with so many lines.
func (c Citation) refuted(length int) Citation {
	if !c.implied {
		c.State, c.FileLines = False, length
	}
	return c
}

// endsWith reports whether name is a path or its last elements. A citation
// begins after the last space in a name, so that is a boundary too.
func endsWith(full, name string) bool {
	return strings.HasSuffix(full, name) && (len(full) == len(name) || strings.IndexByte("/ ", full[len(full)-len(name)-1]) >= 0)
}

// baseName returns the part of a path that every citation of it ends with.
func baseName(file string) string { return file[strings.LastIndexAny(file, "/ ")+1:] }

// The lines of a range, and the bytes of a line, that are searched for a quotation.
const (
	maxRange = 200
	maxLine  = 2000
)

// around returns the first and last line that a quotation is looked for in.
func (c Citation) around() (first, last int) {
	return max(c.Line-nearLines, 1), min(c.last(), c.Line+maxRange) + nearLines
}

// An excerpt is the lines of a file that some source shows.
type excerpt struct {
	lines map[int]string
	// length is the file's number of lines, or -1 if the source is not complete.
	length int
}

// check settles a citation by an excerpt of its file, as far as that can.
func (e excerpt) check(c Citation, quotes []string) Citation {
	if e.length >= 0 && (c.Line < 1 || c.Line > e.length || c.End > e.length+nearLines) {
		return c.refuted(e.length)
	}
	if _, shown := e.lines[c.Line]; shown || e.length >= 0 {
		c.State = Exists
	}
	for number, line := range e.lines {
		if c.State == Matches || len(quotes) == 0 {
			break
		}
		if line = squeeze(clip(line, maxLine)); slices.ContainsFunc(quotes, func(quote string) bool { return strings.Contains(line, quote) }) {
			if c.State = Near; number >= c.Line && number <= c.last() {
				c.State = Matches
			}
		}
	}
	return c
}
