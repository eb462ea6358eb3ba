package spend

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// An Audit compares what a role did with what its file grants.
type Audit struct {
	// File has only a name if the role is known from its runs alone.
	File *role.Role
	Seen *Role // nil if it never ran
	// Violations counts the delegations in which it wrote without an editing tool.
	Violations int
	// Notes are the file's own, and then those that its runs give cause for.
	Notes []transcript.Warning
}

// AuditRoles returns an audit of each role file, and then of each observed role
// that has none. runs is how many runs were observed. Unless parentMode is
// empty, it is the permission mode of the parent that the roles would run below.
func AuditRoles(files []*role.Role, observed []*Role, runs int, parentMode string) []Audit {
	files = slices.Clone(files)
	seen := map[string]*Role{}
	for _, r := range observed {
		if r.Delegations == 0 {
			continue
		}
		seen[r.Name] = r
		defines := func(file *role.Role) bool { return file.Name == r.Name && file.Loaded() }
		if !slices.ContainsFunc(files, defines) {
			files = append(files, &role.Role{Name: r.Name})
		}
	}
	var audits []Audit
	for _, file := range files {
		a := Audit{File: file, Notes: slices.Clone(file.Notes)}
		if file.Loaded() {
			a.Seen = seen[file.Name]
			a.Notes = append(a.Notes, file.NotesUnder(parentMode)...)
			a.checkUse(runs)
		}
		audits = append(audits, a)
	}
	return audits
}

// checkUse notes where the role did more, or less, than its file grants.
func (a *Audit) checkUse(runs int) {
	if a.Seen == nil {
		if runs > 0 {
			a.note("never-used", "Never used in the %s.", english.Plural(runs, "stored run", ""))
		}
		return
	}
	// Not every transcript records a subagent's tools. If the file grants no
	// editing tool, every delegation that wrote is a violation.
	a.Violations = a.Seen.Violations
	if a.File.Tools != nil && !a.File.CanEdit() {
		a.Violations = a.Seen.Wrote
	}
	if a.Violations > 0 {
		a.note("boundary-violation", "It has no editing tool, but wrote files in %d of %s.",
			a.Violations, english.Plural(a.Seen.Delegations, "delegation", ""))
	}
	if a.Violations == 0 && a.Seen.Wrote > 0 && a.File.File == "" {
		a.note("wrote-files", "It was seen to change files in %d of %s.",
			a.Seen.Wrote, english.Plural(a.Seen.Delegations, "delegation", ""))
	}
	used, unused := a.File.Narrow(a.Seen.Tools)
	// One delegation says too little of what the next will need.
	if a.Seen.Whole > 1 && unused != nil {
		narrower := cmp.Or(strings.Join(used, ", "), "[]")
		a.note("unused-tools", "Granted but never used in %s: %s. A narrower line is \"tools: %s\".",
			english.Plural(a.Seen.Whole, "delegation", ""), strings.Join(unused, ", "), narrower)
	}
}

func (a *Audit) note(code, format string, args ...any) {
	a.Notes = append(a.Notes, transcript.Warnf(code, format, args...))
}
