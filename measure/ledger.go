// Package measure turns a Run into a Ledger, which holds counts in place of
// text and is what gets stored, and a Ledger into a Profile, which holds every
// derived number. It does no I/O. docs/method.md defines the numbers.
package measure

import (
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/measure/token"
	"github.com/ctxstat/ctxstat/transcript"
)

// ReaderVersion is raised whenever the same files would give a better Ledger.
// An import then reads again the sources that still exist.
const ReaderVersion = 1

// A Ledger is all that is kept of a run. It depends only on the run's own
// files, and holds no dollars, verdicts or transcript bodies.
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
	return &Ledger{
		Tally: run.Tally, Reader: ReaderVersion,
		Findings: review.Collect(run, tree), Defects: defect.Detect(run.Actions), Writes: defect.Writes(run.Actions),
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

// Redact returns a copy without titles, paths, session ids and finding text.
// Paths become digests, so that files that were read twice still show.
func (l *Ledger) Redact() *Ledger {
	if l.Redacted {
		return l
	}
	hide := func(path string) string {
		if path == "" {
			return ""
		}
		return "redacted-" + transcript.Digest(l.Session, path)[:8]
	}
	out := *l
	out.Redacted, out.Title, out.Session, out.Commit = true, "", "", ""
	if out.Project != "" {
		out.Project = "redacted-" + transcript.Digest(l.Project)[:8]
	}
	out.Windows = mapped(l.Windows, func(w transcript.Window) transcript.Window {
		hideItem := func(item transcript.Item) transcript.Item {
			if item.Files = mapped(item.Files, hide); item.Kind == transcript.Result {
				item.Label = hide(item.Label)
			}
			return item
		}
		w.Requests = mapped(w.Requests, func(r transcript.Request) transcript.Request {
			r.Arrivals = mapped(r.Arrivals, hideItem)
			return r
		})
		return w
	})
	out.Warnings = mapped(l.Warnings, func(w transcript.Warning) transcript.Warning {
		return transcript.Warnf(w.Code, "The run was read with the warning %q, whose text is redacted.", w.Code)
	})
	out.Findings = mapped(l.Findings, func(f review.Finding) review.Finding {
		f.Text, f.Citations = "", mapped(f.Citations, func(c review.Citation) review.Citation {
			c.Path = hide(c.Path)
			return c
		})
		return f
	})
	out.Defects = mapped(l.Defects, func(d defect.Defect) defect.Defect {
		d.Path = hide(d.Path)
		return d
	})
	out.Writes = mapped(l.Writes, func(w defect.Write) defect.Write {
		w.Path = hide(w.Path)
		return w
	})
	return &out
}

func mapped[T, U any](list []T, change func(T) U) []U {
	var out []U
	for _, element := range list {
		out = append(out, change(element))
	}
	return out
}
