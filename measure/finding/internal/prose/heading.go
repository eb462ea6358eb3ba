package prose

import (
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// addParagraph adds a paragraph, or opens a section if its first line serves as a heading.
// Models often write "**Critical**" or "Findings:" where Markdown would have "## Critical".
// beforeList says that a list or a table follows the paragraph.
func (b *builder) addParagraph(n *node, beforeList bool) {
	title, body, _ := strings.Cut(n.text, "\n")
	title = strings.TrimSpace(title)
	level := b.titleLevel(title, body == "", beforeList)
	if level == notATitle {
		b.add(n)
		return
	}
	n.text = title
	b.openSection(n, level)
	if body != "" {
		b.add(&node{kind: paragraphNode, text: body, first: min(n.first+1, n.last), last: n.last})
	}
}

const notATitle = 0

// titleLevel returns the level of a paragraph's first line as a title, or notATitle.
// alone says that the paragraph has no other line.
func (b *builder) titleLevel(title string, alone, beforeList bool) int {
	var level int
	switch {
	case opensEntry(boldLead(title)):
		return levelEntry
	case boldTitle().MatchString(title):
		level = levelBold
	case alone && isLeadIn(title, beforeList):
		level = levelLeadIn
	default:
		return notATitle
	}

	// Within an entry, a title such as "**Fix:**" or "For example:" heads a part of
	// that entry. Only the title of another kind of section, such as "**Minor**", ends it.
	if b.current().level >= levelEntry {
		namesField := isField(&node{kind: sectionNode, text: title})
		isOnlyText := level == levelLeadIn && !isCategory(nameOf(title))
		if namesField || isOnlyText || sectionKindOf(title) == unknownSection {
			return levelField
		}
	}
	return level
}

// isLeadIn reports whether a plain line introduces what follows it: "I noticed these:" or
// "Checks" before a list, or a telling name such as "Critical" before anything.
func isLeadIn(line string, beforeList bool) bool {
	if beforeList && strings.HasSuffix(strings.TrimRight(line, "*"), ":") {
		return true
	}
	if beforeList && isShort(line) && !strings.HasSuffix(line, ".") {
		return true
	}
	isPunctuated := strings.ContainsAny(strings.TrimSuffix(line, ":"), ".:,")
	return isShort(line) && !isPunctuated && sectionKindOf(line) != unknownSection
}

// shortTitle is the number of words up to which a plain line can be a title.
const shortTitle = 6

func isShort(line string) bool {
	return len(line) < maxTag && words.Of(markup.WithoutAsides(line)).Count() <= shortTitle
}

// boldTitle is a line that is all bold, but for a remark in brackets.
var boldTitle = lazy.Regexp(`^[^\pL\d*]{0,8}\*\*(?:[^*]|\*[^*])+\*\*:?\s*(?:\([^)]*\):?)?$`)

// boldLead returns the bold words that a text opens with, perhaps after an emoji, or "".
// For "**1. Lost lock** in tx.go" that is "1. Lost lock".
func boldLead(text string) string {
	before, rest, _ := strings.Cut(markup.Clip(text, maxTitle), "**")
	bold, _, closed := strings.Cut(rest, "**")
	if !closed || strings.ContainsFunc(before, words.IsAlphanumeric) {
		return ""
	}
	return bold
}
