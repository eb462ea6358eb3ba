package finding

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/transcript"
)

// A history answers what a run's agents had seen of a file by some time. The file on disk
// cannot say whether "cart.py:40" was true last month, but the transcript can: it holds
// every read, every search and every edit.
type history struct {
	actions []transcript.Action
	// unseenWork has the times at which a subagent without a transcript reported.
	// It may have changed any file by then.
	unseenWork []transcript.Time

	// These are made when first needed, since most runs cite nothing.
	files        map[string]map[string][]fileEvent // by base name, then by path
	broadChanges []int                             // the actions, such as a checkout, that may have changed any file
}

// A fileEvent is a read of a file, a hit of a search in it or, if it is neither, a change.
type fileEvent struct {
	action int              // its index in the run's actions
	view   *transcript.View // of a read
	isHit  bool
	number int    // of a hit's line
	text   string // of a hit's line
}

// index sorts the run's actions by the files that they show or change.
func (h *history) index() {
	h.files = map[string]map[string][]fileEvent{}
	for i := range h.actions {
		a := &h.actions[i]
		switch {
		case saysNothingOfLines(a):
		case mayChangeAnyFile(a):
			h.broadChanges = append(h.broadChanges, i)
		case a.Verb == transcript.Search:
			h.addHits(i, a.View)
		case a.Verb == transcript.Read:
			// A read that shows no lines still makes its file known.
			h.note(a.Path, fileEvent{action: i, view: cmp.Or(a.View, &transcript.View{})})
		default:
			h.note(a.Path, fileEvent{action: i})
		}
	}
}

// saysNothingOfLines reports whether an action neither shows a file's lines nor is known to change them.
func saysNothingOfLines(a *transcript.Action) bool {
	switch a.Verb {
	case transcript.Commit, transcript.Unseen, transcript.Glance:
		return true
	}
	return a.Status == transcript.Denied
}

// mayChangeAnyFile reports whether an action is like "git checkout" or "rm *.go",
// which do not name the files that they change.
func mayChangeAnyFile(a *transcript.Action) bool {
	if a.Verb == transcript.Checkout || a.Verb == transcript.Restore {
		return true
	}
	return a.Verb.Writes() && strings.ContainsAny(cite.BaseName(a.Path), "*?")
}

// note adds an event to the history of a path.
func (h *history) note(path string, e fileEvent) {
	name := cite.BaseName(path)
	if h.files[name] == nil {
		h.files[name] = map[string][]fileEvent{}
	}
	h.files[name][path] = append(h.files[name][path], e)
}

// addHits records what a search showed, if anything, in lines such as "a.go:12:text".
func (h *history) addHits(action int, view *transcript.View) {
	if view == nil {
		return
	}
	for line := range strings.Lines(view.Text) {
		path, rest, _ := strings.Cut(line, ":")
		digits, text, _ := strings.Cut(rest, ":")
		if number, err := strconv.Atoi(digits); err == nil {
			h.note(strings.TrimPrefix(path, "./"), fileEvent{action: action, isHit: true, number: number, text: text})
		}
	}
}

// check checks a citation by what was seen up to a time, and returns the file that it was taken to mean.
func (h *history) check(c Citation, quotes []string, at transcript.Time) (Citation, string) {
	first, last := c.around()
	e, file := h.excerptAt(c.Path, first, last, at)
	if file == "" {
		return c, ""
	}
	// A line that was shown at any time is not invented, though the file has shrunk since.
	pastEnd := max(c.Line, e.length+1)
	if strings.TrimSpace(e.lines[pastEnd]) != "" {
		e.length = unknownLength
	}
	return e.check(c, quotes), file
}

// excerptAt replays what happened to a cited file up to a time. It returns the lines from
// first to last as they were last seen, and the file's full path, or "" if that is not known.
//
// Only the file's length can prove a citation false. It is known from a read of the whole
// file, and is forgotten at anything that may have changed the file since.
func (h *history) excerptAt(cited string, first, last int, at transcript.Time) (excerpt, string) {
	now := sort.Search(len(h.actions), func(i int) bool { return h.actions[i].Time > at })
	file, events := h.resolve(cited, now)
	e := excerpt{lines: map[int]string{}, length: unknownLength}
	see := func(number int, text string) {
		if first <= number && number <= last {
			e.lines[number] = text
		}
	}
	measured := 0 // the action that gave the length
	for _, event := range events {
		switch {
		case event.isHit:
			see(event.number, event.text)
		case event.view == nil:
			e.length = unknownLength
		default:
			end := eachLine(event.view, see)
			if event.view.Whole {
				e.length = event.view.Lines
				measured = event.action
			} else if end > e.length+1 {
				e.length = unknownLength // the file has grown unseen
			}
		}
	}
	if e.length != unknownLength && h.mayHaveChangedSince(measured, now, at) {
		e.length = unknownLength
	}
	return e, file
}

// eachLine visits the lines that a read showed, and returns how far into the file it went.
func eachLine(view *transcript.View, visit func(number int, text string)) (end int) {
	var count, last int
	for line := range strings.Lines(view.Text) {
		count++
		if view.Layout == transcript.Plain {
			visit(count, line)
		} else if number, text, ok := transcript.CutLineNumber(line); ok {
			visit(number, text)
			last = number
		}
	}
	return max(last, count)
}

// mayHaveChangedSince reports whether any file may have changed without a trace of its own,
// after one action and before another, now, which is the first after the time at.
func (h *history) mayHaveChangedSince(action, now int, at transcript.Time) bool {
	return slices.ContainsFunc(h.broadChanges, func(i int) bool { return action < i && i < now }) ||
		slices.ContainsFunc(h.unseenWork, func(t transcript.Time) bool { return h.actions[action].Time <= t && t <= at })
}

// unseenWork returns the times at which subagents that could edit, and have no whole transcript, reported.
func unseenWork(run *transcript.Run) (times []transcript.Time) {
	unseen := map[string]bool{}
	for _, w := range run.Windows {
		unseen[w.ID] = w.Kind.Delegated() && w.Coverage != transcript.Whole && !w.ReadOnly
	}
	for _, report := range run.Reports {
		if unseen[report.Window] {
			times = append(times, report.Time)
		}
	}
	return times
}

// maxNamesakes is how many paths can share a base name before a citation of it is left unchecked.
const maxNamesakes = 500

// resolve returns the one file that a cited path can mean, with its events before an action
// in order. It returns "" if there is none, or if "a.go" may be either x/a.go or y/a.go. One
// file can go by several paths, since a search prints "src/a.go" for "/project/src/a.go".
func (h *history) resolve(cited string, action int) (file string, events []fileEvent) {
	if h.files == nil {
		h.index()
	}
	namesakes := h.files[cite.BaseName(cited)]
	if len(namesakes) > maxNamesakes {
		return "", nil
	}
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(namesakes)) {
		all := namesakes[path]
		earlier := all[:sort.Search(len(all), func(i int) bool { return all[i].action >= action })]
		if len(earlier) == 0 || !cite.EndsWith(path, cited) && !cite.EndsWith(cited, path) {
			continue
		}
		paths = append(paths, path)
		events = append(events, earlier...)
		if len(path) > len(file) {
			file = path
		}
	}
	if slices.ContainsFunc(paths, func(path string) bool { return !cite.EndsWith(file, path) }) {
		return "", nil
	}
	slices.SortStableFunc(events, func(a, b fileEvent) int { return a.action - b.action })
	return file, events
}
