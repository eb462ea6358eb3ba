package review

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// maxRecent is how many of the latest findings a new one is held against for
// rewording. A word-for-word repeat is found at any distance.
const maxRecent = 200

// Collect returns the findings of a run, each once however often it is relayed,
// with citations checked against what the agents saw and then against tree.
func Collect(run *transcript.Run, tree *Tree) []Finding {
	var findings []Finding
	var gists []gist
	byKey := map[string]int{}
	seen := history{actions: run.Actions}
	for _, report := range run.Reports {
		before, mention := len(findings), Mention{report.Window, report.Turn}
		for _, f := range Extract(report.Text) {
			g := gistOf(f)
			i, known := byKey[f.Key]
			for earlier := before - 1; !known && earlier >= max(before-maxRecent, 0); earlier-- {
				i, known = earlier, same(g, gists[earlier])
			}
			if known {
				if !slices.ContainsFunc(findings[i].Mentions, func(m Mention) bool { return m.Turn == report.Turn }) {
					findings[i].Mentions = append(findings[i].Mentions, mention)
				}
				continue
			}
			for n, c := range f.Citations {
				if f.Citations[n] = seen.check(c, f.quotes, report.Time); f.Citations[n].State == Unchecked {
					f.Citations[n] = tree.confirm(c, f.quotes)
				}
			}
			f.Mentions, f.quotes = []Mention{mention}, nil
			byKey[f.Key], findings, gists = len(findings), append(findings, f), append(gists, g)
		}
	}
	return findings
}

// history answers what the agents had seen of a file by some time.
type history struct {
	actions []transcript.Action
	// Indexes into actions, made when first needed:
	byName map[string][]int // by the base name of a file that was touched or hit by a search
	broad  []int            // git commands that may have changed any file
}

func (h *history) index() {
	h.byName = map[string][]int{}
	add := func(file string, i int) {
		if list := h.byName[path.Base(file)]; len(list) == 0 || list[len(list)-1] != i {
			h.byName[path.Base(file)] = append(list, i)
		}
	}
	for i := range h.actions {
		switch a := &h.actions[i]; {
		case a.Outcome == transcript.Denied:
		case a.Verb == transcript.Checkout || a.Verb == transcript.Restore:
			h.broad = append(h.broad, i)
		case a.Verb != transcript.Search:
			add(a.Path, i)
		case a.View != nil:
			eachHit(a.View.Text, func(file string, _ int, _ string) { add(file, i) })
		}
	}
}

func eachHit(text string, visit func(file string, number int, line string)) {
	for line := range strings.Lines(text) {
		file, rest, _ := strings.Cut(line, ":")
		digits, content, _ := strings.Cut(rest, ":")
		if number, err := strconv.Atoi(digits); err == nil {
			visit(strings.TrimPrefix(file, "./"), number, content)
		}
	}
}

func (h *history) check(c Citation, quotes []string, at transcript.Time) Citation {
	if h.byName == nil {
		h.index()
	}
	e := excerpt{lines: map[int]string{}, length: -1}
	var files []string // that the name could mean
	meets := func(file string) bool {
		if !endsWith(file, c.Path) && !endsWith(c.Path, file) {
			return false
		}
		if !slices.ContainsFunc(files, func(known string) bool { return endsWith(known, file) || endsWith(file, known) }) {
			files = append(files, file)
		}
		return true
	}
	wholeAt := -1
	for _, i := range h.byName[path.Base(c.Path)] {
		switch a := &h.actions[i]; {
		case a.Time > at:
		case a.Verb == transcript.Search:
			eachHit(a.View.Text, func(file string, number int, line string) {
				if meets(file) {
					e.keep(c, number, line)
				}
			})
		case !meets(a.Path):
		case a.Verb.Writes():
			e.length = -1
		case a.View != nil:
			if e.add(a.View, c); a.View.Whole {
				e.length, wholeAt = a.View.Lines, i
			}
		}
	}
	if next, _ := slices.BinarySearch(h.broad, wholeAt); next < len(h.broad) && h.actions[h.broad[next]].Time <= at {
		e.length = -1
	}
	if len(files) != 1 {
		return c
	}
	// A line that was shown at any time is not invented, though the file has shrunk since.
	if line, shown := e.lines[c.Line]; shown && c.Line > e.length && strings.TrimSpace(line) != "" {
		e.length = -1
	}
	return e.check(c, quotes)
}

func (e excerpt) add(view *transcript.View, c Citation) {
	count := 0
	for line := range strings.Lines(view.Text) {
		if count++; view.Layout == transcript.Plain {
			e.keep(c, count, line)
		} else if number, content, ok := transcript.CutLineNumber(line); ok {
			e.keep(c, number, content)
		}
	}
}
