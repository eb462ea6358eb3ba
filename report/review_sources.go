package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// Merged returns where the money of some runs went, as one profile. scope says which runs they are.
func Merged(r *spend.Review, scope string, all bool) *Page {
	overview := r.Overview()
	d := reviewPage{
		Page:          newPage("Profile of " + show.Plural(overview.Runs, "run")),
		Summary:       &spend.Summary{Overview: overview},
		ReviewOptions: ReviewOptions{All: all},
		review:        r,
	}
	d.Subtitle = scope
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

// sourceWords has the sources whose names need more words in a sentence.
var sourceWords = map[string]string{
	"system and tools": "the system prompt and tools",
	"replies":          "re-sending earlier replies",
	"thinking":         "re-sending thinking",
	charge.Output:      "writing replies",
	charge.Undivided:   "usage that cannot be divided",
}

// describeSources says what most of the money paid for.
func (d reviewPage) describeSources() string {
	total := d.Total.Cost.Value
	if total <= 0 {
		return ""
	}
	const named = 3
	var parts []string
	sources := d.BySource
	for _, s := range sources[:min(len(sources), named)] {
		words := cmp.Or(sourceWords[s.Name], s.Name)
		if isTool(s.Name) {
			words += " results"
		}
		parts = append(parts, fmt.Sprintf("%s (%s)", words, show.Share(s.Cost.Value/total)))
	}
	text := "The largest parts are " + english.WordSeries(parts, "and") + "."
	if extra := d.Misses.Extra; extra.Value > 0 {
		text += fmt.Sprintf(" Cache misses made up %s.", show.Share(extra.Value/total))
	}
	return text
}

// plainSources has, for a reader who knows no client, the sources that need other words. A tool's is told by its name.
var plainSources = map[string]string{
	"system and tools":    "The agent's built-in instructions",
	"instructions":        "Project instructions and skills",
	"replies":             "Re-sending earlier replies",
	"thinking":            "Re-sending earlier reasoning",
	"prompts":             "People's messages",
	"client notices":      "Automatic notices",
	"unattributed":        "Text that the logs do not show",
	"subagent briefs":     "Instructions to subagents",
	profile.SourceEarlier: "Earlier conversation",
	charge.Output:         "Writing replies",
	charge.Undivided:      "Usage that cannot be divided",
}

// largestSourcesTable is sourcesTable for the first page.
func (d reviewPage) largestSourcesTable() *doc.Table {
	t := &doc.Table{Title: "Where the money went", Columns: []doc.Column{
		{Name: "On", Kind: doc.ProseColumn}, {Name: "Cost", Kind: doc.FigureColumn}, {Name: "Share", Kind: doc.FigureColumn}, {Kind: doc.BarColumn},
	}}
	total := d.Total.Cost
	if total.Value <= 0 {
		return t
	}
	add := func(name string, dollars float64) {
		t.AddRow(doc.TextCell(name), d.Dollars(doc.Estimated(dollars)), doc.ShareCell(dollars, total.Value), doc.BarCell(dollars, total.Value))
	}
	shown := rowsToShow(len(d.BySource), shownOnOnePage, false)
	rest := total.Value
	for _, s := range d.BySource[:shown] {
		name := s.Name
		if isTool(name) {
			name = "Re-sending what the tool " + name + " returned"
		}
		add(cmp.Or(plainSources[s.Name], name), s.Cost.Value)
		rest -= s.Cost.Value
	}
	if shown < len(d.BySource) {
		add("Everything else", rest)
	}
	return t
}

func isTool(source string) bool {
	return source[:1] != strings.ToLower(source[:1]) || strings.ContainsAny(source, "_:") || source == "exec" || source == "shell"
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
	total := d.Total.Cost
	addRow := func(name string, tokens, cost measure.Amount) {
		t.AddRow(doc.TextCell(name), d.Compact(tokens), d.Dollars(cost), knownShareCell(cost, total), doc.BarCell(cost.Value, total.Value))
	}
	sources := d.BySource
	shown := d.rowsToShow(len(sources), shownSlices)
	for _, s := range sources[:shown] {
		addRow(s.Name, s.Tokens, s.Cost)
	}
	var tokens, cost measure.Sum
	for _, s := range sources[shown:] {
		tokens.Add(doc.Estimated(s.Tokens.Value))
		cost.Add(measure.Amount{Value: s.Cost.Value, Basis: measure.Weaker(s.Cost.Basis, measure.Estimated)})
	}
	if shown < len(sources) {
		addRow(fmt.Sprintf("%d others", len(sources)-shown), tokens.Amount(), cost.Amount())
	}
	return t
}

func (d reviewPage) rowsToShow(n, limit int) int { return rowsToShow(n, limit, d.All) }

// shownItems is how many of the most expensive things of a kind a reader is shown.
const shownItems = 5

// itemTables returns a table of the most expensive things of each kind.
func (d reviewPage) itemTables() (tables []*doc.Table) {
	for _, kind := range spend.ListedKinds {
		t := &doc.Table{
			Title: "The most expensive " + kind + "s",
			Columns: []doc.Column{
				{Name: strings.ToUpper(kind[:1]) + kind[1:], Kind: doc.PathColumn},
				{Name: "Project", Kind: doc.PathColumn, Optional: true},
				{Name: "Tokens", Kind: doc.FigureColumn},
				{Name: "Cost", Kind: doc.FigureColumn},
				{Name: "Share", Kind: doc.FigureColumn},
			},
		}
		items := slices.DeleteFunc(slices.Clone(d.Items), func(item spend.Item) bool { return item.Kind != kind })
		shown := d.rowsToShow(len(items), shownItems)
		for _, item := range items[:shown] {
			t.AddRow(doc.TextCell(item.Name), doc.TextCell(item.Project), d.Compact(doc.Estimated(item.Tokens)),
				d.Dollars(item.Cost), doc.ShareCell(item.Cost.Value, d.Total.Cost.Value))
		}
		if kind == charge.Command || kind == charge.Server {
			t.DeleteColumn("Project")
		}
		if shown < d.ItemCounts[kind] {
			t.Note = fmt.Sprintf("These are %d of %s.", shown, show.Count(float64(d.ItemCounts[kind])))
		}
		tables = append(tables, t)
	}
	return tables
}
