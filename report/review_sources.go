package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// Merged returns where the money of some runs went, as one profile. scope says which runs they are.
func Merged(r *spend.Review, scope string, all bool) *Page {
	d := reviewPage{
		Page:    newPage("Profile of " + show.Plural(r.Runs, "run")),
		review:  r,
		dearest: dearestByKind(r),
		options: ReviewOptions{All: all},
	}
	d.Subtitle = scope
	d.Pprof = func(w io.Writer) error { return writeMergedPprof(w, r) }
	d.JSON = func(e doc.Envelope) doc.JsonDocument {
		return mergedJSON{
			Envelope:    e,
			Runs:        r.Runs,
			Total:       newSliceJSON(r.Total),
			ByRole:      list.Map(r.ByRole(), newSliceJSON),
			sourcesJSON: d.newSourcesJSON(),
		}
	}
	d.ScaleDollars(r.Total.Cost().Value)
	d.Warn(r.Warnings()...)
	d.Say(doc.Lead, "Cost %s at list price.", d.DollarsAndLikely(r.Total.Cost()))
	d.Say(doc.Plain, "%s", d.describeSources())
	d.AddTable(d.sourcesTable())
	d.AddTable(d.missesTable(r.Misses, r.Total.Cost()))
	for _, t := range d.itemTables() {
		d.AddTable(t)
	}
	d.AddTable(d.breakdownTable(doc.Column{Name: "Role", Kind: doc.ProseColumn}, r.ByRole()))
	if r.Runs > 0 {
		d.AddTable(d.dearestRunsTable())
	}
	return d.Page
}

// sourceWords has the sources whose names need more words in a sentence.
var sourceWords = map[string]string{
	"system and tools":  "the system prompt and tools",
	"replies":           "carrying earlier replies",
	"thinking":          "carrying thinking",
	spend.SourceOutput:  "writing replies",
	spend.SourceUnknown: "usage that cannot be divided",
}

// describeSources says what most of the money paid for.
func (d reviewPage) describeSources() string {
	total := d.review.Total.Cost().Value
	if total <= 0 {
		return ""
	}
	const named = 3
	var parts []string
	sources := d.review.BySource()
	for _, s := range sources[:min(len(sources), named)] {
		words := cmp.Or(sourceWords[s.Name], s.Name)
		if first := s.Name[:1]; first != strings.ToLower(first) || strings.ContainsAny(s.Name, "_:") {
			words += " results" // it is a tool
		}
		parts = append(parts, fmt.Sprintf("%s (%s)", words, show.Share(s.Cost().Value/total)))
	}
	text := "The largest parts are " + english.WordSeries(parts, "and") + "."
	if _, extra := d.review.Misses.Of(profile.MissCauses()...); extra.Value > 0 {
		text += fmt.Sprintf(" Cache misses made up %s.", show.Share(extra.Value/total))
	}
	return text
}

