package prose

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
)

// A form is how an entry is laid out. Siblings of one form are a series.
type form int

const (
	titledSection form = iota
	numberedItem
	bulletItem
	ledParagraph   // opens with a severity, a place or bold words
	plainParagraph // the first of its section
	formCount
)

// formOf returns the form of a node, and whether it can be a finding at all.
func formOf(n, parent *node) (form, bool) {
	switch {
	case n.kind == sectionNode:
		return titledSection, !isGroupSection(n)
	case n.kind == itemNode && n.ordered:
		return numberedItem, true
	case n.kind == itemNode:
		return bulletItem, true
	case n.kind != paragraphNode || n.text == "" || isField(n):
		return 0, false
	}
	title := titleOf(n.text)
	if severity.Opens(title) || cite.AfterLeading(title) != "" {
		return ledParagraph, true
	}
	// Beside a list or a subsection, other paragraphs only introduce it or sum it up.
	if parent.structured {
		return 0, false
	}
	if boldLead(n.text) != "" {
		return ledParagraph, true
	}
	return plainParagraph, n == parent.children[0]
}

// isGroupSection reports whether a section holds separate things, and so is not one finding.
// The same Markdown serves for both:
//
//	### Parser issues              a group: its items may be findings
//	- The lock is lost.
//	- The error is dropped.
//
//	### 1. The lock is lost        one finding: its items are details
//	- File: tx.go:40
//	- Fix: hold it until the commit.
func isGroupSection(n *node) bool {
	title := titleOf(n.text)
	name := nameOf(title)
	_, _, numbered := cutNumber(title)

	// What it holds may settle the matter: sections that are no fields, or items that are mostly rated.
	hasFields := false
	var items, ratedItems int
	for _, child := range n.children {
		switch {
		case isField(child):
			hasFields = true
		case child.kind == sectionNode:
			if child.isHeading() || opensEntry(child.text) {
				return true
			}
		case child.kind == itemNode:
			items++
			if severity.Opens(titleOf(child.text)) {
				ratedItems++
			}
		}
	}

	// Otherwise its title does.
	switch {
	case 2*ratedItems > items, n.level == levelLeadIn:
		return true
	case numbered:
		// "3. Missing tests" is one finding, unless a list of them follows.
		return isCategory(name) && !hasFields && holdsList(n)
	case isCategory(name):
		return true
	case hasFields || opensEntry(title):
		return false
	}
	namesTopic := name.Count() < shortTitle && sectionKindOf(title) != unknownSection // as "Parser issues" does
	return namesTopic || holdsList(n)
}

// holdsList reports whether a section opens with a list or a table, after at most one paragraph.
func holdsList(n *node) bool {
	opening := n.children[:min(len(n.children), 2)]
	return slices.ContainsFunc(opening, func(child *node) bool { return child.kind != paragraphNode })
}
