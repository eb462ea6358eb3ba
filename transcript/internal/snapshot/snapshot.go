// Package snapshot reads the output of Claude Code's /context command: the grid
// of versions 1.0 to 2.1.358, the Markdown form, and tables that people retype.
//
// Traps: colour codes can lose their escape byte, and bold, "[1m", then looks
// like the suffix of a model id. Detail sections list other "name: 640 tokens"
// rows, so rows are matched by label. The header may have scrolled away. In 2.0
// the header's total includes a buffer, which is why rows are added up instead.
package snapshot

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/ctxstat/ctxstat/transcript"
)

const (
	// maxLine is ten times the bytes in a row of the widest grid in full colour.
	maxLine = 8 << 10
	// maxGap is how many other lines can part two rows: a wrapped share and a wrapped note.
	maxGap = 3
	// leastStray is the size from which an unknown row is taken for tokens, not for a numbered heading.
	leastStray = 100
)

const escape = `(?:\x1b|\^\[|␛|\\u001[bB]|\\x1[bB]|\\033|\\e)\[`

var (
	cursorRight = regexp.MustCompile(escape + `\d*C`) // a terminal's way to write spaces
	escapeCode  = regexp.MustCompile(escape + `[0-9;:?]*[A-Za-z]`)
	bareCode    = regexp.MustCompile(`\[[0-9;]+m\]?`)
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	decoration  = strings.NewReplacer("⛁", " ", "⛀", " ", "⛶", " ", "⛝", " ", "⎿", " ", "\u00a0", " ", "*", "", "`", "",
		"│", " ", "├", " ", "└", " ", "─", " ", "\ufe0e", "", "\ufe0f", "", "\u200b", "", "\ufeff", "", "\x00", "")

	titleLine   = regexp.MustCompile(`(?i)^[>#\s]*context usage\b`)
	headerLine  = regexp.MustCompile(`(?i)(?:^|[\s:])(` + number + `) */ *(` + number + `)(?: +tokens\b| *\(|$)`)
	modelLine   = regexp.MustCompile(`(?i)^[>\s-]*model: *(\S+)`)
	modelID     = regexp.MustCompile(`^[A-Za-z][\w.:/@-]*[-\d][\w.:/@-]*(?:\[1m\])?$`)
	detailTitle = regexp.MustCompile(`(?i)^[A-Za-z ]+ · \D|^[A-Za-z ]+ · \d+ (?:commands|skills)|^[> ]*#+ .*(?:tools|agents|files|skills|commands)`)
	compaction  = regexp.MustCompile(`(?i)^[>❯] */(?:compact|clear)\b|conversation compacted`)
	command     = regexp.MustCompile(`(?:^|[\s>❯"'])/context(?: all)?["']?$`)
)

// Parse returns the snapshots in a text, in order. One that is printed twice in
// a row is returned once.
func Parse(text string) []transcript.Snapshot {
	snapshots, _ := Read(text, "")
	return snapshots
}

// Read is Parse for text that a person may have retyped. Beside the snapshots it
// returns an error for the first row whose tokens they leave out.
func Read(text, name string) ([]transcript.Snapshot, error) {
	p := parser{reading: &reading{name: name}}
	if strings.Contains(text, `Usage\n\n`) { // copied out of a JSON string
		text = strings.ReplaceAll(text, `\n`, "\n")
	}
	for line := range strings.Lines(lineEnds.Replace(text)) {
		if p.number++; len(line) <= maxLine {
			p.line(clean(line))
		}
	}
	p.end()
	// Beside real output, a lone ratio is a status line or someone's remark.
	if len(p.sure) > 0 {
		return p.sure, p.err
	}
	return p.loose, p.err
}

func clean(line string) string {
	line = escapeCode.ReplaceAllString(cursorRight.ReplaceAllString(line, " "), "")
	line = bareCode.ReplaceAllStringFunc(line, func(code string) string {
		if code == "[1m]" {
			return code
		}
		return code[strings.IndexByte(code, 'm')+1:]
	})
	return strings.Trim(decoration.Replace(width.Fold.String(line)), " \n")
}

// A reading is what outlasts one snapshot.
type reading struct {
	name   string
	number int // of the current line
	// sure are the snapshots with a title, a command or rows, and loose the bare ratios.
	sure, loose []transcript.Snapshot
	err         error
	table       table
	compacted   bool
	asked       bool // a /context command was seen since the last snapshot began
}

// A parser holds the snapshot that is being read.
type parser struct {
	*reading
	current transcript.Snapshot
	spelled []string // its figures, as printed
	// model is a line that may be the id above a header.
	model   string
	titled  bool
	details bool // past the categories
	foreign bool // has a row that only another client prints
	repeat  bool // began without a /context command

	shape rune // of its rows
	gap   int  // lines since its last row
	// wrapped is a label whose figure may be on the next line.
	wrapped string
	// doubts are the lines beside its rows that look like rows, but gave none.
	doubts []doubt
}

type doubt struct {
	entry
	line    int
	between bool // no other line parts it from a row
}

