package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/profile"
)

// Judged returns where the findings and defects of a run stand.
func Judged(p *profile.Profile, zone *time.Location) *Document {
	d := newDocument("Findings and defects of run " + p.ShortID() + p.Turns.String())
	d.toJSON = func(e envelope) jsonDocument { return oneRunJSON{envelope: e, Run: newRunJSON(p)} }
	d.addTable(findingsTable(p.Findings))
	d.addAlerts(p, "", zone)

	if p.Accepted.Known() {
		d.say(lead, "Findings: %s accepted, %s rejected, %d unjudged. Integration defects: %s.",
			formatCount(p.Accepted.Value), formatCount(p.Rejected.Value), p.Unjudged, d.count(p.DefectCount).text)
		d.say(plain, "%s", judgesSentence(p.Judged))
	} else if len(p.Findings) == 0 {
		d.suggest("No finding was found. If that is right, confirm it", "judge", p.Name, "--none")
	}
	if p.DefectsUnseen {
		const purpose = "The log cannot show every integration defect. Record any with --add-defect, or confirm that there are no more"
		d.suggest(purpose, "judge", p.Name, "--no-defects")
	}
	for _, j := range p.Judgeable() {
		if j.Open {
			const purpose = "Judge the rest with one key each at a terminal, or by id with --accept and --reject"
			d.suggest(purpose, "judge", p.Name, "--accept", j.ID)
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
	Run *profile.Profile
	profile.Finding
}

// ToJudge returns findings of several runs, for a person who has no terminal to judge them at.
func ToJudge(findings []RunFinding) *Document {
	d := newDocument("Findings to judge")
	type listedJSON struct {
		Run string `json:"run"`
		findingJSON
	}
	type toJudgeJSON struct {
		envelope
		Findings []listedJSON `json:"findings"`
	}
	d.toJSON = func(e envelope) jsonDocument {
		return toJudgeJSON{envelope: e, Findings: mapList(findings, func(f RunFinding) listedJSON {
			return listedJSON{Run: f.Run.ID, findingJSON: newFindingJSON(f.Finding)}
		})}
	}
	if len(findings) == 0 {
		d.say(plain, "There is nothing to judge.")
		return d
	}
	d.add(bullets(mapList(findings, func(f RunFinding) string {
		return fmt.Sprintf("%s %s: %s", f.Run.ShortID(), f.ID, cmp.Or(f.Text, redacted))
	})), blankLine{})
	d.suggest("Judge them with one key each at a terminal, or by run and id",
		"judge", findings[0].Run.ShortID(), "--accept", findings[0].ID)
	return d
}
