package prose

import (
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/severity"
)

// The parsers read Markdown's blocks. Inline markup is left as written.
var (
	blockParser = parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
	)
	tablelessParser = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))
)

// These bound the work of parsing.
const (
	maxDepth  = 8  // to which lists and quotations are followed
	maxIndent = 80 // columns of markers, beyond which a line loses them
	// maxCells bounds the cells that a report's tables could have, beyond which they
	// are read as text. The parser pads each row to the width of its header.
	maxCells = 1 << 20
)

// outlineOf parses a report. A Markdown parser finds the blocks, and the builder then
// nests them under their titles, which Markdown itself leaves flat.
func outlineOf(report string) *outline {
	root := &node{kind: sectionNode}
	b := builder{outline: outline{root: root}, open: []*node{root}}
	columns := 0 // of the widest row that a table could have
	for line := range strings.Lines(report) {
		line = withoutDeepNesting(line)
		b.lines = append(b.lines, line)
		b.starts = append(b.starts, len(b.markdown))
		if startsBlock(line) {
			b.markdown = append(b.markdown, '\n')
		}
		b.markdown = append(b.markdown, line...)
		columns = max(columns, strings.Count(line, "|"))
	}
	p := blockParser
	if columns*len(b.lines) > maxCells {
		p = tablelessParser
	}
	b.addBlocks(p.Parse(text.NewReader(b.markdown)))
	return &b.outline
}

// withoutDeepNesting takes the markers off a line such as ">>>>>>>>> text". The parser's
// work grows with the square of the depth, and no real report nests so deep.
func withoutDeepNesting(line string) string {
	unmarked := strings.TrimLeft(line, " \t>-*+.)0123456789")
	if len(line)-len(unmarked) > maxIndent {
		return unmarked
	}
	return line
}

// startsBlock reports whether a line such as "**Minor (2):**" or "High: ..." starts something
// new. A person sees that it does, but without a blank line Markdown joins it to the line before.
func startsBlock(line string) bool {
	if line != "" && unicode.IsDigit(rune(line[0])) {
		return markup.Marker(line) != "" // Markdown lets only a "1." interrupt a paragraph
	}
	isTopLevel := line != "" && (unicode.IsLetter(rune(line[0])) || strings.HasPrefix(line, "**"))
	if !isTopLevel || strings.Contains(line, "|") || isField(&node{kind: paragraphNode, text: line}) {
		return false
	}
	title := titleOf(line)
	return severity.Opens(title) || strings.HasSuffix(title, ":") && isCategory(nameOf(title))
}

// addBlocks adds the blocks of a document or a quotation.
func (b *builder) addBlocks(parent ast.Node) {
	for block := parent.FirstChild(); block != nil; block = block.NextSibling() {
		switch block := block.(type) {
		case *ast.Heading:
			if n := b.leaf(block); n != nil {
				b.openSection(n, block.Level)
			}
		case *ast.ThematicBreak:
			b.closeSections(levelBold)
		case *ast.Blockquote:
			b.addBlocks(block)
		case *ast.Paragraph:
			if n := b.leaf(block); n != nil {
				b.addParagraph(n, introducesList(block))
			}
		default:
			for _, n := range b.nodes(block, 0) {
				b.add(n)
			}
		}
	}
}

// introducesList reports whether a list or a table follows a block.
func introducesList(block ast.Node) bool {
	switch block.NextSibling().(type) {
	case *ast.List, *east.Table:
		return true
	}
	return false
}

// nodes returns the items of a list, or the one node of another block.
func (b *builder) nodes(block ast.Node, depth int) []*node {
	switch block := block.(type) {
	case *ast.List:
		return b.items(block, depth)
	case *east.Table:
		return []*node{b.table(block)}
	}
	n := b.leaf(block)
	if n == nil {
		return nil
	}
	if isCode := block.IsRaw() && block.Kind() != ast.KindHTMLBlock; isCode {
		n.text = ""
		n.last = min(n.last+1, len(b.lines)-1) // its closing fence
	}
	return []*node{n}
}

// items returns a node for each item of a list. An item's first paragraph is its text,
// and whatever else it holds, such as a nested list, becomes its children.
func (b *builder) items(list *ast.List, depth int) []*node {
	if depth >= maxDepth {
		return nil
	}
	var items []*node
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		var parts []*node
		for block := item.FirstChild(); block != nil; block = block.NextSibling() {
			parts = append(parts, b.nodes(block, depth+1)...)
		}
		if parts == nil {
			continue
		}
		n := &node{
			kind:     itemNode,
			first:    parts[0].first,
			last:     parts[len(parts)-1].last,
			children: parts,
			ordered:  list.IsOrdered(),
		}
		if n.opensWith(paragraphNode) {
			n.text = parts[0].text
			n.children = parts[1:]
		}
		items = append(items, n)
	}
	return items
}

// table returns a node that has the header as its cells, and the other rows as its children.
func (b *builder) table(block *east.Table) *node {
	table := &node{kind: tableNode}
	for line := block.FirstChild(); line != nil; line = line.NextSibling() {
		row := &node{kind: rowNode, first: table.last}
		for cell := line.FirstChild(); cell != nil; cell = cell.NextSibling() {
			content := ""
			if n := b.leaf(cell); n != nil {
				content = n.text
				row.first = n.first
			}
			row.cells = append(row.cells, content)
		}
		row.last = row.first
		table.last = row.last
		if isHeader := table.cells == nil; isHeader {
			table.cells = row.cells
			table.first = row.first
		} else {
			table.children = append(table.children, row)
		}
	}
	return table
}

// leaf returns the text of a block as a paragraph, or nil if it has none.
func (b *builder) leaf(block ast.Node) *node {
	lines := block.Lines()
	if lines.Len() == 0 {
		return nil
	}
	return &node{
		kind:  paragraphNode,
		text:  strings.TrimSpace(string(lines.Value(b.markdown))),
		first: b.lineAt(lines.At(0).Start),
		last:  b.lineAt(lines.At(lines.Len() - 1).Start),
	}
}
