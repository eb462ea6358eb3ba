package prose

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

// A form is how an entry is laid out. Siblings of one form are a series.
type form int

const (
	titledSection form = iota
	numberedItem
	bulletItem
	ledParagraph   // opens with a severity, a place, a name such as "F1" or bold words
	plainParagraph // the first of its section
	formCount
)

// formOf returns the form of a node, and whether it can be a finding at all.
func formOf(n, parent *node) (form, bool) {
	switch {
	case n.kind == sectionNode:
		return titledSection, !isGroupSection(n)
	case n.kind == itemNode && n.ordered:
		return numberedItem, !isGroupItem(n)
	case n.kind == itemNode:
		return bulletItem, !isGroupItem(n) && !isDetail(n)
	case n.kind != paragraphNode || n.text == "" || isField(n):
		return 0, false
	}
	title := titleOf(n.text)
	label, _, _ := cutNumber(title)
	if severity.Opens(title) || cite.AfterLeading(title) != "" || labelsFinding(label) {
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

// isDetail reports whether a bullet such as "- Fix: ..." only adds to a finding.
// One that states the problem, or has fields of its own, may be the finding.
func isDetail(n *node) bool {
	label, _ := cutField(n.text)
	return label != "" && !label.Opens("issue", "problem", "suggestion") && !slices.ContainsFunc(n.children, isField)
}

// isGroupItem reports whether an item such as "- Minor" only names the class of the items below it.
func isGroupItem(n *node) bool {
	return n.opensWith(itemNode) && isCategory(nameOf(n.text)) && !slices.ContainsFunc(n.children, isField)
}

// isGroupSection reports whether a section holds separate things, and so is not one finding.
func isGroupSection(n *node) bool {
	title := titleOf(n.text)
	name := nameOf(title)
	label, _, numbered := cutNumber(title)
	labelled := labelsFinding(label) // as "Issue 2" is

	// What it holds may settle the matter.
	hasFields := false
	var items, ratedItems int
	for _, child := range n.children {
		switch {
		case isField(child):
			hasFields = true
		case child.kind == sectionNode && !labelled:
			subtitle := titleOf(child.text)
			if child.isHeading() || opensEntry(subtitle) {
				return true
			}
			if !hasFields && name.Count() <= shortTitle && sectionKindOf(subtitle).announcesFindings() {
				return true
			}
		case child.kind == itemNode:
			items++
			if severity.Opens(titleOf(child.text)) {
				ratedItems++
			}
		}
	}
	if 2*ratedItems > items {
		return true
	}

	// Otherwise its title does.
	if labelled || severity.Opens(title) && !isCategory(name) {
		return false
	}
	if n.level == levelLeadIn || len(n.children) == 0 && !numbered {
		return true
	}
	kind := sectionKindOf(title)
	if isCategory(name) {
		switch {
		case kind == harmlessSection || kind == summarySection:
			return true
		case numbered: // "3. Missing tests" is one finding, unless a list of them follows
			return !hasFields && holdsList(n)
		}
		return !hasFields || kind != unknownSection
	}
	if numbered || hasFields {
		return false
	}
	return kind != unknownSection && namesTopic(title, name) || holdsList(n)
}

// namesTopic reports whether a title is like "Parser issues", and too vague to state a problem.
func namesTopic(title string, name words.Words) bool {
	return name.Count() < shortTitle && !isSentence(name) && len(cite.InMarkdown(title)) == 0
}

// holdsList reports whether a section's substance is a list or a table, after at most a short introduction.
func holdsList(n *node) bool {
	const maxIntroduction = 120 // bytes
	for i, child := range n.children {
		if child.kind != paragraphNode {
			return true
		}
		if i > 0 || len(child.text) > maxIntroduction {
			return false
		}
	}
	return false
}
