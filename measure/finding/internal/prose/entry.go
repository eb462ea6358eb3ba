package prose

import (
	"cmp"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// An entry is a section, item or paragraph that may be a finding, with what its layout says of that.
type entry struct {
	*node
	form      form
	source    string // its Markdown, without code blocks
	title     string // as plain text
	bareTitle string // without its number
	severity  string
	cites     bool // it points to a line of code

	// tagged says that its layout alone makes it a finding: a tag such as [P1], a
	// name such as "Issue 2", or a cross beside a citation.
	tagged bool
	// hasFindingFields says that it has fields such as "Severity:" or "Fix:".
	hasFindingFields bool
	// raisesNothing says that it is ticked off, has a field such as "Verdict: fine",
	// or only refers to a finding elsewhere.
	raisesNothing bool

	cachedWording *wording
}

var (
	// backReference names findings that stand elsewhere.
	backReference = lazy.Regexp(`. findings? \d`)
	// lineNumber is a place in a file that a heading has named.
	lineNumber = lazy.Regexp(` lines? \d`)
)

func (o *outline) newEntry(n *node, f form) *entry {
	e := &entry{
		node:   n,
		form:   f,
		source: markup.WithoutFences(o.source(n)),
		title:  markup.PlainTitle(n.text),
	}
	label := ""
	if n.kind == itemNode {
		e.bareTitle = e.title // its number is in its marker
	} else {
		label, e.bareTitle, _ = cutNumber(e.title)
	}
	opening := words.Of(markup.Clip(e.title, maxTag))
	e.cites = cite.Any(e.source) || opening.Has("line", "lines") && lineNumber().MatchString(string(opening))

	e.severity, e.tagged = severity.OfTitle(e.title)
	e.tagged = e.tagged || e.isNamedAsFinding(label) || e.isCrossed()

	isTicked := strings.Contains(o.lines[n.first], "- [x]")
	e.raisesNothing = isTicked || e.refersBack(opening)
	o.eachField(n, func(label words.Words, value string) {
		if findingLabels.Opens(label) {
			e.hasFindingFields = true
		}
		if verdictLabels.Opens(label) && fieldDismisses(value) {
			e.raisesNothing = true
		}
	})
	return e
}

// isNamedAsFinding reports whether the label before a section's number, as in "Issue 2", makes it a finding.
func (e *entry) isNamedAsFinding(label string) bool {
	if e.kind != sectionNode || !labelsFinding(label) {
		return false
	}
	// A map of the code has its "Finding 1" too, and a checklist its "T1".
	doubtful := words.Of(label).Has("finding") || strings.Contains(e.source, "- [x]")
	return !doubtful || complains(ownText(e.source))
}

// isCrossed reports whether an item that cites something opens with a sign of alarm.
func (e *entry) isCrossed() bool {
	return e.kind == itemNode && e.cites && markup.OpensWith(e.title, "❌", "⚠", "🔴", "🟠", "🟡")
}

// refersBack reports whether a paragraph with some opening is like "**Fix for finding 2**".
func (e *entry) refersBack(opening words.Words) bool {
	isParagraph := e.kind == paragraphNode || e.level == levelEntry
	if !isParagraph || e.cites {
		return false
	}
	return opening.Has("finding", "findings") && backReference().MatchString(string(opening))
}

// looksLikeFinding reports whether anything in an entry's layout suggests one.
func (e *entry) looksLikeFinding() bool { return e.tagged || e.severity != "" || e.hasFindingFields }

// statementOf returns the finding that an entry states. Its severity is the
// first that its title, its fields or its scope gives.
func (o *outline) statementOf(e *entry, s scope) statement.Statement {
	finding := statement.New(o.source(e.node))
	finding.Line = e.first + 1
	finding.Severity = cmp.Or(finding.Severity, e.severity)
	if finding.Severity == "" && e.kind == sectionNode {
		label, _, _ := cutNumber(e.title)
		_, aside, _ := strings.Cut(e.title, "(")
		finding.Severity = severity.In(words.Of(label + " " + aside))
	}
	o.eachField(e.node, func(label words.Words, value string) {
		if finding.Severity == "" && label.Opens("severity", "priority") {
			finding.Severity = severity.In(words.Of(value))
		}
	})
	finding.Severity = cmp.Or(finding.Severity, s.severity)
	return finding
}
