package review

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// history answers what the agents had seen of a file by some time.
type history struct {
	actions []transcript.Action
	// Made when first needed:
	byName map[string]map[string]*record // by base name, then by path
	broad  []int                         // the actions that may have changed any file
}

// A record is what was seen of one path and done to it, by indexes into the actions.
type record struct {
	first   int
	lines   map[int][]sighting // by line number
	lengths []length
}

type sighting struct {
	action int
	text   string
}

// A length is a file's number of lines from an action on, or -1 after a change.
type length struct{ action, lines int }

func (h *history) record(file string, action int) *record {
	name := baseName(file)
	if h.byName[name] == nil {
		h.byName[name] = map[string]*record{}
	}
	if h.byName[name][file] == nil {
		h.byName[name][file] = &record{first: action, lines: map[int][]sighting{}}
	}
	return h.byName[name][file]
}

func (r *record) see(action, number int, text string) {
	if seen := r.lines[number]; len(seen) == 0 || seen[len(seen)-1].text != text {
		r.lines[number] = append(seen, sighting{action, text})
	}
}

func (h *history) index() {
	h.byName = map[string]map[string]*record{}
	for i := range h.actions {
		switch a := &h.actions[i]; {
		case a.Outcome == transcript.Denied || a.Verb == transcript.Commit || a.Verb == transcript.Unseen || a.Verb == transcript.Glance:
		case a.Verb == transcript.Checkout || a.Verb == transcript.Restore || a.Verb.Writes() && strings.ContainsAny(baseName(a.Path), "*?"):
			h.broad = append(h.broad, i)
		case a.Verb == transcript.Search && a.View != nil:
			for line := range strings.Lines(a.View.Text) {
				file, rest, _ := strings.Cut(line, ":")
				digits, content, _ := strings.Cut(rest, ":")
				if number, err := strconv.Atoi(digits); err == nil {
					h.record(strings.TrimPrefix(file, "./"), i).see(i, number, content)
				}
			}
		case a.Verb == transcript.Read && a.View != nil:
			h.record(a.Path, i).add(i, a.View)
		case a.Verb == transcript.Read:
			h.record(a.Path, i)
		case a.Verb != transcript.Search:
			r := h.record(a.Path, i)
			r.lengths = append(r.lengths, length{i, -1})
		}
	}
}

func (r *record) add(action int, view *transcript.View) {
	count := 0
	for line := range strings.Lines(view.Text) {
		if count++; view.Layout == transcript.Plain {
			r.see(action, count, line)
		} else if number, content, ok := transcript.CutLineNumber(line); ok {
			r.see(action, number, content)
		}
	}
	if view.Whole {
		r.lengths = append(r.lengths, length{action, view.Lines})
	}
}

// maxNamesakes is how many paths can share a base name before a citation of it is left unchecked.
const maxNamesakes = 500

// meant returns the one file that a citation can mean after n actions, and its
// records: a search gives the same file by a shorter path.
func (h *history) meant(c Citation, n int) (file string, records []*record) {
	namesakes := h.byName[baseName(c.Path)]
	if len(namesakes) > maxNamesakes {
		return "", nil
	}
	var paths []string
	for p, r := range namesakes {
		if r.first < n && (endsWith(p, c.Path) || endsWith(c.Path, p)) {
			if paths, records = append(paths, p), append(records, r); len(p) > len(file) {
				file = p
			}
		}
	}
	if slices.ContainsFunc(paths, func(p string) bool { return !endsWith(file, p) }) {
		return "", nil
	}
	slices.SortFunc(records, func(a, b *record) int { return a.first - b.first })
	return file, records
}

// check settles a citation as far as what was seen by a time can, and returns the file that it was taken to mean.
func (h *history) check(c Citation, quotes []string, at transcript.Time) (Citation, string) {
	if h.byName == nil {
		h.index()
	}
	n := sort.Search(len(h.actions), func(i int) bool { return h.actions[i].Time > at })
	file, records := h.meant(c, n)
	if records == nil {
		return c, ""
	}
	e, known := excerpt{lines: map[int]string{}}, length{-1, -1}
	first, last := c.around()
	for _, r := range records {
		if i := sort.Search(len(r.lengths), func(i int) bool { return r.lengths[i].action >= n }); i > 0 && r.lengths[i-1].action > known.action {
			known = r.lengths[i-1]
		}
		for number := first; number <= last; number++ {
			seen := r.lines[number]
			if i := sort.Search(len(seen), func(i int) bool { return seen[i].action >= n }); i > 0 {
				e.lines[number] = seen[i-1].text
			}
		}
	}
	e.length = known.lines
	if next, _ := slices.BinarySearch(h.broad, known.action); next < len(h.broad) && h.broad[next] < n {
		e.length = -1
	}
	// A line that was shown at any time is not invented, though the file has shrunk since.
	if strings.TrimSpace(e.lines[max(c.Line, e.length+1)]) != "" {
		e.length = -1
	}
	return e.check(c, quotes), file
}
