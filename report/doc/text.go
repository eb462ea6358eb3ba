package doc

import (
	"bytes"
	"io"

	"github.com/ctxstat/ctxstat/report/show"
)

// A textWriter collects a document as text for a terminal.
type textWriter struct {
	out    bytes.Buffer
	colour bool
	width  int
}

// A textStyle is a parameter of the terminal's SGR escape sequence.
type textStyle string

const (
	unstyled textStyle = ""
	bold     textStyle = "1"
	dim      textStyle = "2"
	yellow   textStyle = "33"
)

func (d *Document) writeText(w io.Writer, colour bool) error {
	t := textWriter{colour: colour, width: max(d.width, show.TextWidth)}
	for _, section := range d.sections() {
		if err := t.document(section.firstPage()); err != nil {
			return err
		}
	}
	_, err := t.out.WriteTo(w)
	return err
}

func (t *textWriter) document(d *Document) error {
	t.blankLine()
	start := t.out.Len()
	if !d.HideTitleInText {
		t.wrap(bold, "", d.Title)
		t.wrap(dim, "", d.Subtitle)
		t.blankLine()
	}
	for _, b := range d.Blocks {
		if err := t.block(b); err != nil {
			return err
		}
	}
	// It goes by what was written, since a narrow terminal leaves columns out.
	legend := d.legendOf(string(t.out.Bytes()[start:]), "   ")
	t.blankLine()
	for _, warning := range d.warnings {
		t.wrap(yellow, "! ", warning.Message)
	}
	t.line(dim, legend)
	if t.endsInBlankLine() {
		t.out.Truncate(t.out.Len() - 1)
	}
	return nil
}

func (t *textWriter) block(b Block) error {
	switch b := b.(type) {
	case Heading:
		t.blankLine()
		t.wrap(bold, "", string(b))
	case paragraph:
		t.paragraph(b)
	case BlankLine:
		t.blankLine()
	case Bullets:
		for _, item := range b {
			t.wrap(unstyled, "- ", item)
		}
	case CommandLine:
		t.wrap(unstyled, "", b.Purpose+":")
		t.line(unstyled, "  "+show.Clean(b.Line))
	case Drawing:
		if b.Lines != nil {
			t.blankLine()
			for _, line := range b.Lines(min(t.width, show.LongestLine), t.colour) {
				t.line(unstyled, line)
			}
			t.blankLine()
		}
	case Cards:
		t.cards(b)
	case *Table:
		return t.table(b)
	}
	return nil
}

func (t *textWriter) paragraph(p paragraph) {
	switch p.tone {
	case Lead:
		t.wrap(bold, "", p.text)
	case Alert:
		t.wrap(yellow, "! ", p.text)
	case Aside:
		t.wrap(dim, "", p.text)
	case Plain:
		t.wrap(unstyled, "", p.text)
	}
}

func (t *textWriter) cards(all Cards) {
	for i, c := range all {
		if i > 0 && !c.Open {
			t.blankLine()
		}
		t.wrap(bold, "- ", c.headline())
		for _, line := range c.Lines {
			t.wrap(unstyled, "  ", line)
		}
	}
	t.blankLine()
}

// blankLine writes an empty line, but none at the start and never two in a row.
func (t *textWriter) blankLine() {
	if t.out.Len() > 0 && !t.endsInBlankLine() {
		t.out.WriteByte('\n')
	}
}

func (t *textWriter) endsInBlankLine() bool {
	return bytes.HasSuffix(t.out.Bytes(), []byte("\n\n"))
}

// line writes text that is clean already, unless it is empty.
func (t *textWriter) line(style textStyle, text string) {
	if text == "" {
		return
	}
	if t.colour && style != unstyled {
		text = "\x1b[" + string(style) + "m" + text + "\x1b[0m"
	}
	t.out.WriteString(text + "\n")
}

func (t *textWriter) wrap(style textStyle, marker, text string) {
	for _, line := range show.WrapTo(min(t.width, show.LongestLine), marker, text) {
		t.line(style, line)
	}
}

// UseWidth lets the document's text use a terminal of so many columns, if that is more than 80.
func (d *Document) UseWidth(columns int) { d.width = columns }
