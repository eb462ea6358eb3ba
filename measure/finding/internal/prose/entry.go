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

	// tagged says that its title alone makes it a finding, by a tag such as [P1] or a
	// name such as "Issue 2".
	tagged bool
	// hasFindingFields says that it has fields such as "Severity:" or "Fix:".
	hasFindingFields bool

	// What its own words say. See readWording.
	complains bool // something is wrong, or should change
	dismissed bool // it is not a problem after all
	done      bool // it opens by telling of a change that was made
}

// lineNumber matches a place such as "line 12", in a file that a heading has named.
var lineNumber = lazy.Regexp(` lines? \d`)

// newEntry reads all that a node says of itself. Its titles and its neighbours come into it later.
func (o *outline) newEntry(n *node, f form) *entry {
	e := &entry{
		node:   n,
		form:   f,
		source: markup.WithoutFences(o.source(n)),
		title:  markup.PlainTitle(n.text),
	}
	label, bareTitle, _ := cutNumber(e.title)
	e.bareTitle = bareTitle
	opening := words.Of(markup.Clip(e.title, maxTag))
	e.cites = cite.Any(e.source) || lineNumber().MatchString(string(opening))

	e.severity, e.tagged = severity.OfTitle(e.title)
	if n.kind == sectionNode && labelsFinding(label) {
		e.tagged = true
	}
	o.eachField(n, func(label words.Words, value string) {
		if findingLabels.Opens(label) {
			e.hasFindingFields = true
		}
		if verdictLabels.Opens(label) && isApproval(value) {
			e.dismissed = true // as by "Verdict: fine"
		}
	})
	e.readWording()
	return e
}

// looksLikeFinding reports whether anything in an entry's layout suggests one.
func (e *entry) looksLikeFinding() bool { return e.severity != "" || e.tagged || e.hasFindingFields }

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
