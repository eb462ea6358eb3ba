package prose

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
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

func outlineOf(report string) *outline {
	lineCount := strings.Count(report, "\n") + 1
	root := &node{kind: sectionNode}
	b := builder{
		outline:  outline{root: root, lines: make([]string, 0, lineCount)},
		markdown: make([]byte, 0, len(report)+lineCount),
		starts:   make([]int, 0, lineCount),
		open:     []*node{root},
	}
	previous := ""
	columns := 0 // of the widest row that a table could have
	for line := range strings.Lines(report) {
		line = parsable(line)
		b.lines = append(b.lines, line)
		b.starts = append(b.starts, len(b.markdown))
		if strings.TrimSpace(previous) != "" && startsBlock(line, previous) {
			b.markdown = append(b.markdown, '\n')
		}
		b.markdown = append(b.markdown, line...)
		columns = max(columns, strings.Count(line, "|"))
		previous = line
	}
	p := blockParser
	if columns*len(b.lines) > maxCells {
		p = tablelessParser
	}
	b.addBlocks(p.Parse(text.NewReader(b.markdown)))
	return &b.outline
}

// parsable returns a line with "•" as a Markdown bullet, and without markers that nest too deep.
func parsable(line string) string {
	unmarked := strings.TrimLeft(line, " \t>-*+.)0123456789")
	if len(line)-len(unmarked) > maxIndent || strings.HasPrefix(line, strings.Repeat(">", maxDepth)) {
		line = unmarked
	}
	if rest, isBullet := strings.CutPrefix(line, "• "); isBullet {
		return "- " + rest
	}
	return line
}

// startsBlock reports whether a person takes a line as the start of something
// new, where Markdown would run it on with the line before.
func startsBlock(line, previous string) bool {
	if line == "" {
		return false
	}
	hasOwnMarkup := strings.ContainsAny(line[:1], " \t-#>") || strings.HasPrefix(line, "* ")
	if hasOwnMarkup || strings.Contains(line, "|") {
		return false
	}
	line = strings.TrimSpace(markup.Clip(line, maxTitle))
	if label, _ := cutField(line); label != "" {
		return false
	}
	title := markup.PlainTitle(line)
	if severity.Opens(title) || markup.Marker(line) != "" || opensEntry(boldLead(line)) {
		return true
	}
	hasTitleForm := strings.HasSuffix(title, ":") || isBoldTitle(line)
	if hasTitleForm && isCategory(nameOf(title)) {
		return true
	}
	// Lines that each open with a place are a list without markers.
	return cite.AfterLeading(title) != "" && cite.AfterLeading(titleOf(previous)) != ""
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
			b.addOther(block)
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

// addOther adds a list, a table or a code block.
func (b *builder) addOther(block ast.Node) {
	owner := b.ownerOf(block)
	for _, n := range b.nodes(block, 0) {
		if owner == nil {
			b.add(n)
			continue
		}
		owner.children = append(owner.children, n)
		owner.last = n.last
		b.extendSections(n.last)
	}
}

// ownerOf returns the numbered item that a list of bullets belongs to although
// it is not indented, or nil.
func (b *builder) ownerOf(block ast.Node) *node {
	list, isList := block.(*ast.List)
	before, afterList := block.PreviousSibling().(*ast.List)
	if !isList || !afterList || list.IsOrdered() || !before.IsOrdered() {
		return nil
	}
	if last := b.current().lastChild(); last != nil && last.ordered {
		return last
	}
	return nil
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
