package defect

import (
	"regexp"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A change is an action, with what has become of it.
type change struct {
	*transcript.Action
	order  int // among the run's actions, from 1
	undone bool
	// replaced says that a later edit, made with knowledge of it, changed what it had put in.
	replaced bool
	// incident is the defect that undid it, until it is back.
	incident *incident
}

// commonWord is a value that, within a longer text, may stand on any other line.
var commonWord = regexp.MustCompile(`(?i)^(?:true|false|none|null|nil|\d)$`)

// undoes reports whether replacing from by to is the inverse of an edit. Either
// may quote more of the surrounding text than the other.
func undoes(from, to string, edit *change) bool {
	if from == to || from == "" || edit.New == "" {
		return from != to && from == edit.New && to == edit.Old
	}
	if len(from)-len(to) != len(edit.New)-len(edit.Old) {
		return false
	}
	quotesNoMore := strings.Replace(edit.New, from, to, 1) == edit.Old
	return quotesNoMore || strings.Replace(from, edit.New, edit.Old, 1) == to && !commonWord.MatchString(edit.New)
}

// gone reports whether a file's new content lacks a change.
func gone(c *change, content *text) bool {
	if c.Verb != transcript.Edit && !c.Known {
		return true // made without the writer's knowledge, so it cannot be in what was written
	}
	added, held := c.linesIn(content)
	return !held || !added && c.Old != "" && strings.Contains(content.all, c.Old)
}

// linesIn reports whether a change added lines, and whether a text holds all that it added.
// It stops at the first that is missing, since each of those costs a search of the text.
func (c *change) linesIn(content *text) (added, held bool) {
	old := &text{all: c.Old}
	for line := range strings.Lines(c.New) {
		if line = strings.TrimSpace(line); line != "" && !old.has(line) {
			if added = true; !content.has(line) {
				return true, false
			}
		}
	}
	return added, true
}

// A text can be asked for many lines without being searched for each.
type text struct {
	all   string
	lines map[string]bool // trimmed; made when first needed
}

func (t *text) has(line string) bool {
	if t.lines == nil {
		t.lines = map[string]bool{}
		for line := range strings.Lines(t.all) {
			t.lines[strings.TrimSpace(line)] = true
		}
	}
	return t.lines[line] || strings.Contains(t.all, line)
}
