package charge

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Use is when a person used a client: a run, or a month of a usage export.
type Use struct {
	Run, User string
	Client    transcript.Client
	Times     []transcript.Time // a run's start and end, or those of an export's events
}

// An exportRow tells a row from the others of its usage export.
type exportRow struct {
	key  uint64
	time transcript.Time
}

// CountRowsOnce settles which of all the usage exports pays for a row that several hold.
func (o *Owners) CountRowsOnce(exports []*ledger.Ledger) {
	o.repeated = map[string]map[exportRow]bool{}
	for _, l := range exports {
		o.repeated[l.ID] = map[exportRow]bool{}
	}
	ledger.RepeatedRows(exports, func(run string, r *transcript.Request) {
		o.repeated[run][exportRow{key: r.Key, time: r.Time}] = true
	})
}

// PreferExports leaves out the usage of each run that a usage export holds too.
func (o *Owners) PreferExports(exports, runs []Use) {
	o.inExport = map[string]bool{}
	for _, export := range exports {
		slices.Sort(export.Times)
		for _, run := range runs {
			if export.mayHold(run) && export.hasEventNear(slices.Min(run.Times), slices.Max(run.Times)) {
				o.inExport[run.Run] = true
			}
		}
	}
}

// eventSlack is how far from a run's own times its event may be dated, since an event sums up many calls.
const eventSlack transcript.Time = 60 * 60 * 1000

// hasEventNear reports whether a usage export, whose times are sorted, has an event during a run or close to it.
func (u Use) hasEventNear(start, end transcript.Time) bool {
	if end == 0 {
		return true // a run without a date could be at any time
	}
	next, _ := slices.BinarySearch(u.Times, start-eventSlack)
	return next < len(u.Times) && u.Times[next] <= end+eventSlack
}

// mayHold reports whether a run is of a usage export's client, and not known to be another person's.
func (u Use) mayHold(run Use) bool {
	// A team's usage export names people by address, which an account's name cannot be held against.
	isTeams := strings.Contains(u.User, "@") && !strings.Contains(run.User, "@")
	return u.Client == run.Client && (isTeams || strings.EqualFold(u.User, run.User))
}

// InExport reports whether a run counts only through a usage export.
func (o Owners) InExport(run string) bool { return o.inExport[run] }
