package finding

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
	"github.com/ctxstat/ctxstat/transcript"
)

// Evidence is what a person needs to judge a finding. It comes from the transcript, and is never stored.
type Evidence struct {
	Whole string // the finding, not shortened
	// Code has, for each citation, the lines from there on as the agents saw them.
	Code [][]string
	// Said is what another agent said of it afterwards.
	Said string
	// EditedLine says that a later edit changed the cited line, and EditedFile that one
	// changed its file. Neither proves that the finding was right.
	EditedLine, EditedFile bool
}

// Evidence returns the evidence on the finding with a key, with up to so many lines of each citation.
func (g *Gathered) Evidence(key string, lines int) (e Evidence, found bool) {
	r := g.raised[key]
	if r == nil {
		return e, false
	}
	e = Evidence{Whole: r.statement.Whole, Said: r.reason}
	for _, c := range r.Citations {
		e.Code = append(e.Code, g.seen.linesAt(c, r.at, lines))
	}
	if e.Said == "" {
		e.Said = g.saidOf(r)
	}
	for _, a := range g.run.Actions {
		edits := a.Time > r.at && a.Verb.Writes() && a.Status == transcript.Done
		if !edits || len(r.Citations) == 0 || !cite.EndsWith(a.Path, r.Citations[0].Path) {
			continue
		}
		e.EditedFile = true
		e.EditedLine = e.EditedLine || slices.ContainsFunc(e.Code[0], func(line string) bool {
			const telling = 8 // bytes; a shorter line, such as a brace, is everywhere
			line = strings.TrimSpace(line)
			return len(line) >= telling && strings.Contains(a.Old, line)
		})
	}
	return e, true
}

// saidOf returns the last line of the main agent's later answers that is about a finding.
func (g *Gathered) saidOf(r *raised) string {
	for _, report := range slices.Backward(g.run.Reports) {
		if report.Time < r.at || report.Window != transcript.MainID || report.Window == r.Mentions[0].Window {
			continue
		}
		for line := range strings.Lines(report.Text) {
			if s := statement.New(line); statement.SameProblem(r.statement, s) {
				return s.Text
			}
		}
	}
	return ""
}

// linesAt returns up to so many lines of a citation as they had been seen by a time.
func (h *history) linesAt(c Citation, at transcript.Time, most int) (lines []string) {
	e, _ := h.excerptAt(c.Path, c.Line, c.Line+most-1, at)
	for number := c.Line; ; number++ {
		text, seen := e.lines[number]
		if !seen {
			return lines
		}
		lines = append(lines, strings.TrimRight(text, "\r\n"))
	}
}
