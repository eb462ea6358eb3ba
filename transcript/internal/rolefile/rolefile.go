// Package rolefile holds what the clients' role files have in common: what one
// defines, where they are kept, and the YAML header that most begin with.
package rolefile

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Format is how one client keeps and reads role files.
type Format struct {
	// Folder is the client's folder in a project or a home folder, such as
	// ".claude". Variable, if set, names the user's folder in its place.
	Folder, Variable string
	// UserFolder is the one in a home folder, if that is not Folder.
	UserFolder string
	Extension  string
	Nested     bool // files in subfolders count too
	Upward     bool // so do those of the folders above the project, up to its repository's root
	// Settings names a file in the client's folder in which Declared finds more roles.
	// Their paths may be relative to that folder.
	Settings string
	Declared func(settings string) []Definition
	// Parse fills in a definition that has only its File, or what Declared gave it. The text has LF line ends.
	Parse func(d *Definition, text string)

	// BuiltIn are the roles that the client has without any file.
	BuiltIn []Definition

	// The rest is for a client with tool lists and permission modes.

	EditingTools []string
	ShellTools   []string
	ParentModes  []string
	// ModeUnder returns the mode that a role with its own runs in below a parent's.
	ModeUnder func(own, parent string) string
	// NotesUnder returns what is worth saying of that.
	NotesUnder func(own, parent string) []transcript.Warning
	// Narrow splits a role's tools by whether they were called.
	Narrow func(d *Definition, called []string) (used, unused []string)
}

// A Definition is what a client makes of one role file.
type Definition struct {
	Name   string            `doc:"name,null"`
	File   string            `doc:"file,null"`
	Client transcript.Client `doc:"client,null"`
	// Problem says why the client does not load it. It is empty if it does.
	Problem string `doc:"problem,null"`
	// Tools are those that a subagent is offered. They are nil for a client
	// without tool lists. Inherits says that they are all of the parent's.
	Tools    []string `doc:"tools,null"`
	Inherits bool     `doc:"inherits_tools"`
	Denied   []string // the tools that its file takes away
	Model    string   `doc:"model,null"` // empty if inherited
	Mode     string   // its permission or sandbox mode; empty if inherited
	Notes    []transcript.Warning

	Folder      string // of role files, in which it was found
	Description string
	// Listed is Tools, and those that it would get if others did not displace them.
	Listed []string
	// Forced are the tools that it gets whatever its list says.
	Forced []string
}

// Note adds a note.
func (d *Definition) Note(code, format string, args ...any) {
	d.Notes = append(d.Notes, transcript.Warnf(code, format, args...))
}

// Meant returns the known key that an unknown one was probably meant as, or "".
// lookalikes maps other programs' keys, in lower case and without separators, to known ones.
func Meant(key string, known []string, lookalikes map[string]string) string {
	if slices.Contains(known, key) {
		return ""
	}
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(key))
	if meant, found := lookalikes[bare]; found {
		return meant
	}
	for _, candidate := range known {
		if oneEditApart(bare, strings.ToLower(strings.ReplaceAll(candidate, "_", ""))) {
			return candidate
		}
	}
	return ""
}

// oneEditApart reports whether a letter added, dropped, changed or swapped makes two words equal.
func oneEditApart(a, b string) bool {
	// Only what lies between their common start and their common end differs.
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || len(a) <= 1 && len(b) <= 1
}

// NarrowTo splits a role's tools by whether they were called. It serves a client
// whose role files name tools as its logs do.
func NarrowTo(d *Definition, called []string) (used, unused []string) {
	for _, tool := range d.Tools {
		if slices.Contains(called, tool) {
			used = append(used, tool)
		} else {
			unused = append(unused, tool)
		}
	}
	return used, unused
}
