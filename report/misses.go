package report

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

var missWords = map[profile.MissCause]string{
	profile.MissModel:    "after a change of model",
	profile.MissIdle:     "after a pause between turns",
	profile.MissSlowCall: "after a slow call",
	profile.MissPrefix:   "after the prompt's start changed or left the cache",
	// The API's own reasons.
	"tools_changed":    "after the tools changed",
	"system_changed":   "after the system prompt changed",
	"messages_changed": "after the history changed",
}

// missesSentence says what a run's misses cost, and why. It is empty if there were none.
func (d *Page) missesSentence(misses charge.Misses, total measure.Amount) string {
	if misses.Causes == nil {
		return ""
	}
	causes := list.Map(misses.Explained, func(c charge.MissCause) string {
		return fmt.Sprint(c.Requests, " ", cmp.Or(missWords[c.Name], string(c.Name)))
	})
	extra := misses.Extra
	cost := ""
	if extra.Known() && total.Value > 0 {
		cost = fmt.Sprintf(" cost %s extra, %s of the total", d.Dollars(extra).Text, show.Share(extra.Value/total.Value))
	}
	return english.Plural(int(*misses.Requests), "cache miss", "cache misses") + cost + ": " + english.WordSeries(causes, "and") + "."
}

func (d *Page) missesTable(misses charge.Misses, total measure.Amount) *doc.Table {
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
	for _, c := range misses.Explained {
		t.AddRow(doc.TextCell(cmp.Or(missWords[c.Name], string(c.Name))), doc.IntegerCell(c.Requests), d.Dollars(c.Extra), knownShareCell(c.Extra, total))
	}
	return t
}

// knownShareCell is [doc.ShareCell] for a part that may be unknown.
func knownShareCell(part, whole measure.Amount) doc.Cell {
	if !part.Known() {
		return doc.Cell{}
	}
	return doc.ShareCell(part.Value, whole.Value)
}