func (p *parser) line(line string) {
	if strings.TrimSpace(line) == "" {
		return
	}
	if label := p.wrapped; label != "" {
		if p.wrapped = ""; figureIn(line) != "" {
			line = label + ": " + line
		}
	}
	switch {
	case compaction.MatchString(line):
		p.end()
		p.compacted = true
	case command.MatchString(line):
		p.end()
		p.asked = true
	case titleLine.MatchString(line):
		p.end()
		p.titled, p.repeat, p.asked = true, !p.asked && !strings.Contains(line, "#"), false
	}
	trimmed := strings.TrimSpace(line)
	m := headerLine.FindStringSubmatchIndex(trimmed)
	if m != nil && (strings.Contains(strings.ToLower(line), "tokens") || p.titled && p.current.Total == nil && p.current.Rows == nil) {
		p.header(trimmed[:m[2]], trimmed[m[2]:m[3]], trimmed[m[4]:m[5]])
	} else if m := modelLine.FindStringSubmatch(line); m != nil {
		p.model = m[1]
	} else if e, ok := p.table.entry(line); ok && p.entry(e) {
		return
	} else if modelID.MatchString(trimmed) {
		p.model = trimmed
	} else if detailTitle.MatchString(trimmed) {
		p.details = len(p.current.Rows) > 0
	}
	p.gap++
}

func (p *parser) header(before, total, window string) {
	model := p.model
	if p.current.Total != nil || len(p.current.Rows) > 0 {
		p.end()
	}
	p.doubts = nil
	if words := strings.Fields(strings.TrimRight(before, " ·•")); len(words) > 0 && modelID.MatchString(words[len(words)-1]) {
		model = words[len(words)-1]
	}
	p.current.Model, p.current.Total, p.current.Window = model, p.figure(total), p.figure(window)
}

// entry takes a line that has the shape of a row, and reports whether it was one.
func (p *parser) entry(e entry) bool {
	row, known := category(e.label)
	figure, _ := parseNumber(e.figure)
	switch {
	case known && e.figure != "":
		p.row(row, e)
		return true
	case p.details:
	case strings.EqualFold(e.label, "System/Tools"):
		p.foreign = true
	case totalLabel.MatchString(e.label):
		if e.figure != "" && p.current.Total == nil && (p.current.Rows != nil && p.gap <= maxGap || p.titled) {
			p.current.Total = p.figure(e.figure)
		}
	case known || figure.Tokens >= leastStray:
		p.doubts = append(p.doubts, doubt{e, p.number, p.gap == 0 && p.current.Rows != nil})
		if known && e.shape == ':' {
			p.wrapped = e.label
		}
		return p.gap == 0 && p.current.Rows != nil
	}
	return false
}

func (p *parser) row(row transcript.Row, e entry) {
	// A label that comes again, or far below, starts a snapshot whose header has scrolled away.
	again := p.has(row.Label)
	if p.details && (!again || row.Label != categories[0].Label) {
		return
	}
	if again || p.current.Rows != nil && p.gap > maxGap {
		p.end()
	}
	if p.titled && p.current.Rows == nil && p.current.Window == nil {
		p.current.Model = p.model
	}
	for i, line := len(p.doubts)-1, p.number-1; i >= 0 && p.doubts[i].line == line; i, line = i-1, line-1 {
		p.doubts[i].between = true
	}
	row.Printed, p.shape, p.gap = *p.figure(e.figure), e.shape, 0
	p.current.Rows = append(p.current.Rows, row)
}

func (p *parser) has(label string) bool {
	return slices.ContainsFunc(p.current.Rows, func(r transcript.Row) bool { return r.Label == label })
}

func (p *parser) figure(text string) *transcript.Printed {
	figure, ok := parseNumber(text)
	if !ok {
		return nil
	}
	p.spelled = append(p.spelled, text)
	return &figure
}

// end closes the current snapshot. A lone row or ratio in other text is not one.
func (p *parser) end() {
	s := p.current
	sure := len(s.Rows) > 1 || s.Total != nil && (p.titled || len(s.Rows) > 0 || p.asked && s.Window != nil)
	if !p.foreign && (sure || s.Total != nil && s.Window != nil && s.Window.Step > 0) {
		figures := []*transcript.Printed{s.Total}
		for i := range s.Rows {
			figures = append(figures, &s.Rows[i].Printed)
		}
		refineSteps(p.spelled, figures)
		s.Compacted = p.compacted
		if n := len(p.sure); !sure {
			p.loose = append(p.loose, s)
		} else if n == 0 || !p.repeat || s.Compacted || !same(p.sure[n-1], s) {
			p.sure, p.compacted, p.asked = append(p.sure, s), false, false
		}
	}
	if p.err == nil && !p.foreign {
		p.err = p.leftOut(sure)
	}
	*p = parser{reading: p.reading}
}

// leftOut returns an error for the first row of the current snapshot that could not be read.
func (p *parser) leftOut(isSnapshot bool) error {
	var unread []doubt
	for _, d := range p.doubts {
		row, known := category(d.label)
		beside := d.between && d.shape == p.shape
		switch {
		case known && row.Class == transcript.Content && !p.has(row.Label):
			if unread = append(unread, d); isSnapshot && beside || len(unread) > 1 && unread[len(unread)-2].line == d.line-1 && d.shape != ':' {
				return fmt.Errorf("%s:%d: the row %q has no single number of tokens; write one, like 947 or 13.4k, and put a second snapshot below the first",
					p.name, d.line, d.label)
			}
		case !known && isSnapshot && beside && p.current.Total == nil: // with a total, the rows are checked against that
			return fmt.Errorf("%s:%d: %q is not a category of /context; name it as the client does, such as \"System tools\", or remove the row",
				p.name, d.line, d.label)
		}
	}
	return nil
}

// same reports whether two snapshots show the same size.
func same(a, b transcript.Snapshot) bool {
	return a.Used() == b.Used() && (a.Total == nil) == (b.Total == nil) && (a.Total == nil || a.Total.Tokens == b.Total.Tokens)
}
