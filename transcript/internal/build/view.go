package build

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// maxViewBytes bounds the file content that is kept per run for checking
// quotations. It is several times what fits a window of a million tokens.
const maxViewBytes = 16 << 20

// recentViews are the views that still have their text, oldest first.
type recentViews struct {
	views []*transcript.View
	bytes int // of their text
}

// keep fills in a view from the result that showed it, or returns nil if that
// was not plain text. To stay within maxViewBytes it drops the text of the
// oldest views, which still say how long their files were.
func (r *recentViews) keep(view transcript.View, result ToolResult) *transcript.View {
	if result.Opaque {
		return nil
	}
	view.Text = string(result.Output)
	if result.Cut {
		view.Whole = false
	}
	switch {
	case view.Whole && view.Layout == transcript.Numbered:
		view.Lines, view.Whole = lastNumber(view.Text)
	case view.Whole:
		newline := []byte("\n")
		view.Lines = bytes.Count(bytes.TrimSuffix(result.Output, newline), newline) + 1
	}

	r.views = append(r.views, &view)
	r.bytes += len(view.Text)
	for r.bytes > maxViewBytes {
		oldest := r.views[0]
		r.views = r.views[1:]
		r.bytes -= len(oldest.Text)
		oldest.Text = ""
	}
	return &view
}

// lastNumber returns the number of the last line of a numbered view. An empty
// last line is only what follows the file's final newline.
func lastNumber(text string) (int, bool) {
	for text != "" {
		start := strings.LastIndexByte(text, '\n')
		if number, content, ok := transcript.CutLineNumber(text[start+1:]); ok {
			if content == "" {
				number--
			}
			return number, true
		}
		text = text[:max(start, 0)]
	}
	return 0, false
}

// otherNumbering matches a line that is numbered as "12: text", "12. text" or "00012| text".
var otherNumbering = regexp.MustCompile(`(?m)^0*(\d+)[:.|](?: (.*))?$`)

// Renumbered returns the numbered lines of a read's result, in the layout of a Numbered view.
func Renumbered(text []byte) []byte {
	numbered := []byte{}
	for _, match := range otherNumbering.FindAllSubmatchIndex(text, -1) {
		numbered = otherNumbering.Expand(numbered, []byte("$1\t$2\n"), text, match)
	}
	return numbered
}
