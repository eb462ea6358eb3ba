package measure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/transcript"
)

// Quality is a run's findings and defects, and their counts.
type Quality struct {
	Findings []Finding
	// Dismissed are what a person has called not a finding.
	Dismissed []Finding
	Defects   []Defect
	// Violations succeeded. Denied were refused: evidence that a boundary held.
	Violations, Denied []Violation
	// UnseenCommands is the number of shell commands whose writes cannot be told.
	UnseenCommands int

	// The counts are floors while something is unjudged, and unknown if all is.
	Accepted, Rejected, DefectCount Amount
	// Unjudged and UnjudgedDefects count only those that hold a verdict open.
	Unjudged, UnjudgedDefects int
	// Judged counts the findings in more detail.
	Judged FindingTally
	// DefectsUnseen says that the logs cannot show every defect, and that no person has said if there are more.
	DefectsUnseen bool
}

// judge fills in the run's Quality. all has the findings and defects of every
// turn, so that each has the same id whichever turns are profiled.
func (p *Profile) judge(all *Ledger, judgments []Judgment) {
	p.judgeFindings(all.Findings, judgments)
	p.countFindings(all.ClearTurns, judgments)
	p.judgeDefects(all.Defects, rulings(judgments, OfDefect))
	p.countDefects(rulings(judgments, OfNoDefects))
	p.findViolations()
}

// confirmed reports whether one of some confirmations covers all the profiled turns.
func (p *Profile) confirmed(confirmations []*ruling) bool {
	first := max(p.Turns.First, 1)
	last := cmp.Or(p.Turns.Last, p.TurnCount)
	return slices.ContainsFunc(confirmations, func(r *ruling) bool {
		turns, _ := ParseTurns(strings.TrimPrefix(r.Key, "@")) // an empty key is all turns
		return r.Status == Accepted && turns.Has(first) && turns.Has(last)
	})
}

// status returns where a ruling stands, and reports a dispute.
func (p *Profile) status(r *ruling, id string) Status {
	if r.disputed != nil {
		var views []string
		for _, j := range r.disputed {
			views = append(views, j.Judge+" "+string(j.Status)+" it")
		}
		conflict := transcript.Warnf("judgment-conflict",
			"The judgments of %s conflict (%s), so it counts as unjudged. "+
				"Settle it with", id, strings.Join(views, ", "))
		p.Warnings = append(p.Warnings, conflict.WithRemedy("judge", p.ShortID()))
	}
	return r.Status
}

func (p *Profile) noteUnmatched(r *ruling) {
	if !r.matched && r.Status != Unjudged {
		p.warn("judgment-unmatched", "A %s that was %s is no longer found in the run. The judgment is kept, "+
			"but not counted: %s",
			r.Subject, r.Status, cmp.Or(r.Text, r.Key))
	}
}

// A Judgeable is a finding or defect as a judgment of it would record it.
type Judgeable struct {
	ID string
	Judgment
	Open bool // it waits for a judgment
}

// Judgeable returns the run's findings and then its defects, each with its present status.
func (p *Profile) Judgeable() []Judgeable {
	var all []Judgeable
	for _, f := range slices.Concat(p.Findings, p.Dismissed) {
		j := Judgment{
			Subject: OfFinding, Key: f.JudgedAs, Text: f.Text, Status: f.Status,
			Added: f.Window == "", Turn: max(p.Turns.First, 1),
		}
		if len(f.Citations) > 0 {
			j.Citation = f.Citations[0].String()
		}
		all = append(all, Judgeable{ID: f.ID, Judgment: j, Open: f.Open})
	}
	for _, d := range p.Defects {
		j := Judgment{
			Subject: OfDefect, Key: d.judgedAs, Text: cmp.Or(d.Text, d.Path), Status: d.Status,
			Added: d.Kind == defect.Entered, Turn: d.Turn,
		}
		all = append(all, Judgeable{ID: d.ID, Judgment: j, Open: d.Status == Unjudged && !d.Routine})
	}
	return all
}

// NoFindings returns the judgment that confirms that the profiled turns have no findings.
func (p *Profile) NoFindings() Judgment {
	return Judgment{Subject: OfNone, Key: p.Turns.String(), Status: Accepted}
}
