package report

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

var missWords = map[profile.MissCause]string{
	profile.MissModel:    "after a change of model",
	profile.MissIdle:     "after a pause between turns",
	profile.MissSlowCall: "after a slow call",
	profile.MissPrefix:   "from a changed or lost prefix",
}

// missesSentence says what a run's misses cost, and why. It is empty if there were none.
func (d *Page) missesSentence(misses profile.MissSum, total measure.Amount) string {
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
		cost = fmt.Sprintf(" cost %s extra, %s of the total", d.Dollars(extra).Text, show.Share(extra.Value/total.Value))
	}
	return english.Plural(requests, "cache miss", "cache misses") + cost + ": " + english.WordSeries(causes, "and") + "."
}

func (d *Page) missesTable(misses profile.MissSum, total measure.Amount) *doc.Table {
	t := &doc.Table{
		Title: "Cache misses",
		Columns: []doc.Column{
			{Name: "Cause"},
			{Name: "Requests", Kind: doc.FigureColumn},
			{Name: "Extra cost", Kind: doc.FigureColumn},
			{Name: "Share", Kind: doc.FigureColumn},
		},
		Note: "A miss sends again what could have been read from the cache. Its cost is within that of the sources.",
	}
	for _, cause := range profile.MissCauses() {
		if requests, extra := misses.Of(cause); requests > 0 {
			t.AddRow(doc.TextCell(missWords[cause]), doc.IntegerCell(requests), d.Dollars(extra), knownShareCell(extra, total))
		}
	}
	return t
}

// knownShareCell is shareCell for a part that may be unknown.
func knownShareCell(part, whole measure.Amount) doc.Cell {
	if !part.Known() {
		return doc.Cell{}
	}
	return doc.ShareCell(part.Value, whole.Value)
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
