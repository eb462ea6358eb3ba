package prose

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// A wording is what an entry's own words say of it.
type wording struct {
	complains bool // something is wrong, or should change
	dismissed bool // it is not a problem after all
	done      bool // it opens by telling of a change that was made
}

// wording reads the whole of an entry. Most entries of most reports never need that.
func (e *entry) wording() wording {
	if e.cachedWording != nil {
		return *e.cachedWording
	}
	text := ownText(e.source)
	title := markup.WithoutAsides(markup.WithoutCode(e.bareTitle))
	w := wording{complains: complains(text), done: opensClause(workVerbs, title, 2)}
	mayOnlyPraise := !w.complains && !e.tagged && !e.hasFindingFields
	w.dismissed = e.raisesNothing ||
		e.dismissesItself(text, w.complains) ||
		mayOnlyPraise && praise.In(words.Of(text))
	e.cachedWording = &w
	return w
}

// complains reports whether a text says that something is wrong, or asks for a change.
func complains(text string) bool {
	return complaints.AssertedIn(words.Of(text)) || opensClause(requests, text, allClauses)
}

// isApproval reports whether a verdict, such as "Fine" or "No issues", says that there is nothing to do.
func isApproval(verdict words.Words) bool {
	if nothingFound.Opens(verdict) || dismissals.In(verdict) {
		return true
	}
	if !approvals.Opens(verdict) {
		return false
	}
	// "Pass" approves, and "pass the context" gives an order.
	mayBeOrder := verdict.Opens("keep", "skip", "pass", "clean", "correct")
	return verdict.Count() == 1 || !mayBeOrder && !complaints.In(verdict)
}

// fieldDismisses reports whether the value of a field such as "Verdict:" approves without reservation.
func fieldDismisses(value string) bool {
	value = markup.WithoutCode(value)
	all := words.Of(value)
	approves := isApproval(all) || isApproval(words.Of(firstClause(value)))
	return approves && !all.Has("but", "or", "if", "unless", "cause", "causes")
}

// tally is all that a line of counts says after its label: "Critical: 2".
var tally = lazy.Regexp(`^\d+(?: \w+){0,3}\.?$`)

// dismissesItself reports whether an entry says that it is no problem: in its title, in what
// it first says of that, or in its last sentence. text is the whole entry, which may complain.
func (e *entry) dismissesItself(text string, complains bool) bool {
	title := markup.WithoutCode(e.bareTitle)
	if isTickedOff(e.bareTitle) || endsInApprovingAside(title) {
		return true
	}

	// A last sentence such as "Fine, but consider a test" takes an approval back.
	closing := lastSentence(text)
	reserved := words.Of(closing).Has(
		"but", "or", "if", "otherwise", "should", "consider", "though", "unless", "cause", "causes")
	suggestsProblem := complains || e.tagged || e.severity != ""

	opening := clauses(title, 2)
	if e.kind == sectionNode && e.opensWith(paragraphNode) {
		opening = append(opening, firstClause(ownText(e.children[0].text)))
	}
	for i, clause := range opening {
		w := words.Of(clause)
		unreserved := !reserved && !w.Has("but")
		isWholeVerdict := w.Count() == 1 || w.Count() <= 3 && len(opening) == 1
		switch {
		case i == 1 && !e.cites && tally().MatchString(strings.TrimSpace(clause)):
			return true
		case e.cites && w.Opens("no") && !faults.In(w):
			// Something is missing there, as in "No regression test for a.go:3".
		case nothingFound.Opens(w) && (i == 0 || unreserved):
			return true
		case approvals.Opens(w) && (isWholeVerdict || !suggestsProblem):
			return !reserved
		case dismissals.In(w) && unreserved:
			return true
		}
	}
	return !reserved && closingDismisses(closing, complains)
}

// isTickedOff reports whether a title has a tick, or is struck out.
func isTickedOff(title string) bool {
	return markup.OpensWith(title, "✅", "✓", "✔", "~~") ||
		strings.HasSuffix(title, "✅") ||
		strings.HasSuffix(title, "✓")
}

// endsInApprovingAside reports whether a title is like "Buffer size (no change needed)".
func endsInApprovingAside(title string) bool {
	const maxWords = 4 // up to which an aside is a verdict and nothing more
	start := strings.LastIndexByte(title, '(')
	if start < 0 || !strings.HasSuffix(strings.TrimSuffix(title, "."), ")") {
		return false
	}
	aside := words.Of(title[start:])
	return aside.Count() <= maxWords && isApproval(aside)
}

// closingDismisses reports whether an entry's last sentence is like "Not worth changing",
// "No leaks found" or "It is copied once — fine".
func closingDismisses(sentence string, entryComplains bool) bool {
	w := words.Of(sentence)
	if dismissals.In(w) {
		return true
	}
	if w.Opens("no") && w.Last().Has("found") && !entryComplains {
		return true
	}
	verdict := words.Of(markup.WithoutAsides(lastClause(sentence)))
	return verdict.Count() <= 2 && isApproval(verdict)
}
