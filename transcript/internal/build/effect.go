package build

import (
	"cmp"

	"github.com/ctxstat/ctxstat/transcript"
)

// The effects of the tools that most clients have, for Call.Effects.

// Reading is the effect of reading a file. A nil view says that its lines cannot be told.
func Reading(path string, view *transcript.View) []transcript.Action {
	return []transcript.Action{{Verb: transcript.Read, Path: path, View: view}}
}

// Searching is the effect of a search below a path, or below the working folder if that is empty.
func Searching(path string) []transcript.Action {
	return []transcript.Action{{Verb: transcript.Search, Path: cmp.Or(path, ".")}}
}

// Editing is the effect of replacing some text in a file.
func Editing(path, before, after string) []transcript.Action {
	return []transcript.Action{{Verb: transcript.Edit, Path: path, Old: before, New: after}}
}

// Writing is the effect of replacing a whole file.
func Writing(path, content string) []transcript.Action {
	return []transcript.Action{{Verb: transcript.Write, Path: path, New: content, Known: true}}
}
