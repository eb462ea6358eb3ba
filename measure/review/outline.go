package review

import (
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The parsers read Markdown's blocks. Inline markup is left as written.
var (
	blockParser = parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
	)
	tablelessParser = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
)

// maxCells bounds the cells that a report's tables could have, beyond which they
// are read as text. The parser pads each row to the width of its header.
const maxCells = 1 << 20

type nodeKind int

const (
	section   nodeKind = iota // a heading or a line that serves as one, with all below it
	paragraph                 // also a code block, which has no text
	item                      // of a list
	table
	row
)

// A node is a part of a report, as a reader sees its structure.
type node struct {
	kind        nodeKind
	level       int    // of a section
	text        string // the title, or the first paragraph of an item
	cells       []string
	ordered     bool // of an item: its list is numbered
	structured  bool // of a section: it holds more than paragraphs
	first, last int  // lines, from 0
	children    []*node
}

// The levels of titles that are not Markdown headings, below the six that are.
const (
	levelBold  = 7 + iota // "**Critical**"
	levelColon            // "Findings:"
	levelEntry            // "**1. Title**", with its body in the paragraphs below
	levelField            // "**Fix:**" within one of those
)

// maxDepth is how deep lists and quotations are followed, and maxIndent the
// columns of markers beyond which a line is not parsed: both bound the work.
const (
	maxDepth  = 8
	maxIndent = 80
)

// An outline is a report as a tree of sections.
type outline struct {
	source []byte
	lines  []string
	starts []int // offset of each line
	root   *node
	open   []*node // the sections that the next block may fall in
}

func outlineOf(report string) *outline {
	count := strings.Count(report, "\n") + 1
	o := &outline{
		root: &node{kind: section}, source: make([]byte, 0, len(report)+count),
		lines: make([]string, 0, count), starts: make([]int, 0, count),
	}
	o.open = []*node{o.root}
	previous, columns := "", 0
	for line := range strings.Lines(report) {
		if rest := strings.TrimLeft(line, " \t>-*+.)0123456789"); len(line)-len(rest) > maxIndent ||
			strings.HasPrefix(line, strings.Repeat(">", maxDepth)) {
			line = rest
		}
		if rest, bullet := strings.CutPrefix(line, "• "); bullet {
			line = "- " + rest
		}
		o.starts, o.lines = append(o.starts, len(o.source)), append(o.lines, line)
		if strings.TrimSpace(previous) != "" && startsBlock(line, previous) {
			o.source = append(o.source, '\n')
		}
		o.source, previous, columns = append(o.source, line...), line, max(columns, strings.Count(line, "|"))
	}
	markdown := blockParser
	if columns*len(o.lines) > maxCells {
		markdown = tablelessParser
	}
	o.blocks(markdown.Parse(text.NewReader(o.source)))
	return o
}

// startsBlock reports whether a reader takes a line as the start of something
// new, where Markdown would run it on with the line before.
func startsBlock(line, previous string) bool {
	if line == "" || strings.ContainsAny(line[:1], " \t|-#>") || strings.Contains(line, "|") || strings.HasPrefix(line, "* ") {
		return false
	}
	line = strings.TrimSpace(clip(line, maxTitle))
	if label, _ := fieldOf(line); label != "" {
		return false
	}
	title := plainTitle(line)
	grade, _ := leadingSeverity(title)
	return grade != "" || markerOf(line) != "" || opensEntry(boldLead(line)) ||
		(strings.HasSuffix(title, ":") || isBoldTitle(line)) && isCategory(nameOf(title)) ||
		afterCitation(title) != "" && afterCitation(plainTitle(clip(previous, maxTitle))) != ""
}

// span returns the Markdown of a node and all that is below it.
func (o *outline) span(n *node) string { return strings.Join(o.lines[n.first:n.last+1], "") }

func (o *outline) lineAt(offset int) int { return sort.SearchInts(o.starts, offset+1) - 1 }

