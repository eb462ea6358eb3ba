package measure

import (
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/measure/token"
	"github.com/ctxstat/ctxstat/transcript"
)

// ReaderVersion is raised whenever the same files would give a better Ledger.
// An import then reads again the sources that still exist.
const ReaderVersion = 2

// A Ledger is all that is kept of a run. It holds no dollars, verdicts or
// transcript bodies. It depends only on the run's own files, but for citations
// that were checked against a working tree.
type Ledger struct {
	transcript.Tally
	Findings []review.Finding
	Defects  []defect.Defect
	Writes   []defect.Write
	Reader   int  // the ReaderVersion that made it
	Redacted bool // its title, paths and finding text were left out
}

// NewSink returns a sink that counts tokens and lines. It is not safe for concurrent use.
func NewSink() transcript.Sink {
	counter := token.NewCounter()
	return func(text []byte) transcript.Size {
		return transcript.Size{Raw: counter.Count(text), Lines: token.Lines(text)}
	}
}

// NewLedger reduces a run to its ledger. Citations that the run itself cannot
// settle are checked against tree, which may be nil.
func NewLedger(run *transcript.Run, tree *review.Tree) *Ledger {
	defects := defect.Detect(run.Actions)
	defect.MarkRoutine(defects, run)
	return &Ledger{
		Tally:    run.Tally,
		Findings: review.Collect(run, tree),
		Defects:  defects,
		Writes:   defect.Writes(run.Actions),
		Reader:   ReaderVersion,
	}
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
