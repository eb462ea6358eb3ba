package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
)

// Merged returns where the money of some runs went, as one profile. scope says which runs they are.
func Merged(r *spend.Review, scope string, all bool) *Document {
	d := reviewDocument{
		Document: newDocument("Profile of " + plural(r.Runs, "run")),
		review:   r,
		dearest:  dearestByKind(r),
		options:  ReviewOptions{All: all},
	}
	d.subtitle = scope
	d.toPprof = func(w io.Writer) error { return writeMergedPprof(w, r) }
	d.toJSON = func(e envelope) jsonDocument {
		return mergedJSON{
			envelope:    e,
			Runs:        r.Runs,
			Total:       newSliceJSON(r.Total),
			ByRole:      mapList(r.ByRole(), newSliceJSON),
			sourcesJSON: d.newSourcesJSON(),
		}
	}
	d.scaleDollars(r.Total.Cost().Value)
	d.Warn(r.Warnings()...)
	d.say(lead, "Cost %s at list price.", d.dollarsAndLikely(r.Total.Cost()))
	d.say(plain, "%s", d.describeSources())
	d.addTable(d.sourcesTable())
	d.addTable(d.missesTable(r.Misses, r.Total.Cost()))
	for _, t := range d.itemTables() {
		d.addTable(t)
	}
	d.addTable(d.breakdownTable(column{name: "Role", kind: proseColumn}, r.ByRole()))
	if r.Runs > 0 {
		d.addTable(d.dearestRunsTable())
	}
	return d.Document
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
func (d reviewDocument) describeSources() string {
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
		parts = append(parts, fmt.Sprintf("%s (%s)", words, formatShare(s.Cost().Value/total)))
	}
	text := "The largest parts are " + english.WordSeries(parts, "and") + "."
	if _, extra := d.review.Misses.Of(profile.MissCauses()...); extra.Value > 0 {
		text += fmt.Sprintf(" Cache misses made up %s.", formatShare(extra.Value/total))
	}
	return text
}

func (d reviewDocument) sourcesTable() *table {
	t := &table{
		title: "Where it went",
		columns: []column{
			{name: "Source", kind: proseColumn},
			{name: "Tokens", kind: figureColumn},
			{name: "Cost", kind: figureColumn},
			{name: "Share", kind: figureColumn},
			{kind: barColumn, optional: true},
		},
		note: "Tokens entered once. Their cost is that of sending them with every request that held them.",
	}
	total := d.review.Total.Cost()
	addRow := func(name string, tokens, cost measure.Amount) {
		t.addRow(textCell(name), d.compact(tokens), d.dollars(cost), knownShareCell(cost, total), barCell(cost.Value, total.Value))
	}
	sources := d.review.BySource()
	shown := d.rowsToShow(len(sources), shownSlices)
	for _, s := range sources[:shown] {
		addRow(s.Name, sourceTokens(s), s.Cost())
	}
	var tokens, cost measure.Sum
	for _, s := range sources[shown:] {
		tokens.Add(estimated(s.Tokens))
		cost.Add(estimated(s.Cost().Value))
	}
	if shown < len(sources) {
		addRow(fmt.Sprintf("%d others", len(sources)-shown), tokens.Amount(), cost.Amount())
	}
	return t
}

func sourceTokens(s spend.Source) measure.Amount {
	switch s.Name {
	case spend.SourceUnknown:
		return unknown
	case spend.SourceOutput:
		return reported(s.Tokens).AtLeastIf(s.Cost().AtLeast)
	}
	return estimated(s.Tokens)
}

func (d reviewDocument) rowsToShow(n, limit int) int { return rowsToShow(n, limit, d.options.All) }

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
func (d reviewDocument) itemTables() (tables []*table) {
	for _, kind := range listedKinds {
		name := string(kind)
		t := &table{
			title: "The dearest " + name + "s",
			columns: []column{
				{name: strings.ToUpper(name[:1]) + name[1:], kind: pathColumn},
				{name: "Project", kind: pathColumn, optional: true},
				{name: "Tokens", kind: figureColumn},
				{name: "Cost", kind: figureColumn},
				{name: "Share", kind: figureColumn},
			},
		}
		items := d.dearest[kind]
		shown := min(d.rowsToShow(len(items), shownItems), mostItems)
		for _, item := range items[:shown] {
			t.addRow(textCell(item.Name), textCell(item.Project), d.compact(estimated(item.Tokens)),
				d.dollars(estimated(item.Dollars)), shareCell(item.Dollars, d.review.Total.Cost().Value))
		}
		if kind == spend.CommandItem || kind == spend.ServerItem {
			t.deleteColumn("Project")
		}
		if shown < len(items) {
			t.note = fmt.Sprintf("These are %d of %s.", shown, formatCount(float64(len(items))))
		}
		tables = append(tables, t)
	}
	return tables
}

type mergedJSON struct {
	envelope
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

func (d reviewDocument) newSourcesJSON() sourcesJSON {
	out := sourcesJSON{Misses: newMissesJSON(d.review.Misses), Items: []dearItemJSON{}}
	out.BySource = mapList(d.review.BySource(), func(s spend.Source) spentSourceJSON {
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
				Project: orNull(item.Project),
				Tokens:  int64(math.Round(item.Tokens)),
				Cost:    estimated(item.Dollars),
			})
		}
	}
	return out
}
