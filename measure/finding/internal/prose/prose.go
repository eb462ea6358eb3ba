// Package prose guesses which parts of a report in free-form English Markdown are findings.
//
// No single cue will do. Praise and maps of the code cite lines as findings do, and
// descriptions use words such as "fails" and "never". So the reader goes by context,
// as a person does who skims:
//
//	I reviewed the change.                     the report is a review
//
//	## Strengths                               nothing below this title counts
//	- The lock is held briefly (tx.go:40).
//
//	## Issues                                  what is below this title counts...
//	1. The error is dropped (tx.go:51).        a finding
//	2. The retry (tx.go:60): no change needed  ...unless it dismisses itself
//
//	## Summary
//	- Handle the dropped error at tx.go:51.    only repeats a finding
//
// It takes these steps:
//
//  1. It parses the report into an outline of sections, items, paragraphs and tables.
//     Bold lines and lines such as "Findings:" are titles too (outline.go, heading.go).
//  2. It tells from the first and last lines what kind of report this is: a review, an
//     account of finished work, or one that found nothing (report.go).
//  3. It walks the outline (walk.go). Each title says what its section holds: problems, a
//     summary, or nothing to act on (title.go). The titles above a node are its scope (scope.go).
//  4. An entry is a section, item or paragraph that may be a finding (form.go, entry.go).
//     Entries of one form that stand side by side are a series, and are judged together,
//     since an author does not mix findings with a map of the code in one list (series.go).
//     An author does withdraw single entries (wording.go).
//  5. It adds the rows of tables that say something new (table.go).
//
// The phrases that it knows are in vocabulary.go. All of this is a guess, and
// docs/findings.md says how good a one. A team that needs exact counts uses the
// contract, so a rule for one more layout is seldom worth its place here.
package prose

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
)

// Findings returns the findings of a report in order, each once.
// The report must have been through [markup.Tidy].
func Findings(report string) []statement.Statement {
	o := outlineOf(report)
	r := reader{outline: o, report: reportKindOf(o.lines), guessed: map[int]bool{}}
	r.walk(r.root, scope{})

	found := r.found
	if r.hasOwnList {
		// The author has said which the findings are, so our guesses elsewhere are not.
		found = slices.DeleteFunc(found, func(s statement.Statement) bool { return r.guessed[s.Line] })
	}
	found = append(found, onlyInTables(r.tables, found)...)
	if found == nil {
		found = r.fallback
	}
	if found == nil {
		found = r.wholeReport()
	}
	slices.SortStableFunc(found, func(a, b statement.Statement) int { return cmp.Compare(a.Line, b.Line) })
	return statement.Distinct(found)
}

// wholeReport returns the report itself as a finding, if it opens like "I found a bug"
// and cites some code. Such a report is a few paragraphs, with no list to take apart.
func (r *reader) wholeReport() []statement.Statement {
	if r.report.tellsOfWork || r.report.foundNothing || !r.root.opensWith(paragraphNode) {
		return nil
	}
	opening := openingWords(r.root.children[0].text)
	if !foundOne.AssertedIn(opening) || opening.Has("not", "didnt", "fixes", "fixed") {
		return nil
	}
	finding := r.statementOf(&entry{node: r.root}, scope{})
	if len(finding.Places) == 0 {
		return nil
	}
	return []statement.Statement{finding}
}