func (d reviewPage) sourcesTable() *doc.Table {
	t := &doc.Table{
		Title: "Where it went",
		Columns: []doc.Column{
			{Name: "Source", Kind: doc.ProseColumn},
			{Name: "Tokens", Kind: doc.FigureColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
			{Name: "Share", Kind: doc.FigureColumn},
			{Kind: doc.BarColumn, Optional: true},
		},
		Note: "Tokens entered once. Their cost is that of sending them with every request that held them.",
	}
	total := d.review.Total.Cost()
	addRow := func(name string, tokens, cost measure.Amount) {
		t.AddRow(doc.TextCell(name), d.Compact(tokens), d.Dollars(cost), knownShareCell(cost, total), doc.BarCell(cost.Value, total.Value))
	}
	sources := d.review.BySource()
	shown := d.rowsToShow(len(sources), shownSlices)
	for _, s := range sources[:shown] {
		addRow(s.Name, sourceTokens(s), s.Cost())
	}
	var tokens, cost measure.Sum
	for _, s := range sources[shown:] {
		tokens.Add(doc.Estimated(s.Tokens))
		cost.Add(doc.Estimated(s.Cost().Value))
	}
	if shown < len(sources) {
		addRow(fmt.Sprintf("%d others", len(sources)-shown), tokens.Amount(), cost.Amount())
	}
	return t
}

func sourceTokens(s spend.Source) measure.Amount {
	switch s.Name {
	case spend.SourceUnknown:
		return doc.Unknown
	case spend.SourceOutput:
		return doc.Reported(s.Tokens).AtLeastIf(s.Cost().AtLeast)
	}
	return doc.Estimated(s.Tokens)
}

func (d reviewPage) rowsToShow(n, limit int) int { return rowsToShow(n, limit, d.options.All) }

// How many of the dearest things of a kind are listed: for a reader, and at most. A month has many thousands of files.
const (
	shownItems = 5
	mostItems  = 100
)

var listedKinds = []spend.ItemKind{spend.FileItem, spend.CommandItem, spend.ServerItem, spend.InstructionsItem}

func dearestByKind(r *spend.Review) map[spend.ItemKind][]*spend.Item {
	dearest := map[spend.ItemKind][]*spend.Item{}
	for _, kind := range listedKinds {
		dearest[kind] = r.DearestOf(kind)
	}
	return dearest
}

// itemTables returns a table of the dearest things of each kind.
func (d reviewPage) itemTables() (tables []*doc.Table) {
	for _, kind := range listedKinds {
		name := string(kind)
		t := &doc.Table{
			Title: "The dearest " + name + "s",
			Columns: []doc.Column{
				{Name: strings.ToUpper(name[:1]) + name[1:], Kind: doc.PathColumn},
				{Name: "Project", Kind: doc.PathColumn, Optional: true},
				{Name: "Tokens", Kind: doc.FigureColumn},
				{Name: "Cost", Kind: doc.FigureColumn},
				{Name: "Share", Kind: doc.FigureColumn},
			},
		}
		items := d.dearest[kind]
		shown := min(d.rowsToShow(len(items), shownItems), mostItems)
		for _, item := range items[:shown] {
			t.AddRow(doc.TextCell(item.Name), doc.TextCell(item.Project), d.Compact(doc.Estimated(item.Tokens)),
				d.Dollars(doc.Estimated(item.Dollars)), doc.ShareCell(item.Dollars, d.review.Total.Cost().Value))
		}
		if kind == spend.CommandItem || kind == spend.ServerItem {
			t.DeleteColumn("Project")
		}
		if shown < len(items) {
			t.Note = fmt.Sprintf("These are %d of %s.", shown, show.Count(float64(len(items))))
		}
		tables = append(tables, t)
	}
	return tables
}

type mergedJSON struct {
	doc.Envelope
	Runs   int         `json:"runs"`
	Total  sliceJSON   `json:"total"`
	ByRole []sliceJSON `json:"by_role"`
	sourcesJSON
}

type sourcesJSON struct {
	BySource []spentSourceJSON `json:"by_source"`
	Items    []dearItemJSON    `json:"dearest_items"`
	Misses   missesJSON        `json:"cache_misses"`
}

type spentSourceJSON struct {
	Name   string         `json:"name"`
	Tokens *int64         `json:"tokens"`
	Cost   measure.Amount `json:"cost_usd"`
}

type dearItemJSON struct {
	Kind    spend.ItemKind `json:"kind"`
	Name    string         `json:"name"`
	Project *string        `json:"project"`
	Tokens  int64          `json:"tokens"`
	Cost    measure.Amount `json:"cost_usd"`
}

func (d reviewPage) newSourcesJSON() sourcesJSON {
	out := sourcesJSON{Misses: newMissesJSON(d.review.Misses), Items: []dearItemJSON{}}
	out.BySource = list.Map(d.review.BySource(), func(s spend.Source) spentSourceJSON {
		source := spentSourceJSON{Name: s.Name, Cost: s.Cost()}
		if sourceTokens(s).Known() {
			source.Tokens = &s.Tokens
		}
		return source
	})
	for _, kind := range listedKinds {
		items := d.dearest[kind]
		for _, item := range items[:min(len(items), mostItems)] {
			out.Items = append(out.Items, dearItemJSON{
				Kind:    kind,
				Name:    item.Name,
				Project: doc.OrNull(item.Project),
				Tokens:  int64(math.Round(item.Tokens)),
				Cost:    doc.Estimated(item.Dollars),
			})
		}
	}
	return out
}
