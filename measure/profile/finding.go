package profile

import (
	"slices"
	"strconv"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
)

// A Finding is a finding.Finding with what has been made of it.
type Finding struct {
	finding.Finding
	ID     string          `doc:"id"`          // f1, f2, ...; a1, a2, ... for those that a person added
	Window string          `doc:"window,null"` // that raised it; empty if a person did
	Role   string          `doc:"role,null"`
	Roles  []string        `doc:"roles"` // of all that raised it
	Status judgment.Status `doc:"status"`
	// JudgedBy is who gave it its Status or, by skipping it, left it Unjudged. It is empty if nobody has.
	JudgedBy Judge `doc:"judged_by,null"`
	// Bug names the known bug that it matches, if any.
	Bug string
	// Open says that it holds a verdict open until it is judged.
	Open bool
	// JudgedAs is the key under which judgments of it are kept.
	JudgedAs string
}

// A Judge is who settles a finding.
type Judge string

// The judges. Each overrules those after it.
const (
	ByPerson Judge = "person"
	ByMatch  Judge = "match"  // with a known bug
	ByParent Judge = "parent" // the agent that received it, which is a weak witness
)

var statusOfResponse = map[finding.Response]judgment.Status{
	finding.Confirmed: judgment.Accepted,
	finding.Fixed:     judgment.Accepted,
	finding.Wrong:     judgment.Rejected,
	finding.Skipped:   judgment.Unjudged,
}

func (p *Profile) judgeFindings(found []finding.Finding, judgments []judgment.Judgment) {
	people := judgment.Rulings(judgments, judgment.OfFinding)
	rulingOf := matchRulings(found, people)
	matches := map[string]*judgment.Ruling{}
	for _, r := range judgment.Rulings(judgments, judgment.OfMatch) {
		matches[r.Key] = r
	}
	scored := p.confirmed(judgment.Rulings(judgments, judgment.OfScored))
	for i, f := range found {
		first := slices.IndexFunc(f.Mentions, func(m finding.Mention) bool { return p.Turns.Has(m.Turn) })
		if first < 0 {
			continue
		}
		finding := Finding{Finding: f, ID: "f" + strconv.Itoa(i+1), Status: judgment.Unjudged, JudgedAs: f.Key}
		finding.Window = f.Mentions[first].Window
		finding.Role = p.RoleOf(finding.Window)
		for _, window := range append([]string{finding.Window}, f.AlsoBy...) {
			if role := p.RoleOf(window); !slices.Contains(finding.Roles, role) {
				finding.Roles = append(finding.Roles, role)
			}
		}
		// From the weakest judge to the strongest.
		if f.Response != "" {
			finding.settle(statusOfResponse[f.Response], ByParent)
		}
		if match := matches[f.Key]; match != nil && match.Status != judgment.Unjudged {
			finding.settle(match.Status, ByMatch)
			finding.Bug = match.Text
		}
		finding.Open = finding.JudgedBy == "" && !scored
		p.addFinding(finding, rulingOf[i])
	}

	added := 0
	for _, r := range people {
		if !r.Added {
			p.noteUnmatched(r)
			continue
		}
		added++
		if p.Turns.Has(r.Turn) {
			finding := Finding{Finding: finding.NewFinding(r.Text), ID: "a" + strconv.Itoa(added), Status: judgment.Unjudged, Open: true}
			finding.Text = r.Text
			p.addFinding(finding, r)
		}
	}
}

func (f *Finding) settle(status judgment.Status, by Judge) {
	f.Status = status
	f.JudgedBy = by
	f.Open = false
}

// addFinding adds a finding, under people's ruling on it if there is one.
func (p *Profile) addFinding(f Finding, r *judgment.Ruling) {
	if r != nil {
		f.JudgedAs = r.Key
		status := p.status(r, f.ID)
		if status != judgment.Unjudged {
			f.settle(status, ByPerson)
		} else if r.Disputed != nil {
			f.settle(judgment.Unjudged, "")
			f.Open = true
		}
	}
	if f.Status == judgment.NotAFinding {
		p.Dismissed = append(p.Dismissed, f)
	} else {
		p.Findings = append(p.Findings, f)
	}
}

// matchRulings returns each finding's ruling, or nil: the one with its key or, for a
// finding that is now worded differently or merged with another, one about the same problem.
func matchRulings(found []finding.Finding, rulings []*judgment.Ruling) []*judgment.Ruling {
	byKey := map[string]*judgment.Ruling{}
	for _, r := range rulings {
		byKey[r.Key] = r
	}
	rulingOf := make([]*judgment.Ruling, len(found))
	for i, f := range found {
		if r := byKey[f.Key]; r != nil {
			rulingOf[i] = r
			r.Matched = true
		}
	}
	for _, r := range rulings {
		if r.Matched || r.Added || r.Text == "" {
			continue
		}
		judged := finding.NewFinding(r.Text + " " + r.Citation)
		for i := range found {
			if !finding.Same(judged, found[i]) {
				continue
			}
			r.Matched = true
			// Of two that are now one, the person may have called either the duplicate.
			if rulingOf[i] == nil || rulingOf[i].Status == judgment.Duplicate && rulingOf[i].At < r.At+sameSitting {
				rulingOf[i] = r
				break
			}
		}
	}
	return rulingOf
}

// sameSitting is the milliseconds within which two judgments are taken to have been made together.
const sameSitting = 60 * 60_000

// countFindings leaves the counts unknown until one finding is settled, or it is known that there are none.
func (p *Profile) countFindings(clearTurns []int, judgments []judgment.Judgment) {
	for _, f := range p.Findings {
		p.Judged.Add(f)
	}
	p.Unjudged = p.Judged.Open
	p.Judges = p.Judged.Judges
	noneFound := len(p.Findings) == 0 &&
		(p.Dismissed != nil || slices.ContainsFunc(clearTurns, p.Turns.Has) ||
			p.confirmed(judgment.Rulings(judgments, judgment.OfNone)) || p.confirmed(judgment.Rulings(judgments, judgment.OfScored)))
	if p.Unjudged < len(p.Findings) || noneFound {
		p.Accepted = measure.Count(int64(p.Judged.Accepted), measure.Entered).AtLeastIf(p.Unjudged > 0)
		p.Rejected = measure.Count(int64(p.Judged.Rejected), measure.Entered).AtLeastIf(p.Unjudged > 0)
	}
}

// FindingsOf returns the findings that count for a window. A problem that several
// windows of one role raised counts for the first of them.
func (p *Profile) FindingsOf(w *Window) (findings []Finding) {
	for _, f := range p.Findings {
		authors := f.Windows()
		first := slices.IndexFunc(authors, func(id string) bool { return p.RoleOf(id) == w.Role })
		if first >= 0 && authors[first] == w.ID {
			findings = append(findings, f)
		}
	}
	return findings
}
