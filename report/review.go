package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// ReviewOptions say what a review covers besides its period, and where it looked.
type ReviewOptions struct {
	Filters  []string // such as "project web"
	Searched []string // folders, or the database
	Months   []string // that have data
	All      bool     // trim no table
	Budget   float64  // in dollars, or 0
}

// A reviewPage builds the Page of a cost review.
type reviewPage struct {
	*Page
	review  *spend.Review
	options ReviewOptions
	counsel spend.Counsel
	dearest map[spend.ItemKind][]*spend.Item
}

// Review returns the cost review of a period.
func Review(r *spend.Review, o ReviewOptions) *Page {
	d := reviewPage{
		Page:    newPage("Agent cost review: " + periodName(r.Period)),
		review:  r,
		options: o,
		counsel: r.Advise(),
		dearest: dearestByKind(r),
	}
	d.Subtitle = d.describeScope()
	d.JSON = d.json
	d.ScaleDollars(r.Total.Cost().Value)
	d.Warn(r.Warnings()...)
	if r.By != nil {
		d.addRows()
		return d.Page
	}
	if r.Runs == 0 {
		d.addNothingFound()
		return d.Page
	}

	d.addSummary()
	d.addAdvice()
	d.addTiles()
	d.addDailyChart()
	d.addMoreAdvice()
	d.Add(doc.Heading("Subagents"))
	d.Say(doc.Plain, "%s", d.describeDelegating())
	d.AddTable(d.sourcesTable())
	d.AddTable(d.missesTable(r.Misses, r.Total.Cost()))
	d.addBreakdowns()
	return d.Page
}

// addBreakdowns adds the tables below the first screen. A page folds away all but those of projects and teams.
func (d reviewPage) addBreakdowns() {
	r := d.review
	by := func(name string) doc.Column { return doc.Column{Name: name, Kind: doc.ProseColumn} }
	projects := d.comparedTable(doc.Column{Name: "Project", Kind: doc.PathColumn}, r.ByProject(), spend.ByProject)
	users := d.comparedTable(by("User"), r.ByUser(), spend.ByUser)
	roles := d.breakdownTable(by("Role"), r.ByRole())
	benefits, cheaper := d.delegatingTables()
	models := d.breakdownTable(by("Model"), r.ByModel())
	kinds := d.tokenKindsTable()
	runs := d.dearestRunsTable()
	calendar := d.calendarTable()
	branches := d.breakdownTable(by("Branch"), r.ByBranch())
	d.CsvOrder = list.Map([]*doc.Table{roles, benefits, cheaper, models, projects, users, kinds, runs, calendar},
		func(t *doc.Table) string { return t.Title })

	d.AddTable(projects)
	if r.Groups != nil {
		d.AddTable(d.comparedTable(by("Team"), r.ByTeam(), spend.ByTeam))
	}
	for _, t := range slices.Concat(
		[]*doc.Table{users, d.coverageTable(), d.gaugesTable(), branches, roles, benefits, cheaper, models},
		d.itemTables(),
		[]*doc.Table{kinds, runs, calendar},
	) {
		t.Folded = true
		d.AddTable(t)
	}
}

func periodName(p spend.Period) string {
	const layout = "2 January 2006"
	first := p.From.Format(layout)
	last := p.Until.AddDate(0, 0, -1).Format(layout) // Until is exclusive
	switch {
	case p.IsMonth():
		return p.From.Format("January 2006")
	case p.IsAll():
		return "all time"
	case p.Until.IsZero():
		return "since " + first
	case p.From.IsZero():
		return "up to " + last
	}
	return first + " to " + last
}

// describeScope says which prices, days and runs the figures rest on.
func (d reviewPage) describeScope() string {
	prices := orBuiltin(d.review.Prices)
	text := "Each request is at its own day's list price"
	if prices.Discount > 0 {
		text += fmt.Sprintf(", less a discount of %s%%", show.Raw(doc.Reported(100*prices.Discount)))
	}
	text += fmt.Sprintf(". This is not a bill. Days are in %s.", d.zoneName())
	if prices.Override != "" {
		text += " Prices from " + filepath.Base(prices.Override) + " are laid over them."
	}
	if d.options.Filters != nil {
		text += " Only " + strings.Join(d.options.Filters, ", ") + "."
	}
	return text
}

// orBuiltin returns the built-in prices in place of nil, as package measure does.
func orBuiltin(prices *price.Table) *price.Table {
	if prices == nil {
		return price.Builtin()
	}
	return prices
}

func (d reviewPage) zoneName() string {
	zone := cmp.Or(d.review.Period.Zone, time.UTC)
	if zone == time.Local { // whose name is only "Local"
		return d.review.Now.In(zone).Format("local time (MST)")
	}
	return zone.String()
}

// addNothingFound says where the review looked, and what to try next.
func (d reviewPage) addNothingFound() {
	o := d.options
	d.Say(doc.Lead, "No requests were found for %s.", periodName(d.review.Period))
	d.Say(doc.Plain, "Searched:")
	d.Add(doc.Bullets(o.Searched))
	switch {
	case len(o.Months) > 0:
		d.Say(doc.Plain, "Months with data: %s.", strings.Join(o.Months, ", "))
		d.Suggest("For the latest", "report", "--month", o.Months[len(o.Months)-1])
	case o.Filters != nil:
		d.Say(doc.Plain, "No month has data for %s.", strings.Join(o.Filters, " and "))
	default:
		d.Suggest("No month has data yet. To add transcripts from another folder", "import", "FOLDER")
	}
}
