package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// Merged returns where the money of some runs went, as one profile. filters say which runs they are.
func Merged(r *spend.Review, filters []string, all bool) *Page {
	overview := r.Overview()
	d := reviewPage{
		Page:          newPage("Profile of " + show.Plural(overview.Runs, "run")),
		Summary:       &spend.Summary{Overview: overview},
		ReviewOptions: ReviewOptions{All: all},
		review:        r,
	}
	if !r.Period.IsAll() {
		filters = append(filters, periodName(r.Period))
	}
	d.Subtitle = strings.Join(filters, ", ")
	d.Pprof = func(w io.Writer) error { return writeMergedPprof(w, r) }
	d.Result = overview
	d.ScaleDollars(d.Total.Cost.Value)
	d.Warn(r.Warnings()...)
	d.Say(doc.Lead, "Cost %s at list price.", d.DollarsAndLikely(d.Total.Cost))
	d.Say(doc.Plain, "%s", d.describeSources())
	d.AddTable(d.sourcesTable())
	d.AddTable(d.missesTable(d.Misses, d.Total.Cost))
	for _, t := range d.itemTables() {
		d.AddTable(t)
	}
	d.AddTable(d.breakdownTable(doc.Column{Name: "Role", Kind: doc.ProseColumn}, d.ByRole))
	if d.Runs > 0 {
		d.AddTable(d.costliestRunsTable())
	}
	return d.Page
}

// describeSources says what most of the money paid for.
func (d reviewPage) describeSources() string {
	total := d.Total.Cost.Value
	if total <= 0 {
		return ""
	}
	const named = 3
	var parts []string
	sources := d.pricedSources()
	for _, s := range sources[:min(len(sources), named)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", sourceInWords(s.Name), show.Share(s.Cost.Value/total)))
	}
	text := "The largest parts are " + english.WordSeries(parts, "and") + "."
	if extra := d.Misses.Extra; extra.Value > 0 {
		text += fmt.Sprintf(" Cache misses made up %s.", show.Share(extra.Value/total))
	}
	return text
}
