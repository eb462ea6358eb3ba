package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

const (
	// maxGap is how many other lines can part two rows: a wrapped share and a wrapped note.
	maxGap = 3
	// minUnknownRow is the figure from which a line with an unknown label is taken
	// for a row of tokens, not for a numbered heading.
	minUnknownRow = 100
)

// The lines that end a snapshot.
var (
	// titleLine matches "Context Usage" and "## Context Usage".
	titleLine = lazyRegexp(`(?i)^[>#\s]*context usage\b`)
	// commandLine matches "> /context" and `claude -p "/context"`.
	commandLine = lazyRegexp(`(?:^|[\s>❯"'])/context(?: all)?["']?$`)
	// compactionLine matches "> /compact", "> /clear" and the client's notice of a compaction.
	compactionLine = lazyRegexp(`(?i)^[>❯] */(?:compact|clear)\b|conversation compacted`)
)

// The lines of a snapshot, other than its rows.
var (
	// headerLine matches "13.4k/200k tokens (7%)", and captures the total and the window.
	headerLine = lazyRegexp(`(?i)(?:^|[\s:])(` + number + `) */ *(` + number + `)(?: +tokens\b| *\(|$)`)
	// modelLine matches "Model: <id>", and captures the id.
	modelLine = lazyRegexp(`(?i)^[>\s-]*model: *(\S+)`)
	// modelID matches a word with a hyphen or a digit in it.
	modelID = lazyRegexp(`^[A-Za-z][\w.:/@-]*[-\d][\w.:/@-]*(?:\[1m\])?$`)
	// detailTitle matches "MCP tools · /mcp" and "### MCP Tools".
	detailTitle = lazyRegexp(`(?i)^[A-Za-z ]+ · \D` +
		`|^[A-Za-z ]+ · \d+ (?:commands|skills)` +
		`|^[> ]*#+ .*(?:tools|agents|files|skills|commands)`)
	// totalLabel matches what people call the last row of a table.
	totalLabel = lazyRegexp(
		`(?i)^(?:totale?s?|sum|summe|gesamt|used|total used|total tokens|tokens)(?: ?\(.*\))?:?$`)
)

// A parser finds the snapshots in a text, line by line. Nothing marks the end of
// one, so it is a draft until the next one begins.
type parser struct {
	draft

	name       string
	lineNumber int
	table      table
	compacted  bool // since the last snapshot
	sawCommand bool // a /context command was seen since the last snapshot began

	snapshots   []transcript.Snapshot // those with a title, a command or rows
	loneHeaders []transcript.Snapshot // those with nothing but a header
	err         error
}

// A draft is what has been read of one snapshot.
type draft struct {
	current transcript.Snapshot
	spelled []string // its figures, as printed
	model   string   // the latest line that may be its model's id

	titled      bool
	inDetails   bool // past its categories, in the lists of single tools and files
	otherClient bool // it has a row that only another client prints
	mayRepeat   bool // it began without a command, so the terminal may have drawn the last one again

	separator    rune   // of its rows
	gap          int    // how many lines have come since its last row
	wrappedLabel string // a label whose figure may be on the next line
	unread       []unreadRow
}

// An unreadRow is a line that looks like a row, but has an unknown label or no
// single figure.
type unreadRow struct {
	entry
	lineNumber int
	touchesRow bool // only other such lines part it from a row
}

func (d *draft) hasRows() bool { return len(d.current.Rows) > 0 }

func (d *draft) hasRow(label string) bool {
	return slices.ContainsFunc(d.current.Rows, func(row transcript.Row) bool { return row.Label == label })
}

