package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A stance is what a section's title says about the items in it. The enclosing
// section is the best cue to a finding; a citation is none, since praise and
// maps of the code are full of them.
type stance int

const (
	neutral   stance = iota
	problems         // its items are findings unless they say otherwise
	possible         // "Findings": problems in a review, facts in an exploration
	restating        // its items repeat findings, if the report has any elsewhere
	cleared          // praise, passed checks, descriptions and finished work
)

var aside = regexp.MustCompile(`\([^)]*\)`)

func stanceOf(title string) stance {
	title = plainTitle(title[:min(len(title), 300)])
	main := wordsOf(aside.ReplaceAllString(title, ""))
	if m := ordinal.FindStringSubmatchIndex(title); m != nil && m[2] < 0 {
		main = wordsOf(aside.ReplaceAllString(title[m[1]:], ""))
	}
	graded := severityIn(main) != "" && isCategory(main)
	switch {
	case main.has(openTitles):
		return problems
	case main.has(nothingTitles) || main.opens(lexicon{" no "}) && main.opens(clearances) ||
		main.has(praiseTitles) && !main.has(lexicon{" not ", " missing "}):
		return cleared
	case main.opens(restatingTitles) && !main.has(problemTitles) && !main.has(findingTitles):
		return restating
	case main.has(problemTitles) || graded:
		return problems
	case main.has(findingTitles):
		if severityIn(wordsOf(title)) != "" {
			return problems
		}
		return possible
	case main.has(restatingTitles):
		return restating
	case main.opens(describingTitles):
		return cleared
	}
	return neutral
}

// A scope is what the sections around a node say about it.
type scope struct {
	stance   stance
	severity string
	summary  bool // some title above promises the key points, which need not be problems
}

type proseReader struct {
	*outline
	review bool // the report speaks of itself as one
	fixes  bool // the report tells of finished work
	clear  bool // the report opens or closes by saying that it found nothing
	// found are stated in full. rows come from tables and advice from restating
	// sections; both count only where they add something.
	found, advice []Finding
	tables        []tableFindings
}

// maxProse is the size of the longest report that is read, in bytes: about ten
// times what a model can write in one response.
const maxProse = 4 << 20

func readProse(report string) []Finding {
	if len(report) > maxProse {
		return nil
	}
	r := proseReader{outline: outlineOf(report)}
	r.classify()
	r.children(r.root, scope{})
	found := r.found
	for _, t := range r.tables {
		found = append(found, t.added(r.found)...)
	}
	if found == nil {
		found = r.advice
	}
	if found == nil && !r.fixes {
		found = r.onlyProblem()
	}
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return distinct(found)
}

// classify tells from its opening what kind of report this is.
func (r *proseReader) classify() {
	const openingLines, reviewLines, longest = 2, 12, 240
	n := 0
	for _, line := range r.lines {
		w := wordsOf(line[:min(len(line), longest)])
		if w.count() == 0 {
			continue
		}
		if n++; n > reviewLines {
			break
		}
		r.clear = r.clear || n == 1 && w.has(allClear)
		r.review = r.review || w.has(reviewWords)
		if n <= openingLines && !strings.HasPrefix(line, "- ") && !strings.HasPrefix(line, "|") {
			r.fixes = r.fixes || w.opens(workDone) || w.has(workDoneAnywhere) && !w.has(lexicon{" not ", " but ", " remain", " review of ", " reviewed "})
		}
	}
	if last := r.lines[max(r.root.last, 0):]; len(last) > 0 && !listMarker.MatchString(last[0]) {
		w := wordsOf(last[0][:min(len(last[0]), longest)])
		r.clear = r.clear || w.has(allClear) && !w.has(lexicon{" other", " else ", " beyond ", " but ", " apart ", " rest "})
	}
}

