package prose

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
)

// cutField splits a field into its label and its value. A field is a labelled part of one
// finding, such as "**Fix:** use x". Any other text gives an empty label.
func cutField(text string) (label words.Words, value string) {
	name, _, found := strings.Cut(markup.Clip(text, maxTag), ":")
	label = words.Of(markup.WithoutAsides(name))
	// "Issue description" is a label, but "Issue 2" and "Code duplication" are titles.
	if !found || !fieldLabels.Opens(label) || !fieldLabels.Opens(label.Last()) {
		return "", ""
	}
	value = markup.Clip(text[len(name)+1:], maxTitle)
	return label, strings.TrimLeft(value, "* ")
}

// isField reports whether a node is a part of the finding above it.
func isField(n *node) bool {
	text := n.text
	if n.kind == sectionNode && isShort(text) {
		text += ":" // a title such as "Impact" needs none of its own
	}
	label, _ := cutField(text)
	return label != ""
}

// eachField visits the fields below the first line of a node.
func (o *outline) eachField(n *node, visit func(label words.Words, value string)) {
	for _, line := range o.lines[n.first+1 : n.last+1] {
		if label, value := cutField(strings.TrimLeft(line, " \t-*#")); label != "" {
			visit(label, value)
		}
	}
}
