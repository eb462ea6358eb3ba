package measure

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Finding is a review.Finding with what a person made of it.
type Finding struct {
	review.Finding
	ID     string // f1, f2, ...; a1, a2, ... for those that a person added
	Window string // that raised it; empty if a person did
	Role   string
	Status Status
	// JudgedAs is the key under which judgments of it are kept.
	JudgedAs string
}

// Quality is a run's findings and defects, and their counts.
type Quality struct {
	Findings []Finding
	Defects  []Defect
	// Violations succeeded. Denied were refused: evidence that a boundary held.
	Violations, Denied []Violation
	// UnseenCommands is the number of shell commands whose writes cannot be told.
	UnseenCommands int

	// The counts are floors while something is unjudged, and unknown if all is.
	Accepted, Rejected, DefectCount Amount
	Unjudged, UnjudgedDefects       int
	// DefectsUnseen says that the logs cannot show every defect, and that no person has said if there are more.
	DefectsUnseen bool
}

// judge fills in the run's Quality. all has the findings and defects of every
// turn, so that each has the same id whichever turns are profiled.
func (p *Profile) judge(all *Ledger, judgments []Judgment) {
	p.judgeFindings(all.Findings, rulings(judgments, OfFinding))
	p.countFindings(rulings(judgments, OfNone))
	p.judgeDefects(all.Defects, rulings(judgments, OfDefect))
	p.countDefects(rulings(judgments, OfNoDefects))
	p.findViolations()
}

func (p *Profile) judgeFindings(found []review.Finding, rulings []*ruling) {
	rulingOf := matchRulings(found, rulings)
	for i, f := range found {
		first := slices.IndexFunc(f.Mentions, func(m review.Mention) bool { return p.Turns.Has(m.Turn) })
		if first < 0 {
			continue
		}
		finding := Finding{Finding: f, ID: "f" + strconv.Itoa(i+1), Status: Unjudged, JudgedAs: f.Key}
		finding.Window = f.Mentions[first].Window
		finding.Role = p.RoleOf(finding.Window)
		if r := rulingOf[i]; r != nil {
			finding.Status = p.status(r, finding.ID)
			finding.JudgedAs = r.Key
		}
		p.Findings = append(p.Findings, finding)
	}

	added := 0
	for _, r := range rulings {
		if !r.Added {
			p.noteUnmatched(r)
			continue
		}
		added++
		if p.Turns.Has(r.Turn) {
			id := "a" + strconv.Itoa(added)
			finding := Finding{Finding: review.NewFinding(r.Text), ID: id, Status: p.status(r, id), JudgedAs: r.Key}
			finding.Text = r.Text
			p.Findings = append(p.Findings, finding)
		}
	}
}

// matchRulings returns each finding's ruling, or nil: the one with its key or,
// for a finding that is now worded differently, one about the same problem.
func matchRulings(found []review.Finding, rulings []*ruling) []*ruling {
	byKey := map[string]*ruling{}
	for _, r := range rulings {
		byKey[r.Key] = r
	}
	rulingOf := make([]*ruling, len(found))
	for i, f := range found {
		if r := byKey[f.Key]; r != nil {
			rulingOf[i] = r
			r.matched = true
		}
	}
	for _, r := range rulings {
		if r.matched || r.Added || r.Text == "" {
			continue
		}
		judged := review.NewFinding(r.Text + " " + r.Citation)
		for i := range found {
			if rulingOf[i] == nil && review.Same(judged, found[i]) {
				rulingOf[i] = r
				r.matched = true
				break
			}
		}
	}
	return rulingOf
}

// countFindings leaves the counts unknown until one finding is judged, or a
// person has confirmed that there are none.
func (p *Profile) countFindings(confirmations []*ruling) {
	counts := map[Status]int64{}
	for _, f := range p.Findings {
		counts[f.Status]++
	}
	p.Unjudged = int(counts[Unjudged])
	someJudged := p.Unjudged < len(p.Findings)
	if someJudged || len(p.Findings) == 0 && p.confirmed(confirmations) {
		p.Accepted = tokens(counts[Accepted], Entered).Floor(p.Unjudged > 0)
		p.Rejected = tokens(counts[Rejected], Entered).Floor(p.Unjudged > 0)
	}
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
	for _, f := range p.Findings {
		j := Judgment{
			Subject: OfFinding, Key: f.JudgedAs, Text: f.Text, Status: f.Status,
			Added: f.Window == "", Turn: max(p.Turns.First, 1),
		}
		if len(f.Citations) > 0 {
			j.Citation = f.Citations[0].String()
		}
		all = append(all, Judgeable{ID: f.ID, Judgment: j, Open: f.Status == Unjudged})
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
