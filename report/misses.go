package report

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
)

var missWords = map[profile.MissCause]string{
	profile.MissModel:    "after a change of model",
	profile.MissIdle:     "after a pause between turns",
	profile.MissSlowCall: "after a slow call",
	profile.MissPrefix:   "from a changed or lost prefix",
}

// missesSentence says what a run's misses cost, and why. It is empty if there were none.
func (d *Document) missesSentence(misses profile.MissSum, total measure.Amount) string {
	requests, extra := misses.Of(profile.MissCauses()...)
	if requests == 0 {
		return ""
	}
	var causes []string
	for _, cause := range profile.MissCauses() {
		if n, _ := misses.Of(cause); n > 0 {
			causes = append(causes, fmt.Sprint(n, " ", missWords[cause]))
		}
	}
	cost := ""
	if extra.Known() && total.Value > 0 {
		cost = fmt.Sprintf(" cost %s extra, %s of the total", d.dollars(extra).text, formatShare(extra.Value/total.Value))
	}
	return english.Plural(requests, "cache miss", "cache misses") + cost + ": " + english.WordSeries(causes, "and") + "."
}

func (d *Document) missesTable(misses profile.MissSum, total measure.Amount) *table {
	t := &table{
		title: "Cache misses",
		columns: []column{
			{name: "Cause"},
			{name: "Requests", kind: figureColumn},
			{name: "Extra cost", kind: figureColumn},
			{name: "Share", kind: figureColumn},
		},
		note: "A miss sends again what could have been read from the cache. Its cost is within that of the sources.",
	}
	for _, cause := range profile.MissCauses() {
		if requests, extra := misses.Of(cause); requests > 0 {
			t.addRow(textCell(missWords[cause]), integerCell(requests), d.dollars(extra), knownShareCell(extra, total))
		}
	}
	return t
}

// knownShareCell is shareCell for a part that may be unknown.
func knownShareCell(part, whole measure.Amount) cell {
	if !part.Known() {
		return cell{}
	}
	return shareCell(part.Value, whole.Value)
}

type missesJSON struct {
	Requests *int            `json:"requests"`
	Extra    measure.Amount  `json:"extra_usd"`
	Causes   []missCauseJSON `json:"causes"`
}

type missCauseJSON struct {
	Name     profile.MissCause `json:"name"`
	Requests int               `json:"requests"`
	Extra    measure.Amount    `json:"extra_usd"`
}

func newMissesJSON(misses profile.MissSum) missesJSON {
	requests, extra := misses.Of(profile.MissCauses()...)
	out := missesJSON{Extra: extra, Causes: []missCauseJSON{}}
	if misses.Seen {
		out.Requests = &requests
	}
	for _, cause := range profile.MissCauses() {
		if requests, extra := misses.Of(cause); requests > 0 {
			out.Causes = append(out.Causes, missCauseJSON{Name: cause, Requests: requests, Extra: extra})
		}
	}
	return out
}