// line reads a line that has been cleaned.
func (p *parser) line(line string) {
	if strings.TrimSpace(line) == "" {
		return
	}
	if p.wrappedLabel != "" && figureIn(line) != "" {
		line = p.wrappedLabel + ": " + line
	}
	p.wrappedLabel = ""

	switch {
	case compactionLine().MatchString(line):
		p.endDraft()
		p.compacted = true
	case commandLine().MatchString(line):
		p.endDraft()
		p.sawCommand = true
	case titleLine().MatchString(line):
		p.endDraft()
		p.titled = true
		isMarkdown := strings.Contains(line, "#")
		p.mayRepeat = !p.sawCommand && !isMarkdown
		p.sawCommand = false
	}
	// The same line may hold more: a title can have the header beside it.
	amongRows := p.content(line)
	if !amongRows {
		p.gap++
	}
}

// content adds what a line holds to the draft, and reports whether the line is
// part of its run of rows.
func (p *parser) content(line string) (amongRows bool) {
	trimmed := strings.TrimSpace(line)
	if m := headerLine().FindStringSubmatchIndex(trimmed); m != nil {
		// Any "a/b" would match, so it takes the unit or the place below a title.
		belowTitle := p.titled && p.current.Total == nil && !p.hasRows()
		if belowTitle || strings.Contains(strings.ToLower(line), "tokens") {
			p.header(trimmed[:m[2]], trimmed[m[2]:m[3]], trimmed[m[4]:m[5]])
			return false
		}
	}
	if m := modelLine().FindStringSubmatch(line); m != nil {
		p.model = m[1]
		return false
	}
	if e, ok := p.table.entry(line); ok {
		amongRows = p.addEntry(e)
	}
	switch {
	case amongRows:
		return true
	case modelID().MatchString(trimmed):
		p.model = trimmed
	case detailTitle().MatchString(trimmed):
		p.inDetails = p.hasRows()
	}
	return false
}

// header reads the figures of a header. before is the text to their left, which
// may end in the model's id.
func (p *parser) header(before, total, window string) {
	model := p.model
	words := strings.Fields(strings.TrimRight(before, " ·•"))
	if len(words) > 0 && modelID().MatchString(words[len(words)-1]) {
		model = words[len(words)-1]
	}
	if p.current.Total != nil || p.hasRows() {
		p.endDraft()
	}
	p.unread = nil // rows do not stand above their header
	p.current.Model = model
	p.current.Total = p.readFigure(total)
	p.current.Window = p.readFigure(window)
}

// addEntry takes a line that has the shape of a row, and reports whether it is
// part of the draft's run of rows.
func (p *parser) addEntry(e entry) (amongRows bool) {
	row, known := category(e.label)
	figure, _ := parseNumber(e.figure)
	switch {
	case known && e.figure != "":
		p.addRow(row, e)
		return true
	case p.inDetails:
		// A single tool or file.
	case strings.EqualFold(e.label, "System/Tools"):
		p.otherClient = true
	case totalLabel().MatchString(e.label):
		belongs := p.titled || (p.hasRows() && p.gap <= maxGap)
		if belongs && e.figure != "" && p.current.Total == nil {
			p.current.Total = p.readFigure(e.figure)
		}
	case known || figure.Tokens >= minUnknownRow:
		followsRow := p.hasRows() && p.gap == 0
		p.unread = append(p.unread, unreadRow{entry: e, lineNumber: p.lineNumber, touchesRow: followsRow})
		if known && e.separator == ':' {
			p.wrappedLabel = e.label
		}
		return followsRow
	}
	return false
}

// addRow adds the row of a known category, with the figure of its entry.
func (p *parser) addRow(row transcript.Row, e entry) {
	again := p.hasRow(row.Label)
	// The details reuse some labels. Only the first category, met again, ends them.
	startsOver := again && row.Label == categories[0].Label
	if p.inDetails && !startsOver {
		return
	}
	// A label that comes again, or far below, starts a snapshot whose header has scrolled away.
	if again || (p.hasRows() && p.gap > maxGap) {
		p.endDraft()
	}
	// No header has come to take the model's id.
	if p.titled && !p.hasRows() && p.current.Window == nil {
		p.current.Model = p.model
	}
	above := p.lineNumber - 1
	for i := len(p.unread) - 1; i >= 0 && p.unread[i].lineNumber == above; i-- {
		p.unread[i].touchesRow = true
		above--
	}
	row.Printed = *p.readFigure(e.figure)
	p.current.Rows = append(p.current.Rows, row)
	p.separator = e.separator
	p.gap = 0
}

