package profile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/transcript"
)

// Decisions are what a person says of a run in one go.
type Decisions struct {
	// ByID gives a status to findings and defects, such as "f1" or "d2".
	ByID map[string]judgment.Status
	// Rest, unless it is empty, goes to each unjudged finding that ByID does not
	// name. Unjudged takes back every judgment that ByID does not name.
	Rest judgment.Status
	// Findings and Defects describe those that the person adds, as accepted.
	Findings, Defects []string
	// NoFindings confirms that the run has none, and NoDefects that it has no defects but those listed.
	NoFindings, NoDefects bool
}

// An UnknownIDError says that a run has no finding or defect with an id.
type UnknownIDError struct{ ID string }

func (e UnknownIDError) Error() string {
	return fmt.Sprintf("the run has no finding or defect %q", e.ID)
}

// ErrHasFindings says that a run cannot be confirmed to have no findings.
var ErrHasFindings = errors.New("the run has findings")

// Decide returns the judgments that record decisions made at a time: all of
// them, or an error if one is wrong.
func (p *Profile) Decide(d Decisions, now transcript.Time) ([]judgment.Judgment, error) {
	present := p.Judgeable()
	for id := range d.ByID {
		if !slices.ContainsFunc(present, func(j Judgeable) bool { return j.ID == id }) {
			return nil, UnknownIDError{ID: id}
		}
	}
	for _, j := range present {
		if d.ByID[j.ID] == judgment.NotAFinding && j.Subject == judgment.OfDefect {
			return nil, fmt.Errorf("%s is a defect, which can only be accepted or rejected", j.ID)
		}
	}
	if d.NoFindings && len(p.Findings)+len(d.Findings) > 0 {
		return nil, ErrHasFindings
	}

	var judgments []judgment.Judgment
	for _, j := range present {
		if status, decided := d.statusOf(j); decided {
			j.Status = status
			judgments = append(judgments, j.Judgment)
		}
	}
	if d.NoFindings {
		judgments = append(judgments, p.NoFindings())
	} else if d.Rest == judgment.Unjudged {
		withdrawal := p.NoFindings()
		withdrawal.Status = judgment.Unjudged
		judgments = append(judgments, withdrawal)
	}
	if d.NoDefects || d.Rest == judgment.Unjudged {
		confirmation := p.NoDefects()
		if !d.NoDefects {
			confirmation.Status = judgment.Unjudged
		}
		judgments = append(judgments, confirmation)
	}
	add := func(subject judgment.Subject, text string) {
		text = strings.TrimSpace(text)
		// The same words again are the same addition.
		i := slices.IndexFunc(present, func(j Judgeable) bool { return j.Added && j.Subject == subject && j.Text == text })
		if i >= 0 {
			again := present[i].Judgment
			again.Status = judgment.Accepted
			judgments = append(judgments, again)
			return
		}
		now++ // additions are numbered in order of time
		judgments = append(judgments, judgment.Addition(subject, text, p.Turns, now))
	}
	for _, text := range d.Findings {
		add(judgment.OfFinding, text)
	}
	for _, text := range d.Defects {
		add(judgment.OfDefect, text)
	}
	return judgments, nil
}

// statusOf returns the status that the decisions give to a finding or defect, if any.
func (d Decisions) statusOf(j Judgeable) (judgment.Status, bool) {
	if status, named := d.ByID[j.ID]; named {
		return status, true
	}
	if d.Rest == judgment.Unjudged {
		return judgment.Unjudged, true
	}
	return d.Rest, d.Rest != "" && j.Status == judgment.Unjudged && j.Subject == judgment.OfFinding
}
