package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// This file shows what a run found and what it broke.

// redacted stands for text that was left out of a shared database.
const redacted = "(redacted)"

const (
	// shownAlerts is how many alerts of one kind are spelled out.
	shownAlerts = 5
	// shownPaths is how many paths a sentence names.
	shownPaths = 3
)

// DescribeDefect returns a defect with its evidence: who, which file and when.
func DescribeDefect(p *profile.Profile, d profile.Defect, zone *time.Location) string {
	file := cmp.Or(pathList(p, d.Paths), show.RelativeTo(p.Project, d.Path))
	culprit := windowNameByID(p, d.By)
	at := show.Time(d.Time, zone, time.DateTime)
	victim := windowNameByID(p, d.Victim)
	victimAt := show.Time(d.VictimTime, zone, time.TimeOnly)
	switch d.Kind {
	case defect.MergeConflict:
		return fmt.Sprintf("Merge conflict in %s, met by %s at %s.", file, culprit, at)
	case defect.RevertedEdit:
		return fmt.Sprintf("Reverted edit in %s: at %s, %s undid with %s what %s had changed at %s.",
			file, at, culprit, d.Tool, victim, victimAt)
	case defect.LostUpdate:
		return fmt.Sprintf("Lost update in %s: at %s, %s overwrote with %s what %s had changed at %s.",
			file, at, culprit, d.Tool, victim, victimAt)
	default: // a person entered it
		return cmp.Or(d.Text, redacted)
	}
}

// windowNameByID falls back on the role for a window that is not in the profiled turns.
func windowNameByID(p *profile.Profile, id string) string {
	i := slices.IndexFunc(p.Windows, func(w *profile.Window) bool { return w.ID == id })
	if i < 0 {
		return p.RoleOf(id)
	}
	return windowNames(p)[p.Windows[i]]
}

// addAlerts adds a run's false citations, defects and boundary violations. prefix
// goes before each, to tell two runs apart.
func (d *Page) addAlerts(p *profile.Profile, prefix string, zone *time.Location) {
	for _, alerts := range [][]string{citationAlerts(p), defectAlerts(p, zone), violationAlerts(p)} {
		for _, text := range alerts[:min(len(alerts), shownAlerts)] {
			d.Say(doc.Alert, "%s%s", prefix, text)
		}
		if hidden := len(alerts) - shownAlerts; hidden > 0 {
			d.Say(doc.Alert, "%s%d more of that kind; --format json lists them all.", prefix, hidden)
		}
	}
	routine := slices.DeleteFunc(slices.Clone(p.Defects), func(d profile.Defect) bool {
		return !d.Routine || d.Status != judgment.Unjudged
	})
	for _, r := range routine[:min(len(routine), shownAlerts)] {
		d.Say(doc.Aside, "%sRoutine git work, not counted: %s (%s)", prefix, DescribeDefect(p, r, zone), r.ID)
	}
	for _, v := range p.Denied {
		d.Say(doc.Plain, "%sThe boundary held when %s tried to change %s with %s.",
			prefix, v.Role, pathList(p, v.Paths), v.Tool)
	}
}

func citationAlerts(p *profile.Profile) []string {
	var alerts []string
	for _, f := range p.Findings {
		for _, c := range f.Citations {
			if c.State == finding.False {
				c.Path = show.RelativeTo(p.Project, c.Path)
				alerts = append(alerts, fmt.Sprintf("%s cites %s (%s).", f.Role, c.Objection(), f.ID))
			}
		}
	}
	return alerts
}

func defectAlerts(p *profile.Profile, zone *time.Location) []string {
	var alerts []string
	for _, d := range p.Defects {
		if d.Counts() {
			alerts = append(alerts, fmt.Sprintf("%s (%s, %s)", DescribeDefect(p, d, zone), d.ID, d.Status))
		}
	}
	return alerts
}

func violationAlerts(p *profile.Profile) []string {
	return list.Map(p.Violations, func(v profile.Violation) string {
		return fmt.Sprintf("Boundary violation: %s has no editing tool, but changed %s with %s.",
			v.Role, pathList(p, v.Paths), v.Tool)
	})
}

// pathList names the first few of some paths, relative to the run's project.
func pathList(p *profile.Profile, paths []string) string {
	relative := list.Map(paths, func(path string) string { return show.RelativeTo(p.Project, path) })
	return show.FirstFew(relative, shownPaths)
}

// suggestJudging adds the command that judges a run's findings and defects, if
// any is unjudged. runName is a phrase such as "this run".
func (d *Page) suggestJudging(p *profile.Profile, runName string) {
	var unjudged []string
	if p.Unjudged > 0 {
		unjudged = append(unjudged, show.Plural(p.Unjudged, "finding"))
	}
	if p.UnjudgedDefects > 0 {
		unjudged = append(unjudged, show.Plural(p.UnjudgedDefects, "defect"))
	}
	if len(unjudged) > 0 {
		purpose := fmt.Sprintf("To judge the %s of %s", strings.Join(unjudged, " and "), runName)
		d.Suggest(purpose, "judge", p.Name)
	}
}

func findingsTable(findings []profile.Finding) *doc.Table {
	t := &doc.Table{Columns: []doc.Column{
		{Name: "Id"},
		{Name: "Status"},
		{Name: "By", Kind: doc.ProseColumn, Optional: true},
		{Name: "Citation"},
		{Name: "Finding", Kind: doc.ProseColumn},
		{Name: "Judge"},
	}}
	for _, f := range findings {
		t.AddRow(
			doc.TextCell(f.ID),
			doc.TextCell(statusWord(f)),
			doc.TextCell(cmp.Or(strings.Join(f.Roles, ", "), "a person")),
			citationsCell(f.Citations),
			doc.TextCell(cmp.Or(f.Text, redacted)),
			doc.TextCell(string(f.JudgedBy)),
		)
	}
	if !slices.ContainsFunc(findings, func(f profile.Finding) bool { return f.JudgedBy != "" }) {
		t.DeleteColumn("Judge")
	}
	return t
}

// statusWord returns a finding's status or, where the parent's outcome stands, that.
func statusWord(f profile.Finding) string {
	if f.JudgedBy == profile.ByParent {
		return string(f.Response)
	}
	return string(f.Status)
}

// citationsCell sums up citations in a word: false if any is, and else the best state that one reached.
func citationsCell(citations []finding.Citation) doc.Cell {
	for _, state := range []finding.State{finding.False, finding.Matches, finding.Near, finding.Exists, finding.Unchecked} {
		if slices.ContainsFunc(citations, func(c finding.Citation) bool { return c.State == state }) {
			return doc.TextCell(string(state))
		}
	}
	return doc.TextCell("none")
}
