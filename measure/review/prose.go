package review

import (
	"cmp"
	"slices"
	"strings"
)

// A scope is what the sections around a node say about it.
type scope struct {
	stance   stance
	severity string
	summary  bool // some title above promises the key points, which need not be problems
	advice   bool // the nearest title promises recommendations
	depth    int  // of titled sections; a sentence that leads in to a list is no title
}

// A proseReader walks an outline. Siblings of one form are a series, and are
// judged together: an author does not mix findings with a map of the code, but
// does clear single entries.
type proseReader struct {
	*outline
	genre
	// found are stated in full. digests may only repeat them, and count where they
	// add something. loose stand in no section of findings, and count only if
	// there is nothing else.
	found, loose []Finding
	digests      []digest
}

func readProse(report string) []Finding {
	if !mayHoldFindings(report) {
		return nil
	}
	return readOutline(outlineOf(report))
}

// mayHoldFindings rules out, without parsing, text that has nothing that a
// finding could rest on: no list, table, title, citation or grade.
func mayHoldFindings(report string) bool {
	if strings.Contains(report, "|") || strings.Contains(report, "**") || len(placesIn(report)) > 0 {
		return true
	}
	alone := true // a blank line precedes
	for line := range strings.Lines(report) {
		if line = strings.TrimSpace(line); line != "" {
			rest := strings.TrimLeft(line, "0123456789")
			grade, _ := leadingSeverity(line)
			if grade != "" || opensWithAny(line, "#", "*", "-", "+", ">", "=", "•") || rest != line && opensWithAny(rest, ".", ")") ||
				len(line) < maxTag && (alone || strings.HasSuffix(line, ":")) && stanceOf(line) != neutral {
				return true
			}
		}
		alone = line == "" || isFence(line)
	}
	return false
}

func readOutline(o *outline) []Finding {
	r := proseReader{outline: o, genre: genreOf(o.lines)}
	r.walk(r.root, scope{})
	found, stated := r.found, newIndex(r.found)
	for _, d := range r.digests {
		found = append(found, d.added(stated)...)
	}
	if found == nil {
		found = r.loose
	}
	if found == nil && !r.work && !r.clear {
		found = r.unstructured()
	}
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return distinct(found)
}

// The forms of entry. Those of one form in a section are a series.
type form int

const (
	titled form = iota
	numberedItem
	bullet
	ledParagraph // opens with a grade, a place or bold words
	plainParagraph
	forms
)