func (r *proseReader) children(parent *node, s scope) {
	listed := slices.ContainsFunc(parent.children, func(n *node) bool { return n.kind != paragraph })
	stated := false
	for _, n := range parent.children {
		switch n.kind {
		case section:
			r.section(n, s)
		case item:
			r.item(n, s)
		case table:
			r.table(n, s)
		case paragraph:
			// A section of problems that holds only prose states one, or one per bold lead.
			if !r.taggedLines(n, s) && !listed && (!stated || boldLead.MatchString(n.text)) && r.statesProblem(n, s) {
				r.add(n, s)
			}
			stated = true
		case row:
		}
	}
}

func (r *proseReader) section(n *node, outer scope) {
	inner := r.enter(n.text, outer)
	switch {
	case !r.isFinding(n, outer):
		r.children(n, inner)
	case !r.dismissed(n):
		r.add(n, outer)
	}
}

// enter returns the scope below a title.
func (r *proseReader) enter(title string, outer scope) scope {
	w := wordsOf(title)
	inner := scope{stanceOf(title), cmp.Or(severityIn(w), outer.severity), outer.summary || w.has(lexicon{" summary ", " key "})}
	switch {
	case r.fixes && inner.stance != neutral && !w.has(openTitles):
		inner.stance = cleared
	case inner.stance == possible && r.clear:
		inner.stance = neutral
	case inner.stance == neutral, outer.stance == restating && inner.stance == problems && !isCategory(w), inner.stance == possible && outer.stance == problems:
		inner.stance = outer.stance
	}
	// "Review summary" is the title of the whole report, and says nothing of its parts.
	if inner.stance == restating && w.has(reviewWords) && !w.has(lexicon{" verdict "}) {
		inner.stance, inner.summary = neutral, outer.summary
	}
	return inner
}

// isFinding reports whether a section is one finding and not a group of them.
func (r *proseReader) isFinding(n *node, s scope) bool {
	title := plainTitle(n.text)
	w, own := wordsOf(title), stanceOf(title)
	grade, tagged := leadingSeverity(title)
	m := ordinal.FindStringSubmatch(title[:min(len(title), 60)])
	name := wordsOf(aside.ReplaceAllString(title, ""))
	short, category := name.count() < maxTitleWords && len(findCitations(title)) == 0, isCategory(name)
	switch {
	case r.fixes && s.stance != problems || s.stance == cleared && !tagged:
		return false
	case slices.ContainsFunc(n.children, func(c *node) bool { return c.kind == section && numbered(plainTitle(c.text)) }):
		return false
	case m != nil && m[1] != "" && namesFinding(m[1]) && !tagged:
		return r.review || s.stance == problems || !wordsOf(m[1]).has(findingTitles) || r.complains(n)
	case category && (r.isGroup(n) || own == cleared || own == restating || m == nil && !r.hasField(n, problemFields)),
		m == nil && own != neutral && short && !r.hasField(n, problemFields) && (r.isGroup(n) || own == cleared):
		return false
	case grade != "" && !short || tagged && w.count() > 2:
		return !r.isGroup(n) || tagged
	case s.stance == problems || s.stance == possible && r.review:
		label, _ := fieldOf(n.text)
		return m != nil && (!short || own == problems || !r.isTopic(n)) || m == nil && label == "" && len(n.children) > 0 &&
			n.level != levelColon && !r.isGroup(n) && own != cleared && own != restating && r.complains(n)
	case m != nil && m[1] == "":
		return r.hasField(n, problemFields) && (r.review || r.hasField(n, lexicon{" issue ", " problem "})) ||
			r.review && (severityIn(w) != "" && !category || w.has(complaints) && s.stance != restating)
	}
	return r.review && r.hasField(n, lexicon{" issue ", " problem "}) && !r.isGroup(n) && n.level > 1
}

// isGroup reports whether a section's substance is a list of separate things.
func (r *proseReader) isGroup(n *node) bool {
	for i, child := range n.children {
		label, _ := fieldOf(child.text)
		switch {
		case label != "" || child.kind == paragraph && (i > 0 || len(child.text) > 120):
			return false
		case child.kind != paragraph && child.level != levelColon:
			return true
		}
	}
	return false
}

