package repo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/list"
)

// A draft is a commit with some of its files being rewritten.
type draft struct {
	commit string
	modes  map[string]string // of all its files, as Git writes them; "0" takes one out
	files  map[string][]line
}

// A line keeps the bugs that lie in it, so that they move with it as other lines go.
type line struct {
	text string
	bugs []*Fix
}

func linesOf(texts []string, bugs []*Fix) []line {
	return list.Map(texts, func(text string) line { return line{text: text, bugs: bugs} })
}

func textsOf(lines []line) []string { return list.Map(lines, func(l line) string { return l.text }) }

// A replacement puts other lines in place of an edit's, where they were found.
type replacement struct {
	edit
	from int
	by   []string
	bug  *Fix // that the lines then hold, if any
}

// takeBack undoes the fixes' edits to the program.
func (d *draft) takeBack(fixes []*Fix) error {
	var all []replacement
	for _, f := range fixes {
		for _, e := range f.code {
			from, found := e.find(textsOf(d.files[e.path]), 1)
			r := replacement{edit: e, from: from, by: e.old}
			if !found || slices.ContainsFunc(all, r.overlaps) {
				return fmt.Errorf("the lines of the fix %.10s have changed since, so it cannot be taken back; choose an earlier commit", f.ID)
			}
			if e.isPlace {
				r.bug = f
			}
			all = append(all, r)
		}
	}
	d.replace(all)
	return nil
}

func (r replacement) overlaps(other replacement) bool {
	return r.path == other.path && r.from <= other.from+len(other.new) && other.from <= r.from+len(r.new)
}

// dropComments leaves the fixes' code in place without its comments, which a diff would show being deleted.
func (d *draft) dropComments(fixes []*Fix) {
	for _, f := range fixes {
		d.replaceWhereFound(f.code, 1, func(e edit) []string { return e.bare })
	}
}

func (d *draft) replaceWhereFound(edits []edit, leastContext int, by func(edit) []string) {
	var all []replacement
	for _, e := range edits {
		from, found := e.find(textsOf(d.files[e.path]), leastContext)
		if r := (replacement{edit: e, from: from, by: by(e)}); found && !slices.ContainsFunc(all, r.overlaps) {
			all = append(all, r)
		}
	}
	d.replace(all)
}

// replace makes replacements that do not overlap, the last first, so that the others stay where they were found.
func (d *draft) replace(all []replacement) {
	slices.SortFunc(all, func(a, b replacement) int { return b.from - a.from })
	for _, r := range all {
		lines := slices.Replace(d.files[r.path], r.from, r.from+len(r.new), linesOf(r.by, nil)...)
		if r.bug != nil {
			place := placeOf(r.path, r.from, len(r.by))
			for i := place.Line - 1; i < min(place.End, len(lines)); i++ {
				lines[i].bugs = append(lines[i].bugs, r.bug)
			}
		}
		d.files[r.path] = lines
	}
}

// hide takes out whatever tells of the fixes. Most patches of tests and docs no longer apply, and comments
// get copied to other files, so tests also go by their names, and prose by its text.
func (d *draft) hide(fixes []*Fix) {
	for _, f := range fixes {
		d.replaceWhereFound(f.others, 0, func(e edit) []string { return e.old })
		for _, path := range f.made {
			d.modes[path] = "0"
		}
		for path, lines := range d.files {
			d.files[path] = withoutTells(path, withoutTests(lines, f.tests), f.tells)
			if changelog.MatchString(path) {
				d.files[path] = nil
			}
		}
	}
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func withoutTests(lines []line, declarations []string) []line {
	for {
		declared := slices.IndexFunc(lines, func(l line) bool { return containsAny(l.text, declarations) })
		if declared < 0 {
			return lines
		}
		from, to := blockAround(textsOf(lines), declared)
		lines = slices.Delete(lines, from, to)
	}
}

func withoutTells(path string, lines []line, tells []string) (kept []line) {
	for i, code := range codeOf(path, textsOf(lines)) {
		l := lines[i]
		if prose := l.text[len(code):]; containsAny(prose, tells) {
			l.text = code + docstringEnds(prose)
			if isBlank(l.text) && l.bugs == nil {
				continue
			}
		}
		kept = append(kept, l)
	}
	return kept
}

// placesOf returns the lines of a fix's bug.
func (d *draft) placesOf(fix *Fix) (places []finding.Citation) {
	for _, path := range slices.Sorted(maps.Keys(d.files)) {
		for i, l := range d.files[path] {
			last := len(places) - 1
			switch {
			case !slices.Contains(l.bugs, fix):
			case last >= 0 && places[last].Path == path && places[last].End == i:
				places[last].End++
			default:
				places = append(places, placeOf(path, i, 1))
			}
		}
	}
	return places
}
