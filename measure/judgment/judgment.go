// Package judgment holds what people have decided about findings and defects, and settles
// what counts when several of them have.
package judgment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Status is what has been made of a finding or defect.
type Status string

// The statuses.
const (
	Unjudged  Status = "unjudged"
	Accepted  Status = "accepted"
	Rejected  Status = "rejected"
	Duplicate Status = "duplicate"
	// NotAFinding is a person's answer to text that was taken for a finding by
	// mistake. It leaves the list, and counts against nobody.
	NotAFinding Status = "not-a-finding"
)

// A Subject is the kind of thing that a Judgment is about.
type Subject string

// The subjects.
const (
	OfFinding Subject = "finding"
	OfDefect  Subject = "defect"
	// OfNone confirms that some turns have no findings.
	OfNone Subject = "none"
	// OfNoDefects confirms that some turns have no defects but those listed.
	OfNoDefects Subject = "no-defects"
	// OfMatch says that a finding is of a known bug, which Text names. See [Profile.Match].
	OfMatch Subject = "match"
	// OfScored says that a run is scored by known bugs or by a check, so that the
	// findings that nobody has judged hold no verdict open.
	OfScored Subject = "scored"
)

// A Judgment is one person's decision. It keeps the wording that it was about,
// so that it can be matched again after a new import.
type Judgment struct {
	Subject  Subject
	Key      string // of the finding or defect; for a confirmation, the turns as text
	Text     string
	Citation string
	Status   Status
	// Added marks a finding or defect that the person entered, in Turn.
	Added bool
	Turn  int

	Judge  string // the person's name
	Origin string // begins with the id of the database in which it was made
	At     transcript.Time
	// Overrules says that it was made in view of all the earlier ones. Package store tells
	// more exactly which a judgment has seen, and returns those as Unjudged.
	Overrules bool
}

// Addition returns the judgment by which a person adds an accepted finding or
// defect. Its key sorts by time, which keeps the numbers of earlier additions.
func Addition(subject Subject, text string, turns measure.Turns, at transcript.Time) Judgment {
	key := fmt.Sprintf("added-%013d-%s", at, transcript.Digest(text))
	return Judgment{Subject: subject, Key: key, Text: text, Status: Accepted, Added: true, Turn: max(turns.First, 1)}
}

// A Ruling is where the judgments of one thing stand.
type Ruling struct {
	Judgment            // the first, with the status that stands
	Disputed []Judgment // the judgments in force, if they differ
	Matched  bool       // to a finding of the run
}

// Rulings groups the judgments of one subject by what they are about, in order of key.
func Rulings(judgments []Judgment, subject Subject) []*Ruling {
	judgments = slices.DeleteFunc(slices.Clone(judgments), func(j Judgment) bool { return j.Subject != subject })
	slices.SortFunc(judgments, func(a, b Judgment) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.At, b.At), cmp.Compare(a.Origin, b.Origin))
	})
	var all []*Ruling
	for len(judgments) > 0 {
		n := 1
		for n < len(judgments) && judgments[n].Key == judgments[0].Key {
			n++
		}
		all = append(all, rule(judgments[:n]))
		judgments = judgments[n:]
	}
	return all
}

// rule weighs the judgments of one thing, oldest first. Those since the last
// overruling are in force, and give it a status only if they agree.
func rule(judgments []Judgment) *Ruling {
	r := &Ruling{Judgment: judgments[0]}
	var inForce []Judgment
	for _, j := range judgments {
		if j.Text != "" { // a redacted judgment has none
			r.Text = j.Text
			r.Citation = j.Citation
		}
		if !r.Added { // additions are numbered by when they were made
			r.At = j.At
		}
		if j.Overrules {
			inForce = nil
		}
		if j.Status != Unjudged {
			inForce = append(inForce, j)
		}
	}
	r.Status = Unjudged
	if slices.ContainsFunc(inForce, func(j Judgment) bool { return j.Status != inForce[0].Status }) {
		r.Disputed = inForce
	} else if len(inForce) > 0 {
		r.Status = inForce[0].Status
	}
	return r
}

// Disputes returns, for each thing that people judged differently, their judgments.
func Disputes(judgments []Judgment) [][]Judgment {
	var all [][]Judgment
	for _, r := range slices.Concat(Rulings(judgments, OfFinding), Rulings(judgments, OfDefect)) {
		if r.Disputed != nil {
			all = append(all, r.Disputed)
		}
	}
	return all
}

// AllOfIncident ends the key of a judgment that is about all the defects of one incident.
const AllOfIncident = "-all"
