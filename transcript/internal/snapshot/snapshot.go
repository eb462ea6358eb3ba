// Package snapshot reads the output of Claude Code's /context command: the grid
// of versions 1.0 to 2.1.358, the Markdown form, and tables that people retype.
//
// Traps: colour codes can lose their escape byte, and bold, "[1m", then looks
// like the suffix of a model id. Detail sections list other "name: 640 tokens"
// rows, so rows are matched by label. The header may have scrolled away. In 2.0
// the header's total includes a buffer, which is why rows are added up instead.
package snapshot

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// categories are the labels of the content and buffer rows, as the client writes them.
var categories = []transcript.Row{
	{Label: "System prompt", Class: transcript.Content},
	{Label: "System tools", Class: transcript.Content},
	{Label: "MCP tools", Class: transcript.Content},
	{Label: "MCP server instructions", Class: transcript.Content},
	{Label: "Custom agents", Class: transcript.Content},
	{Label: "Memory files", Class: transcript.Content},
	{Label: "Skills", Class: transcript.Content},
	{Label: "Messages", Class: transcript.Content},
	{Label: "Autocompact buffer", Class: transcript.Buffer},
	{Label: "Compact buffer", Class: transcript.Buffer},
	{Label: "Reserved", Class: transcript.Buffer},
	{Label: "Free space", Class: transcript.Uncounted},
}

// maxLine is ten times the bytes in a row of the widest grid in full colour.
const maxLine = 8 << 10

const number = `-?\d+(?:[.,'’]\d+|[ \x{202f}]\d{3}\b)*(?: ?[km]\b)?`

var (
	escapeCode = regexp.MustCompile(`\x1b\[[0-9;:?]*[A-Za-z]`)
	bareCode   = regexp.MustCompile(`\[[0-9;]+m\]?`)
	decoration = strings.NewReplacer("⛁", " ", "⛀", " ", "⛶", " ", "⛝", " ", "⎿", " ", "\u00a0", " ", "*", "", "`", "",
		"│", " ", "├", " ", "└", " ", "─", " ", "\r", "")

	titleLine   = regexp.MustCompile(`(?i)^[#\s]*context usage\b`)
	headerLine  = regexp.MustCompile(`(?i)(?:^|[\s:])(` + number + `) ?/ ?(` + number + `)(?: tokens\b| ?\(|$)`)
	modelLine   = regexp.MustCompile(`(?i)^model: *(\S+)`)
	modelID     = regexp.MustCompile(`^[A-Za-z][\w.:/@-]*[-\d][\w.:/@-]*(?:\[1m\])?$`)
	rowLine     = regexp.MustCompile(`(?i)^[|•>\s-]*([a-zäé/][a-zäé/ ]*?) ?(\([^)]*\))?(?: *[:|;=,\t] *| +)[~<≈]? ?(` + number + `)(?:$|[ |;,(\t])`)
	totalLabel  = regexp.MustCompile(`(?i)^(total|totale?s|sum|summe|gesamt|used|total used|total tokens)$`)
	detailTitle = regexp.MustCompile(`(?i)^[A-Za-z ]+ · |^#+ .*(tools|agents|files|skills|commands)`)
	compaction  = regexp.MustCompile(`(?i)^[>❯] */(compact|clear)\b|conversation compacted`)
)

// Parse returns the snapshots in a text, in order. One that is printed twice in
// a row is returned once.
func Parse(text string) []transcript.Snapshot {
	var p parser
	for line := range strings.Lines(text) {
		if len(line) <= maxLine {
			p.line(clean(line))
		}
	}
	p.end()
	return p.done
}

func clean(line string) string {
	line = bareCode.ReplaceAllStringFunc(escapeCode.ReplaceAllString(line, ""), func(code string) string {
		if code == "[1m]" {
			return code
		}
		return code[strings.IndexByte(code, 'm')+1:]
	})
	return strings.TrimSpace(decoration.Replace(line))
}

