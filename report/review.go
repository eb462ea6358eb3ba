package report

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/spend"
)

// ReviewOptions say what a review covers besides its period, and where it looked.
type ReviewOptions struct {
	Filters  []string // such as "project web"
	Searched []string // folders, or the database
	Months   []string // that have data
	All      bool     // trim no table
}

// A reviewDocument builds the Document of a cost review.
type reviewDocument struct {
	*Document
	review  *spend.Review
	options ReviewOptions
	// shortProjectNames has, by path, the projects whose last folder is enough to name them.
	shortProjectNames map[string]string
}

// Review returns the cost review of a period.
func Review(r *spend.Review, o ReviewOptions) *Document {
	d := reviewDocument{
		Document:          newDocument("Agent cost review: " + periodName(r.Period)),
		review:            r,
		options:           o,
		shortProjectNames: shortProjectNames(r.ByProject()),
	}
	d.subtitle = d.describeScope()
	d.toJSON = d.json
	d.scaleDollars(r.Total.Cost().Value)
	d.Warn(r.Warnings()...)
	if r.Runs == 0 {
		d.addNothingFound()
		return d.Document
	}

	d.addSummary()
	d.addTiles()
	d.addDailyChart()
	d.addBreakdown(column{name: "Role", kind: proseColumn}, r.ByRole())
	d.addDelegatingRoles()
	d.addBreakdown(column{name: "Model", kind: proseColumn}, r.ByModel())
	d.addBreakdown(column{name: "Project", kind: pathColumn}, d.byProject())
	d.addBreakdown(column{name: "User", kind: proseColumn}, r.ByUser())
	d.addTokenKinds()
	d.addDearestRuns()
	d.addCalendar()
	return d.Document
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
func (d reviewDocument) describeScope() string {
	prices := orBuiltin(d.review.Prices)
	text := fmt.Sprintf("List prices of %s, not a bill. Days are in %s.", prices.Date, d.zoneName())
	if prices.Override != "" {
		text += " Prices from " + prices.Override + " are laid over them."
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

func (d reviewDocument) zoneName() string {
	zone := cmp.Or(d.review.Period.Zone, time.UTC)
	if zone == time.Local { // whose name is only "Local"
		return d.review.Now.In(zone).Format("local time (MST)")
	}
	return zone.String()
}

func shortProjectNames(projects []spend.Slice) map[string]string {
	uses := map[string]int{}
	for _, project := range projects {
		uses[path.Base(project.Name)]++
	}
	names := map[string]string{}
	for _, project := range projects {
		if folder := path.Base(project.Name); uses[folder] == 1 {
			names[project.Name] = folder
		}
	}
	return names
}

func (d reviewDocument) projectName(projectPath string) string {
	return cmp.Or(d.shortProjectNames[projectPath], projectPath)
}

// byProject returns the spend of each project under the name that it is shown by.
func (d reviewDocument) byProject() []spend.Slice {
	return mapList(d.review.ByProject(), func(project spend.Slice) spend.Slice {
		project.Name = d.projectName(project.Name)
		return project
	})
}

// addNothingFound says where the review looked, and what to try next.
func (d reviewDocument) addNothingFound() {
	o := d.options
	d.say(lead, "No requests were found for %s.", periodName(d.review.Period))
	d.say(plain, "Searched:")
	d.add(bullets(o.Searched))
	switch {
	case len(o.Months) > 0:
		d.say(plain, "Months with data: %s.", strings.Join(o.Months, ", "))
		d.suggest("For the latest", "report", "--month", o.Months[len(o.Months)-1])
	case o.Filters != nil:
		d.say(plain, "No month has data for %s.", strings.Join(o.Filters, " and "))
	default:
		d.suggest("No month has data yet. To add transcripts from another folder", "import", "FOLDER")
	}
}
