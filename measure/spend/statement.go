package spend

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Stint is when a person used a client: a run, or a month of a statement.
type Stint struct {
	Run, Session, User string
	Client             transcript.Client
	Start, End         transcript.Time
}

// Cede leaves out the usage of each run that a statement holds too.
func (o *Owners) Cede(stints []Stint) {
	isRun := func(s Stint) bool { return !measure.IsStatement(s.Session) }
	statements := slices.DeleteFunc(slices.Clone(stints), isRun)
	o.ceded = map[string]bool{}
	for _, run := range stints {
		if isRun(run) && slices.ContainsFunc(statements, func(s Stint) bool { return s.covers(run) }) {
			o.ceded[run.Run] = true
		}
	}
}

// covers reports whether a statement holds a run's usage. Its rows name no run, so it is taken to
// if the run is within its days, or has no date, and is not known to be another person's.
func (s Stint) covers(run Stint) bool {
	const day = 24 * 60 * 60 * 1000
	inItsDays := run.Start == 0 || run.End/day >= s.Start/day && run.Start/day <= s.End/day
	// A team's statement names people by address, which an account's name cannot be held against.
	mayBeTheirs := strings.EqualFold(s.User, run.User) || strings.Contains(s.User, "@") && !strings.Contains(run.User, "@")
	return s.Client == run.Client && inItsDays && mayBeTheirs
}

// noteStatement notes what a reader of the review must know if a run is, or is held by, a statement.
func (b *partBuilder) noteStatement() {
	p := b.profile
	if b.options.Owners.ceded[p.ID] {
		b.notes = append(b.notes, transcript.Warnf("in-usage-export",
			"Runs of %s on days that a usage export covers are counted only through that export.", p.Client))
	}
	if !measure.IsStatement(p.Session) {
		return
	}
	b.notes = append(b.notes, transcript.Warnf("usage-export", "The roles \"%s: ...\" are the kinds of row in a usage "+
		"export, at its own cost. Only on-demand rows are billed beyond the plan.", p.Client))
	for _, w := range p.Windows {
		if slices.ContainsFunc(w.Requests, func(r transcript.Request) bool { return r.Usage == transcript.Usage{} }) {
			b.notes = append(b.notes, transcript.Warnf("usage-export-counts",
				"Some rows of a usage export give no counts of tokens, so those of %s are floors.", p.Client))
			return
		}
	}
}
