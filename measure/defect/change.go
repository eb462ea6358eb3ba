package defect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A change is a step that changed a file's content, with what has become of it since.
type change struct {
	step
	// undone says that a later step took it out. It stays set if the change is put back.
	undone bool
	// replaced says that a later edit, made with knowledge of it, changed what it had put in.
	replaced bool
	// incident is the defect that undid it, until it is put back.
	incident *incident
}

// putBack notes that a change is in its file again, and so no longer counts toward a defect.
func (c *change) putBack() {
	if c.incident != nil {
		c.incident.unrepaired--
		c.incident = nil
	}
}

// commonWord matches a value that could stand on any line of a file. An edit of
// "False" to "True" is not undone by a later one of "safe=True" to "safe=False".
var commonWord = regexp.MustCompile(`(?i)^(?:true|false|none|null|nil|\d)$`)

// isUndoneBy reports whether replacing from by to is the inverse of the change, which
// is an edit. Either may quote more of the surrounding text than the other: an edit
// of "x" to "y" is undone by one of "f(y)" to "f(x)".
func (c *change) isUndoneBy(from, to string) bool {
	if from == to {
		return false
	}
	if from == "" || c.New == "" {
		// Empty text is found everywhere, so only an exact match counts.
		return from == c.New && to == c.Old
	}
	if strings.Replace(c.New, from, to, 1) == c.Old {
		return true // it quotes the same text as the change, or less
	}
	quotesMore := strings.Replace(from, c.New, c.Old, 1) == to
	return quotesMore && !commonWord.MatchString(c.New)
}

// isMissingFrom reports whether the new content of a file lacks the change.
func (c *change) isMissingFrom(content string) bool {
	if c.Verb != transcript.Edit && !c.Known {
		// The log does not say what it put in. A writer who had not seen it cannot have kept it.
		return true
	}
	if len(c.addedLines()) == 0 {
		// It only took text out, so it is missing if that text is back.
		return c.Old != "" && strings.Contains(content, c.Old)
	}
	return !c.isAddedTo(content)
}

// isAddedTo reports whether the change added lines, and a text has them all.
func (c *change) isAddedTo(text string) bool {
	lines := c.addedLines()
	return lines != nil && !slices.ContainsFunc(lines, func(line string) bool { return !strings.Contains(text, line) })
}

// addedLines returns the lines that the change put in, without indentation. Blank
// lines, and those that an edit only quotes to find its place, are left out.
func (c *change) addedLines() (lines []string) {
	for line := range strings.Lines(c.New) {
		if line = strings.TrimSpace(line); !strings.Contains(c.Old, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
