package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// ReviewOptions say what a review covers besides its period, and where it looked.
type ReviewOptions struct {
	Filters  []string // such as "project web"
	Searched []string `doc:"searched"`         // folders, or the database
	Months   []string `doc:"months_with_data"` // that have data
	All      bool     // show the details too, and trim no table
	Verdicts experiment.RoleVerdicts
	Budget   float64 `doc:"budget_usd,null"` // in dollars, or 0
}

// A reviewPage builds the page of a cost review. It is also the review's JSON.
type reviewPage struct {
	*Page
	Zone       string `doc:"time_zone"`
	PricesAsOf string `doc:"prices_as_of"`
	*spend.Summary
	Advice   []wordedAdvice `doc:"advice"`
	Joint    measure.Amount `doc:"joint_saving_usd"`
	Discount float64        `doc:"discount"`
	ReviewOptions

	review      *spend.Review
	adviceTotal float64 // of which savings are shares
	losses      []wordedAdvice
}

// Review returns the cost review of a period.
func Review(r *spend.Review, o ReviewOptions) *Page {
	// These take about as long as each other.
	var advised advice.Advised
	var group sync.WaitGroup
	group.Go(func() { advised = r.Advise() })
	summary := r.Summary()
	group.Wait()

	d := reviewPage{
		Page:          newPage("Agent cost review: " + periodName(r.Period)),
		Zone:          zoneName(r.Scope),
		PricesAsOf:    r.Prices.Date,
		Summary:       summary,
		Advice:        list.Map(advised.Advice, wordAdvice),
		Joint:         advised.Joint,
		Discount:      r.Prices.Discount,
		ReviewOptions: o,
		review:        r,
		adviceTotal:   advised.Total,
		losses:        list.Map(advised.Losses, wordAdvice),
	}
	d.Subtitle = d.describeScope()
	for i := range d.Advice {
		d.Advice[i].Text.Purpose = show.JoinNonEmpty(" ", d.guessSentence(), d.Advice[i].Text.Purpose)
	}
	d.Result = d
	d.ScaleDollars(max(d.Total.Cost.Value, r.Earlier().Total().Cost().Value))
	d.Warn(r.Warnings()...)
	if d.By != nil {
		d.addRows()
		return d.Page
	}
	if d.Runs == 0 {
		d.addNothingFound()
		return d.Page
	}

	d.addSummary()
	d.addChange()
	d.addAdvice()
	d.addMovedIndicators()
	d.addLateTable(d.largestSourcesTable())
	d.addLateTable(d.rolesTable())
	d.addDailyChart()
	if !o.All {
		d.Add(doc.BlankLine{}, doc.Fold{
			Title: "Details",
			Hint:  "For the details, add --all.",
			// The first page says that the total is a lower bound, and these say why.
			Warnings: []string{
				"output-not-final", "child-missing", "parent-missing", "compaction-unlogged", "no-usage",
				"surcharge-unknown", "contract-line", "judgment-conflict", "more-warnings", transcript.DamagedLines,
			},
		})
	}
	d.addMoreAdvice()
	d.AddTable(d.sourcesTable())
	d.AddTable(d.missesTable(d.Misses, d.Total.Cost))
	d.addBreakdowns()
	return d.Page
}

// addBreakdowns adds the tables below the first page. A page folds away all but those of projects and teams.
func (d reviewPage) addBreakdowns() {
	before := cmp.Or(d.Before, &spend.Before{})
	by := func(name string) doc.Column { return doc.Column{Name: name, Kind: doc.ProseColumn} }
	byProject := list.Map(d.ByProject, func(p spend.Project) spend.Slice { return p.Slice })
	projects := d.comparedTable(doc.Column{Name: "Project", Kind: doc.PathColumn}, byProject, before.ByProject)
	users := d.comparedTable(by("User"), d.ByUser, before.ByUser)
	roles := d.breakdownTable(by("Role"), d.ByRole)
	benefits, cheaper := d.delegatingTables()
	models := d.breakdownTable(by("Model"), d.ByModel)
	kinds := d.tokenKindsTable()
	runs := d.costliestRunsTable()
	calendar := d.calendarTable()
	branches := d.breakdownTable(by("Branch"), d.ByBranch)
	d.CSVOrder = list.Map([]*doc.Table{roles, benefits, cheaper, models, projects, users, kinds, runs, calendar},
		func(t *doc.Table) string { return t.Title })

	d.AddTable(projects)
	if d.review.Groups != nil {
		d.AddTable(d.comparedTable(by("Team"), d.ByTeam, before.ByTeam))
	}
	for _, t := range slices.Concat(
		[]*doc.Table{users, d.coverageTable(), d.indicatorsTable(), branches, roles, benefits, cheaper, models},
		d.itemTables(),
		[]*doc.Table{kinds, d.breakdownTable(by("Payer"), d.ByPayer), d.limitsTable(), runs, calendar},
	) {
		t.Folded = true
		d.AddTable(t)
	}
}

func periodName(p charge.Period) string {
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
	prices := d.review.Prices
	text := "At list prices"
	if prices.Discount > 0 {
		text += fmt.Sprintf(", less a discount of %s%%", show.Raw(doc.Reported(100*prices.Discount)))
	}
	text += fmt.Sprintf(", so this is not a bill. Days are in %s.", d.Zone)
	if prices.Override != "" {
		text += " Prices from " + filepath.Base(prices.Override) + " are laid over them."
	}
	if d.Filters != nil {
		text += " Only " + strings.Join(d.Filters, ", ") + "."
	}
	return text
}

func zoneName(s charge.Scope) string {
	zone := cmp.Or(s.Period.Zone, time.UTC)
	if zone == time.Local { // whose name is only "Local"
		return s.Now.In(zone).Format("local time (MST)")
	}
	return zone.String()
}

// addNothingFound says where the review looked, and what to try next.
func (d reviewPage) addNothingFound() {
	o := d.ReviewOptions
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
