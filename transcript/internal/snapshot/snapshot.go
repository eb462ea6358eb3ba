// Package snapshot reads the output of Claude Code's /context command: the grid
// of versions 1.0 to 2.1.358, the Markdown form, and tables that people retype.
// Each has up to three parts: a title, a header with the total, and rows.
//
//	⛁ ⛁ ⛁ ⛶   Context Usage                             ## Context Usage
//	⛶ ⛶ ⛶ ⛶   <model> · 13.4k/200k tokens (7%)          **Tokens:** 13.4k / 200k (7%)
//	⛶ ⛶ ⛶ ⛶   ⛁ System prompt: 2.4k tokens (1.2%)       | System prompt | 2.4k | 1.2% |
//
// Traps:
//   - Colour codes can lose their escape byte, and bold, "[1m", then looks like
//     the suffix of a model id.
//   - Detail sections list other "name: 640 tokens" rows, so rows are matched by label.
//   - The header may have scrolled away.
//   - In 2.0 the header's total includes a buffer, which is why rows are added up instead.
package snapshot

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// maxLine is ten times the bytes in a row of the widest grid in full colour.
const maxLine = 8 << 10

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Parse returns the snapshots in a text, in order. One that is printed twice in
// a row is returned once.
func Parse(text string) []transcript.Snapshot {
	snapshots, _ := Read(text, "")
	return snapshots
}

// Read is Parse for text that a person may have retyped. Beside the snapshots it
// returns an error, which begins with name, for the first row whose tokens they
// leave out.
func Read(text, name string) ([]transcript.Snapshot, error) {
	if strings.Contains(text, `Usage\n\n`) { // copied out of a JSON string
		text = strings.ReplaceAll(text, `\n`, "\n")
	}
	p := parser{name: name}
	lastCue := -cueReach
	for line := range strings.Lines(lineEnds.Replace(text)) {
		p.lineNumber++
		if len(text) <= maxRetyped || hasCue(line) {
			lastCue = p.lineNumber
		}
		switch {
		case p.lineNumber-lastCue > cueReach:
			p.gap++
		case len(line) <= maxLine:
			p.line(clean(line))
		}
	}
	p.endDraft()
	// Beside real output, a lone header is a status line or someone's remark.
	if len(p.snapshots) > 0 {
		return p.snapshots, p.err
	}
	return p.loneHeaders, p.err
}

// Reading a line in all the forms that people type is slow. A text of more than maxRetyped
// bytes is a capture, in which only the cueReach lines after the client's own words matter.
const (
	maxRetyped = 256 << 10
	cueReach   = 40
)

func hasCue(line string) bool {
	line = strings.ToLower(line)
	cues := []string{"/context", "context usage", "system prompt", "free space", "/compact", "/clear", "compacted"}
	return slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(line, cue) })
}

// Row returns the row of a category that a client reported as an exact number.
// kind is the client's word for its class: used, buffer, free or deferred.
func Row(label, kind string, tokens int64) transcript.Row {
	row := transcript.Row{Label: label, Class: transcript.Uncounted, Printed: transcript.Printed{Tokens: tokens}}
	switch kind {
	case "used":
		row.Class = transcript.Content
	case "buffer":
		row.Class = transcript.Buffer
	}
	return row
}
