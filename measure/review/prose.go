package review

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A scope is what the sections around a node say about it.
type scope struct {
	stance   stance
	severity string
	summary  bool // some title above promises the key points, which need not be problems
	advice   bool // the nearest title promises recommendations
	list     bool // some title above announces all the findings, of any grade and topic
	mixed    bool // the nearest title names two things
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
	// guessed are the lines of those found that neither a title nor their form vouches
	// for. They yield to the report's own list of findings, if that has any.
	guessed map[int]bool
	listed  bool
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
	alone := true // a blank line precedes
	for line := range strings.Lines(report) {
		if line = strings.TrimSpace(line); line != "" {
			rest := strings.TrimLeft(line, "0123456789")
			marked := opensWithAny(line, "#", "*", "-", "+", ">", "=", "•", "|", ":") || rest != line && opensWithAny(rest, ".", ")")
			if grade, _ := leadingSeverity(line); marked || grade != "" || strings.Contains(clip(line, maxTag), "**") ||
				len(line) < maxTag && (alone || strings.HasSuffix(line, ":")) && stanceOf(line) != neutral {
				return true
			}
		}
		alone = line == "" || isFence(line)
	}
	return hasCitation(report)
}

func readOutline(o *outline) []Finding {
	r := proseReader{outline: o, genre: genreOf(o.lines), guessed: map[int]bool{}}
	r.walk(r.root, scope{})
	found := slices.DeleteFunc(r.found, func(f Finding) bool { return r.listed && r.guessed[f.Line] })
	if r.digests != nil {
		stated := newIndex(found)
		for _, d := range r.digests {
			found = append(found, d.added(stated)...)
		}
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

func (r *proseReader) walk(parent *node, s scope) {
	var series [forms][]*entry
	formOf := map[*node]form{}
	for _, n := range parent.children {
		if f, ok := r.formOf(n, parent); ok && !r.excludes(s, f) {
			series[f], formOf[n] = append(series[f], r.entry(n)), f
		}
	}
	var bars [forms]bar
	for f, entries := range series {
		bars[f] = r.barFor(entries, form(f), s)
	}
	alone := len(series[ledParagraph]) == 1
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
		switch passes := r.passes(e, bars[f]); {
		case (passes || n.kind == section) && e.tone().dismissed:
		case passes && s.stance == restating:
			taken = append(taken, r.finding(e, s.severity))
		case passes && f == ledParagraph && alone && r.found != nil: // it may only sum up
			r.digests = append(r.digests, digest{[]Finding{r.finding(e, s.severity)}, math.MaxInt})
		case passes:
			r.state(e, s)
		case n.kind == section && s.stance == possible: // the title's promise was not kept by this series
			r.walk(n, r.enter(n, scope{depth: s.depth, list: s.list}))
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

// state records a finding.
func (r *proseReader) state(e *entry, s scope) {
	f := r.finding(e, s.severity)
	r.found, r.review, r.listed = append(r.found, f), true, r.listed || s.list
	if !s.list && !e.flagged() && (s.stance == neutral || s.stance == possible && !e.cites) {
		r.guessed[f.Line] = true
	}
}

// excludes reports whether no entry of a form can be a finding in a scope.
func (r *proseReader) excludes(s scope, f form) bool {
	return s.stance == cleared || r.work && s.stance != problems || f == plainParagraph && !s.stance.promises()
}

// enter returns the scope below a title.
func (r *proseReader) enter(n *node, outer scope) scope {
	all := wordsOf(withoutCode(clip(n.text, maxTitle)))
	inner := scope{
		stance: stanceOf(n.text), severity: cmp.Or(severityIn(all), outer.severity), depth: outer.depth,
		summary: outer.summary || all.has("summary", "key"), advice: all.has("recommendations"),
		mixed: (all.has("and") || strings.Contains(n.text, " & ")) && !isCategory(all),
	}
	inner.list = outer.list || inner.stance.promises() && namesAllFindings(nameOf(n.text))
	if n.level != levelColon {
		inner.depth++
	}
	chapters := slices.ContainsFunc(n.children, func(child *node) bool { return child.kind == section && child.level < levelBold })
	switch {
	case r.work && inner.stance != neutral && !openTitles.in(all):
		inner.stance = cleared
	case inner.stance == possible && r.found != nil && all.opens("recommended", "suggested") && !hasCitation(r.span(n)):
		inner.stance = restating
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

// namesAllFindings reports whether a title is "Findings" or the like, and not "Minor findings".
func namesAllFindings(name words) bool {
	return name.opens("findings", "issues", "problems", "review findings", "code review findings") || name.opens("top") && problemNouns.in(name)
}

// namesFault reports whether a title is a kind of fault, such as "Redundant state".
func namesFault(n *node) bool {
	name := nameOf(n.text)
	return n.level > 1 && name.count() <= 3 && complaints.opens(name) && !name.opens("fix", "failure", "failures", "recommended", "suggested")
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
