package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// Judged returns where the findings and defects of a run stand.
func Judged(p *profile.Profile, zone *time.Location) *Page {
	d := newPage("Findings and defects of run " + p.ShortID() + p.Turns.String())
	d.Result = oneRun{Run: measureRun(p)}
	d.AddTable(findingsTable(p.Findings))
	d.addAlerts(p, "", zone)

	if p.Accepted.Known() {
		d.Say(doc.Lead, "Findings: %s accepted, %s rejected, %d unjudged. Integration defects: %s.",
			show.Count(p.Accepted.Value), show.Count(p.Rejected.Value), p.Unjudged, d.Count(p.DefectCount).Text)
		d.Say(doc.Plain, "%s", judgesSentence(p.Judged))
	} else if len(p.Findings) == 0 {
		d.Suggest("No finding was found. If that is right, confirm it", "judge", p.Name, "--none")
	}
	if p.DefectsUnseen {
		const purpose = "The log cannot show every integration defect. Record any with --add-defect, or confirm that there are no more"
		d.Suggest(purpose, "judge", p.Name, "--no-defects")
	}
	for _, j := range p.Judgeable() {
		if j.Open {
			const purpose = "Judge the rest with one key each at a terminal, or by id with --accept and --reject"
			d.Suggest(purpose, "judge", p.Name, "--accept", j.ID)
			break
		}
	}

	// The run's other warnings are about tokens and dollars, which are not shown here.
	for _, w := range p.Warnings {
		if strings.HasPrefix(w.Code, "judgment-") || w.Code == "contract-line" {
			d.Warn(w)
		}
	}
	return d
}

// A RunFinding is a finding with the run that it is of.
type RunFinding struct {
	Run string `doc:"run"` // its id
	profile.Finding
}

// ToJudge returns findings of several runs, for a person who has no terminal to judge them at.
func ToJudge(findings []RunFinding) *Page {
	d := newPage("Findings to judge")
	d.Result = struct {
		Findings []RunFinding `doc:"findings"`
	}{findings}
	if len(findings) == 0 {
		d.Say(doc.Plain, "There is nothing to judge.")
		return d
	}
	d.Add(doc.Bullets(list.Map(findings, func(f RunFinding) string {
		return fmt.Sprintf("%s %s: %s", profile.ShortID(f.Run), f.ID, cmp.Or(f.Text, redacted))
	})), doc.BlankLine{})
	d.Suggest("Judge them with one key each at a terminal, or by run and id",
		"judge", profile.ShortID(findings[0].Run), "--accept", findings[0].ID)
	return d
}
