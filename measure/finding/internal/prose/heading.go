package prose

import (
	"strings"
	"unicode/utf8"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/words"
	"github.com/ctxstat/ctxstat/measure/internal/lazy"
)

// addParagraph adds a paragraph, or opens a section if its first line serves as a heading.
// beforeList says that a list or a table follows it.
func (b *builder) addParagraph(n *node, beforeList bool) {
	title, body, _ := strings.Cut(n.text, "\n")
	title = strings.TrimSpace(title)
	level := b.titleLevel(title, body == "", beforeList)
	if level == notATitle {
		b.add(n)
		return
	}
	// A bold title holds either a list or bold entries, so an entry after its list is not under it.
	above := b.current()
	afterItem := above.lastChild() != nil && above.lastChild().kind == itemNode
	if level == levelEntry && above.level == levelBold && afterItem {
		b.closeSections(levelBold)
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
	case isBoldTitle(title):
		level = levelBold
	case alone && isLeadIn(title, beforeList):
		level = levelLeadIn
	default:
		return notATitle
	}

	// The section that the title stands in may push it further down.
	above := b.current()
	kind := sectionKindOf(title)
	namesField := isField(&node{kind: sectionNode, text: title})
	// Bold titles straight below a bold title are its entries, and so are those that follow them.
	if level == levelBold && !namesField {
		namesOneThing := kind == unknownSection || kind == problemSection && !isCategory(nameOf(title))
		isFirst := above.level == levelBold && above.children == nil
		isNext := above.level == levelEntry && !opensEntry(above.text)
		if namesOneThing && (isFirst || isNext) {
			return levelEntry
		}
	}
	// Within an entry, only the title of another kind of section ends it.
	if above.level >= levelEntry {
		isOnlyText := level == levelLeadIn && (!isShort(title) || isSentence(nameOf(title)))
		if namesField || kind == unknownSection || isOnlyText {
			return levelField
		}
	}
	return level
}

// isLeadIn reports whether a plain line introduces what follows it: "I noticed these:"
// before a list, or a telling name such as "Critical" before anything.
func isLeadIn(line string, beforeList bool) bool {
	if beforeList && strings.HasSuffix(strings.TrimRight(line, "*"), ":") {
		return true
	}
	if !isShort(line) {
		return false
	}
	if beforeList && !strings.HasSuffix(line, ".") {
		return true
	}
	isPunctuated := strings.ContainsAny(strings.TrimSuffix(line, ":"), ".:,")
	return !isPunctuated && sectionKindOf(line) != unknownSection
}

// shortTitle is the number of words up to which a plain line can be a title.
const shortTitle = 6

func isShort(line string) bool {
	return len(line) < maxTag && words.Of(markup.WithoutAsides(line)).Count() <= shortTitle
}

// boldTitle is a line that is all bold, but for a remark in brackets.
var boldTitle = lazy.Regexp(`^[^\pL\d*]{0,8}\*\*(?:[^*]|\*[^*])+\*\*:?\s*(?:\([^)]*\):?)?$`)

func isBoldTitle(line string) bool {
	// The first two tests only save the cost of the pattern.
	lastByte := line[max(len(line)-1, 0):]
	return strings.ContainsAny(lastByte, "*:) ") && boldLead(line) != "" && boldTitle().MatchString(line)
}

// boldLead returns the bold start of a text, which a few symbols may precede, or "".
func boldLead(text string) string {
	const maxSymbols = 8
	before, rest, _ := strings.Cut(markup.Clip(text, maxTitle), "**")
	if rest == "" || utf8.RuneCountInString(before) > maxSymbols {
		return ""
	}
	if strings.Contains(before, "*") || strings.ContainsFunc(before, words.IsAlphanumeric) {
		return ""
	}
	bold := rest[:strings.Index(rest[1:], "**")+1] // empty if it is never closed
	if strings.Contains(bold, "\n") {
		return ""
	}
	return bold
}
