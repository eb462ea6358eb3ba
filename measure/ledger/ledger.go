// Package ledger reduces a run to what is stored of it: counts in place of text, with its findings
// and defects. It also merges two readings of one run, and redacts one.
package ledger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/token"
	"github.com/ctxstat/ctxstat/transcript"
)

// ReaderVersion is raised whenever the same files would give a better Ledger.
// An import then reads again the sources that still exist.
const ReaderVersion = 3

// A Ledger is all that is kept of a run. It holds no verdicts or transcript bodies, and
// no dollars but those that a client stated. It depends only on the run's own files, but for citations
// that were checked against a working tree.
type Ledger struct {
	transcript.Tally
	Findings []finding.Finding
	// ClearTurns are those in which a review said, in an exact form, that it found nothing.
	ClearTurns []int
	Defects    []defect.Defect
	Writes     []defect.Write
	Trial      Trial
	Reader     int // the ReaderVersion that made it
	// Prompts has the first words of each turn, in a run that a person asked about. They are not stored.
	Prompts  map[int]string
	Redacted bool // its title, paths and finding text were left out
}

// NewSink returns a sink that counts tokens and lines. It is not safe for concurrent use.
func NewSink() transcript.Sink {
	counter := token.NewCounter()
	return func(text []byte) transcript.Size {
		return transcript.Size{Raw: counter.Count(text), Lines: token.Lines(text)}
	}
}

// EstimateSize is a sink that estimates tokens, and counts lines. It is for runs with usage: that gives
// the size of each step exactly, and these sizes only divide a step among its items.
func EstimateSize(text []byte) transcript.Size {
	return transcript.Size{Raw: token.Estimate(text), Lines: token.Lines(text)}
}

// New reduces a run to its ledger. Citations that the run itself cannot
// settle are checked against tree, which may be nil.
func New(run *transcript.Run, tree *finding.Tree) *Ledger {
	defects := defect.Detect(run.Actions)
	defect.MarkRoutine(defects, run)
	gathered := finding.Gather(run, tree, false)
	tally := run.Tally
	tally.Warnings = slices.Concat(tally.Warnings, gathered.Warnings)
	return &Ledger{
		Tally:      tally,
		Findings:   gathered.Findings,
		ClearTurns: gathered.ClearTurns,
		Defects:    defects,
		Writes:     defect.Writes(run.Actions),
		Reader:     ReaderVersion,
	}
}

// FirstWords returns the start of each turn's prompt.
func FirstWords(run *transcript.Run) map[int]string {
	const words = 12
	prompts := map[int]string{}
	for _, ask := range run.Asks {
		// Text that starts with a tag is the client's.
		if ask.Window == transcript.MainID && prompts[ask.Turn] == "" && !strings.HasPrefix(ask.Text, "<") {
			all := strings.Fields(ask.Text)
			prompts[ask.Turn] = fmt.Sprintf("%.80s", strings.Join(all[:min(len(all), words)], " "))
		}
	}
	return prompts
}

// WithFindings returns the ledger with those of some findings that it does not have.
func (l *Ledger) WithFindings(more []finding.Finding) *Ledger {
	out := *l
	out.Findings = slices.Clip(l.Findings)
	for _, f := range more {
		if !slices.ContainsFunc(l.Findings, func(own finding.Finding) bool { return finding.Same(own, f) }) {
			out.Findings = append(out.Findings, f)
		}
	}
	return &out
}

// WithJudged returns the ledger with the findings of another reading that a person
// has judged. So a judgment keeps counting when a finding is no longer proposed.
func (l *Ledger) WithJudged(other []finding.Finding, judgments []judgment.Judgment) *Ledger {
	return l.WithFindings(slices.DeleteFunc(slices.Clone(other), func(f finding.Finding) bool {
		return !slices.ContainsFunc(judgments, func(j judgment.Judgment) bool {
			return j.Subject == judgment.OfFinding && j.Key == f.Key && j.Status != judgment.Unjudged
		})
	}))
}

// Empty reports whether the run has nothing to measure: no request, and no
// pair of snapshots.
func (l *Ledger) Empty() bool {
	for i := range l.Windows {
		if len(l.Windows[i].Requests) > 0 {
			return false
		}
	}
	return len(l.Snapshots) < 2 && len(l.Inherited) == 0
}

// TurnCount returns the number of a person's prompts that led to a request.
func (l *Ledger) TurnCount() int {
	turns := 0
	for i := range l.Windows[0].Requests {
		turns = max(turns, l.Windows[0].Requests[i].Turn)
	}
	for i := range l.Windows {
		turns = max(turns, l.Windows[i].Turn)
	}
	for _, s := range l.Snapshots {
		turns = max(turns, s.Turn)
	}
	return turns
}
