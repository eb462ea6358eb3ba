package doc

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report/show"
)

// A markdownWriter collects a document as GitHub's Markdown. Each block ends in a blank line.
type markdownWriter struct {
	out bytes.Buffer
}

func (d *Document) writeMarkdown(w io.Writer) error {
	var m markdownWriter
	for _, section := range d.sections() {
		m.document(section.firstPage())
	}
	_, err := w.Write(bytes.TrimSuffix(m.out.Bytes(), []byte("\n")))
	return err
}

func (m *markdownWriter) printf(format string, args ...any) {
	fmt.Fprintf(&m.out, format, args...)
}

func (m *markdownWriter) document(d *Document) {
	m.printf("## %s\n\n", escapeMarkdown(d.Title))
	m.paragraph(Plain, d.Subtitle)
	for _, b := range d.Blocks {
		m.block(b)
	}
	if len(d.warnings) > 0 {
		m.heading("Warnings")
		m.bullets(MessagesOf(d.warnings))
	}
	m.paragraph(Plain, d.Legend(", "))
}

func (m *markdownWriter) block(b Block) {
	switch b := b.(type) {
	case Heading:
		m.heading(string(b))
	case paragraph:
		m.paragraph(b.tone, b.text)
	case Bullets:
		m.bullets(b)
	case CommandLine:
		// An indented line is code, in which nothing needs escaping.
		m.printf("%s:\n\n    %s\n\n", escapeMarkdownLine(b.Purpose), show.Clean(b.Line))
	case Drawing:
		if b.Lines != nil {
			m.heading(cmp.Or(b.Title, "The windows")) // which also ends any list, in which an indented line is no code
			m.printf("    %s\n\n", strings.Join(b.Lines(show.TextWidth, false), "\n    "))
		}
	case Cards:
		for _, c := range b {
			m.paragraph(Lead, c.headline())
			m.bullets(c.Lines)
		}
	case *Table:
		m.heading(b.Title)
		m.table(b)
		m.paragraph(Aside, b.noteUnder(b.Columns))
	}
}

func (m *markdownWriter) heading(text string) {
	if text != "" {
		m.printf("### %s\n\n", escapeMarkdown(text))
	}
}

func (m *markdownWriter) paragraph(t tone, text string) {
	if text == "" {
		return
	}
	text = escapeMarkdownLine(text)
	switch t {
	case Lead:
		m.printf("**%s**\n\n", text)
	case Alert:
		m.printf("> %s\n\n", text)
	case Plain, Aside:
		m.printf("%s\n\n", text)
	}
}

func (m *markdownWriter) bullets(items []string) {
	for _, item := range items {
		m.printf("- %s\n", escapeMarkdownLine(item))
	}
	m.printf("\n")
}

func (m *markdownWriter) table(t *Table) {
	writeRow := func(texts []string) {
		for i, text := range texts {
			if t.Columns[i].Kind != BarColumn {
				m.printf("| %s ", text)
			}
		}
		m.printf("|\n")
	}
	writeRow(list.Map(t.Columns, func(c Column) string { return escapeMarkdown(c.Name) }))
	writeRow(list.Map(t.Columns, markdownAlignment))
	for _, cells := range t.Rows {
		writeRow(list.Map(cells, markdownCell))
	}
	m.printf("\n")
}

func markdownAlignment(c Column) string {
	if c.Kind == FigureColumn {
		return "--:"
	}
	return ":--"
}

func markdownCell(c Cell) string {
	return strings.Repeat("&emsp;", c.Indent) + escapeMarkdown(c.Text)
}

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`,
	"`", "\\`",
	"*", `\*`,
	"_", `\_`,
	"[", `\[`,
	"]", `\]`,
	"|", `\|`,
	"~", `\~`,
	"$", `\$`, // GitHub takes what is between two for mathematics
	"#", `\#`,
	"&", "&amp;",
	"<", "&lt;",
	">", "&gt;",
)

func escapeMarkdown(text string) string { return markdownEscaper.Replace(show.Clean(text)) }

// listMarker matches what would make a line a list item or a heading's underline: "- ", "1. ", "=".
var listMarker = regexp.MustCompile(`^(\d*)([-+=.)])( |$)`)

// escapeMarkdownLine is escapeMarkdown for text that starts a line, where more characters have a meaning.
func escapeMarkdownLine(text string) string {
	return listMarker.ReplaceAllString(escapeMarkdown(strings.TrimSpace(text)), `$1\$2$3`)
}
