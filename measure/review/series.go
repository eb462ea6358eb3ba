package review

import "slices"

// The forms of entry. Those of one form in a section are a series.
type form int

const (
	titled form = iota
	numberedItem
	bullet
	ledParagraph // opens with a grade, a place, a name such as "F1" or bold words
	plainParagraph
	forms
)

// formOf returns the form of a node that may be a finding.
func (r *proseReader) formOf(n, parent *node) (form, bool) {
	switch {
	case n.kind == section:
		return titled, !r.isGroup(n)
	case n.kind == item && n.ordered:
		return numberedItem, !isLabel(n)
	case n.kind == item:
		label, _ := fieldOf(n.text)
		return bullet, !isLabel(n) && (label == "" || label.opens("issue", "problem", "suggestion") || slices.ContainsFunc(n.children, isField))
	case n.kind != paragraph || n.text == "" || isField(n):
		return 0, false
	}
	title := plainTitle(clip(n.text, maxTitle))
	label, _, _ := cutOrdinal(title)
	if grade, _ := leadingSeverity(title); grade != "" || afterCitation(title) != "" || namesFinding(label) {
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

// isLabel reports whether an item only names the class of the items below it.
func isLabel(n *node) bool {
	return len(n.children) > 0 && n.children[0].kind == item && isCategory(nameOf(n.text)) && !slices.ContainsFunc(n.children, isField)
}

// isGroup reports whether a section holds separate things, and so is not one finding.
func (r *proseReader) isGroup(n *node) bool {
	title := plainTitle(clip(n.text, maxTitle))
	label, _, numbered := cutOrdinal(title)
	grade, _ := leadingSeverity(title)
	name, named := nameOf(title), namesFinding(label)
	parts, items, graded := 0, 0, 0
	for _, child := range n.children {
		switch {
		case isField(child):
			parts++
		case child.kind == section && !named:
			text := plainTitle(clip(child.text, maxTitle))
			if child.level < levelBold || opensEntry(text) || parts == 0 && name.count() <= maxTitleWords && stanceOf(text).promises() {
				return true
			}
		case child.kind == item:
			grade, _ := leadingSeverity(plainTitle(clip(child.text, maxTitle)))
			items, graded = items+1, graded+one(grade != "")
		}
	}
	switch {
	case 2*graded > items:
		return true
	case named || grade != "" && !isCategory(name):
		return false
	case n.level == levelColon || len(n.children) == 0 && !numbered:
		return true
	}
	switch own := stanceOf(title); {
	case isCategory(name):
		// "3. Missing tests" is one finding, unless a list of them follows.
		return own == cleared || own == restating || !numbered && (parts == 0 || own != neutral) || parts == 0 && r.isList(n)
	case own != neutral && !numbered && parts == 0 && name.count() < maxTitleWords && !isStatement(name) && len(findCitations(title)) == 0:
		return true
	}
	return !numbered && parts == 0 && r.isList(n)
}

// isList reports whether a section's substance is a list or a table, after at most a short introduction.
func (r *proseReader) isList(n *node) bool {
	const maxIntroduction = 120 // bytes
	for i, child := range n.children {
		if child.kind != paragraph {
			return true
		} else if i > 0 || len(child.text) > maxIntroduction {
			return false
		}
	}
	return false
}

// A bar is what an entry of a series needs to be a finding.
type bar int

const (
	needsMark bar = iota
	needsComplaint
	needsNothing
)

// A census counts the entries of a series that do not dismiss themselves, by what they are like.
type census struct{ open, cited, complaining, graded, labelled, numbered, done int }

func censusOf(entries []*entry) census {
	var c census
	for _, e := range entries {
		t := e.tone()
		if t.dismissed {
			continue
		}
		c.open++
		c.cited += one(e.cites)
		c.complaining += one(t.complains)
		c.graded += one(e.marked || e.grade != "")
		c.labelled += one(e.labelled)
		c.numbered += one(e.ordered || e.statement != e.title)
		c.done += one(t.done && !e.marked)
	}
	return c
}

func one(is bool) int {
	if is {
		return 1
	}
	return 0
}

func (c census) most(n int) bool { return 2*n > c.open }
func (c census) half(n int) bool { return n > 0 && 2*n >= c.open }

// barFor judges a series by its scope, the report's genre, and what most of its entries are like.
func (r *proseReader) barFor(entries []*entry, f form, s scope) bar {
	if !slices.ContainsFunc(entries, (*entry).flagged) && !s.stance.promises() && !r.mayBeUntitled(entries, s) {
		return needsMark
	}
	c := censusOf(entries)
	cited, complaining, numbered := c.most(c.cited), c.most(c.complaining), c.most(c.numbered)
	// Titles and paragraphs without numbers may be any part of a report.
	listed := numbered || f == bullet
	var findings, sure bool
	switch {
	case c.most(c.done):
	case f == plainParagraph:
		findings = (s.stance == problems || r.review) && (s.severity != "" || cited)
	case s.stance == problems:
		// Outside a review, a mixed title is not enough: a plan has its "Limits and warnings" too.
		formal := s.severity != "" || c.most(c.graded) || c.half(c.labelled)
		findings, sure = r.review || !s.mixed || formal || c.cited > 0 || c.half(c.complaining), listed || cited || formal
	case c.most(c.graded) && (r.review || cited || s.stance != neutral), c.half(c.labelled) && (r.review || cited) && s.stance != restating:
		findings, sure = true, numbered
	case s.stance == possible && r.review:
		findings, sure = true, listed && (complaining || !s.summary)
	case s.stance == possible:
		// Only a review clears some of its findings.
		findings, sure = !s.summary && complaining && (cited || c.cited > 0 && c.open < len(entries)), numbered
	case r.mayBeUntitled(entries, s) && (cited || c.half(c.cited) && listed && s.depth == 0) &&
		(f != titled || numbered || len(entries) > 1):
		findings, sure = r.untitledFindings(c, f, s), listed
	}
	switch {
	case !findings:
		return needsMark
	case !sure:
		return needsComplaint
	}
	return needsNothing
}

// mayBeUntitled reports whether a series can hold findings although no title says so.
func (r *proseReader) mayBeUntitled(entries []*entry, s scope) bool {
	return s.stance == neutral && !r.clear && (r.review || s.depth == 0) && slices.ContainsFunc(entries, func(e *entry) bool { return e.cites })
}

// untitledFindings reports whether a cited series holds findings although no title
// says so. The deeper it stands in the outline, the more of it must complain.
func (r *proseReader) untitledFindings(c census, f form, s scope) bool {
	complaining, numbered := c.most(c.complaining), c.most(c.numbered)
	switch {
	case !r.review:
		return complaining && c.most(c.cited) && (numbered || f == ledParagraph && c.open > 1)
	case f == bullet:
		return s.depth == 0 && c.complaining > 0
	case numbered && (s.depth == 0 || s.depth == 1 && f == titled):
		return c.complaining > 0
	}
	return complaining && (s.depth <= 1 || f == titled || numbered && r.found != nil)
}

// passes reports whether an entry is a finding, unless it dismisses itself.
func (r *proseReader) passes(e *entry, b bar) bool {
	switch {
	case e.marked, e.grade != "" && e.cites && (r.review || e.kind == item) && !e.tone().done:
		return true
	case b == needsMark, e.kind != section && len(e.children) == 0 && wordsOf(e.title).count() < 2:
		return false
	case b == needsComplaint:
		return e.tone().complains || e.flagged()
	}
	return true
}

// isLoose reports whether an item of a review asks for something, though no title says that it would.
func (r *proseReader) isLoose(e *entry, s scope) bool {
	if !r.review || e.tone().done || e.tone().dismissed {
		return false
	}
	return s.stance == restating && s.advice || s.stance == neutral && !r.clear && e.tone().complains && (e.cites || r.loose != nil) &&
		!praise.in(wordsOf(withoutCode(e.title)))
}
