package profile

import (
	"slices"
	"strconv"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Defect is one incident, in one file or several, with what a person made of it.
// Its evidence is that of its first file. It is Routine only if it is in all of them.
type Defect struct {
	defect.Defect
	ID     string          `doc:"id"` // d1, d2, ...
	Paths  []string        `doc:"paths"`
	Text   string          // of one that a person entered
	Status judgment.Status `doc:"status"`
	// Description is a sentence about it, which whoever shows it fills in.
	Description string `doc:"text"`

	judgedAs string   // the key under which judgments of it are kept
	keys     []string // of its files, which can each have a judgment from when they stood alone
}

// Counts reports whether the defect is held against delegating, or may yet be.
func (d Defect) Counts() bool {
	return d.Status == judgment.Accepted || d.Status == judgment.Unjudged && !d.Routine
}

// incidents joins the defects that are one event.
func incidents(found []defect.Defect) []Defect {
	var all []Defect
	for _, d := range found {
		i := len(all) - 1
		for i >= 0 && !defect.SameIncident(all[i].Defect, d) {
			i--
		}
		if i < 0 {
			i = len(all)
			all = append(all, Defect{Defect: d, ID: "d" + strconv.Itoa(i+1), Status: judgment.Unjudged, judgedAs: d.Key})
		} else {
			all[i].judgedAs = all[i].Key + judgment.AllOfIncident
		}
		all[i].Routine = all[i].Routine && d.Routine
		if !slices.Contains(all[i].Paths, d.Path) {
			all[i].Paths = append(all[i].Paths, d.Path)
		}
		all[i].keys = append(all[i].keys, d.Key)
	}
	return all
}

func (p *Profile) judgeDefects(found []defect.Defect, rulings []*judgment.Ruling) {
	all := incidents(found)
	for i := range all {
		if r := all[i].rulingAmong(rulings); r != nil {
			all[i].Status = p.status(r, all[i].ID)
		}
	}
	for _, r := range rulings {
		if !r.Added {
			p.noteUnmatched(r)
			continue
		}
		id := "d" + strconv.Itoa(len(all)+1)
		entered := defect.Defect{Key: r.Key, Kind: defect.Entered, Turn: r.Turn}
		all = append(all, Defect{Defect: entered, ID: id, Text: r.Text, Status: p.status(r, id), judgedAs: r.Key})
	}
	p.Defects = slices.DeleteFunc(all, func(d Defect) bool { return !p.Turns.Has(d.Turn) })
}

// rulingAmong returns the ruling on the incident as a whole. Without one it returns
// the gravest of those on its files, or nil.
func (d *Defect) rulingAmong(rulings []*judgment.Ruling) *judgment.Ruling {
	// A key is a time, a kind and a digest of the path, whose spelling can change.
	byGravity := []judgment.Status{judgment.Unjudged, judgment.Duplicate, judgment.Rejected, judgment.Accepted}
	var own, gravest *judgment.Ruling
	for _, r := range rulings {
		respelt := func(key string) bool {
			return d.Kind == defect.MergeConflict && ledger.WithoutDigest(key) == ledger.WithoutDigest(r.Key)
		}
		switch {
		case r.Key == d.judgedAs:
			own = r
		case !slices.Contains(d.keys, r.Key) && !slices.ContainsFunc(d.keys, respelt):
			continue
		case gravest == nil || slices.Index(byGravity, r.Status) > slices.Index(byGravity, gravest.Status):
			gravest = r
		}
		r.Matched = true
	}
	if own != nil {
		return own
	}
	return gravest
}

// countDefects leaves the count unknown where the logs cannot show every defect,
// until a person has answered that very question.
func (p *Profile) countDefects(confirmations []*judgment.Ruling) {
	var accepted int64
	var judged bool
	complete := p.showsAllActions() || p.confirmed(confirmations)
	for _, d := range p.Defects {
		if d.Status == judgment.Accepted {
			accepted++
		} else if d.Counts() {
			p.UnjudgedDefects++
		}
		judged = judged || d.Status != judgment.Unjudged
		complete = complete || d.Kind == defect.Entered && d.Status == judgment.Accepted
	}
	p.DefectsUnseen = !complete
	atLeast := p.UnjudgedDefects > 0 || !complete
	switch {
	case atLeast && accepted == 0 && (!judged || !complete):
	case judged || !p.showsAllActions():
		p.DefectCount = measure.Count(accepted, measure.Entered).AtLeastIf(atLeast)
	default:
		p.DefectCount = measure.Count(0, measure.Reported) // the detectors ran, and found none
	}
}

// showsAllActions reports whether the logs hold the tool calls of every agent, with their results.
func (p *Profile) showsAllActions() bool {
	if p.TotalsOnly {
		return false
	}
	detailed := false
	for _, w := range p.Windows {
		detailed = detailed || len(w.Requests) > 0 && w.Requests[0].Sized()
		// A headless log echoes the calls of a subagent, though not all its usage.
		hidden := w.Coverage == transcript.Missing || w.Coverage == transcript.Partial && !p.Headless
		if hidden && w.Kind != transcript.Side {
			return false
		}
	}
	return detailed
}

// NoDefects returns the judgment that the profiled turns have no defects but those listed.
func (p *Profile) NoDefects() judgment.Judgment {
	return judgment.Judgment{Subject: judgment.OfNoDefects, Key: p.Turns.String(), Status: judgment.Accepted}
}
