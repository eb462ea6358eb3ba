package judge

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/store/ingest"
)

// The most citations of a finding, and lines of a citation, that are shown.
const (
	shownCitations = 4
	shownLines     = 5
)

// reportName names the report that a case is in. In a blind sitting it names only the task.
func (c *question) reportName() string {
	run := "Run " + c.profile.ShortID() + c.profile.Turns.String()
	switch {
	case c.blindAs != "":
		return c.blindAs
	case c.finding == nil || c.finding.Window == "":
		return run + " · " + c.profile.Title
	}
	return run + " · " + c.finding.Role + "'s report · " + c.profile.Title
}

func inSameReport(a, b question) bool {
	sameWindow := a.finding == nil || b.finding == nil || a.blindAs != "" || a.finding.Window == b.finding.Window
	return a.reportName() == b.reportName() && sameWindow
}

// show prints one of some cases. A report's first case comes after a rule and a list of the whole report.
func (j *Sitting) show(ctx context.Context, cases []question, i int) {
	c := cases[i]
	var lines []string
	if i == 0 || !inSameReport(cases[i-1], c) {
		lines = overview(cases[i:])
	}
	facts := []string{fmt.Sprintf("%d of %d", i+1, len(cases)), cmp.Or(c.blindAs, c.id)}
	var body []string
	switch {
	case c.finding != nil:
		facts = append(facts, c.finding.Severity)
		if c.blindAs == "" {
			facts = append(facts, "from "+cmp.Or(strings.Join(c.finding.Roles, ", "), "a person"))
		}
		body = j.describeFinding(ctx, c)
	case c.defect != nil:
		facts = append(facts, "integration defect")
		body = show.Wrap("  ", report.DescribeDefect(c.profile, *c.defect, j.Zone))
	case c.judgment.Subject == judgment.OfNoDefects:
		body = show.Wrap("  ", "The log of run "+c.profile.ShortID()+" cannot show every integration defect. "+
			"Were there any others? If so, skip this, and record them with --add-defect.")
	default:
		body = show.Wrap("  ", "No finding was found in run "+c.profile.ShortID()+c.profile.Turns.String()+".")
	}
	// Another judge's answer would sway an audit.
	if c.id != "" && c.judgment.Status != judgment.Unjudged && (c.finding == nil || c.finding.JudgedBy == profile.ByPerson) {
		facts = append(facts, "now "+string(c.judgment.Status))
	}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	lines = slices.Concat(lines, show.Wrap("", strings.Join(facts, " · ")), body)
	fmt.Fprintln(j.Stderr, strings.Join(lines, "\n"))
}

// overview returns the heading of the first case's report and, if it has several findings, a line for each.
func overview(cases []question) []string {
	lines := []string{show.Cut("── " + cases[0].reportName() + " ──")}
	var listed []string
	for _, c := range cases {
		if !inSameReport(cases[0], c) || c.finding == nil {
			break
		}
		listed = append(listed, show.Cut("   - "+c.finding.Text))
	}
	if len(listed) > 1 {
		lines = append(lines, listed...)
	}
	return append(lines, "")
}

// describeFinding returns a finding whole, with its code and what the parent said and did.
func (j *Sitting) describeFinding(ctx context.Context, c question) []string {
	var evidence finding.Evidence
	reports := j.reportsOf(ctx, c.profile.ID)
	if reports != nil {
		evidence, _ = reports.Evidence(c.finding.Key, shownLines)
	}
	lines := show.Wrap("  ", cmp.Or(evidence.Whole, c.finding.Text, "(redacted)"))
	lines = append(lines, citedLines(c.profile.Project, c.finding.Citations, evidence.Code)...)
	if c.blindAs != "" {
		return lines // only one arm has a parent to quote
	}
	if said := cmp.Or(evidence.Said, string(c.finding.Response)); said != "" {
		lines = append(lines, show.Wrap("  ", "The parent said: "+said)...)
	}
	switch {
	case reports == nil:
		lines = append(lines, "  The transcript is gone, so what followed is not known.")
	case evidence.EditedLine:
		lines = append(lines, "  Later, these lines were edited.")
	case evidence.EditedFile:
		lines = append(lines, "  Later, this file was edited.")
	case len(c.finding.Citations) > 0:
		lines = append(lines, "  No later edit of this file is logged.")
	}
	return lines
}

// reportsOf reads a run's reports from its transcript, or returns nil if that is gone or cannot be read.
func (j *Sitting) reportsOf(ctx context.Context, id string) *finding.Gathered {
	if reports, tried := j.reports[id]; tried {
		return reports
	}
	source, found := j.Sources[id]
	if !found {
		source, found, _ = ingest.SourceOf(ctx, j.DB, id)
	}
	var reports *finding.Gathered
	if found {
		reports, _ = j.RunReader().Reports(ctx, source, j.Everything)
	}
	if j.reports == nil {
		j.reports = map[string]*finding.Gathered{}
	}
	j.reports[id] = reports
	return reports
}

// citedLines returns each citation's state and its code: as the agents saw it or,
// failing that and where the project is at hand, as it is now.
func citedLines(project string, citations []finding.Citation, seen [][]string) []string {
	var tree *finding.Tree
	if filepath.IsAbs(project) {
		opened, root, err := session.OpenTree(project)
		if err == nil {
			defer root.Close()
			tree = opened
		}
	}
	var lines []string
	for n, c := range citations[:min(len(citations), shownCitations)] {
		code := tree.Lines(c, shownLines)
		source := ", as it is now"
		if n < len(seen) && seen[n] != nil {
			code = seen[n]
			source = ", as the agent saw it"
		}
		c.Path = strings.TrimPrefix(c.Path, project+"/")
		switch {
		case c.State == finding.False:
			lines = append(lines, show.Wrap("  ! ", "false: it cites "+c.Objection())...)
			continue
		case code == nil:
			source = ""
		}
		lines = append(lines, show.Wrap("  ", fmt.Sprintf("%s: %s%s", c, c.State, source))...)
		for i, line := range code {
			numbered := fmt.Sprintf("  %5d | %s", c.Line+i, strings.ReplaceAll(line, "\t", "    "))
			lines = append(lines, show.Cut(numbered))
		}
	}
	return lines
}
