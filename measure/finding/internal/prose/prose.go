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
//  3. It walks the outline. Each title says what its section holds: problems, a summary,
//     or nothing to act on (title.go). The titles above a node make up its scope (scope.go).
//  4. An entry is a section, item or paragraph that may be a finding (form.go, entry.go).
//     Sibling entries of one form are a series, and are judged together, by their scope
//     and by what most of them are like: an author does not mix findings with a map of
//     the code (series.go). An author does dismiss single entries (wording.go).
//  5. It adds what tables and summaries say that is not stated elsewhere (table.go, summary.go).
//
// The phrases that it knows are in vocabulary.go. The rules were fitted to real reports, and
// further fitting has not made them better on unseen ones; docs/findings.md has the figures.
package prose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
)

// Findings returns the findings of a report in order, each once.
// The report must have been through [markup.Tidy].
func Findings(report string) []statement.Statement {
	if !mayHoldFindings(report) {
		return nil
	}
	return findingsIn(outlineOf(report))
}

func findingsIn(o *outline) []statement.Statement {
	r := reader{outline: o, report: reportKindOf(o.lines), guessed: map[int]bool{}}
	r.walk(r.root, scope{})

	found := r.found
	if r.hasOwnList {
		found = slices.DeleteFunc(found, func(s statement.Statement) bool { return r.guessed[s.Line] })
	}
	found = append(found, onlyInSummaries(r.summaries, found)...)
	if found == nil {
		found = r.fallback
	}
	if found == nil && !r.report.tellsOfWork && !r.report.foundNothing {
		found = r.announcedParagraphs()
	}
	slices.SortStableFunc(found, func(a, b statement.Statement) int { return cmp.Compare(a.Line, b.Line) })
	return statement.Distinct(found)
}

// mayHoldFindings rules out, without parsing, text that has nothing that a finding could
// rest on: no list, table, title, citation or severity. Most answers are of that kind.
func mayHoldFindings(report string) bool {
	afterGap := true
	for line := range strings.Lines(report) {
		line = strings.TrimSpace(line)
		if line != "" && (hasMarkup(line) || severity.Opens(line) || mayBePlainTitle(line, afterGap)) {
			return true
		}
		afterGap = line == "" || markup.IsFence(line)
	}
	return cite.Any(report)
}

// hasMarkup reports whether a line may be part of a heading, list, quotation or table, or has a bold start.
func hasMarkup(line string) bool {
	afterNumber := strings.TrimLeft(line, "0123456789")
	isNumbered := afterNumber != line && markup.OpensWith(afterNumber, ".", ")")
	return isNumbered ||
		markup.OpensWith(line, "#", "*", "-", "+", ">", "=", "•", "|", ":") ||
		strings.Contains(markup.Clip(line, maxTag), "**")
}

// mayBePlainTitle reports whether a line without markup may be a title that says something, such as "Critical".
func mayBePlainTitle(line string, afterGap bool) bool {
	standsOut := afterGap || strings.HasSuffix(line, ":")
	return len(line) < maxTag && standsOut && sectionKindOf(line) != unknownSection
}