func (o *outline) blocks(parent ast.Node) {
	for block := parent.FirstChild(); block != nil; block = block.NextSibling() {
		switch block := block.(type) {
		case *ast.Heading:
			if n := o.leaf(block); n != nil {
				o.begin(n, block.Level)
			}
		case *ast.ThematicBreak:
			o.closeFrom(levelBold)
		case *ast.Blockquote:
			o.blocks(block)
		case *ast.Paragraph:
			if n := o.leaf(block); n != nil {
				o.paragraph(n, block.NextSibling())
			}
		default:
			owner := o.ownerOf(block)
			for _, n := range o.nodes(block, 0) {
				if owner == nil {
					o.add(n)
				} else {
					owner.children, owner.last = append(owner.children, n), n.last
					o.extend(n.last)
				}
			}
		}
	}
}

// ownerOf returns the numbered item that a list of bullets belongs to although
// it is not indented, or nil.
func (o *outline) ownerOf(block ast.Node) *node {
	list, isList := block.(*ast.List)
	before, afterList := block.PreviousSibling().(*ast.List)
	siblings := o.open[len(o.open)-1].children
	if !isList || !afterList || list.IsOrdered() || !before.IsOrdered() || len(siblings) == 0 || !siblings[len(siblings)-1].ordered {
		return nil
	}
	return siblings[len(siblings)-1]
}

