package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// An entry is a section, item or paragraph that may be a finding, with what its form says of that.
type entry struct {
	*node
	source    string // its Markdown, without code blocks
	title     string // as plain text
	statement string // the title without its number
	grade     string
	// marked says that its form alone makes it a finding: a tag such as [P1], a
	// name such as "Issue 2" or a cross.
	marked bool
	// labelled says that it has parts such as "Severity:" or "Fix:".
	labelled bool
	waived   bool // a tick, a part such as "Verdict:" or a reference says that it raises nothing
	cites    bool
	said     *tone // once it is read
}

// A tone is what an entry's own words say of it.
type tone struct {
	complains bool
	dismissed bool // it is not a problem
	done      bool // it opens by telling of a change
}

var (
	// tally is all that a line of counts says: "Critical: 2".
	tally = regexp.MustCompile(`^\d+(?: \w+){0,3}\.?$`)
	// backReference names findings that stand elsewhere.
	backReference = regexp.MustCompile(`. findings? \d`)
	// lineNumber is a place in a file that a heading has named.
	lineNumber = regexp.MustCompile(` lines? \d`)
)

func (o *outline) entry(n *node) *entry {
	e := &entry{node: n, source: withoutFences(o.span(n)), title: plainTitle(n.text)}
	opening, label := wordsOf(clip(e.title, maxTag)), ""
	if e.statement = e.title; n.kind != item {
		label, e.statement, _ = cutOrdinal(e.title)
	}
	e.grade, e.marked = gradeOf(e.title)
	e.cites = hasCitation(e.source) || opening.has("line", "lines") && lineNumber.MatchString(string(opening))
	e.waived = strings.Contains(o.lines[n.first], "- [x]") ||
		(n.kind == paragraph || n.level == levelEntry) && !e.cites && opening.has("finding", "findings") && backReference.MatchString(string(opening))
	o.eachField(n, func(label words, value string) {
		e.labelled = e.labelled || findingFields.opens(label)
		if value = withoutCode(value); verdictFields.opens(label) {
			w := wordsOf(value)
			e.waived = e.waived || (isClearance(w) || isClearance(wordsOf(firstClause(value)))) && !w.has("but", "or", "if", "unless", "cause", "causes")
		}
	})
	if n.kind == section && namesFinding(label) {
		// A map of the code has its "Finding 1" too, and a checklist its "T1".
		doubtful := wordsOf(label).has("finding") || strings.Contains(e.source, "- [x]")
		e.marked = e.marked || !doubtful || complains(withoutCode(plainText(e.source)))
	}
	e.marked = e.marked || n.kind == item && e.cites && opensWithAny(e.title, "❌", "⚠", "🔴", "🟠", "🟡")
	return e
}

// flagged reports whether anything in an entry's form suggests a finding.
func (e *entry) flagged() bool { return e.marked || e.grade != "" || e.labelled }

// tone reads the whole of an entry, which most entries of most reports never need.
func (e *entry) tone() tone {
	if e.said == nil {
		text := withoutCode(plainText(e.source))
		t := tone{complains: complains(text)}
		t.done = slices.ContainsFunc(clauses(withoutAsides(withoutCode(e.statement)), 2), func(c string) bool { return workVerbs.opens(wordsOf(c)) })
		t.dismissed = e.waived || e.dismisses(text, t.complains) || !t.complains && !e.marked && !e.labelled && praise.in(wordsOf(text))
		e.said = &t
	}
	return *e.said
}

// complains reports whether a text says that something is wrong, or asks for a change.
func complains(text string) bool {
	return complaints.assertedIn(wordsOf(text)) || slices.ContainsFunc(clauses(text, -1), func(c string) bool { return requests.opens(wordsOf(c)) })
}

// clauseBreaks part a title or a place from what is said of it.
var clauseBreaks = []string{": ", ". ", "; ", " - ", " -- ", " – ", "—"}

// clauses returns the first n clauses of one line of text, or all if n is negative. There is at least one.
func clauses(text string, n int) []string {
	var found []string
	start := 0
	for i := 0; i < len(text) && len(found) != n; i++ {
		if c := text[i]; 'A' <= c && c <= 'z' || c == ' ' && i+1 < len(text) && 'A' <= text[i+1] && text[i+1] <= 'z' {
			continue // most of a text, and the start of no break
		}
		for _, mark := range clauseBreaks {
			if i >= start && strings.HasPrefix(text[i:], mark) {
				found, start = append(found, text[start:i]), i+len(mark)
			}
		}
	}
	if len(found) != n {
		found = append(found, text[start:])
	}
	return found
}

func firstClause(text string) string { return clauses(text, 1)[0] }

func opensWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.TrimSpace(text), prefix) })
}

