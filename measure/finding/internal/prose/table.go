package prose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

// A findingTable is the findings in the rows of one table. They are kept apart until the
// end, since many reports give each finding twice: in full, and as a row of an overview.
type findingTable struct {
	findings []statement.Statement
	rows     int // findings or not
}

// readTable takes the rows of a table as findings, if its title or its header says that they are:
//
//	| Issue            | Severity | Status |
//	|------------------|----------|--------|
//	| The lock is lost | High     | Open   |    a finding
//	| A name is vague  | Low      | Fixed  |    none
func (r *reader) readTable(table *node, s scope) {
	column := func(names words.Lexicon) int {
		return slices.IndexFunc(table.cells, func(header string) bool { return names.Opens(words.Of(header)) })
	}
	severityAt := column(severityColumns)
	statusAt := column(statusColumns)
	aboutCode := r.report.isReview || cite.Any(r.source(table))
	// A list of tickets has a column of issues too, but is neither about code nor rated.
	namesProblems := s.kind == problemSection || column(subjectColumns) >= 0
	isRated := severityAt >= 0
	listsFindings := namesProblems && (aboutCode || isRated) || aboutCode && isRated && column(descriptionColumns) >= 0
	if !listsFindings || r.holdsNothing(s) {
		return
	}

	found := findingTable{rows: len(table.children)}
	for _, row := range table.children {
		text := rowText(row)
		w := ownWords(text)
		isCount := w.Count() < 3 // as in "| Critical | 2 |"
		if isCount || dismissals.In(w) || isApproval(row.cell(statusAt)) || isApproval(row.cell(severityAt)) {
			continue
		}
		finding := statement.New(text)
		finding.Line = row.first + 1
		finding.Severity = cmp.Or(severity.In(words.Of(row.cell(severityAt))), finding.Severity, s.severity)
		found.findings = append(found.findings, finding)
	}
	r.tables = append(r.tables, found)
}

// cell returns the text of a row in a column, or "" if there is no such column.
func (n *node) cell(column int) string {
	if column < 0 || column >= len(n.cells) {
		return ""
	}
	return n.cells[column]
}

// rowText returns the cells of a row as one text, without those that hold only a number.
func rowText(row *node) string {
	isNumber := func(cell string) bool { return strings.Trim(cell, "*0123456789,#- ") == "" }
	return strings.Join(slices.DeleteFunc(slices.Clone(row.cells), isNumber), " — ")
}

// onlyInTables returns the findings of those tables that are no overview of the findings stated in full.
// An overview rewords too freely for every repeat to be seen. So a table is taken for one
// if it has a row for each stated finding, or has fewer rows and is seen to repeat one.
func onlyInTables(tables []findingTable, stated []statement.Statement) []statement.Statement {
	var index statement.Index
	for _, finding := range stated {
		index.Add(statement.FingerprintOf(finding))
	}
	isRepeat := func(finding statement.Statement) bool {
		_, repeated := index.Find(statement.FingerprintOf(finding), len(stated))
		return repeated
	}
	var added []statement.Statement
	for _, table := range tables {
		isOverview := table.rows == len(stated) || table.rows < len(stated) && slices.ContainsFunc(table.findings, isRepeat)
		if !isOverview {
			added = append(added, slices.DeleteFunc(table.findings, isRepeat)...)
		}
	}
	return added
}