// nodes returns the items of a list, or the one node of another block.
func (o *outline) nodes(block ast.Node, depth int) []*node {
	var nodes []*node
	switch block := block.(type) {
	case *ast.List:
		for entry := block.FirstChild(); entry != nil && depth < maxDepth; entry = entry.NextSibling() {
			if n := o.item(entry, depth); n != nil {
				n.ordered, nodes = block.IsOrdered(), append(nodes, n)
			}
		}
	case *east.Table:
		nodes = append(nodes, o.table(block))
	default:
		if n := o.leaf(block); n != nil {
			if block.IsRaw() && block.Kind() != ast.KindHTMLBlock {
				n.text, n.last = "", min(n.last+1, len(o.lines)-1)
			}
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (o *outline) item(entry ast.Node, depth int) *node {
	var parts []*node
	for block := entry.FirstChild(); block != nil; block = block.NextSibling() {
		parts = append(parts, o.nodes(block, depth+1)...)
	}
	if parts == nil {
		return nil
	}
	n := &node{kind: item, first: parts[0].first, last: parts[len(parts)-1].last, children: parts}
	if parts[0].kind == paragraph {
		n.text, n.children = parts[0].text, parts[1:]
	}
	return n
}

func (o *outline) table(block *east.Table) *node {
	t := &node{kind: table}
	for line := block.FirstChild(); line != nil; line = line.NextSibling() {
		r := &node{kind: row, first: t.last}
		for cell := line.FirstChild(); cell != nil; cell = cell.NextSibling() {
			r.cells = append(r.cells, "")
			if n := o.leaf(cell); n != nil {
				r.cells[len(r.cells)-1], r.first = n.text, n.first
			}
		}
		if r.last, t.last = r.first, r.first; t.cells == nil {
			t.cells, t.first = r.cells, r.first
		} else {
			t.children = append(t.children, r)
		}
	}
	return t
}

func (o *outline) leaf(block ast.Node) *node {
	lines := block.Lines()
	if lines.Len() == 0 {
		return nil
	}
	return &node{
		kind: paragraph, text: strings.TrimSpace(string(lines.Value(o.source))),
		first: o.lineAt(lines.At(0).Start), last: o.lineAt(lines.At(lines.Len() - 1).Start),
	}
}

// boldTitle is a line that is all bold, but for a remark in brackets.
var boldTitle = regexp.MustCompile(`^[^\pL\d*]{0,8}\*\*(?:[^*]|\*[^*])+\*\*:?\s*(?:\([^)]*\):?)?$`)

// boldLead returns the bold start of a text, which a few symbols may precede, or "".
func boldLead(text string) string {
	const maxSymbols = 8
	before, rest, _ := strings.Cut(clip(text, maxTitle), "**")
	if rest == "" || utf8.RuneCountInString(before) > maxSymbols || strings.ContainsFunc(before, func(r rune) bool { return r == '*' || isAlphanumeric(r) }) {
		return ""
	}
	if end := strings.Index(rest[1:], "**") + 1; !strings.Contains(rest[:end], "\n") {
		return rest[:end]
	}
	return ""
}

func isBoldTitle(line string) bool {
	return strings.ContainsAny(line[max(len(line)-1, 0):], "*:) ") && boldLead(line) != "" && boldTitle.MatchString(line)
}

// maxTitleWords is the length up to which a plain line can be a title.
const maxTitleWords = 6

// paragraph adds a paragraph, or opens a section if its first line serves as a title.
func (o *outline) paragraph(n *node, next ast.Node) {
	title, body, _ := strings.Cut(n.text, "\n")
	title = strings.TrimSpace(title)
	level := o.titleLevel(title, body == "", next)
	if level == 0 {
		o.add(n)
		return
	}
	// A bold title holds either a list or bold entries, so an entry after its list is not under it.
	if above := o.open[len(o.open)-1]; level == levelEntry && above.level == levelBold && len(above.children) > 0 &&
		above.children[len(above.children)-1].kind == item {
		o.closeFrom(levelBold)
	}
	last := n.last
	n.text = title
	if o.begin(n, level); body != "" {
		o.add(&node{kind: paragraph, text: body, first: min(n.first+1, last), last: last})
	}
}

// titleLevel returns the level of a paragraph's first line as a title, or 0.
func (o *outline) titleLevel(title string, alone bool, next ast.Node) int {
	_, beforeList := next.(*ast.List)
	_, beforeTable := next.(*east.Table)
	level, short := 0, len(title) < maxTag && wordsOf(withoutAsides(title)).count() <= maxTitleWords
	switch {
	case opensEntry(boldLead(title)):
		return levelEntry
	case isBoldTitle(title):
		level = levelBold
	case (beforeList || beforeTable) && alone && (strings.HasSuffix(strings.TrimRight(title, "*"), ":") || short && !strings.HasSuffix(title, ".")),
		short && alone && stanceOf(title) != neutral && !strings.ContainsAny(strings.TrimSuffix(title, ":"), ".:,"):
		level = levelColon
	default:
		return 0
	}
	above, field := o.open[len(o.open)-1], isField(&node{kind: section, text: title})
	own := stanceOf(title)
	plain := own == neutral || own == problems && !isCategory(nameOf(title))
	switch {
	// Bold titles straight below a bold title are its entries.
	case level == levelBold && plain && !field &&
		(above.level == levelBold && above.children == nil || above.level == levelEntry && !opensEntry(above.text)):
		return levelEntry
	// Within an entry, only the title of another kind of section ends it.
	case above.level >= levelEntry && (field || own == neutral || level == levelColon && (!short || isStatement(nameOf(title)))):
		return levelField
	}
	return level
}

// opensEntry reports whether a title is that of one entry in a series.
func opensEntry(title string) bool {
	title = plainTitle(clip(title, maxTitle))
	label, _, numbered := cutOrdinal(title)
	grade, _ := leadingSeverity(title)
	return grade != "" && !isCategory(nameOf(title)) || numbered && (label == "" || namesFinding(label))
}

func (o *outline) begin(n *node, level int) {
	o.closeFrom(level)
	n.kind, n.level = section, level
	o.add(n)
	o.open = append(o.open, n)
}

func (o *outline) closeFrom(level int) {
	for o.open[len(o.open)-1].level >= level {
		o.open = o.open[:len(o.open)-1]
	}
}

func (o *outline) add(n *node) {
	parent := o.open[len(o.open)-1]
	parent.children = append(parent.children, n)
	parent.structured = parent.structured || n.kind != paragraph && !isField(n)
	o.extend(n.last)
}

// extend makes the open sections reach to a line.
func (o *outline) extend(last int) {
	for _, s := range o.open {
		s.last = max(s.last, last)
	}
}
