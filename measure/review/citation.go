package review

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A State is the result of checking a citation.
type State string

// The states of a citation.
const (
	Matches   State = "matches"   // text that the finding quotes is on the cited line
	Near      State = "near"      // it is within nearLines of it
	Exists    State = "exists"    // the line exists; no quotation settles it
	False     State = "false"     // the file or line is absent from a complete source of that time
	Unchecked State = "unchecked" // there is no such source, or the name is ambiguous
)

// nearLines allows for models being a line or so off.
const nearLines = 3

// A Citation is a finding's pointer to some lines of a file.
type Citation struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	End   int    `json:"end,omitempty"` // of a range
	State State  `json:"state"`
	// FileLines is the length of the file, if that is what makes the citation false.
	FileLines int `json:"file_lines,omitempty"`
}

// String returns the citation as it is usually written.
func (c Citation) String() string {
	if c.End > c.Line {
		return fmt.Sprintf("%s:%d-%d", c.Path, c.Line, c.End)
	}
	return fmt.Sprintf("%s:%d", c.Path, c.Line)
}

func (c Citation) last() int { return max(c.Line, c.End) }

func (c Citation) overlaps(d Citation) bool {
	return c.Line <= d.last() && d.Line <= c.last() && (endsWith(c.Path, d.Path) || endsWith(d.Path, c.Path))
}

// endsWith reports whether name is a path or its last elements.
func endsWith(full, name string) bool {
	return strings.HasSuffix(full, name) && (len(full) == len(name) || full[len(full)-len(name)-1] == '/')
}

const (
	pathPattern  = `(?:https?://)?(?:[A-Za-z]:[\\/])?[\pL\d_./\\@~+-]*[\pL\d_]`
	rangePattern = `(\d{1,9})(?:[-–]L?(\d{1,9}))?`
)

var (
	// citationPattern has the groups path, line and end. The path is missing
	// where a following ":N" continues the citation before.
	citationPattern = regexp.MustCompile(`(?:(` + pathPattern + `)(?::L?|#L|` + "`?" + `(?:\*\*)?,? \(?(?:at |on |around )?~?[Ll]ines? ~?)|` + "`" + `:)` + rangePattern)
	// moreLines continues a citation: "a.go:12,40-44".
	moreLines = regexp.MustCompile(`^,(?:` + rangePattern + `\b| (\d{1,9})[-–](\d{1,9})\b)`)
	// notALine follows the number in a version, a tag or an address.
	notALine  = regexp.MustCompile(`^(?:\.\d|-?\pL|/)`)
	extended  = regexp.MustCompile(`\.(?:[a-z][a-z0-9]{0,9}|[RSC])$|(?:^|/)(?:[A-Z][a-z]+file|LICENSE|README)$`)
	hostName  = regexp.MustCompile(`^[\w.@-]+\.(?:com|org|net|io|dev|app|ai|co|edu|gov|local|internal|example|test|svc|cloud|lan)(?:/|$)`)
	githubRef = regexp.MustCompile(`^https://github\.com/[^/]+/[^/]+/blob/[^/]+/`)
	quotation = regexp.MustCompile("`([^`\n]{2,200})`|\"([^\"\n]{3,200})\"")
)

// maxCitations bounds the citations of one finding.
const maxCitations = 50

func findCitations(source string) []Citation { return citationsIn(withoutFences(source), maxCitations) }

func citationsIn(source string, most int) []Citation {
	if !strings.ContainsAny(source, "0123456789") {
		return nil
	}
	var found []Citation
	var file string
	add := func(line, end string) {
		c := Citation{Path: file, State: Unchecked}
		c.Line, _ = strconv.Atoi(line)
		if c.End, _ = strconv.Atoi(end); c.End <= c.Line {
			c.End = 0
		}
		// A link gives the same place twice, the second time in full.
		if i := slices.IndexFunc(found, func(d Citation) bool { return d.Line == c.Line && d.overlaps(c) }); i < 0 {
			found = append(found, c)
		} else if len(c.Path) > len(found[i].Path) {
			found[i].Path = c.Path
		}
	}
	for _, at := range citationPattern.FindAllStringSubmatchIndex(source, -1) {
		group := func(n int) string { return source[max(at[2*n], 0):max(at[2*n+1], 0)] }
		if at[2] >= 0 {
			file = fileName(group(1), strings.HasSuffix(source[:at[0]], "]("))
		}
		rest := source[at[1]:]
		if file == "" || notALine.MatchString(rest) || len(found) >= most {
			continue
		}
		add(group(2), group(3))
		for m := moreLines.FindStringSubmatch(rest); m != nil && len(found) < most; m = moreLines.FindStringSubmatch(rest) {
			add(m[1]+m[3], m[2]+m[4])
			rest = rest[len(m[0]):]
		}
	}
	return found
}

// fileName returns the path in what precedes a line number, or "" if that is a
// host, a URL or a plain word.
func fileName(text string, linked bool) string {
	if linked {
		text = githubRef.ReplaceAllString(text, "")
	}
	text = strings.ReplaceAll(text, `\`, "/")
	if strings.Contains(text, "//") || strings.Contains(text, "...") || hostName.MatchString(text) || !extended.MatchString(text) {
		return ""
	}
	return path.Clean(strings.TrimPrefix(text, "@"))
}

func findQuotes(source string) []string {
	var quotes []string
	for _, m := range quotation.FindAllStringSubmatch(source, maxCitations) {
		quotes = append(quotes, squeeze(strings.TrimSuffix(m[1]+m[2], "()")))
	}
	return slices.DeleteFunc(quotes, func(quote string) bool { return len(quote) < 2 })
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// An excerpt is the lines of a file that some source shows.
type excerpt struct {
	lines map[int]string
	// length is the file's number of lines, or -1 if the source is not complete.
	length int
}

// check settles a citation by an excerpt of its file, as far as that can.
func (e excerpt) check(c Citation, quotes []string) Citation {
	if e.length >= 0 && (c.Line < 1 || c.Line > e.length || c.End > e.length+nearLines) {
		c.State, c.FileLines = False, e.length
		return c
	}
	if _, shown := e.lines[c.Line]; shown || e.length >= 0 {
		c.State = Exists
	}
	for number, line := range e.lines {
		if number < c.Line-nearLines || number > c.last()+nearLines || c.State == Matches {
			continue
		}
		if line = squeeze(line); slices.ContainsFunc(quotes, func(quote string) bool { return strings.Contains(line, quote) }) {
			if c.State = Near; number >= c.Line && number <= c.last() {
				c.State = Matches
			}
		}
	}
	return c
}

// excerptOf returns the lines of a whole file that lie around a citation.
func excerptOf(text string, c Citation) excerpt {
	e := excerpt{lines: map[int]string{}}
	for line := range strings.Lines(text) {
		e.length++
		e.keep(c, e.length, line)
	}
	return e
}

func (e excerpt) keep(c Citation, number int, line string) {
	if number >= c.Line-nearLines && number <= c.last()+nearLines {
		e.lines[number] = line
	}
}