func (r *proseReader) walk(parent *node, s scope) {
	var series [forms][]*entry
	formOf := map[*node]form{}
	for _, n := range parent.children {
		if f, ok := r.formOf(n, parent); ok {
			series[f], formOf[n] = append(series[f], r.entry(n)), f
		}
	}
	var bars [forms]bar
	for f, entries := range series {
		bars[f] = r.barFor(entries, form(f), s)
	}
	var taken []Finding
	entries := 0
	for _, n := range parent.children {
		f, isEntry := formOf[n]
		if !isEntry {
			if n.kind == table {
				r.table(n, s)
			} else if n.kind == section || n.kind == item && isLabel(n) {
				r.walk(n, r.enter(n, s))
			}
			continue
		}
		e := series[f][0]
		series[f] = series[f][1:]
		entries++
		switch {
		case e.dismissed:
		case r.passes(e, bars[f], s) && s.stance == restating:
			taken = append(taken, r.finding(e, s.severity))
		case r.passes(e, bars[f], s):
			r.found, r.review = append(r.found, r.finding(e, s.severity)), true
		case n.kind == section && s.stance == possible: // the title's promise was not kept by this series
			r.walk(n, r.enter(n, scope{depth: s.depth}))
		case n.kind == section:
			r.walk(n, r.enter(n, s))
		case n.kind == item && r.isLoose(e, s):
			r.loose = append(r.loose, r.finding(e, s.severity))
		}
	}
	if taken != nil && r.found == nil {
		r.digests = append(r.digests, digest{taken, entries})
	}
}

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
	if grade, _ := leadingSeverity(title); grade != "" || afterCitation(title) != "" {
		return ledParagraph, true
	}
	// Beside a list or a subsection, other paragraphs only introduce it or sum it up.
	if parent.structured {
		return 0, false
	}
	if boldLead.MatchString(clip(n.text, maxTitle)) {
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
	_, tagged := leadingSeverity(title)
	name := nameOf(title)
	parts, items, graded := 0, 0, 0
	for _, child := range n.children {
		text := plainTitle(clip(child.text, maxTitle))
		switch {
		case isField(child):
			parts++
		case child.kind == section && (child.level < levelBold && !namesFinding(label) || opensEntry(text) && !namesFinding(label)):
			return true
		case child.kind == section && !namesFinding(label) && parts == 0 && name.count() <= maxTitleWords &&
			(stanceOf(text) == problems || stanceOf(text) == possible):
			return true
		case child.kind == item:
			items++
			if grade, _ := leadingSeverity(text); grade != "" {
				graded++
			}
		}
	}
	own := stanceOf(title)
	switch {
	case 2*graded > items:
		return true
	case namesFinding(label) || tagged && !isCategory(name):
		return false
	case n.level == levelColon || len(n.children) == 0 && !numbered:
		return true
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

// enter returns the scope below a title.
func (r *proseReader) enter(n *node, outer scope) scope {
	all := wordsOf(withoutCode(clip(n.text, maxTitle)))
	inner := scope{
		stance: stanceOf(n.text), severity: cmp.Or(severityIn(all), outer.severity), depth: outer.depth,
		summary: outer.summary || all.has("summary", "key"), advice: all.has("recommendations"),
	}
	if n.level != levelColon {
		inner.depth++
	}
	chapters := slices.ContainsFunc(n.children, func(child *node) bool { return child.kind == section && child.level < levelBold })
	switch {
	case r.work && inner.stance != neutral && !openTitles.in(all):
		inner.stance = cleared
	case inner.stance == possible && r.clear:
		inner.stance = neutral
	// "Review summary" is the title of the whole report, and says nothing of its parts.
	case inner.stance == restating && r.found == nil && (chapters && !inner.advice || reviewWords.in(all) && !all.has("verdict")):
		inner.stance, inner.summary = neutral, outer.summary
	case outer.stance == restating && inner.stance != cleared && (r.found != nil || inner.stance != problems):
		inner.stance, inner.advice = restating, outer.advice
	case inner.stance == neutral && outer.stance == neutral && r.review && !r.clear && namesFault(n):
		inner.stance = possible
	case inner.stance == neutral, inner.stance == possible && outer.stance == problems:
		inner.stance = outer.stance
	}
	return inner
}

// namesFault reports whether a title is a kind of fault, such as "Redundant state".
func namesFault(n *node) bool {
	name := nameOf(n.text)
	return n.level > 1 && name.count() <= 3 && complaints.opens(name) && !name.opens("fix", "failure", "failures", "recommended", "suggested")
}

// A bar is what an entry of a series needs to be a finding.
type bar int

const (
	needsMark bar = iota
	needsComplaint
	needsNothing
)

// barFor judges a series by its scope, the report's genre, and what most of its entries are like.
func (r *proseReader) barFor(entries []*entry, f form, s scope) bar {
	count := func(is func(*entry) bool) (n int) {
		for _, e := range entries {
			if is(e) {
				n++
			}
		}
		return n
	}
	open := count(func(e *entry) bool { return !e.dismissed })
	most := func(is func(*entry) bool) bool {
		return open > 0 && 2*count(func(e *entry) bool { return !e.dismissed && is(e) }) > open
	}
	cited, complaining := most(func(e *entry) bool { return e.cites }), most(func(e *entry) bool { return e.complains })
	graded := most(func(e *entry) bool { return e.marked || e.grade != "" })
	labelled := open > 0 && 2*count(func(e *entry) bool { return e.labelled }) >= open
	someCite, someComplain := count(func(e *entry) bool { return e.cites }) > 0, count(func(e *entry) bool { return e.complains }) > 0
	numbered := f == numberedItem || f == titled && most(func(e *entry) bool { _, _, ok := cutOrdinal(e.title); return ok })
	unless := func(weak bool) bar {
		if weak {
			return needsComplaint
		}
		return needsNothing
	}
	switch {
	case s.stance == cleared || r.work && s.stance != problems || most(func(e *entry) bool { return e.done && !e.marked }):
		return needsMark
	case f == plainParagraph:
		if (s.stance == problems || s.stance == possible && r.review) && (s.severity != "" || cited) {
			return needsComplaint
		}
	case graded && (r.review || cited || s.stance != neutral), labelled && (r.review || cited) && s.stance != restating:
		return unless(!numbered && s.stance != problems)
	case s.stance == problems:
		return unless(!numbered && (f == titled || f == ledParagraph) && s.severity == "" && !cited)
	case s.stance == possible && r.review:
		return unless(s.summary && !complaining || !numbered && (f == titled || f == ledParagraph))
	case s.stance == possible && !s.summary && complaining && (cited || someCite && open < len(entries)):
		return unless(!numbered)
	// Without a title that says so, findings are cited, and stand near the top of the outline.
	case s.stance != neutral || r.clear || !cited || f == bullet && s.depth > 0 || f == titled && !numbered && len(entries) == 1:
	case r.review && (complaining && (s.depth <= 1 || f == titled) || someComplain && f != ledParagraph && (s.depth == 0 || numbered && f == titled && s.depth == 1)),
		complaining && numbered && s.depth == 0:
		return unless(!numbered && f != bullet)
	}
	return needsMark
}

func (r *proseReader) passes(e *entry, b bar, s scope) bool {
	switch {
	case s.stance == cleared || r.work && s.stance != problems:
		return false
	case e.marked, e.grade != "" && e.cites && (r.review || e.kind == item) && !e.done:
		return true
	case e.kind != section && len(e.children) == 0 && wordsOf(e.title).count() < 2:
		return false
	case b == needsComplaint:
		return e.complains || e.grade != "" || e.labelled
	}
	return b == needsNothing
}

// isLoose reports whether an item of a review asks for something, though no title says that it would.
func (r *proseReader) isLoose(e *entry, s scope) bool {
	if !r.review || r.work || e.done {
		return false
	}
	return s.stance == restating && s.advice || s.stance == neutral && !r.clear && e.complains && (e.cites || r.loose != nil) &&
		!praise.in(wordsOf(withoutCode(e.title)))
}

// unstructured returns the findings of a report in plain paragraphs that opens by
// announcing them: each paragraph that cites something, or the whole if it is one.
func (r *proseReader) unstructured() []Finding {
	if len(r.root.children) == 0 || r.root.children[0].kind != paragraph {
		return nil
	}
	opening := wordsOf(withoutCode(clip(r.root.children[0].text, maxTitle)))
	if !opening.has("found", "find", "is", "are", "theres", "has", "see") || opening.has("not", "didnt", "fixes", "fixed") {
		return nil
	}
	var parts []*node
	if r.counts && !r.root.structured {
		parts = r.root.children[1:]
	} else if foundOne.assertedIn(opening) {
		parts = []*node{r.root}
	}
	var found []Finding
	for _, n := range parts {
		if f := r.finding(&entry{node: n}, ""); len(f.Citations) > 0 {
			found = append(found, f)
		}
	}
	return found
}

// distinct drops findings that repeat an earlier one word for word.
func distinct(findings []Finding) []Finding {
	seen := map[string]bool{}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		repeated := seen[f.Key]
		seen[f.Key] = true
		return repeated
	})
}
