package prose

import (
	"math"

	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
)

// A reader walks an outline from top to bottom and gathers its findings.
// What it has found so far bears on how it reads the rest.
type reader struct {
	*outline
	report reportKind

	found     []statement.Statement // stated in full
	summaries []summary             // may only repeat those, and count where they add something
	fallback  []statement.Statement // in no section of findings; they count only if nothing else does

	// guessed has the lines of those found that neither a title nor their form vouches for.
	// They are dropped if the report has its own list of all findings.
	guessed    map[int]bool
	hasOwnList bool
}

// walk reads the children of a node, whose scope is s.
func (r *reader) walk(parent *node, s scope) {
	// Judge each series as a whole, before any of its entries.
	entries := map[*node]*entry{}
	var series [formCount][]*entry
	for _, n := range parent.children {
		f, mayBeFinding := formOf(n, parent)
		if mayBeFinding && !r.rulesOut(s, f) {
			e := r.newEntry(n, f)
			entries[n] = e
			series[f] = append(series[f], e)
		}
	}
	var required [formCount]requirement
	for f := range formCount {
		required[f] = r.requirementFor(series[f], f, s)
	}

	var summarized []statement.Statement
	for _, n := range parent.children {
		e, isEntry := entries[n]
		if !isEntry {
			r.descend(n, s)
			continue
		}
		qualifies := r.meets(e, required[e.form])
		isLoneParagraph := e.form == ledParagraph && len(series[ledParagraph]) == 1
		switch {
		case !qualifies:
			r.passOver(e, s)
		case e.wording().dismissed:
			// Its author has withdrawn it.
		case s.kind == summarySection:
			summarized = append(summarized, r.statementOf(e, s))
		case isLoneParagraph && r.found != nil:
			// It may only sum up. With no length to go by, it counts unless it repeats a finding.
			lone := []statement.Statement{r.statementOf(e, s)}
			r.summaries = append(r.summaries, summary{findings: lone, length: math.MaxInt})
		default:
			r.record(e, s)
		}
	}
	if summarized != nil && r.found == nil {
		r.summaries = append(r.summaries, summary{findings: summarized, length: len(entries)})
	}
}

// rulesOut reports whether no entry of a form can be a finding in a scope.
func (r *reader) rulesOut(s scope, f form) bool {
	return r.holdsNothing(s) || f == plainParagraph && !s.kind.announcesFindings()
}

// holdsNothing reports whether a scope has no findings, whatever stands in it.
// In an account of finished work, only what is listed as a problem is one.
func (r *reader) holdsNothing(s scope) bool {
	return s.kind == harmlessSection || r.report.tellsOfWork && s.kind != problemSection
}

// descend looks for findings inside a node that is not one itself.
func (r *reader) descend(n *node, s scope) {
	switch {
	case n.kind == tableNode:
		r.readTable(n, s)
	case n.kind == sectionNode, n.kind == itemNode && isGroupItem(n):
		r.walk(n, r.scopeBelow(n, s))
	}
}

// passOver handles an entry that falls short of what its series requires.
func (r *reader) passOver(e *entry, s scope) {
	switch {
	case e.kind == itemNode && r.isFallback(e, s):
		r.fallback = append(r.fallback, r.statementOf(e, s))
	case e.kind == sectionNode && !e.wording().dismissed:
		if s.kind == ambiguousSection {
			// The "Findings" above turned out to be facts, so that title says nothing of what is below.
			s = scope{depth: s.depth, inOwnList: s.inOwnList}
		}
		r.descend(e.node, s)
	}
}

// isFallback reports whether an item of a review asks for something, though no title says that it would.
func (r *reader) isFallback(e *entry, s scope) bool {
	if !r.report.isReview || e.wording().done || e.wording().dismissed {
		return false
	}
	if s.kind == summarySection {
		return s.inAdvice
	}
	if s.kind != unknownSection || r.report.foundNothing {
		return false
	}
	supported := e.cites || r.fallback != nil
	return e.wording().complains && supported && !praise.In(ownWords(e.title))
}

// record takes an entry as a finding.
func (r *reader) record(e *entry, s scope) {
	finding := r.statementOf(e, s)
	r.found = append(r.found, finding)
	r.report.isReview = true // whatever its opening says
	if s.inOwnList {
		r.hasOwnList = true
		return
	}
	weakTitle := s.kind == unknownSection || s.kind == ambiguousSection && !e.cites
	if weakTitle && !e.looksLikeFinding() {
		r.guessed[finding.Line] = true
	}
}

// announcedParagraphs returns the findings of a report in plain paragraphs that opens by
// announcing them. After "I found two bugs" they are the paragraphs that cite something.
// After "I found a bug" the whole report is one, if it cites something.
func (r *reader) announcedParagraphs() []statement.Statement {
	if !r.root.opensWith(paragraphNode) {
		return nil
	}
	opening := openingWords(r.root.children[0].text)
	announces := opening.Has("found", "find", "is", "are", "theres", "has", "see")
	if !announces || opening.Has("not", "didnt", "fixes", "fixed") {
		return nil
	}
	var parts []*node
	if r.report.countsProblems && !r.root.structured {
		parts = r.root.children[1:]
	} else if foundOne.AssertedIn(opening) {
		parts = []*node{r.root}
	}
	var found []statement.Statement
	for _, n := range parts {
		finding := r.statementOf(&entry{node: n}, scope{})
		if len(finding.Places) > 0 {
			found = append(found, finding)
		}
	}
	return found
}