// isTopic reports whether a numbered section is a heading over several findings.
func (r *proseReader) isTopic(n *node) bool {
	return len(n.children) > 1 && !slices.ContainsFunc(n.children, func(child *node) bool {
		label, _ := fieldOf(child.text)
		return child.kind != item || label != "" || !r.complains(child)
	})
}

// eachField calls visit for the labelled lines of a node, such as "Fix: ...".
func (r *proseReader) eachField(n *node, visit func(label words, value string) bool) bool {
	return slices.ContainsFunc(r.lines[n.first:n.last+1], func(line string) bool {
		label, value := fieldOf(strings.TrimLeft(line, " \t-*#"))
		return label != "" && visit(label, value)
	})
}

func (r *proseReader) hasField(n *node, labels lexicon) bool {
	return r.eachField(n, func(label words, _ string) bool { return label.opens(labels) })
}

func (r *proseReader) complains(n *node) bool {
	return wordsOf(withoutFences(r.span(n))).has(complaints)
}

func (r *proseReader) item(n *node, s scope) {
	text := plainText(n.text)
	grade, certain := leadingSeverity(text)
	label, _ := fieldOf(n.text)
	if len(n.children) > 0 && n.children[0].kind == item && isCategory(wordsOf(aside.ReplaceAllString(text, ""))) && !r.hasField(n, fields) {
		r.children(n, r.enter(text, s)) // a label over a nested list
		return
	}
	if grade == "" && s.stance != cleared {
		grade, certain = leadingSeverity(afterCitation(text))
	}
	switch {
	case r.dismissed(n) || wordsOf(text).count() < 2 && n.children == nil:
	case r.fixes && s.stance != problems:
	case certain && s.stance != cleared, s.stance == problems && (label == "" || label.opens(lexicon{" issue ", " problem ", " suggestion "})):
		r.add(n, s)
	case s.stance == cleared:
	case grade != "" && (r.review || s.stance == possible || len(findCitations(n.text)) > 0) && s.stance != restating:
		r.add(n, s)
	case s.stance == possible && r.review && !s.summary,
		s.stance == possible && r.complains(n) && (r.review || len(findCitations(r.span(n))) > 0 && !s.summary):
		r.add(n, s)
	case s.stance == neutral && r.review && !r.clear && label == "" && len(findCitations(r.span(n))) > 0 && r.complains(n) && !wordsOf(text).has(praise),
		s.stance == restating && r.review && (grade != "" || wordsOf(text).opens(lexicon{" consider ", " add ", " fix "})):
		r.advice = append(r.advice, r.finding(n, s))
	}
}

// afterCitation returns what follows the location that a text opens with.
func afterCitation(text string) string {
	if at := citationPattern.FindStringIndex(text[:min(len(text), 200)]); at != nil && at[0] <= 1 {
		return strings.TrimLeft(text[at[1]:], "`:,-–— ")
	}
	return ""
}

// taggedLines takes the lines of a paragraph that each open with a grade.
func (r *proseReader) taggedLines(n *node, s scope) bool {
	if n.text == "" || r.fixes || s.stance == cleared {
		return false
	}
	var starts []int
	for i := n.first; i <= n.last; i++ {
		line := r.lines[i]
		text := strings.ReplaceAll(line[:min(len(line), 300)], "**", "")
		grade, certain := leadingSeverity(text)
		if grade == "" && strings.Contains(text, ":") {
			grade, certain = leadingSeverity(afterCitation(text))
		}
		if certain || grade != "" && (r.review || s.stance != neutral) && grade != "important" && len(findCitations(line)) > 0 {
			starts = append(starts, i)
		}
	}
	for i, first := range starts {
		line := &node{first: first, last: n.last, text: r.lines[first]}
		if i+1 < len(starts) {
			line.last = starts[i+1] - 1
		}
		if !r.dismissed(line) {
			r.add(line, s)
		}
	}
	return starts != nil
}

