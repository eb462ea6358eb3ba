package finding

import (
	"fmt"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
)

// A State is the result of checking a citation.
type State string

// The states of a citation.
const (
	Matches   State = "matches"   // text that the finding quotes is on the cited line
	Near      State = "near"      // that text is within three lines of it
	Exists    State = "exists"    // the line exists; no quotation settles it
	False     State = "false"     // the file or line is absent from a complete source of that time
	Unchecked State = "unchecked" // there is no such source, or the name is ambiguous
)

const nearLines = statement.NearLines

// A Citation is a finding's pointer to some lines of a file.
type Citation struct {
	Path  string `json:"path" doc:"path"`
	Line  int    `json:"line" doc:"line"`
	End   int    `json:"end,omitempty" doc:"end,omit"` // of a range
	State State  `json:"state" doc:"state"`
	// FileLines is the length of the file, if that is what makes the citation false.
	FileLines int `json:"file_lines,omitempty" doc:"file_lines,omit"`

	// implied marks a ":N" that takes its path from the citation before. It could
	// be a port, so it is never false.
	implied bool
}

// citationsOf returns an unchecked citation of each place.
func citationsOf(places []cite.Place) []Citation {
	var citations []Citation
	for _, p := range places {
		c := Citation{Path: p.Path, Line: p.Line, End: p.End, State: Unchecked, implied: p.Implied}
		citations = append(citations, c)
	}
	return citations
}

func (c Citation) place() cite.Place {
	return cite.Place{Path: c.Path, Line: c.Line, End: c.End, Implied: c.implied}
}

func (c Citation) last() int { return c.place().Last() }

// String returns the citation as it is usually written.
func (c Citation) String() string {
	if c.End > c.Line {
		return fmt.Sprintf("%s:%d-%d", c.Path, c.Line, c.End)
	}
	return fmt.Sprintf("%s:%d", c.Path, c.Line)
}

// Objection says why a false citation is false, beginning with the citation.
func (c Citation) Objection() string {
	if c.FileLines == 0 {
		return c.String() + ", but that file is missing or empty"
	}
	return fmt.Sprintf("%s, but the file has %d lines", c, c.FileLines)
}

// refuted returns the citation as false of a file with so many lines, unless it is implied.
func (c Citation) refuted(length int) Citation {
	if !c.implied {
		c.State = False
		c.FileLines = length
	}
	return c
}
