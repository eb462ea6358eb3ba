package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// This file lays out one role's own page, which ends with the next step.

const (
	shownOnPage = 10 // delegations, and tools
	// enoughJudged is the number of findings from which a rate is worth acting on. Its
	// interval is then about 20 points either way.
	enoughJudged = 20
	sampleSize   = 10
)

func (d rolesDocument) addPage() {
	audit := d.audits[max(slices.IndexFunc(d.audits, func(a spend.Audit) bool { return a.Seen != nil }), 0)]
	d.title = "Role " + d.nameAndPlace(audit.File)
	d.hideTitleInText = false
	role := audit.Seen
	if role == nil {
		d.say(lead, "It has not run in any stored run.")
	} else {
		d.say(lead, "%s", joinNonEmpty(" ",
			fmt.Sprintf("%s cost %s.", plural(role.Delegations, "delegation"), d.dollarsAndLikely(role.Cost)),
			d.replaysSentence(role.Replays), acceptanceSentence(role.Judged)))
		d.say(plain, "%s", judgesSentence(role.Judged))
		d.addTable(d.gradesTable(role))
		d.addTable(d.delegationsTable(role))
		d.add(heading("What it did"), conduct(role))
	}
	d.addGrants()
	for _, a := range d.audits {
		if notes := d.notes(a); len(notes) > 0 && a.File.File != "" {
			d.add(heading(d.nameAndPlace(a.File)), notes)
		}
	}
	d.add(heading("Next"))
	d.addNextStep(audit)
}

func acceptanceSentence(t profile.FindingTally) string {
	switch acceptance := t.Acceptance(); {
	case acceptance != nil:
		return fmt.Sprintf("It raised %s, and its acceptance rate is %s.", plural(t.All, "finding"), acceptancePhrase(acceptance))
	case t.All > 0:
		return fmt.Sprintf("It raised %s, and has no acceptance rate yet.", plural(t.All, "finding"))
	}
	return ""
}

func (d rolesDocument) gradesTable(role *spend.Role) *table {
	t := &table{title: "Its findings", columns: []column{{name: "Severity"}}}
	for _, name := range []string{"Raised", "Accepted", "Rejected", "Fixed", "Skipped", "Matched", "Unjudged"} {
		t.columns = append(t.columns, column{name: name, kind: figureColumn})
	}
	for _, grade := range finding.Grades() {
		if n := role.Detail.ByGrade[grade]; n.All > 0 {
			t.addRow(
				textCell(string(grade)),
				integerCell(n.All),
				d.count(judgedCount(n, n.Accepted)),
				d.count(judgedCount(n, n.Rejected)),
				integerCell(n.Fixed),
				integerCell(n.Skipped),
				integerCell(n.Match),
				integerCell(n.Open+n.Unscored),
			)
		}
	}
	if role.Judged.Fixed+role.Judged.Match > 0 {
		t.note = "Fixed and matched are among the accepted. The rate counts only the findings whose judge could have rejected them."
	}
	return t
}

func (d rolesDocument) delegationsTable(role *spend.Role) *table {
	t := &table{
		title: "Its delegations",
		columns: []column{
			{name: "Run"},
			{name: "Day"},
			{name: "Project", kind: pathColumn, optional: true},
			{name: "Cost", kind: figureColumn},
			{name: "Kept out", kind: figureColumn},
			{name: "Saved", kind: figureColumn},
			{name: "Findings", kind: figureColumn},
		},
	}
	all := slices.Clone(role.Detail.Delegations)
	slices.SortStableFunc(all, func(a, b spend.Delegation) int { return cmp.Compare(b.Start, a.Start) })
	if len(all) > shownOnPage && !d.input.All {
		t.note = fmt.Sprintf("These are the latest %d of %d; --all shows every one.", shownOnPage, len(all))
		all = all[:shownOnPage]
	}
	for _, w := range all {
		t.addRow(
			textCell(profile.ShortID(w.Run)),
			textCell(formatTime(w.Start, d.input.Zone, time.DateOnly)),
			textCell(path.Base(w.Project)),
			d.dollars(w.Cost),
			d.compact(w.KeptOut),
			d.dollars(w.Saved),
			integerCell(w.Findings),
		)
	}
	return t
}

// conduct says which tools a role used and which files it wrote, as far as the logs show.
func conduct(role *spend.Role) (lines bullets) {
	mostFirst := func(counts map[string]int) []string {
		return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
			return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
		})
	}
	detail := role.Detail
	if len(detail.Calls) > 0 {
		calls := mapList(mostFirst(detail.Calls), func(tool string) string {
			return fmt.Sprintf("%s (%d)", tool, detail.Calls[tool])
		})
		lines = append(lines, "Tools: "+firstFew(calls, shownOnPage)+".")
	}
	switch {
	case role.Wrote > 0:
		files := mapList(mostFirst(detail.Written), func(file string) string {
			for _, project := range role.Projects {
				file = relativeTo(project, transcript.InRepository(file))
			}
			return file
		})
		lines = append(lines, fmt.Sprintf("It changed %s in %s: %s.",
			plural(len(files), "file"), plural(role.Wrote, "delegation"), firstFew(files, shownPaths)))
	case role.Whole > 0:
		lines = append(lines, "It changed no file that its logs show.")
	}
	if detail.UnseenCommands > 0 {
		lines = append(lines, plural(detail.UnseenCommands, "shell command")+" could not be judged.")
	}
	if role.Defects > 0 {
		lines = append(lines, "It caused "+plural(role.Defects, "integration defect")+".")
	}
	if role.Whole < role.Delegations {
		lines = append(lines, fmt.Sprintf("%d of its %s left no whole transcript, so what they did and cost is unknown.",
			role.Delegations-role.Whole, plural(role.Delegations, "delegation")))
	}
	return lines
}

// addNextStep suggests a sample to judge while that can still move the rate, and else an experiment.
func (d rolesDocument) addNextStep(audit spend.Audit) {
	name := audit.File.Label()
	var judged profile.FindingTally
	if audit.Seen != nil {
		judged = audit.Seen.Judged
	}
	sample := []string{"judge", "--role", name, "--sample", strconv.Itoa(sampleSize)}
	switch {
	case judged.Rated < enoughJudged && judged.All > judged.Person:
		d.suggest("Judge a random sample, for a rate or a narrower interval", sample...)
	case judged.Parent > 0 && judged.Audited < sampleSize:
		d.suggest("The rate rests on the parent's own word. Audit a sample", sample...)
	case audit.File.File == "":
		d.say(aside, "To test whether it pays, ctxstat needs its file. Run this in the project that has it, "+
			"or write one for a built-in role.")
	case judged.All > 0:
		d.suggest("To learn whether a single agent finds as much, make tasks with known bugs and run them",
			"plan", "--role", name, "-o", "plan.toml")
	default:
		d.suggest("To learn whether it pays, do one of its tasks both ways", "run", "--role", name, "PROMPT")
	}
}
