package report

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// A markdownWriter collects a document as GitHub's Markdown. Each block ends in a blank line.
type markdownWriter struct {
	out bytes.Buffer
}

func (d *Document) writeMarkdown(w io.Writer) error {
	var m markdownWriter
	for _, section := range d.sections() {
		m.document(section)
	}
	_, err := w.Write(bytes.TrimSuffix(m.out.Bytes(), []byte("\n")))
	return err
}

func (m *markdownWriter) printf(format string, args ...any) {
	fmt.Fprintf(&m.out, format, args...)
}

func (m *markdownWriter) document(d *Document) {
	m.printf("## %s\n\n", escapeMarkdown(d.title))
	m.paragraph(plain, d.subtitle)
	for _, b := range d.blocks {
		m.block(b)
	}
	if len(d.warnings) > 0 {
		m.heading("Warnings")
		m.bullets(messagesOf(d.warnings))
	}
	m.paragraph(plain, d.legend(", "))
}

func (m *markdownWriter) block(b block) {
	switch b := b.(type) {
	case heading:
		m.heading(string(b))
	case paragraph:
		m.paragraph(b.tone, b.text)
	case bullets:
		m.bullets(b)
	case commandLine:
		// An indented line is code, in which nothing needs escaping.
		m.printf("%s:\n\n    %s\n\n", escapeMarkdownLine(b.purpose), Clean(b.line))
	case cards:
		for _, c := range b {
			m.paragraph(lead, c.headline())
			m.bullets(c.Lines)
		}
	case *table:
		m.heading(b.title)
		m.table(b)
		m.paragraph(aside, b.note)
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
	case lead:
		m.printf("**%s**\n\n", text)
	case alert:
		m.printf("> %s\n\n", text)
	case plain, aside:
		m.printf("%s\n\n", text)
	}
}

func (m *markdownWriter) bullets(items []string) {
	for _, item := range items {
		m.printf("- %s\n", escapeMarkdownLine(item))
	}
	m.printf("\n")
}

func (m *markdownWriter) table(t *table) {
	writeRow := func(texts []string) {
		for i, text := range texts {
			if t.columns[i].kind != barColumn {
				m.printf("| %s ", text)
			}
		}
		m.printf("|\n")
	}
	writeRow(mapList(t.columns, func(c column) string { return escapeMarkdown(c.name) }))
	writeRow(mapList(t.columns, markdownAlignment))
	for _, cells := range t.rows {
		writeRow(mapList(cells, markdownCell))
	}
	m.printf("\n")
}

func markdownAlignment(c column) string {
	if c.kind == figureColumn {
		return "--:"
	}
	return ":--"
}

func markdownCell(c cell) string {
	return strings.Repeat("&emsp;", c.indent) + escapeMarkdown(c.text)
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

func escapeMarkdown(text string) string { return markdownEscaper.Replace(Clean(text)) }

// listMarker matches what would make a line a list item or a heading's underline: "- ", "1. ", "=".
var listMarker = regexp.MustCompile(`^(\d*)([-+=.)])( |$)`)

// escapeMarkdownLine is escapeMarkdown for text that starts a line, where more characters have a meaning.
func escapeMarkdownLine(text string) string {
	return listMarker.ReplaceAllString(escapeMarkdown(strings.TrimSpace(text)), `$1\$2$3`)
}
