// Package copilot reads the events of GitHub Copilot CLI, as of 1.0.24 to 1.0.102.
//
// Traps:
//   - Usage is in up to four places, which repeat each other. See usage.go.
//   - A shutdown's totals are its launch's up to 1.0.65. Later they run on from the last shutdown in the file.
//   - A rewind cuts events out of the file, even shutdowns, but leaves the launch's counters and the table's rows.
//   - A crash or /new writes no shutdown.
//   - inputTokens includes what was read from the cache and written to it.
//   - One file holds the main agent and its subagents, interleaved. An assignment is a user.message too.
//   - Before 1.0.32 a subagent's events have no agentId, and its assignment is no event.
//   - Events of the types model.* copy the whole conversation.
package copilot

import (
	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

const id transcript.Client = "copilot"

// Client describes GitHub Copilot CLI.
func Client() *descriptor.Client {
	return &descriptor.Client{
		ID:      id,
		Name:    "Copilot CLI",
		Erases:  true,
		Aliases: []string{"copilot-cli", "github-copilot"},
		Homes: func(env descriptor.Env) []string {
			return descriptor.Below(env.Roots("COPILOT_HOME", ".copilot"), "session-state")
		},
		TotalsRunOn: carriesTotalsOver,
		Identify:    identify,
		Group:       group,
		Read:        read,
		Roles:       roleFormat(),
		Keeps: []string{
			".copilot", "$COPILOT_HOME", ".github/agents", ".github/copilot", ".github/copilot-instructions.md",
			".github/hooks", ".github/instructions", ".github/skills",
		},
	}
}

func identify(event *fastjson.Value) (build.Head, bool) {
	if !jsonl.Is(event, "session.start", "type") {
		return build.Head{}, false
	}
	head := build.Head{
		Client:  id,
		Session: jsonl.String(event, "data", "sessionId"),
		Dir:     jsonl.String(event, "data", "context", "cwd"),
		Start:   jsonl.Time(event, "timestamp"),
	}
	return head, head.Session != ""
}

func group(files []build.File) (runs []descriptor.RunFiles) {
	for _, file := range files {
		runs = append(runs, descriptor.RunFiles{Session: file.Session, Files: []build.File{file}})
	}
	return runs
}
