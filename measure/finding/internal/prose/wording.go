package prose

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// readWording notes what an entry's own words say of it. Inline code is left out,
// since a function named `fail` is no complaint.
func (e *entry) readWording() {
	text := ownText(e.source)
	opening := clauses(markup.WithoutCode(e.bareTitle))
	opening = opening[:min(len(opening), 2)] // a subject, and what is first said of it

	all := words.Of(text)
	e.complains = complaints.AssertedIn(all) || opensAny(requests, clauses(text))
	e.done = opensAny(workVerbs, opening)
	onlyPraises := !e.complains && !e.tagged && !e.hasFindingFields && praise.In(all)
	isTicked := markup.OpensWith(e.bareTitle, "✅", "✓") || strings.HasSuffix(e.bareTitle, "✅") || strings.HasSuffix(e.bareTitle, "✓")
	e.dismissed = e.dismissed || onlyPraises || isTicked || e.dismissesItself(opening, lastSentence(text))
}

// tally matches what a line of counts says after its label: "Critical: 2", "Tests: 2 skipped".
var tally = lazy.Regexp(`^\d+(?: \w+){0,3}\.?$`)

// dismissesItself reports whether an entry says that it is no problem, in its opening
// clauses or in its last sentence. Reviewers often list what they looked into and cleared:
//
//	The retry loop: false positive, the caller has a bound.
//	The buffer is copied once. Not worth changing.
func (e *entry) dismissesItself(opening []string, closing string) bool {
	// A last sentence such as "Fine, but consider a test" takes an approval back.
	if words.Of(closing).Has("but", "or", "if", "otherwise", "should", "consider", "though", "unless", "causes") {
		return nothingFound.Opens(words.Of(opening[0]))
	}
	if len(opening) == 2 && !e.cites && tally().MatchString(opening[1]) {
		return true
	}
	// Under a heading, the verdict comes at the start of the text.
	if e.kind == sectionNode && e.opensWith(paragraphNode) {
		opening = append(opening, firstClause(ownText(e.children[0].text)))
	}
	for _, clause := range opening {
		w := words.Of(clause)
		if e.cites && w.Opens("no") && !faults.In(w) {
			continue // something is missing there, as in "No regression test for a.go:3"
		}
		approves := approvals.Opens(w) && (w.Count() == 1 || !e.complains)
		if approves || nothingFound.Opens(w) || dismissals.In(w) {
			return true
		}
	}
	ending := clauses(closing)
	verdict := markup.WithoutAsides(ending[len(ending)-1]) // as in "It is copied once — fine."
	return dismissals.In(words.Of(closing)) || words.Of(verdict).Count() <= 2 && isApproval(verdict)
}

// isApproval reports whether a verdict, such as "Fine" or "No issues", says that there is nothing to do.
func isApproval(text string) bool {
	verdict := words.Of(firstClause(text))
	if nothingFound.Opens(verdict) || dismissals.In(verdict) {
		return true
	}
	// "Pass" approves, and "pass the context" gives an order.
	mayBeOrder := verdict.Opens("keep", "skip", "pass", "clean", "correct")
	return approvals.Opens(verdict) && (verdict.Count() == 1 || !mayBeOrder)
}
