package snapshot

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// categories are the labels of the rows, as the client writes them and in its order.
var categories = []transcript.Row{
	{Label: "System prompt", Class: transcript.Content},
	{Label: "System tools", Class: transcript.Content},
	{Label: "MCP tools", Class: transcript.Content},
	{Label: "MCP server instructions", Class: transcript.Content},
	{Label: "Custom agents", Class: transcript.Content},
	{Label: "Memory files", Class: transcript.Content},
	{Label: "Skills", Class: transcript.Content},
	{Label: "Messages", Class: transcript.Content},
	{Label: "Autocompact buffer", Class: transcript.Buffer},
	{Label: "Compact buffer", Class: transcript.Buffer},
	{Label: "Reserved", Class: transcript.Buffer},
	{Label: "Free space", Class: transcript.Uncounted},
}

var (
	labelNote  = lazyRegexp(`\([^)]*\)|deferred$`)
	labelMarks = strings.NewReplacer(" ", "", "-", "", "_", "", ":", "")
)

// labelKey is the same for "System tools", "system-tool" and "SYSTEM_TOOLS:".
func labelKey(label string) string {
	return strings.TrimSuffix(labelMarks.Replace(strings.ToLower(label)), "s")
}

// category returns the row that a label names, however it is spaced or capitalised.
func category(label string) (transcript.Row, bool) {
	label = strings.ToLower(label)
	key := labelKey(labelNote().ReplaceAllString(label, ""))
	i := slices.IndexFunc(categories, func(c transcript.Row) bool { return labelKey(c.Label) == key })
	if i < 0 {
		return transcript.Row{}, false
	}
	row := categories[i]
	// Deferred tools are listed, but are not in the window until they are used.
	if strings.HasSuffix(strings.TrimRight(label, "): "), "deferred") {
		row.Label += " (deferred)"
		row.Class = transcript.Uncounted
	}
	return row, true
}
