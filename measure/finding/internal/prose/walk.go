package prose

import "github.com/ctxstat/ctxstat/measure/finding/internal/statement"

// A reader walks an outline from top to bottom and gathers its findings.
// What it has found so far bears on how it reads the rest.
type reader struct {
	*outline
	report reportKind

	found  []statement.Statement // stated in full
	tables []findingTable        // may only repeat those, and count where they add something
	// fallback has what a summary lists, and the stray complaints of a review. They count
	// only if nothing else does: a short review may have no more than its "Recommendations".
	fallback []statement.Statement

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

	for _, n := range parent.children {
		e, isEntry := entries[n]
		switch {
		case n.kind == tableNode:
			r.readTable(n, s)
		case isEntry && e.dismissed:
			// Its author has withdrawn it.
		case isEntry && e.meets(required[e.form]):
			r.record(e, s)
		case isEntry && n.kind == sectionNode && s.kind == ambiguousSection:
			// The "Findings" above turned out to be facts, so that title says nothing of what is below.
			r.walk(n, r.scopeBelow(n, scope{depth: s.depth, inOwnList: s.inOwnList}))
		case n.kind == sectionNode:
			// It is not one finding, but may hold some.
			r.walk(n, r.scopeBelow(n, s))
		case isEntry && n.kind == itemNode && r.isStrayComplaint(e, s):
			r.fallback = append(r.fallback, r.statementOf(e, s))
		}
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

// isStrayComplaint reports whether an item of a review asks for something, though no title says that it would.
func (r *reader) isStrayComplaint(e *entry, s scope) bool {
	if !r.report.isReview || r.report.foundNothing || e.done || s.kind != unknownSection {
		return false
	}
	return e.complains && (e.cites || r.fallback != nil) && !praise.In(ownWords(e.title))
}

// record takes an entry as a finding.
func (r *reader) record(e *entry, s scope) {
	finding := r.statementOf(e, s)
	if s.kind == summarySection {
		r.fallback = append(r.fallback, finding)
		return
	}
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