func (r *proseReader) statesProblem(n *node, s scope) bool {
	if n.text == "" || s.stance != problems && (s.stance != possible || !r.review) || r.dismissed(n) || !r.complains(n) {
		return false
	}
	return !wordsOf(n.text).opens(lexicon{" no ", " overall "}) && (s.severity != "" || len(findCitations(n.text)) > 0)
}

// onlyProblem finds the one finding of a report that has no structure.
func (r *proseReader) onlyProblem() []Finding {
	const opening = 200 // bytes
	if n := r.root.children; len(n) > 0 && n[0].kind == paragraph && wordsOf(n[0].text[:min(len(n[0].text), opening)]).has(foundOne) {
		if f := r.finding(r.root, scope{}); len(f.Citations) > 0 {
			return []Finding{f}
		}
	}
	return nil
}

var (
	// clauseBreak parts a title or a location from what is said of it.
	clauseBreak = regexp.MustCompile(`:\s|\s[-–—]+\s|—|\.\s`)
	// count is all that a line of a tally says: "Critical: 2".
	count = regexp.MustCompile(`^\d+(?: \w+)?\.?$`)
)

// dismissed reports whether a node's own words say that it is not a problem.
func (r *proseReader) dismissed(n *node) bool {
	text := plainText(n.text)
	if strings.HasPrefix(text, "✅") || strings.HasPrefix(text, "✓") || strings.HasPrefix(text, "~~") || strings.HasSuffix(text, "✅") ||
		strings.Contains(r.lines[n.first], "- [x]") {
		return true
	}
	all := wordsOf(withoutFences(r.span(n)))
	complains := all.has(complaints)
	clauses := clauseBreak.Split(text, 3)
	for i, clause := range clauses[:min(len(clauses), 2)] {
		w := wordsOf(clause)
		if w.opens(clearances) && (w.count() <= 3 && (i == 0 || len(clauses) == 2) || !complains || i == 0 && w.opens(lexicon{" no ", " none ", " i "})) ||
			i == 1 && count.MatchString(clause) {
			return true
		}
	}
	closing := wordsOf(lastSentence(plainText(r.span(n))))
	return wordsOf(strings.Join(clauses[:min(len(clauses), 2)], " ")).has(dismissals) && !closing.has(lexicon{" but ", " should ", " consider "}) ||
		closing.has(dismissals) && !closing.has(lexicon{" but ", " or ", " if ", " otherwise "}) || !complains && all.has(praise) ||
		r.eachField(n, func(label words, value string) bool {
			w := wordsOf(value)
			return label.opens(verdictFields) && (w.opens(clearances) && !w.has(lexicon{" but "}) || w.has(dismissals) && !w.has(lexicon{" or "}))
		})
}

func lastSentence(text string) string {
	return text[strings.LastIndex(strings.TrimRight(text, ". "), ". ")+1:]
}

func (r *proseReader) add(n *node, s scope) { r.found = append(r.found, r.finding(n, s)) }

func (r *proseReader) finding(n *node, s scope) Finding {
	f := NewFinding(r.span(n))
	title := plainText(n.text)
	later, _ := leadingSeverity(afterCitation(title))
	f.Line, f.Severity = n.first+1, cmp.Or(f.Severity, later)
	if f.Severity == "" && n.kind == section {
		f.Severity = severityIn(wordsOf(strings.Join(aside.FindAllString(title, -1), " ") + " " + ordinal.FindString(title)))
	}
	r.eachField(n, func(label words, value string) bool {
		if f.Severity == "" && label.opens(lexicon{" severity ", " priority "}) {
			f.Severity = severityIn(wordsOf(value))
		}
		return false
	})
	f.Severity = cmp.Or(f.Severity, s.severity)
	return f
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