type parser struct {
	done    []transcript.Snapshot
	current transcript.Snapshot
	spelled []string // the current snapshot's figures, as printed
	// model is a line that may be the id above a header.
	model     string
	titled    bool
	details   bool // past the categories
	foreign   bool // has a row that only another client prints
	compacted bool
	asked     bool // a /context command was seen since the last snapshot began
	repeat    bool // the current snapshot began without one
}

func (p *parser) line(line string) {
	switch {
	case line == "":
		return
	case compaction.MatchString(line):
		p.end()
		p.compacted = true
	case strings.HasSuffix(line, " /context"):
		p.end()
		p.asked = true
	case titleLine.MatchString(line):
		p.end()
		p.titled, p.repeat, p.asked = true, !p.asked && !strings.HasPrefix(line, "#"), false
	}
	if m := headerLine.FindStringSubmatchIndex(line); m != nil && strings.Contains(strings.ToLower(line), "tokens") {
		p.header(line[:m[2]], line[m[2]:m[3]], line[m[4]:m[5]])
	} else if m := modelLine.FindStringSubmatch(line); m != nil {
		p.model = m[1]
	} else if modelID.MatchString(line) {
		p.model = line
	} else if detailTitle.MatchString(line) {
		p.details = len(p.current.Rows) > 0
	} else if m := rowLine.FindStringSubmatch(line); m != nil {
		p.row(m[1], m[2], m[3])
	}
}

func (p *parser) header(before, total, window string) {
	model := p.model
	if p.current.Total != nil || len(p.current.Rows) > 0 {
		p.end()
	}
	if words := strings.Fields(strings.TrimRight(before, " ·•")); len(words) > 0 && modelID.MatchString(words[len(words)-1]) {
		model = words[len(words)-1]
	}
	p.current.Model, p.current.Total, p.current.Window = model, p.figure(total), p.figure(window)
}

func (p *parser) row(label, note, value string) {
	i := slices.IndexFunc(categories, func(c transcript.Row) bool { return strings.EqualFold(c.Label, label) })
	if i < 0 {
		p.foreign = p.foreign || strings.EqualFold(label, "System/Tools")
		if totalLabel.MatchString(label) && !p.details && !p.titled && p.current.Total == nil && len(p.current.Rows) > 0 {
			p.current.Total = p.figure(value)
		}
		return
	}
	row := categories[i]
	if strings.EqualFold(note, "(deferred)") {
		row.Label, row.Class = row.Label+" (deferred)", transcript.Uncounted
	}
	// A label that comes again starts a snapshot whose header has scrolled away.
	if slices.ContainsFunc(p.current.Rows, func(r transcript.Row) bool { return r.Label == row.Label }) {
		if p.details && i > 0 {
			return
		}
		p.end()
	}
	if figure := p.figure(value); figure != nil && !p.details {
		row.Printed = *figure
		p.current.Rows = append(p.current.Rows, row)
	}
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
	if !p.foreign && (len(s.Rows) > 1 || s.Total != nil && (p.titled || len(s.Rows) > 0 || s.Window != nil && s.Window.Step > 0)) {
		figures := []*transcript.Printed{s.Total}
		for i := range s.Rows {
			figures = append(figures, &s.Rows[i].Printed)
		}
		refineSteps(p.spelled, figures)
		s.Compacted, p.compacted = p.compacted, false
		if n := len(p.done); n == 0 || !p.repeat || !same(p.done[n-1], s) {
			p.done = append(p.done, s)
		}
	}
	*p = parser{done: p.done, compacted: p.compacted, asked: p.asked}
}

// same reports whether two snapshots show the same size.
func same(a, b transcript.Snapshot) bool {
	return a.Used() == b.Used() && (a.Total == nil) == (b.Total == nil) && (a.Total == nil || a.Total.Tokens == b.Total.Tokens)
}

// Row returns the row of a category that a client reported as an exact number.
func Row(label, kind string, tokens int64) transcript.Row {
	row := transcript.Row{Label: label, Class: transcript.Uncounted, Printed: transcript.Printed{Tokens: tokens}}
	switch kind {
	case "used":
		row.Class = transcript.Content
	case "buffer":
		row.Class = transcript.Buffer
	}
	return row
}
