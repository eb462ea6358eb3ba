package build

import (
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// PatchEffects returns the effects of a patch in the form that OpenAI's models write:
//
//	*** Begin Patch
//	*** Update File: main.go
//	@@
//	-old line
//	+new line
//	*** End Patch
func PatchEffects(patch string) []transcript.Action {
	var effects []transcript.Action
	sections := strings.Split("\n"+patch, "\n*** ")[1:]
	for i, section := range sections {
		header, body, _ := strings.Cut(section, "\n")
		verb, file, _ := strings.Cut(strings.TrimSpace(header), ": ")
		switch verb {
		case "Add File":
			content := strings.ReplaceAll(strings.TrimPrefix(body, "+"), "\n+", "\n") + "\n"
			effects = append(effects, Writing(file, content)...)
		case "Update File":
			moved := i+1 < len(sections) && strings.HasPrefix(sections[i+1], "Move to: ")
			if moved {
				effects = append(effects, transcript.Action{Verb: transcript.Arrange, Path: file})
			} else {
				effects = append(effects, DiffEffects(file, body)...)
			}
		case "Move to": // the hunks follow the new name
			effects = append(effects, DiffEffects(file, body)...)
		case "Delete File":
			effects = append(effects, transcript.Action{Verb: transcript.Arrange, Path: file})
		}
	}
	return effects
}

// DiffEffects returns an Edit for each run of changed lines in the hunks of one
// file, or a Modify if there are none.
func DiffEffects(file, hunks string) []transcript.Action {
	var effects []transcript.Action
	var removed, added strings.Builder
	// An unchanged line ends each edit, so add one to end the last.
	for line := range strings.Lines(hunks + "\n ") {
		switch {
		case line[0] == '-':
			removed.WriteString(line[1:])
		case line[0] == '+':
			added.WriteString(line[1:])
		case line[0] == '\\': // "\ No newline at end of file" may come in the middle of an edit
		case removed.Len()+added.Len() > 0:
			effects = append(effects, Editing(file, removed.String(), added.String())...)
			removed.Reset()
			added.Reset()
		}
	}
	if effects == nil {
		return []transcript.Action{{Verb: transcript.Modify, Path: file}}
	}
	return effects
}
