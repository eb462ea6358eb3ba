// Package role reads the files that define subagent roles, each as its client does.
package role

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

// A Role is one role file, as the client whose folder it is in would read it.
type Role rolefile.Definition

// format returns the zero Format for a role without a client.
func (r *Role) format() rolefile.Format {
	if c, known := clients.Of(r.Client); known {
		return c.Roles
	}
	return rolefile.Format{}
}

// Loaded reports whether the client offers the role.
func (r *Role) Loaded() bool { return r.Problem == "" }

// Label returns the role's name or, if it has none, that of its file.
func (r *Role) Label() string { return cmp.Or(r.Name, filepath.Base(r.File)) }

// ParentModes are the permission modes of a parent that bear on its subagents.
func ParentModes() []string {
	var modes []string
	for _, c := range clients.All() {
		modes = append(modes, c.Roles.ParentModes...)
	}
	return modes
}

// ModeUnder returns the mode that the role runs in below a parent in some mode.
func (r *Role) ModeUnder(parent string) string {
	if modeUnder := r.format().ModeUnder; modeUnder != nil {
		return modeUnder(r.Mode, parent)
	}
	return r.Mode
}

// NotesUnder returns the notes that apply, besides Notes, below a parent in some mode.
func (r *Role) NotesUnder(parent string) []transcript.Warning {
	if notesUnder := r.format().NotesUnder; notesUnder != nil && parent != "" {
		return notesUnder(r.Mode, parent)
	}
	return nil
}

// CanEdit reports whether the role is offered a tool that is meant for editing.
func (r *Role) CanEdit() bool {
	for _, c := range clients.All() {
		for _, tool := range c.Roles.EditingTools {
			if slices.Contains(r.Tools, tool) {
				return true
			}
		}
	}
	return false
}

// CanRun reports whether the role can run commands, as any can whose client has no tool lists.
func (r *Role) CanRun() bool {
	isOffered := func(tool string) bool { return slices.Contains(r.Tools, tool) }
	return r.Tools == nil || slices.ContainsFunc(r.format().ShellTools, isOffered)
}

// Narrow returns the tools line that would have served the role's runs, and the
// tools that it could do without. called are tools' names as transcripts give them.
func (r *Role) Narrow(called []string) (used, unused []string) {
	if narrow := r.format().Narrow; narrow != nil {
		return narrow((*rolefile.Definition)(r), called)
	}
	return nil, nil
}
