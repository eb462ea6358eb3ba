package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/transcript"
)

// DescribeDefect returns a defect with its evidence: who, which file and when.
func DescribeDefect(p *measure.Profile, d measure.Defect, zone *time.Location) string {
	const layout = "15:04:05"
	names := windowNames(p)
	name := func(id string) string {
		if i := slices.IndexFunc(p.Windows, func(w *measure.Window) bool { return w.ID == id }); i >= 0 {
			return names[p.Windows[i]]
		}
		return p.RoleOf(id)
	}
	file, at, victimAt := within(p.Project, d.Path), spellTime(d.Time, zone, time.DateTime), spellTime(d.VictimTime, zone, layout)
	switch d.Kind {
	case defect.MergeConflict:
		return fmt.Sprintf("Merge conflict in %s, met by %s at %s.", file, name(d.By), at)
	case defect.RevertedEdit:
		return fmt.Sprintf("Reverted edit in %s: at %s, %s undid with %s what %s had changed at %s.", file, at, name(d.By), d.Tool, name(d.Victim), victimAt)
	case defect.LostUpdate:
		return fmt.Sprintf("Lost update in %s: at %s, %s overwrote with %s what %s had changed at %s.", file, at, name(d.By), d.Tool, name(d.Victim), victimAt)
	default:
		return cmp.Or(d.Text, redacted)
	}
}

const redacted = "(redacted)"

// maxAlerts is how many lines of one kind of trouble are spelled out.
const maxAlerts = 5

// troubles adds a run's false citations, defects and boundary violations. where
// goes before each, to tell two runs apart.
func (d *Document) troubles(p *measure.Profile, where string, zone *time.Location) {
	var citations, defects, violations []string
	for _, f := range p.Findings {
		for _, c := range f.Citations {
			if c.Path = within(p.Project, c.Path); c.State == review.False {
				citations = append(citations, fmt.Sprintf("%s cites %s (%s).", f.Role, c.Objection(), f.ID))
			}
		}
	}
	for _, found := range p.Defects {
		if found.Status == measure.Accepted || found.Status == measure.Unjudged {
			defects = append(defects, fmt.Sprintf("%s (%s, %s)", DescribeDefect(p, found, zone), found.ID, found.Status))
		}
	}
	for _, v := range p.Violations {
		violations = append(violations, fmt.Sprintf("Boundary violation: %s has no editing tool, but changed %s with %s.", v.Role, pathsOf(p, v.Paths), v.Tool))
	}
	for _, lines := range [][]string{citations, defects, violations} {
		for _, line := range lines[:min(len(lines), maxAlerts)] {
			d.say(alert, "%s%s", where, line)
		}
		if len(lines) > maxAlerts {
			d.say(alert, "%s%d more of that kind; --format json lists them all.", where, len(lines)-maxAlerts)
		}
	}
	for _, v := range p.Denied {
		d.say(plain, "%sThe boundary held when %s tried to change %s with %s.", where, v.Role, pathsOf(p, v.Paths), v.Tool)
	}
}

func pathsOf(p *measure.Profile, paths []string) string {
	return series(mapList(paths, func(file string) string { return within(p.Project, file) }), 3)
}

// judgeHint adds the command that settles a run's findings and defects, if any is open.
func (d *Document) judgeHint(p *measure.Profile, which string) {
	var open []string
	if p.Unjudged > 0 {
		open = append(open, plural(p.Unjudged, "finding"))
	}
	if p.UnjudgedDefects > 0 {
		open = append(open, plural(p.UnjudgedDefects, "defect"))
	}
	if open != nil {
		d.add(suggest(fmt.Sprintf("To judge the %s of %s", strings.Join(open, " and "), which), "judge", p.Name))
	}
}

func findingsTable(findings []measure.Finding) *table {
	t := &table{columns: []column{{name: "Id"}, {name: "Status"}, {name: "By", kind: prose, spare: true}, {name: "Citation"}, {name: "Finding", kind: prose}}}
	for _, f := range findings {
		t.rows = append(t.rows, []cell{text(f.ID), text(string(f.Status)), text(cmp.Or(f.Role, "a person")), text(worstState(f.Citations)), text(cmp.Or(f.Text, redacted))})
	}
	return t
}

// worstState sums up citations: false if any is, and else the best that one reached.
func worstState(citations []review.Citation) string {
	for _, state := range []review.State{review.False, review.Matches, review.Near, review.Exists, review.Unchecked} {
		if slices.ContainsFunc(citations, func(c review.Citation) bool { return c.State == state }) {
			return string(state)
		}
	}
	return "none"
}

// Judged returns where the findings and defects of a run stand.
func Judged(p *measure.Profile, zone *time.Location) *Document {
	d := newDocument("Findings and defects of run " + p.ShortID() + p.Turns.String())
	if len(p.Findings) > 0 {
		d.add(findingsTable(p.Findings))
	}
	d.troubles(p, "", zone)
	if p.Accepted.Known() {
		d.say(lead, "Findings: %s accepted, %s rejected, %d unjudged. Integration defects: %s.",
			spellCount(p.Accepted.Value), spellCount(p.Rejected.Value), p.Unjudged, d.count(p.DefectCount).text)
	} else if len(p.Findings) == 0 {
		d.add(suggest("No finding was found. If that is right, confirm it", "judge", p.Name, "--none"))
	}
	all := p.Judgeable()
	if i := slices.IndexFunc(all, func(j measure.Judgeable) bool { return j.Status == measure.Unjudged }); i >= 0 {
		d.add(suggest("Judge the rest with one key each at a terminal, or by id with --accept and --reject", "judge", p.Name, "--accept", all[i].ID))
	}
	d.Warn(slices.DeleteFunc(slices.Clone(p.Warnings), func(w transcript.Warning) bool { return !strings.HasPrefix(w.Code, "judgment-") })...)
	d.data = runData(p, false)
	return d
}
