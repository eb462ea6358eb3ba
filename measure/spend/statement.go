package spend

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Use is when a person used a client: a run, or a month of a statement.
type Use struct {
	Run, User string
	Client    transcript.Client
	Times     []transcript.Time // a run's start and end, or those of a statement's events
}

// An exportRow tells a row from the others of its statement.
type exportRow struct {
	key  uint64
	time transcript.Time
}

// CountRowsOnce settles which of all the statements pays for a row that several hold.
func (o *Owners) CountRowsOnce(statements []*ledger.Ledger) {
	o.repeated = map[string]map[exportRow]bool{}
	for _, l := range statements {
		o.repeated[l.ID] = map[exportRow]bool{}
	}
	ledger.RepeatedRows(statements, func(run string, r *transcript.Request) {
		o.repeated[run][exportRow{key: r.Key, time: r.Time}] = true
	})
}

// PreferExports leaves out the usage of each run that a statement holds too.
func (o *Owners) PreferExports(statements, runs []Use) {
	o.inExport = map[string]bool{}
	for _, statement := range statements {
		slices.Sort(statement.Times)
		for _, run := range runs {
			if statement.mayHold(run) && statement.hasEventNear(slices.Min(run.Times), slices.Max(run.Times)) {
				o.inExport[run.Run] = true
			}
		}
	}
}

// eventSlack is how far from a run's own times its event may be dated, since an event sums up many calls.
const eventSlack transcript.Time = 60 * 60 * 1000

// hasEventNear reports whether a statement, whose times are sorted, has an event during a run or close to it.
func (u Use) hasEventNear(start, end transcript.Time) bool {
	if end == 0 {
		return true // a run without a date could be at any time
	}
	next, _ := slices.BinarySearch(u.Times, start-eventSlack)
	return next < len(u.Times) && u.Times[next] <= end+eventSlack
}

// mayHold reports whether a run is of a statement's client, and not known to be another person's.
func (u Use) mayHold(run Use) bool {
	// A team's statement names people by address, which an account's name cannot be held against.
	isTeams := strings.Contains(u.User, "@") && !strings.Contains(run.User, "@")
	return u.Client == run.Client && (isTeams || strings.EqualFold(u.User, run.User))
}

// noteUsageExport notes what a reader of the review must know if a run is, or is held by, a statement.
func (b *partBuilder) noteUsageExport() {
	p := b.profile
	if b.options.Owners.inExport[p.ID] {
		b.notes = append(b.notes, transcript.Warnf("in-usage-export",
			"Runs of %s at times that a usage export covers are counted only through that export.", p.Client))
	}
	if !ledger.IsUsageExport(p.Session) {
		return
	}
	b.notes = append(b.notes, transcript.Warnf("usage-export", "The roles \"%s: ...\" are the kinds of row in a usage "+
		"export, at its own cost. Only on-demand rows are billed beyond the plan.", p.Client))
	for _, w := range p.Windows {
		if slices.ContainsFunc(w.Requests, func(r transcript.Request) bool { return r.Usage == transcript.Usage{} }) {
			b.notes = append(b.notes, transcript.Warnf("usage-export-counts",
				"Some rows of a usage export do not count each kind of token, so those of %s are floors.", p.Client))
			return
		}
	}
}