// maxVerdictWords is the length up to which a clause is a verdict and nothing more.
const maxVerdictWords = 4

// isClearance reports whether a verdict says that there is nothing to do.
func isClearance(w words) bool {
	order := w.opens("keep", "skip", "pass", "clean", "correct") // as in "Fix: pass the context"
	return clearances.opens(w) && (w.count() == 1 || !order && !complaints.in(w)) ||
		nothingFound.opens(w) || dismissals.in(w)
}

// dismisses reports whether an entry clears itself, in its title, in what it
// first says of that, or in its last sentence.
func (e *entry) dismisses(text string, complains bool) bool {
	statement := e.statement
	if opensWithAny(statement, "✅", "✓", "✔", "~~") || strings.HasSuffix(statement, "✅") || strings.HasSuffix(statement, "✓") {
		return true
	}
	statement = withoutCode(statement)
	if i := strings.LastIndexByte(statement, '('); i >= 0 && strings.HasSuffix(strings.TrimSuffix(statement, "."), ")") {
		if aside := wordsOf(statement[i:]); aside.count() <= maxVerdictWords && isClearance(aside) {
			return true
		}
	}
	closing := wordsOf(lastSentence(text))
	reserved := closing.has("but", "or", "if", "otherwise", "should", "consider", "though", "unless", "cause", "causes")
	parts := clauses(statement, 2)
	if e.kind == section && len(e.children) > 0 && e.children[0].kind == paragraph {
		parts = append(parts, firstClause(withoutCode(plainText(e.children[0].text))))
	}
	for i, part := range parts {
		w := wordsOf(part)
		switch {
		case i == 1 && !e.cites && tally.MatchString(strings.TrimSpace(part)), nothingFound.opens(w) && (i == 0 || !reserved && !w.has("but")):
			return true
		case clearances.opens(w) && (w.count() == 1 || w.count() <= 3 && i == 0 && len(parts) == 1 || !complains && !e.marked && e.grade == ""):
			return !reserved
		case dismissals.in(w) && !reserved && !w.has("but"):
			return true
		}
	}
	parts = clauses(lastSentence(text), -1)
	verdict := wordsOf(withoutAsides(parts[len(parts)-1]))
	return !reserved && (dismissals.in(closing) || closing.opens("no") && closing.last() == " found " && !complains || verdict.count() <= 2 && isClearance(verdict))
}

func lastSentence(text string) string {
	return text[strings.LastIndex(strings.TrimRight(text, ". "), ". ")+1:]
}

// eachField visits the labelled lines of a node, such as "Fix: ..." or a heading "Impact".
func (o *outline) eachField(n *node, visit func(label words, value string)) {
	fenced := false
	for _, line := range o.lines[n.first+1 : n.last+1] {
		if fenced = fenced != isFence(line); fenced {
			continue
		}
		if strings.HasPrefix(line, "#") {
			line += ":"
		}
		if label, value := fieldOf(strings.TrimLeft(line, " \t-*#")); label != "" {
			visit(label, value)
		}
	}
}

// fieldOf splits "**Fix:** use x" into a known label and its value.
func fieldOf(text string) (label words, value string) {
	const maxLabelWords = 3
	if name, _, found := strings.Cut(clip(text, maxTag), ":"); found && !strings.ContainsAny(name, "`./0123456789") {
		// "Issue description" is a label, and "Code duplication" a subject.
		w := wordsOf(withoutAsides(name))
		if w.count() <= maxLabelWords && fields.opens(w) && (fields.opens(w.last()) || w.opens("why", "what", "current")) {
			return w, strings.TrimLeft(clip(text[len(name)+1:], maxTitle), "* ")
		}
	}
	return "", ""
}

// isField reports whether a node is a part of the finding above it.
func isField(n *node) bool {
	text := n.text
	if n.kind == section && !strings.Contains(text, ":") && wordsOf(clip(text, maxTag)).count() <= 2 {
		text += ":"
	}
	label, _ := fieldOf(text)
	return label != ""
}

// finding returns the finding that an entry states. It has severity unless it grades itself.
func (o *outline) finding(e *entry, severity string) Finding {
	f := NewFinding(o.span(e.node))
	f.Line, f.Severity = e.first+1, cmp.Or(f.Severity, e.grade)
	if f.Severity == "" && e.kind == section {
		label, _, _ := cutOrdinal(e.title)
		_, aside, _ := strings.Cut(e.title, "(")
		f.Severity = severityIn(wordsOf(label + " " + aside))
	}
	o.eachField(e.node, func(label words, value string) {
		if f.Severity == "" && label.opens("severity", "priority") {
			f.Severity = severityIn(wordsOf(value))
		}
	})
	f.Severity = cmp.Or(f.Severity, severity)
	return f
}
