package spend

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// RoleDetail is the evidence behind the figures of a Role.
type RoleDetail struct {
	Delegations []Delegation
	ByGrade     map[finding.Grade]profile.FindingTally
	Calls       map[string]int // by tool
	Written     map[string]int // in how many delegations it changed each file
	// UnseenCommands counts the shell commands whose writes cannot be told.
	UnseenCommands int
}

// A Delegation is one window of a role.
type Delegation struct {
	Run, Project         string
	Start                transcript.Time
	Cost, KeptOut, Saved measure.Amount // Saved is against working inline
	Findings             int
}

// describe adds one of the role's windows, which began at a time, to its Detail.
func (r *Role) describe(p *profile.Profile, w *profile.Window, start transcript.Time) {
	var replay profile.Replays
	replay.Add(w)
	findings := findingsOf(p, w)
	d := RoleDetail{
		Delegations: []Delegation{{
			Run: p.ID, Project: p.Project, Start: start,
			Cost: w.Cost, KeptOut: w.KeptOut, Saved: replay.NetSaving(), Findings: len(findings),
		}},
		ByGrade: map[finding.Grade]profile.FindingTally{},
		Calls:   map[string]int{},
		Written: map[string]int{},
	}
	for _, f := range findings {
		tally := d.ByGrade[f.Grade()]
		tally.Add(f)
		d.ByGrade[f.Grade()] = tally
	}
	for _, tool := range w.Tools() {
		d.Calls[tool.Name] = tool.Count
	}
	for _, write := range w.Writes {
		if write.Unseen {
			d.UnseenCommands += write.Count
		} else if write.Outcome == transcript.Done {
			d.Written[write.Path] = 1
		}
	}
	r.Detail.merge(d)
}

func (d *RoleDetail) merge(e RoleDetail) {
	if e.Delegations == nil {
		return
	}
	if d.Delegations == nil {
		d.ByGrade = map[finding.Grade]profile.FindingTally{}
		d.Calls = map[string]int{}
		d.Written = map[string]int{}
	}
	d.Delegations = append(d.Delegations, e.Delegations...)
	d.UnseenCommands += e.UnseenCommands
	for grade, tally := range e.ByGrade {
		tally.Merge(d.ByGrade[grade])
		d.ByGrade[grade] = tally
	}
	for tool, calls := range e.Calls {
		d.Calls[tool] += calls
	}
	for file, times := range e.Written {
		d.Written[file] += times
	}
}
