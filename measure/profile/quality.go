package profile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// Quality is a run's findings and defects, and their counts.
type Quality struct {
	Findings []Finding `doc:"findings"`
	// Dismissed are what a person has called not a finding.
	Dismissed []Finding
	Defects   []Defect `doc:"defects"`
	// Violations succeeded. Denied were refused: evidence that a boundary held.
	Violations []Violation `doc:"violations"`
	Denied     []Violation `doc:"denied"`
	// UnseenCommands is the number of shell commands whose writes cannot be told.
	UnseenCommands int `doc:"unseen_commands"`

	// The counts are lower bounds while something is unjudged, and unknown if all is.
	Accepted    measure.Amount `doc:"accepted"`
	Rejected    measure.Amount `doc:"rejected"`
	DefectCount measure.Amount
	// Unjudged and UnjudgedDefects count only those that hold a verdict open.
	Unjudged, UnjudgedDefects int
	// Judged counts the findings in more detail.
	Judged FindingTally
	Judges Judges `doc:"judged_by"`
	// DefectsUnseen says that the logs cannot show every defect, and that no person has said if there are more.
	DefectsUnseen bool
}

// judge fills in the run's Quality. all has the findings and defects of every
// turn, so that each has the same id whichever turns are profiled.
func (p *Profile) judge(all *ledger.Ledger, judgments []judgment.Judgment) {
	p.judgeFindings(all.Findings, judgments)
	p.countFindings(all.ClearTurns, judgments)
	p.judgeDefects(all.Defects, judgment.Rulings(judgments, judgment.OfDefect))
	p.countDefects(judgment.Rulings(judgments, judgment.OfNoDefects))
	p.findViolations()
}

// confirmed reports whether one of some confirmations covers all the profiled turns.
func (p *Profile) confirmed(confirmations []*judgment.Ruling) bool {
	first := max(p.Turns.First, 1)
	last := cmp.Or(p.Turns.Last, p.TurnCount)
	return slices.ContainsFunc(confirmations, func(r *judgment.Ruling) bool {
		turns, _ := measure.ParseTurns(strings.TrimPrefix(r.Key, "@")) // an empty key is all turns
		return r.Status == judgment.Accepted && turns.Has(first) && turns.Has(last)
	})
}

// status returns where a ruling stands, and reports a dispute.
func (p *Profile) status(r *judgment.Ruling, id string) judgment.Status {
	if r.Disputed != nil {
		var views []string
		for _, j := range r.Disputed {
			views = append(views, j.Judge+" "+string(j.Status)+" it")
		}
		conflict := transcript.Warnf("judgment-conflict",
			"The judgments of %s conflict (%s), so it counts as unjudged. "+
				"Settle it with", id, strings.Join(views, ", "))
		p.Warnings = append(p.Warnings, conflict.WithRemedy("judge", p.ShortID()))
	}
	return r.Status
}

func (p *Profile) noteUnmatched(r *judgment.Ruling) {
	if !r.Matched && r.Status != judgment.Unjudged {
		p.warn("judgment-unmatched", "A %s that was %s is no longer found in the run. The judgment is kept, "+
			"but not counted: %s",
			r.Subject, r.Status, cmp.Or(r.Text, r.Key))
	}
}

// A Judgeable is a finding or defect as a judgment of it would record it.
type Judgeable struct {
	ID string
	judgment.Judgment
	Open bool // it waits for a judgment
}

// Judgeable returns the run's findings and then its defects, each with its present status.
func (p *Profile) Judgeable() []Judgeable {
	var all []Judgeable
	for _, f := range slices.Concat(p.Findings, p.Dismissed) {
		j := judgment.Judgment{
			Subject: judgment.OfFinding, Key: f.JudgedAs, Text: f.Text, Status: f.Status,
			Added: f.Window == "", Turn: max(p.Turns.First, 1),
		}
		if len(f.Citations) > 0 {
			j.Citation = f.Citations[0].String()
		}
		all = append(all, Judgeable{ID: f.ID, Judgment: j, Open: f.Open})
	}
	for _, d := range p.Defects {
		j := judgment.Judgment{
			Subject: judgment.OfDefect, Key: d.judgedAs, Text: cmp.Or(d.Text, d.Path), Status: d.Status,
			Added: d.Kind == defect.Entered, Turn: d.Turn,
		}
		all = append(all, Judgeable{ID: d.ID, Judgment: j, Open: d.Status == judgment.Unjudged && !d.Routine})
	}
	return all
}

// NoFindings returns the judgment that confirms that the profiled turns have no findings.
func (p *Profile) NoFindings() judgment.Judgment {
	return judgment.Judgment{Subject: judgment.OfNone, Key: p.Turns.String(), Status: judgment.Accepted}
}
