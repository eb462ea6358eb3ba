package repo

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Fix is a commit that mended a bug, taken apart: what it did to the program, and what would give the bug away.
type Fix struct {
	ID, Subject string
	HasTest     bool     // it came with one, which is good evidence of a real bug
	TestFiles   []string // that it wrote to

	code   []edit   // to the program
	others []edit   // to comments, tests and docs
	made   []string // the tests and docs that it began
	// tells are the lines of comments and docs that were new with it, and tests the declarations of its tests.
	tells, tests []string
}

// An edit is a hunk that can be found again in a later version of its file.
type edit struct {
	hunk
	above, below []string // its context
	bare         []string // its new lines, less those that are prose
	// isPlace says that the bug lay here, as it does not in an import or in white space.
	isPlace bool
}

const (
	contextLines = 3
	// shortestTell is the length below which a line says nothing of a bug, and may stand anywhere.
	shortestTell = 16
)

// Fix takes a commit apart.
func (s *Stage) Fix(ctx context.Context, id string) (*Fix, error) {
	hunks, err := s.hunks(ctx, id+"~", id)
	if err != nil {
		return nil, errors.New("the fix has no commit before it")
	}
	paths := list.Map(hunks, func(h hunk) string { return h.path })
	before, beforeErr := s.lines(ctx, id+"~", paths)
	after, afterErr := s.lines(ctx, id, paths)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	f := &Fix{ID: id}
	for _, h := range hunks {
		if after[h.path] != nil {
			f.add(h, before[h.path], after[h.path])
		}
	}
	if !slices.ContainsFunc(f.code, func(e edit) bool { return e.isPlace }) {
		return nil, errors.New("the fix changes no code in a source file that was there before it")
	}
	known := s.grep(ctx, "-h", id+"~", slices.Concat(f.tells, f.tests))
	wasThere := func(text string) bool { return strings.Contains(known, text) }
	f.tells = slices.DeleteFunc(f.tells, wasThere)
	f.tests = slices.DeleteFunc(f.tests, wasThere)
	return f, nil
}

// add sorts one hunk of the fix, given its file before and after.
func (f *Fix) add(h hunk, before, after []string) {
	kind := kindOf(h.path)
	if kind == sourceFile && slices.ContainsFunc(after[:h.newFrom+len(h.new)], beginsTests.MatchString) {
		kind = testFile
	} else if kind == testFile {
		f.TestFiles = list.AddSorted(f.TestFiles, h.path)
	}
	if kind == otherFile || kind == sourceFile && isGenerated(after) {
		return
	}
	end := h.newFrom + len(h.new)
	e := edit{hunk: h, above: after[max(h.newFrom-contextLines, 0):h.newFrom], below: after[end:min(end+contextLines, len(after))]}
	newCode := codeOf(h.path, after[:end])[h.newFrom:]
	oldCode := codeOf(h.path, before[:h.oldFrom+len(h.old)])[h.oldFrom:]
	for i, line := range h.new {
		if tell := strings.Trim(line[len(newCode[i]):], " \t\r\"'"); len(tell) >= shortestTell {
			f.tells = append(f.tells, tell)
		}
		if !isBlank(newCode[i]) || isBlank(line) || docstringMark.MatchString(line) {
			e.bare = append(e.bare, newCode[i]+docstringEnds(line[len(newCode[i]):]))
		}
		if test := testDeclaration.FindString(line); kind == testFile && test != "" {
			f.tests = append(f.tests, strings.TrimSpace(test))
		}
	}
	f.HasTest = f.HasTest || kind == testFile

	switch {
	case before == nil && kind == sourceFile: // which stays, unused
	case before == nil:
		f.made = append(f.made, h.path)
	case kind == sourceFile && !isBlank(strings.Join(slices.Concat(oldCode, newCode), "")):
		e.isPlace = substanceOf(oldCode) != substanceOf(newCode)
		f.code = append(f.code, e)
	default:
		f.others = append(f.others, e)
	}
}

// find returns how many lines come before the edit in a version of its file. It is found only where
// its lines stand once, with at least so many lines of their context.
func (e edit) find(lines []string, leastContext int) (from int, found bool) {
	for n := contextLines; n >= leastContext; n-- {
		above := e.above[max(len(e.above)-n, 0):]
		pattern := slices.Concat(above, e.new, e.below[:min(n, len(e.below))])
		var starts []int
		for i := 0; len(pattern) > 0 && i+len(pattern) <= len(lines); i++ {
			if slices.Equal(lines[i:i+len(pattern)], pattern) {
				starts = append(starts, i)
			}
		}
		if len(starts) > 0 {
			return starts[0] + len(above), len(starts) == 1
		}
	}
	return 0, false
}

// placeOf returns the lines that follow so many others. Where there are none, it returns the two around the gap.
func placeOf(path string, from, count int) finding.Citation {
	if count == 0 {
		return finding.Citation{Path: path, Line: max(from, 1), End: from + 1}
	}
	return finding.Citation{Path: path, Line: from + 1, End: from + count}
}

// Places returns the places that the fix had to change, in the files as they were before it.
// Two that lie within a gap of each other are one.
func (f *Fix) Places(gap int) (places []finding.Citation) {
	for _, e := range f.code {
		place := placeOf(e.path, e.oldFrom, len(e.old))
		last := len(places) - 1
		switch {
		case !e.isPlace:
		case last >= 0 && places[last].Path == place.Path && place.Line-places[last].End <= gap:
			places[last].End = place.End
		default:
			places = append(places, place)
		}
	}
	return places
}

// digest is the same for fixes that do the same to the program.
func (f *Fix) digest() string {
	var parts []string
	for _, e := range f.code {
		parts = append(parts, e.path, strings.Join(e.old, "\n"), strings.Join(e.new, "\n"))
	}
	return transcript.Digest(parts...)
}

var (
	// sentence matches a string of several words.
	sentence = regexp.MustCompile(`"[^"]*\w \w[^"]*"|'[^']*\w \w[^']*'`)
	// seam matches the first part of a string that is written as "a" "b", and the quotes that follow it.
	seam = regexp.MustCompile(`("[^"]*)"\s+f?"`)
)

// onlyRewords reports whether the fix changes nothing but the words of messages.
func (f *Fix) onlyRewords() bool {
	wordless := func(lines []string) string {
		joined := seam.ReplaceAllString(strings.Join(lines, " "), "$1")
		return substanceOf([]string{sentence.ReplaceAllString(joined, `""`)})
	}
	return !slices.ContainsFunc(f.code, func(e edit) bool { return wordless(e.old) != wordless(e.new) })
}
