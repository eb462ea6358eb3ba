// Package clients is the table of the clients that ctxstat reads. A new client
// is a folder beside this one, and a line in the table.
package clients

import (
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/claude"
	"github.com/ctxstat/ctxstat/transcript/internal/codex"
	"github.com/ctxstat/ctxstat/transcript/internal/copilot"
	"github.com/ctxstat/ctxstat/transcript/internal/cursor"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/gemini"
	"github.com/ctxstat/ctxstat/transcript/internal/opencode"
)

// A file belongs to the first client that identifies one of its records.
var table = []*descriptor.Client{
	claude.Client(),
	codex.Client(),
	cursor.Client(),
	opencode.Client(),
	copilot.Client(),
	gemini.Client(),
}

// All returns every client. Callers must not change them.
func All() []*descriptor.Client { return table }

// Of returns the client with an id.
func Of(id transcript.Client) (*descriptor.Client, bool) {
	for _, c := range table {
		if c.ID == id {
			return c, true
		}
	}
	return nil, false
}
