package defect

import (
	"regexp"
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
	if len(from)-len(to) != len(c.New)-len(c.Old) {
		return false // the lengths rule it out, which spares the searches below
	}
	if strings.Replace(c.New, from, to, 1) == c.Old {
		return true // it quotes the same text as the change, or less
	}
	quotesMore := strings.Replace(from, c.New, c.Old, 1) == to
	return quotesMore && !commonWord.MatchString(c.New)
}

// isMissingFrom reports whether the new content of a file lacks the change.
func (c *change) isMissingFrom(content *text) bool {
	if c.Verb != transcript.Edit && !c.Known {
		// The log does not say what it put in. A writer who had not seen it cannot have kept it.
		return true
	}
	lines := c.addedLinesIn(content)
	if lines == noneAdded {
		// It only took text out, so it is missing if that text is back.
		return c.Old != "" && strings.Contains(content.all, c.Old)
	}
	return lines == someMissing
}

// A presence says whether a text has the lines that a change added.
type presence int

const (
	noneAdded presence = iota // the change added no lines, other than blank ones
	allPresent
	someMissing
)

// addedLinesIn looks in a text for the lines that the change added. It stops at the
// first that is missing, since each of those costs a search of the whole text.
func (c *change) addedLinesIn(content *text) presence {
	old := &text{all: c.Old}
	result := noneAdded
	for line := range strings.Lines(c.New) {
		line = strings.TrimSpace(line)
		if line == "" || old.has(line) {
			continue
		}
		if !content.has(line) {
			return someMissing
		}
		result = allPresent
	}
	return result
}

// A text is a string with an index of its lines, so that most can be found without a search.
type text struct {
	all   string
	lines map[string]bool // without the space around them; made when first needed
}

// has reports whether a line occurs in the text, on its own or within a longer one.
func (t *text) has(line string) bool {
	if t.lines == nil {
		t.lines = map[string]bool{}
		for own := range strings.Lines(t.all) {
			t.lines[strings.TrimSpace(own)] = true
		}
	}
	return t.lines[line] || strings.Contains(t.all, line)
}
