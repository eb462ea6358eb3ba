package finding

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/transcript"
)

// A history answers what a run's agents had seen of a file by some time.
// Within it, a moment is an index into the actions.
type history struct {
	actions []transcript.Action
	// unseenWork has the times at which a subagent without a transcript reported.
	// It may have changed any file by then.
	unseenWork []transcript.Time

	// These are made when first needed, since most runs cite nothing.
	files        map[string]map[string]*fileHistory // by base name, then by path
	broadChanges []int                              // the actions that may have changed any file
}

// A fileHistory is what was seen of one path and done to it, in order of time.
type fileHistory struct {
	firstAction int
	// unread are turned into lines and lengths only once the file is cited, which few are.
	unread  []fileEvent
	lines   map[int][]lineVersion // by line number
	lengths []lengthVersion
}

// A fileEvent is a read of a file, a hit of a search in it or, if it is neither, a change.
type fileEvent struct {
	action int
	view   *transcript.View // of a read
	isHit  bool
	number int    // of a hit's line
	text   string // of a hit's line
}

// A lineVersion is the text of a line from an action on.
type lineVersion struct {
	action int
	text   string
}

// A lengthVersion is a file's number of lines from an action on. A change makes it unknownLength.
type lengthVersion struct {
	action int
	lines  int
}

func (h *history) index() {
	h.files = map[string]map[string]*fileHistory{}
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
		h.files[name] = map[string]*fileHistory{}
	}
	f := h.files[name][path]
	if f == nil {
		f = &fileHistory{firstAction: e.action}
		h.files[name][path] = f
	}
	f.unread = append(f.unread, e)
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

// catchUp works the unread events into the lines and lengths.
func (f *fileHistory) catchUp() {
	if f.lines == nil {
		f.lines = map[int][]lineVersion{}
	}
	for _, e := range f.unread {
		switch {
		case e.isHit:
			f.addLine(e.action, e.number, e.text)
		case e.view != nil:
			f.addView(e.action, e.view)
		default:
			f.lengths = append(f.lengths, lengthVersion{action: e.action, lines: unknownLength})
		}
	}
	f.unread = nil
}

// addView records what a read showed.
func (f *fileHistory) addView(action int, view *transcript.View) {
	var count, last int
	for line := range strings.Lines(view.Text) {
		count++
		if view.Layout == transcript.Plain {
			f.addLine(action, count, line)
		} else if number, text, ok := transcript.CutLineNumber(line); ok {
			f.addLine(action, number, text)
			last = number
		}
	}
	// A read that goes past the known end shows that the file has grown unseen.
	if known, found := f.lengthBefore(action); found && !view.Whole && max(last, count) > known.lines+1 {
		f.lengths = append(f.lengths, lengthVersion{action: action, lines: unknownLength})
	}
	if view.Whole {
		f.lengths = append(f.lengths, lengthVersion{action: action, lines: view.Lines})
	}
}

func (f *fileHistory) addLine(action, number int, text string) {
	versions := f.lines[number]
	if len(versions) == 0 || versions[len(versions)-1].text != text {
		f.lines[number] = append(versions, lineVersion{action: action, text: text})
	}
}

// lineBefore returns a line as it was last seen before an action.
func (f *fileHistory) lineBefore(action, number int) (text string, seen bool) {
	versions := f.lines[number]
	i := sort.Search(len(versions), func(i int) bool { return versions[i].action >= action })
	if i == 0 {
		return "", false
	}
	return versions[i-1].text, true
}

// lengthBefore returns what was last learned of the file's length before an action.
func (f *fileHistory) lengthBefore(action int) (length lengthVersion, found bool) {
	i := sort.Search(len(f.lengths), func(i int) bool { return f.lengths[i].action >= action })
	if i == 0 {
		return lengthVersion{}, false
	}
	return f.lengths[i-1], true
}

// check checks a citation by what was seen up to a time, and returns the file that it was taken to mean.
func (h *history) check(c Citation, quotes []string, at transcript.Time) (Citation, string) {
	if h.files == nil {
		h.index()
	}
	now := sort.Search(len(h.actions), func(i int) bool { return h.actions[i].Time > at })
	file, histories := h.resolve(c.Path, now)
	if histories == nil {
		return c, ""
	}
	e := excerpt{lines: map[int]string{}, length: h.lengthBefore(now, histories)}
	first, last := c.around()
	for _, f := range histories {
		for number := first; number <= last; number++ {
			if text, seen := f.lineBefore(now, number); seen {
				e.lines[number] = text
			}
		}
	}
	if slices.ContainsFunc(h.unseenWork, func(t transcript.Time) bool { return h.lastSeen(now, histories) <= t && t <= at }) {
		e.length = unknownLength
	}
	// A line that was shown at any time is not invented, though the file has shrunk since.
	pastEnd := max(c.Line, e.length+1)
	if strings.TrimSpace(e.lines[pastEnd]) != "" {
		e.length = unknownLength
	}
	return e.check(c, quotes), file
}

// lastSeen returns when a file's length was last learned before an action, or 0.
func (h *history) lastSeen(action int, histories []*fileHistory) (at transcript.Time) {
	for _, f := range histories {
		if length, found := f.lengthBefore(action); found {
			at = max(at, h.actions[length.action].Time)
		}
	}
	return at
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

// resolve returns the one file that a cited path can mean before an action, or "" if there is
// none or several. The file may have several histories, since a search gives it a shorter path.
func (h *history) resolve(cited string, action int) (file string, histories []*fileHistory) {
	namesakes := h.files[cite.BaseName(cited)]
	if len(namesakes) > maxNamesakes {
		return "", nil
	}
	var paths []string
	for path, f := range namesakes {
		fits := cite.EndsWith(path, cited) || cite.EndsWith(cited, path)
		if !fits || f.firstAction >= action {
			continue
		}
		f.catchUp()
		paths = append(paths, path)
		histories = append(histories, f)
		if len(path) > len(file) {
			file = path
		}
	}
	if slices.ContainsFunc(paths, func(path string) bool { return !cite.EndsWith(file, path) }) {
		return "", nil
	}
	slices.SortFunc(histories, func(a, b *fileHistory) int { return a.firstAction - b.firstAction })
	return file, histories
}

// lengthBefore returns the number of lines that a file had before an action, or unknownLength.
func (h *history) lengthBefore(action int, histories []*fileHistory) int {
	latest := lengthVersion{action: -1, lines: unknownLength}
	for _, f := range histories {
		if length, found := f.lengthBefore(action); found && length.action > latest.action {
			latest = length
		}
	}
	next, _ := slices.BinarySearch(h.broadChanges, latest.action)
	if changedSince := next < len(h.broadChanges) && h.broadChanges[next] < action; changedSince {
		return unknownLength
	}
	return latest.lines
}
