// Package gemini reads the sessions of Gemini CLI, as of 0.36 to 0.72.
//
// Traps:
//   - A message is written again under its id as its calls go on, each time with its usage.
//   - input includes cached, but output excludes thoughts.
//   - After a summary, the messages that were kept are written again under new ids.
//   - What $patch, $set and $rewindTo remove was still paid for, so they are not applied.
//   - The requests for a summary and for routing are in no file, nor are subagents before 0.39.
package gemini

import (
	"os"
	"path/filepath"
	"strings"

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
		Aliases: []string{"gemini-cli"},
		Homes: func(env descriptor.Env) []string {
			return descriptor.Below(env.Roots("GEMINI_CLI_HOME", "."), ".gemini/tmp")
		},
		Identify:   identify,
		Companions: companions,
		Group:      layout.Group,
		Read:       read,
		Roles:      roleFormat(),
		Keeps: []string{
			".gemini", "$GEMINI_CLI_HOME/.gemini", "GEMINI.md", ".geminiignore", ".project_root", "etc/gemini-cli",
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

// The files of a project:
//
//	.project_root                 its folder
//	chats/session-*.jsonl         main transcripts
//	chats/PARENT/SESSION.jsonl    subagents

// chatsOf returns the folder that holds the main transcript of a file's run.
func chatsOf(file build.File) string {
	if file.Child {
		return filepath.Dir(filepath.Dir(file.Path))
	}
	return filepath.Dir(file.Path)
}

// projectOf returns the folder in which a file's run worked, or "".
func projectOf(file build.File) string {
	text, _ := os.ReadFile(filepath.Join(chatsOf(file), "..", ".project_root")) // old versions have none
	return strings.TrimSpace(string(text))
}

func companions(file build.File) []descriptor.Place {
	if !file.Child {
		return []descriptor.Place{{Path: filepath.Join(chatsOf(file), file.Session), Reach: descriptor.Tree}}
	}
	return []descriptor.Place{
		{Path: chatsOf(file), Reach: descriptor.Folder, Prefix: "session-"},
		{Path: filepath.Dir(file.Path), Reach: descriptor.Folder},
	}
}

// layout ties a subagent to its run by the name of its folder, wherever that is.
var layout = descriptor.Family{
	IsChild: func(file build.File) bool { return file.Child },
	Of: func(file build.File) (dir, name string) {
		if file.Child {
			return "", filepath.Base(filepath.Dir(file.Path))
		}
		return "", file.Session
	},
}
