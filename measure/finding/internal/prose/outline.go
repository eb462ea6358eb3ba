package prose

import (
	"sort"
	"strings"
)

type nodeKind int

const (
	sectionNode   nodeKind = iota // a heading or a line that serves as one, with all below it
	paragraphNode                 // also a code block, which has no text
	itemNode                      // of a list
	tableNode
	rowNode
)

// A node is a part of a report, as a person sees its structure.
type node struct {
	kind        nodeKind
	text        string // a section's title, a paragraph, or an item's first paragraph
	first, last int    // lines, from 0
	children    []*node

	level      int      // of a section: 1 to 6 for a Markdown heading, or one of the levels below
	structured bool     // of a section: it holds more than paragraphs and fields
	ordered    bool     // of an item: its list is numbered
	cells      []string // of a row, or of a table's header
}

// The levels of titles that are not Markdown headings, below the six that are.
const (
	levelBold   = 7 + iota // "**Critical**"
	levelLeadIn            // "Findings:"
	levelEntry             // "**1. Title**", with its body in the paragraphs below
	levelField             // "**Fix:**" within one of those
)

// isHeading reports whether n is a section under a Markdown heading.
func (n *node) isHeading() bool { return n.kind == sectionNode && n.level < levelBold }

// opensWith reports whether the first child of n is of a kind.
func (n *node) opensWith(kind nodeKind) bool {
	return len(n.children) > 0 && n.children[0].kind == kind
}

// An outline is a report as a tree of sections.
type outline struct {
	lines []string
	root  *node
}

// source returns the Markdown of a node and all that is below it.
func (o *outline) source(n *node) string { return strings.Join(o.lines[n.first:n.last+1], "") }

// A builder makes an outline from a report's blocks, which it takes in order.
type builder struct {
	outline
	markdown []byte  // what is parsed: the lines, with blank ones added before some
	starts   []int   // the offset of each line in markdown
	open     []*node // the sections that the next block may fall in, outermost first
}

// lineAt returns the line, from 0, that holds an offset in the parsed text.
func (b *builder) lineAt(offset int) int { return sort.SearchInts(b.starts, offset+1) - 1 }

// current returns the innermost open section.
func (b *builder) current() *node { return b.open[len(b.open)-1] }

// openSection makes n the title of a new section.
func (b *builder) openSection(n *node, level int) {
	b.closeSections(level)
	n.kind = sectionNode
	n.level = level
	b.add(n)
	b.open = append(b.open, n)
}

// closeSections ends the open sections of a level and below.
func (b *builder) closeSections(level int) {
	for b.current().level >= level {
		b.open = b.open[:len(b.open)-1]
	}
}

// add puts a node at the end of the current section, and makes the open sections reach to its last line.
func (b *builder) add(n *node) {
	parent := b.current()
	parent.children = append(parent.children, n)
	parent.structured = parent.structured || n.kind != paragraphNode && !isField(n)
	for _, section := range b.open {
		section.last = max(section.last, n.last)
	}
}