// readFigure returns the value of a figure, or nil, and keeps its spelling.
func (d *draft) readFigure(text string) *transcript.Printed {
	figure, ok := parseNumber(text)
	if !ok {
		return nil
	}
	d.spelled = append(d.spelled, text)
	return &figure
}

// endDraft keeps the draft if it amounts to a snapshot, and starts a new one.
func (p *parser) endDraft() {
	if p.otherClient {
		p.draft = draft{}
		return
	}
	isSnapshot := p.isSnapshot()
	// A real window is a round figure such as 200k, unlike the 40 of "12/40 tokens".
	isHeader := p.current.Total != nil && p.current.Window != nil && p.current.Window.Step > 0
	switch {
	case isSnapshot:
		p.addSnapshot(p.finished())
	case isHeader:
		p.loneHeaders = append(p.loneHeaders, p.finished())
	}
	if p.err == nil {
		p.err = p.unreadError(isSnapshot)
	}
	p.draft = draft{}
}

// isSnapshot reports whether the draft has two signs of being a snapshot. A
// lone row or header can turn up in any text.
func (p *parser) isSnapshot() bool {
	if len(p.current.Rows) > 1 {
		return true
	}
	if p.current.Total == nil {
		return false
	}
	answersCommand := p.sawCommand && p.current.Window != nil
	return p.titled || p.hasRows() || answersCommand
}

// finished returns the snapshot of a draft whose figures are all known.
func (p *parser) finished() transcript.Snapshot {
	s := p.current
	figures := []*transcript.Printed{s.Total}
	for i := range s.Rows {
		figures = append(figures, &s.Rows[i].Printed)
	}
	refineSteps(p.spelled, figures)
	s.Compacted = p.compacted
	return s
}

// addSnapshot adds a snapshot, unless it is only the last one drawn again.
func (p *parser) addSnapshot(s transcript.Snapshot) {
	n := len(p.snapshots)
	if n > 0 && p.mayRepeat && !s.Compacted && sameSize(p.snapshots[n-1], s) {
		return
	}
	p.snapshots = append(p.snapshots, s)
	p.compacted = false
	p.sawCommand = false
}

// sameSize reports whether two snapshots agree in their content and their total.
func sameSize(a, b transcript.Snapshot) bool {
	if a.Used() != b.Used() {
		return false
	}
	if a.Total == nil || b.Total == nil {
		return a.Total == nil && b.Total == nil
	}
	return a.Total.Tokens == b.Total.Tokens
}

// unreadError returns an error for the first unread row whose tokens the draft
// would silently lack, or nil.
func (p *parser) unreadError(isSnapshot bool) error {
	lastMissing := -1 // the line of the latest content row without a figure
	for _, u := range p.unread {
		row, known := category(u.label)
		amongRows := isSnapshot && u.touchesRow && u.separator == p.separator
		switch {
		case known && row.Class == transcript.Content && !p.hasRow(row.Label):
			// Two in a row make a table even if no row could be read, as when it has
			// a column for each of two snapshots.
			inTable := u.lineNumber == lastMissing+1 && u.separator != ':'
			if amongRows || inTable {
				return fmt.Errorf("%s:%d: the row %q has no single number of tokens; "+
					"write one, like 947 or 13.4k, and put a second snapshot below the first",
					p.name, u.lineNumber, u.label)
			}
			lastMissing = u.lineNumber
		case !known && amongRows && p.current.Total == nil: // with a total, the rows are checked against that
			return fmt.Errorf("%s:%d: %q is not a category of /context; "+
				"name it as the client does, such as \"System tools\", or remove the row",
				p.name, u.lineNumber, u.label)
		}
	}
	return nil
}
