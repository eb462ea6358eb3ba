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
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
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

func (d rolesPage) addPage() {
	a := d.audits[max(slices.IndexFunc(d.audits, func(a audit) bool { return a.Seen != nil }), 0)]
	d.Title = "Role " + d.nameAndPlace(a.File)
	d.HideTitleInText = false
	role := a.Seen
	if role == nil {
		d.Say(doc.Lead, "It has not run in any %s.", d.input.run())
	} else {
		d.Say(doc.Lead, "%s", show.JoinNonEmpty(" ",
			fmt.Sprintf("%s cost %s.", show.Plural(role.Delegations, "delegation"), d.DollarsAndLikely(role.Cost)),
			acceptanceSentence(role.Judged)))
		d.Say(doc.Plain, "%s", d.whatIfSentence(role.Replays, role.Delegations))
		d.Say(doc.Plain, "%s", judgesSentence(role.Judged))
		d.AddTable(d.gradesTable(role))
		d.AddTable(d.delegationsTable(role))
		d.Add(doc.Heading("What it did"), conduct(role))
	}
	d.addGrants()
	for _, a := range d.audits {
		if notes := d.notes(a); len(notes) > 0 && a.File.File != "" {
			d.Add(doc.Heading(d.nameAndPlace(a.File)), notes)
		}
	}
	d.Add(doc.Heading("Next"))
	d.addNextStep(a)
}

func acceptanceSentence(t profile.FindingTally) string {
	switch acceptance := t.Acceptance(); {
	case acceptance != nil:
		return fmt.Sprintf("It raised %s, and its acceptance rate is %s.", show.Plural(t.All, "finding"), acceptancePhrase(acceptance))
	case t.All > 0:
		return fmt.Sprintf("It raised %s, and has no acceptance rate yet.", show.Plural(t.All, "finding"))
	}
	return ""
}

func (d rolesPage) gradesTable(role *spend.Role) *doc.Table {
	t := &doc.Table{Title: "Its findings", Columns: []doc.Column{{Name: "Severity"}}}
	for _, name := range []string{"Raised", "Accepted", "Rejected", "Fixed", "Skipped", "Matched", "Unjudged"} {
		t.Columns = append(t.Columns, doc.Column{Name: name, Kind: doc.FigureColumn})
	}
	for _, grade := range finding.Grades() {
		var n profile.FindingTally
		for _, work := range role.Work {
			for _, f := range work.Raised {
				if f.Grade() == grade {
					n.Add(f)
				}
			}
		}
		if n.All > 0 {
			t.AddRow(
				doc.TextCell(string(grade)),
				doc.IntegerCell(n.All),
				d.Count(judgedCount(n, n.Accepted)),
				d.Count(judgedCount(n, n.Rejected)),
				doc.IntegerCell(n.Fixed),
				doc.IntegerCell(n.Skipped),
				doc.IntegerCell(n.Match),
				doc.IntegerCell(n.Waiting()),
			)
		}
	}
	if role.Judged.Fixed+role.Judged.Match > 0 {
		t.Note = "Fixed and matched are among the accepted. The rate counts only the findings whose judge could have rejected them."
	}
	return t
}

func (d rolesPage) delegationsTable(role *spend.Role) *doc.Table {
	t := &doc.Table{
		Title: "Its delegations",
		Columns: []doc.Column{
			{Name: "Run"},
			{Name: "Day"},
			{Name: "Project", Kind: doc.PathColumn, Optional: true},
			{Name: "Cost", Kind: doc.FigureColumn},
			{Name: "Kept out", Kind: doc.FigureColumn},
			whatIfColumn,
			{Name: "Findings", Kind: doc.FigureColumn},
		},
	}
	all := slices.Clone(role.Work)
	slices.SortStableFunc(all, func(a, b spend.Work) int { return cmp.Compare(b.Start, a.Start) })
	shown := rowsToShow(len(all), shownOnPage, d.input.All)
	if shown < len(all) {
		t.Note = fmt.Sprintf("These are the latest %d of %d; --all shows every one.", shown, len(all))
	}
	for _, w := range all[:shown] {
		t.AddRow(
			doc.TextCell(profile.ShortID(w.Run)),
			doc.TextCell(show.Time(w.Start, d.input.Zone, time.DateOnly)),
			doc.TextCell(path.Base(w.Project)),
			d.Dollars(w.Cost),
			d.Compact(w.KeptOut),
			d.Dollars(w.Saved),
			doc.IntegerCell(w.Findings),
		)
	}
	return t
}

// conduct says which tools a role used and which files it wrote, as far as the logs show.
func conduct(role *spend.Role) (lines doc.Bullets) {
	mostFirst := func(counts map[string]int) []string {
		return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
			return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
		})
	}
	callsOf := map[string]int{}
	unseenCommands := 0
	for _, work := range role.Work {
		for _, tool := range work.Calls {
			callsOf[tool.Name] += tool.Count
		}
		for _, write := range work.Writes {
			unseenCommands += write.Count * list.OneIf(write.Unseen)
		}
	}
	if len(callsOf) > 0 {
		calls := list.Map(mostFirst(callsOf), func(tool string) string {
			return fmt.Sprintf("%s (%d)", tool, callsOf[tool])
		})
		lines = append(lines, "Tools: "+show.FirstFew(calls, shownOnPage)+".")
	}
	switch {
	case role.Wrote > 0:
		files := list.Map(mostFirst(timesWritten(role)), func(file string) string {
			for _, project := range role.Projects {
				file = show.RelativeTo(project, transcript.InRepository(file))
			}
			return file
		})
		lines = append(lines, fmt.Sprintf("It changed %s in %s: %s.",
			show.Plural(len(files), "file"), show.Plural(role.Wrote, "delegation"), show.FirstFew(files, shownPaths)))
	case role.Whole > 0:
		lines = append(lines, "It changed no file that its logs show.")
	}
	if unseenCommands > 0 {
		lines = append(lines, show.Plural(unseenCommands, "shell command")+" could not be judged.")
	}
	if role.Defects > 0 {
		lines = append(lines, "It caused "+show.Plural(role.Defects, "integration defect")+".")
	}
	if role.Whole < role.Delegations {
		lines = append(lines, fmt.Sprintf("%d of its %s left no whole transcript, so they may have done and cost more.",
			role.Delegations-role.Whole, show.Plural(role.Delegations, "delegation")))
	}
	return lines
}

// addNextStep suggests a sample to judge while that can still move the rate, and else an experiment.
func (d rolesPage) addNextStep(a audit) {
	name := a.File.Label()
	var judged profile.FindingTally
	if a.Seen != nil {
		judged = a.Seen.Judged
	}
	sample := []string{"judge", "--role", name, "--sample", strconv.Itoa(sampleSize)}
	switch {
	case judged.Rated < enoughJudged && judged.All > judged.Person:
		d.Suggest("Judge a random sample, for a rate or a narrower interval", sample...)
	case judged.Parent > 0 && judged.Audited < sampleSize:
		d.Suggest("The rate rests on the parent's own word. Audit a sample", sample...)
	case a.File.File == "":
		d.Say(doc.Aside, "To test whether it pays, ctxstat needs its file. Run this in the project that has it, "+
			"or write one for a built-in role.")
	case judged.All > 0:
		d.Suggest("To learn whether a single agent finds as much, make tasks with known bugs and run them",
			"plan", "--role", name, "-o", "plan.toml")
	default:
		d.Suggest("To learn whether it pays, do one of its tasks both ways", "run", "--role", name, "PROMPT")
	}
}
