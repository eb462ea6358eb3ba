package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// An audit compares what a role did with what its file grants.
type audit struct {
	// File has only a name if the role is known from its runs alone.
	File   *role.Role `doc:",inline"`
	Loaded bool       `doc:"loaded"`
	// Mode is the permission mode that the file asks for, or that it gets under the parent's that the user named.
	Mode string `doc:"permission_mode,null"`
	// Notes are the file's own, and then those that its runs give cause for.
	Notes []transcript.Warning `doc:"notes"`
	// Seen is nil if it never ran. Its violations go by what this file grants.
	Seen    *spend.Role             `doc:"observed"`
	Verdict *experiment.RoleVerdict `doc:"experiment"` // of its latest experiment
	// These are known only on the page of one role.
	Work    []spend.Work `doc:"delegations,omit"`
	Written []string     `doc:"files_written,omit"`
}

// auditRoles returns an audit of each role file, and then of each observed role that has none.
func auditRoles(in RolesInput) []audit {
	files := slices.Clone(in.Files)
	seen := map[string]*spend.Role{}
	for _, r := range in.Observed {
		if r.Delegations == 0 {
			continue
		}
		seen[r.Name] = r
		defines := func(file *role.Role) bool { return file.Name == r.Name && file.Loaded() }
		if !slices.ContainsFunc(files, defines) {
			files = append(files, &role.Role{Name: r.Name})
		}
	}
	var audits []audit
	for _, file := range files {
		a := audit{File: file, Loaded: file.Loaded(), Mode: file.Mode, Notes: slices.Clone(file.Notes)}
		if in.ParentMode != "" {
			a.Mode = file.ModeUnder(in.ParentMode)
		}
		if a.Loaded {
			a.Notes = append(a.Notes, file.NotesUnder(in.ParentMode)...)
			a.checkUse(seen[file.Name], in)
			if verdict, tested := in.Verdicts[strings.ToLower(file.Name)]; tested {
				a.Verdict = &verdict
			}
		}
		audits = append(audits, a)
	}
	return audits
}

// checkUse notes where the role did more, or less, than its file grants.
func (a *audit) checkUse(seen *spend.Role, in RolesInput) {
	if seen == nil {
		if in.Runs > 0 {
			a.note("never-used", "Never used in the %s.", english.Plural(in.Runs, in.run(), ""))
		}
		return
	}
	a.Seen = new(*seen) // a copy, since several files can have one name
	a.Work = seen.Work
	a.Written = slices.Sorted(maps.Keys(timesWritten(seen)))
	// Not every transcript records a subagent's tools. If the file grants no
	// editing tool, every delegation that wrote is a violation.
	if a.File.Tools != nil && !a.File.CanEdit() {
		a.Seen.Violations = a.Seen.Wrote
	}
	if a.Seen.Violations > 0 {
		a.note("boundary-violation", "It has no editing tool, but wrote files in %d of %s.",
			a.Seen.Violations, english.Plural(a.Seen.Delegations, "delegation", ""))
	}
	if a.Seen.Violations == 0 && a.Seen.Wrote > 0 && a.File.File == "" {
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

func (a *audit) note(code, format string, args ...any) {
	a.Notes = append(a.Notes, transcript.Warnf(code, format, args...))
}

// timesWritten returns in how many of its delegations a role changed each file.
func timesWritten(r *spend.Role) map[string]int {
	times := map[string]int{}
	for _, work := range r.Work {
		var files []string
		for _, write := range work.Writes {
			if write.Changed() {
				files = list.AddSorted(files, write.Path)
			}
		}
		for _, file := range files {
			times[file]++
		}
	}
	return times
}
