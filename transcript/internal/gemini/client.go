// Package gemini reads the sessions of Gemini CLI, up to 0.72.
//
// Traps:
//   - A message is written again under its id as its calls go on, each time with its usage.
//   - input includes cached, but output excludes thoughts.
//   - After a summary, the messages that were kept are written again under new ids.
//   - What $patch, $set and $rewindTo remove was still paid for, so they are not applied.
//   - The requests for a summary and for routing are in no file.
//   - After a notice, finished calls go into a new record with a model and no usage, which is no request.
//   - Up to 0.36 a subagent's file lies beside its parent's and has its session id, and before 0.31 no kind.
//     One that starts in its parent's first minute is overwritten.
//   - 0.29 copies a project's folder to a new name, and leaves the old one. See layout.go.
package gemini

import (
	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

const id transcript.Client = "gemini"

// Client describes Gemini CLI.
func Client() *descriptor.Client {
	return &descriptor.Client{
		ID:      id,
		Name:    "Gemini CLI",
		Erases:  true,
		Aliases: []string{"gemini-cli"},
		Homes: func(env descriptor.Env) []string {
			// The second is used under the sandbox of macOS.
			return descriptor.Below(env.Roots("GEMINI_CLI_HOME", "."), ".gemini/tmp", ".cache/.gemini/tmp")
		},
		Identify:   identify,
		Companions: companions,
		Group:      group,
		Read:       read,
		Roles:      roleFormat(),
		Keeps: []string{
			".gemini", "$GEMINI_CLI_HOME/.gemini", "$GEMINI_CLI_HOME/.cache/.gemini",
			"GEMINI.md", ".geminiignore", ".project_root", "etc/gemini-cli",
		},
		RanIn: func(file build.File, dir string) bool {
			project := projectOf(file)
			return project != "" && build.InProjectOf(project, dir)
		},
	}
}

// identify tells the header, which before 0.39 also holds all the messages.
func identify(record *fastjson.Value) (build.Head, bool) {
	if !jsonl.Has(record, "projectHash") {
		return build.Head{}, false
	}
	head := build.Head{
		Client:  id,
		Session: jsonl.String(record, "sessionId"),
		Child:   jsonl.Is(record, "subagent", "kind"),
		Start:   jsonl.Time(record, "startTime"),
	}
	return head, head.Session != ""
}
