// Package cite finds the places in code that a text points to, such as
// "a.go:12-20", "a.go#L12" and "`a.go` at line 12". It opens no file.
package cite

import (
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// A Place is some lines of a file, as a text names them.
type Place struct {
	Path string
	Line int
	End  int // of a range, or 0
	// Implied marks a ":N" that takes its path from the place before it.
	Implied bool
}

// Last returns the last line of the place.
func (p Place) Last() int { return max(p.Line, p.End) }

// Overlaps reports whether two places can share a line.
func (p Place) Overlaps(q Place) bool {
	linesMeet := p.Line <= q.Last() && q.Line <= p.Last()
	return linesMeet && (EndsWith(p.Path, q.Path) || EndsWith(q.Path, p.Path))
}

// A Key is what all spellings of one place have in common.
type Key struct {
	baseName string
	line     int
}

// Key returns the same value for "a.go:3" as for "/src/a.go:3-9".
func (p Place) Key() Key { return Key{baseName: BaseName(p.Path), line: p.Line} }

const rangePattern = `(\d{1,9})(?:[-–]L?(\d{1,9}))?`

var (
	lineRange = lazy.Regexp(`^` + rangePattern)
	// moreLines continues a place: "a.go:12,40-44". After a space only a range does.
	moreLines = lazy.Regexp(`^,(?:` + rangePattern + `\b| (\d{1,9})[-–](\d{1,9})\b)`)
	// notALine follows the number in a version, a tag or an address.
	notALine = lazy.Regexp(`^(?:\.?\d|-?\pL|/)`)
)

// InMarkdown returns the places outside code blocks, each once.
func InMarkdown(source string) []Place { return InText(markup.WithoutFences(source)) }

// Any reports whether a text names a place.
func Any(text string) bool { return len(InText(text)) > 0 }

// InText returns the places anywhere in a text, each once.
func InText(text string) []Place {
	found := placeList{latest: map[Key]int{}}
	file := "" // the last one named, which a bare ":N" continues
	for _, c := range candidatesIn(text) {
		if c.hasPath() {
			inLink := strings.HasSuffix(text[:c.start], "](https:")
			file = filePath(text[c.start:c.pathEnd], inLink)
		}
		m := lineRange().FindStringSubmatch(text[c.number:])
		rest := text[c.number+len(m[0]):]
		if file == "" || notALine().MatchString(rest) {
			continue
		}
		place := Place{Path: file, Implied: !c.hasPath()}
		found.add(place.withLines(m[1], m[2]))
		for m := moreLines().FindStringSubmatch(rest); m != nil; m = moreLines().FindStringSubmatch(rest) {
			// Only one of the pattern's two alternatives has matched.
			found.add(place.withLines(m[1]+m[3], m[2]+m[4]))
			rest = rest[len(m[0]):]
		}
	}
	return found.places
}

// withLines returns p with the lines that two runs of digits give. The second may be empty.
func (p Place) withLines(line, end string) Place {
	p.Line, _ = strconv.Atoi(line)
	p.End, _ = strconv.Atoi(end)
	if p.End <= p.Line {
		p.End = 0
	}
	return p
}

// A placeList merges the spellings of one place. A link such as
// [a.go:3](/src/a.go:3) gives two, the second in full.
type placeList struct {
	places []Place
	latest map[Key]int // index in places
}

func (l *placeList) add(p Place) {
	i, seen := l.latest[p.Key()]
	if !seen || !l.places[i].Overlaps(p) {
		l.latest[p.Key()] = len(l.places)
		l.places = append(l.places, p)
		return
	}
	known := &l.places[i]
	known.End = max(known.End, p.End)
	if len(p.Path) > len(known.Path) {
		known.Path = p.Path
	}
}

// AfterLeading returns what follows the place that a text opens with, or "".
// For "`a.go:3` — it leaks" that is "it leaks".
func AfterLeading(text string) string {
	candidates := candidatesIn(markup.Clip(text, markup.MaxTitle))
	if len(candidates) == 0 {
		return ""
	}
	first := candidates[0]
	leads := first.start <= 1 // a backtick may precede it
	if !leads || filePath(text[first.start:first.pathEnd], false) == "" {
		return ""
	}
	return strings.TrimLeft(text[first.end(text):], "`:,-–— ")
}

// Strip returns a text with a space for everything that has the form of a place.
func Strip(text string) string {
	var b strings.Builder
	done := 0
	for _, c := range candidatesIn(text) {
		b.WriteString(text[done:max(c.start, done)] + " ")
		done = c.end(text)
	}
	return b.String() + text[done:]
}

// InFileOf reports whether two places can be in one file.
func (p Place) InFileOf(q Place) bool {
	a, b := strings.TrimPrefix(p.Path, "./"), strings.TrimPrefix(q.Path, "./")
	return EndsWith(a, b) || EndsWith(b, a)
}
