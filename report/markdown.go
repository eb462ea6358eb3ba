package report

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
)

var (
	markdownEscapes = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
		"#", `\#`, "&", "&amp;", "<", "&lt;", ">", "&gt;")
	// listOpening is what would make a paragraph a list or a heading's underline.
	listOpening = regexp.MustCompile(`^(\d*)([-+=.)])( |$)`)
)

func markdown(text string) string { return markdownEscapes.Replace(Clean(text)) }

func markdownLine(text string) string {
	return listOpening.ReplaceAllString(markdown(strings.TrimSpace(text)), `$1\$2$3`)
}

func (d *Document) writeMarkdown(w io.Writer) error {
	var m bytes.Buffer
	for _, part := range d.sections() {
		fmt.Fprintf(&m, "## %s\n\n", markdown(part.title))
		markdownBlock(&m, paragraph{part.subtitle, plain})
		for _, b := range part.blocks {
			markdownBlock(&m, b)
		}
		if len(part.warnings) > 0 {
			var messages bullets
			for _, warning := range part.warnings {
				messages = append(messages, warning.Message)
			}
			markdownBlock(&m, heading("Warnings"))
			markdownBlock(&m, messages)
		}
		markdownBlock(&m, paragraph{strings.ReplaceAll(part.legend(), "   ", ", "), plain})
	}
	_, err := w.Write(bytes.TrimSuffix(m.Bytes(), []byte("\n")))
	return err
}

func markdownBlock(m *bytes.Buffer, b block) {
	switch b := b.(type) {
	case heading:
		if b != "" {
			fmt.Fprintf(m, "### %s\n\n", markdown(string(b)))
		}
	case paragraph:
		if layout := map[tone]string{lead: "**%s**", alert: "> %s", plain: "%s", aside: "%s"}[b.tone]; b.text != "" {
			fmt.Fprintf(m, layout+"\n\n", markdownLine(b.text))
		}
	case bullets:
		for _, item := range b {
			fmt.Fprintf(m, "- %s\n", markdownLine(item))
		}
		m.WriteByte('\n')
	case command:
		fmt.Fprintf(m, "%s:\n\n    %s\n\n", markdownLine(b.purpose), Clean(b.typed))
	case *table:
		markdownBlock(m, heading(b.title))
		markdownTable(m, b)
		markdownBlock(m, paragraph{b.note, aside})
	}
}

func markdownTable(m *bytes.Buffer, t *table) {
	row := func(text func(i int) string) {
		for i, c := range t.columns {
			if c.kind != barOnly {
				m.WriteString("| " + text(i) + " ")
			}
		}
		m.WriteString("|\n")
	}
	row(func(i int) string { return markdown(t.columns[i].name) })
	row(func(i int) string {
		if t.columns[i].kind == figure {
			return "--:"
		}
		return ":--"
	})
	for _, cells := range t.rows {
		row(func(i int) string { return strings.Repeat("&emsp;", cells[i].indent) + markdown(cells[i].text) })
	}
	m.WriteByte('\n')
}
