package prose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

// columns is what the header of a table says about its rows.
type columns struct {
	severity int   // the index of that column, or -1
	verdicts []int // the indexes of those that can dismiss a row

	hasSubject     bool // such as "Issue"
	hasDescription bool
	listsFixes     bool
	isChecklist    bool // so its "Finding" is often that all is well
}

func (c columns) hasSeverity() bool { return c.severity >= 0 }

func columnsOf(table *node) columns {
	var headers []words.Words
	for _, cell := range table.cells {
		headers = append(headers, words.Of(cell))
	}
	subject := slices.IndexFunc(headers, subjectColumns.Opens)
	c := columns{
		severity:       slices.IndexFunc(headers, severityColumns.Opens),
		hasSubject:     subject >= 0,
		hasDescription: slices.ContainsFunc(headers, descriptionColumns.Opens),
		listsFixes:     slices.ContainsFunc(headers, fixedColumns.Opens),
		isChecklist:    slices.IndexFunc(headers, checkColumns.Opens) == 0,
	}
	for i, header := range headers {
		isStatus := statusColumns.Opens(header) || header.Has("status")
		isCurrent := !header.Opens("previous", "prior", "earlier", "old")
		if i == subject || i == c.severity || isStatus && isCurrent {
			c.verdicts = append(c.verdicts, i)
		}
	}
	return c
}

// readTable takes the rows of a table of findings as a summary, since reports often give both.
func (r *reader) readTable(table *node, s scope) {
	c := columnsOf(table)
	if !r.listsFindings(table, c, s) {
		return
	}
	rows := summary{length: len(table.children)}
	for _, row := range table.children {
		text, isFinding := c.findingText(row)
		if !isFinding {
			continue
		}
		finding := statement.New(text)
		finding.Line = row.first + 1
		if c.hasSeverity() && c.severity < len(row.cells) {
			finding.Severity = severity.In(words.Of(row.cells[c.severity]))
		}
		finding.Severity = cmp.Or(finding.Severity, s.severity)
		rows.findings = append(rows.findings, finding)
	}
	r.summaries = append(r.summaries, rows)
}

// listsFindings reports whether a table has a finding in each row.
func (r *reader) listsFindings(table *node, c columns, s scope) bool {
	onlySumsUp := s.kind == summarySection && r.found != nil && !c.hasSeverity()
	if r.holdsNothing(s) || c.listsFixes || onlySumsUp {
		return false
	}
	source := r.source(table)
	aboutCode := r.report.isReview || len(cite.InMarkdown(source)) > 0
	switch {
	case !aboutCode && !c.hasSeverity() && !complaints.In(ownWords(source)):
		return false
	case s.kind == problemSection && (c.hasSubject || c.hasDescription || !s.inKeyPoints):
		return true
	case c.hasSubject:
		return c.hasSeverity() || aboutCode || s.kind == ambiguousSection
	}
	return c.hasSeverity() && c.hasDescription && aboutCode
}

// findingText returns the cells of a row as one text, and whether that states a finding.
func (c columns) findingText(row *node) (string, bool) {
	var cells []string
	for _, cell := range row.cells {
		if isNumber := strings.Trim(cell, "*0123456789,#- ") == ""; !isNumber {
			cells = append(cells, cell)
		}
	}
	text := strings.Join(cells, " — ")
	w := ownWords(text)
	// So few words are the label of a count, as in "| Critical | 2 |".
	if w.Count() < 3 || w.Count() < 4 && len(cells) < 2 {
		return "", false
	}
	if dismissals.In(w) || c.approves(row) {
		return "", false
	}
	if c.isChecklist && !c.hasSeverity() {
		return text, complains(markup.WithoutCode(text))
	}
	return text, true
}

// approves reports whether a row's own verdict says that there is nothing to do.
func (c columns) approves(row *node) bool {
	for _, i := range c.verdicts {
		if i >= len(row.cells) {
			continue
		}
		verdict := words.Of(firstClause(markup.WithoutCode(row.cells[i])))
		if isApproval(verdict) || strings.Contains(row.cells[i], "✅") {
			return true
		}
	}
	return false
}
