package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// The headers of a table that has a finding in each row.
var (
	subjectColumns  = lexiconOf(`issue, issues, finding, findings, problem, concern, bug, gap, defect, vulnerability, suggestion, risk`)
	wordingColumns  = lexiconOf(`title, description, summary, detail*, comment, what, item, note*`)
	severityColumns = lexiconOf(`severity, priority, sev, level`)
	statusColumns   = lexiconOf(`status, resolution, result, verdict, outcome, action, recommendation, assessment`)
	fixedColumns    = lexiconOf(`fixed, fix applied, resolved, change made, what changed, before`)

	// findingID is a report's own name for a finding, such as HIGH-01.
	findingID = regexp.MustCompile(`\b[A-Z]+-\d+\b`)
)

type tableFindings struct {
	rows  []Finding
	total int // rows of any kind
}

// added returns the rows that say more than the findings that stand in full. A
// table that is no longer than those is their summary.
func (t tableFindings) added(stated []Finding) []Finding {
	gists := make([]gist, len(stated))
	for i, f := range stated {
		gists[i] = gistOf(f)
	}
	rows := slices.DeleteFunc(slices.Clone(t.rows), func(row Finding) bool {
		g, id := gistOf(row), findingID.FindString(row.Text)
		return slices.ContainsFunc(gists, func(other gist) bool { return same(g, other) }) ||
			id != "" && slices.ContainsFunc(stated, func(f Finding) bool { return strings.HasPrefix(f.Text, id) })
	})
	if t.total <= len(stated) && len(rows) < len(t.rows) || t.total == len(stated) {
		return nil
	}
	return rows
}

func (r *proseReader) table(n *node, s scope) {
	column := func(names lexicon) int {
		return slices.IndexFunc(n.cells, func(header string) bool { return wordsOf(header).opens(names) })
	}
	subject, severity, status := column(subjectColumns), column(severityColumns), column(statusColumns)
	switch {
	case s.stance == cleared || r.fixes && s.stance != problems || column(fixedColumns) >= 0:
		return
	case s.stance == problems && (subject >= 0 || column(wordingColumns) >= 0 || !s.summary):
	case subject >= 0 && (severity >= 0 || r.review || s.stance == possible):
	case severity >= 0 && column(wordingColumns) >= 0 && r.review:
	default:
		return
	}
	t := tableFindings{total: len(n.children)}
	for _, row := range n.children {
		cells := slices.DeleteFunc(slices.Clone(row.cells), func(cell string) bool { return strings.Trim(cell, "*0123456789,#- ") == "" })
		text := strings.Join(cells, " — ")
		if len(cells) < 2 && wordsOf(text).count() < 4 || wordsOf(text).count() < 3 || wordsOf(text).has(dismissals) || clears(row, status) || clears(row, subject) {
			continue // a tally, or a row that its own verdict clears
		}
		f := NewFinding(text)
		if f.Line = row.first + 1; severity >= 0 && severity < len(row.cells) {
			f.Severity = severityIn(wordsOf(row.cells[severity]))
		}
		f.Severity = cmp.Or(f.Severity, s.severity)
		t.rows = append(t.rows, f)
	}
	r.tables = append(r.tables, t)
}

func clears(row *node, column int) bool {
	return column >= 0 && column < len(row.cells) && (wordsOf(row.cells[column]).opens(clearances) || strings.Contains(row.cells[column], "✅"))
}
