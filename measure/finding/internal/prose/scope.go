package prose

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
)

// A scope is what the titles above a node say about it. Under "## Findings" and then
// "### Minor", an item is in a section of problems, and its severity is "minor".
type scope struct {
	kind     sectionKind
	severity string
	depth    int // how many titles stand above it; a sentence that leads in to a list is none
	// inOwnList says that some title announces all of the report's findings.
	inOwnList bool
	// inKeyPoints says that some title is like "Key findings", which need not be problems.
	inKeyPoints bool
}

// scopeBelow returns the scope below the title of n, which stands in outer.
func (r *reader) scopeBelow(n *node, outer scope) scope {
	title := openingWords(n.text)
	kind := sectionKindOf(n.text)
	namesAllFindings := nameOf(n.text).Opens("findings", "issues", "problems", "top") // and not "Minor findings"
	inner := scope{
		kind:        kind,
		severity:    cmp.Or(severity.In(title), outer.severity),
		depth:       outer.depth,
		inOwnList:   outer.inOwnList || kind.announcesFindings() && namesAllFindings,
		inKeyPoints: outer.inKeyPoints || title.Has("key"),
	}
	if n.level != levelLeadIn {
		inner.depth++
	}

	// What a title means depends on the report, and on the titles above it.
	afterFindings := r.found != nil
	hasHeadings := slices.ContainsFunc(n.children, (*node).isHeading)
	switch {
	// An account of fixes keeps the titles of the review that it answers.
	case r.report.tellsOfWork && kind != unknownSection && !stillOpenTitles.In(title):
		inner.kind = harmlessSection
	// "Suggested improvements" after the findings are their remedies, unless they cite code of their own.
	case kind == ambiguousSection && afterFindings && title.Opens("recommended", "suggested") && !cite.Any(r.source(n)):
		inner.kind = summarySection
	// The "Observations" of a review that found nothing are no findings.
	case kind == ambiguousSection && r.report.foundNothing:
		inner.kind = unknownSection
	// "Review summary", or a "Summary" with headings below it, is at first the title of the whole report.
	case kind == summarySection && !afterFindings && (reviewWords.In(title) || hasHeadings):
		inner.kind = unknownSection
	// The parts of a summary are summaries too, except for the first list of problems.
	case outer.kind == summarySection && kind != harmlessSection && (afterFindings || kind != problemSection):
		inner.kind = summarySection
	// A title that says nothing, such as "Parser", takes its meaning from the one above it.
	case kind == unknownSection:
		inner.kind = outer.kind
	}
	return inner
}
