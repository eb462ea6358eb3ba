package prose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

// A scope is what the titles above a node say about it.
type scope struct {
	kind     sectionKind
	severity string // as under "Minor issues"
	depth    int    // of titled sections; a sentence that leads in to a list is no title

	inKeyPoints bool // some title promises the key points, which need not be problems
	inOwnList   bool // some title announces all the findings, of any severity and topic
	inAdvice    bool // the nearest title promises recommendations
	mixedTitle  bool // the nearest title names two things, as "Limits and warnings" does
}

// scopeBelow returns the scope below the title of n, which stands in outer.
func (r *reader) scopeBelow(n *node, outer scope) scope {
	title := openingWords(n.text)
	kind := sectionKindOf(n.text)
	inner := scope{
		kind:        kind,
		severity:    cmp.Or(severity.In(title), outer.severity),
		depth:       outer.depth,
		inKeyPoints: outer.inKeyPoints || title.Has("summary", "key"),
		inOwnList:   outer.inOwnList || kind.announcesFindings() && namesAllFindings(nameOf(n.text)),
		inAdvice:    title.Has("recommendations"),
		mixedTitle:  (title.Has("and") || strings.Contains(n.text, " & ")) && !isCategory(title),
	}
	if n.level != levelLeadIn {
		inner.depth++
	}

	// What a title means depends on the report, and on the titles above it.
	afterFindings := r.found != nil
	switch {
	// An account of fixes keeps the titles of the review that it answers.
	case r.report.tellsOfWork && kind != unknownSection && !stillOpenTitles.In(title):
		inner.kind = harmlessSection
	case kind == ambiguousSection && afterFindings && r.onlyAdvises(n, title):
		inner.kind = summarySection
	case kind == ambiguousSection && r.report.foundNothing:
		inner.kind = unknownSection
	case kind == summarySection && !afterFindings && titlesWholeReport(n, title):
		inner.kind = unknownSection
		inner.inKeyPoints = outer.inKeyPoints
	// The parts of a summary are summaries too, except for the first list of problems.
	case outer.kind == summarySection && kind != harmlessSection && (afterFindings || kind != problemSection):
		inner.kind = summarySection
		inner.inAdvice = outer.inAdvice
	case kind == unknownSection && outer.kind == unknownSection && r.report.mayFindFault() && namesFault(n):
		inner.kind = ambiguousSection
	// A title that says less than the one above it takes its meaning from that.
	case kind == unknownSection, kind == ambiguousSection && outer.kind == problemSection:
		inner.kind = outer.kind
	}
	return inner
}

// onlyAdvises reports whether a section such as "Suggested improvements" points to no code of its own.
func (r *reader) onlyAdvises(n *node, title words.Words) bool {
	return title.Opens("recommended", "suggested") && !cite.Any(r.source(n))
}

// titlesWholeReport reports whether a title such as "Review summary" is that of the
// whole report, and so says nothing of its parts.
func titlesWholeReport(n *node, title words.Words) bool {
	if slices.ContainsFunc(n.children, (*node).isHeading) && !title.Has("recommendations") {
		return true
	}
	return reviewWords.In(title) && !title.Has("verdict")
}

// namesAllFindings reports whether a title is "Findings" or the like, and not "Minor findings".
func namesAllFindings(name words.Words) bool {
	return name.Opens("findings", "issues", "problems", "review findings", "code review findings") ||
		name.Opens("top") && pluralProblems.In(name)
}

// namesFault reports whether a title is a kind of fault, such as "Redundant state".
func namesFault(n *node) bool {
	const maxWords = 3
	name := nameOf(n.text)
	if n.level <= 1 || name.Count() > maxWords {
		return false
	}
	return complaints.Opens(name) && !name.Opens("fix", "failure", "failures", "recommended", "suggested")
}
