package prose

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

// cutField splits a field into its label and its value. A field is a labelled part of one
// finding, such as "**Fix:** use x". Any other text gives an empty label.
func cutField(text string) (label words.Words, value string) {
	const maxLabelWords = 3
	name, _, found := strings.Cut(markup.Clip(text, maxTag), ":")
	if !found || strings.ContainsAny(name, "`./0123456789") {
		return "", ""
	}
	label = words.Of(markup.WithoutAsides(name))
	if label.Count() > maxLabelWords || !fieldLabels.Opens(label) {
		return "", ""
	}
	// "Issue description" is a label, and "Code duplication" a subject.
	if !fieldLabels.Opens(label.Last()) && !label.Opens("why", "what", "current") {
		return "", ""
	}
	value = markup.Clip(text[len(name)+1:], maxTitle)
	return label, strings.TrimLeft(value, "* ")
}

// isField reports whether a node is a part of the finding above it.
func isField(n *node) bool {
	text := n.text
	// A short title, such as "Impact", needs no colon.
	if n.kind == sectionNode && !strings.Contains(text, ":") && words.Of(markup.Clip(text, maxTag)).Count() <= 2 {
		text += ":"
	}
	label, _ := cutField(text)
	return label != ""
}

// eachField visits the fields below the first line of a node, outside code blocks.
func (o *outline) eachField(n *node, visit func(label words.Words, value string)) {
	fenced := false
	for _, line := range o.lines[n.first+1 : n.last+1] {
		if markup.IsFence(line) {
			fenced = !fenced
		}
		if fenced {
			continue
		}
		if strings.HasPrefix(line, "#") {
			line += ":"
		}
		if label, value := cutField(strings.TrimLeft(line, " \t-*#")); label != "" {
			visit(label, value)
		}
	}
}
