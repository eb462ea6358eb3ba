package report

import (
	"cmp"
	"fmt"
	"math"
	pathlib "path"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// ReviewOptions say what a review covers besides its period, and where it looked.
type ReviewOptions struct {
	Filters  []string // such as "project web"
	Searched []string // folders, or the database
	Months   []string // that have data
	All      bool     // trim no table
}

// shownSlices is how many rows a breakdown has before the rest are added up.
const shownSlices = 10

type reviewDocument struct {
	*Document
	*spend.Review
	ReviewOptions
	projects map[string]string // short names
}

// Review returns the cost review of a period.
func Review(r *spend.Review, o ReviewOptions) *Document {
	d := reviewDocument{newDocument("Agent cost review: " + periodName(r.Period)), r, o, shortNames(r.ByProject())}
	d.subtitle = fmt.Sprintf("List prices of %s, not a bill. Days are in %s.", r.Prices.Date, zoneName(r.Period.Zone, r.Now))
	if r.Prices.Override != "" {
		d.subtitle += " Prices from " + r.Prices.Override + " are laid over them."
	}
	if o.Filters != nil {
		d.subtitle += " Only " + strings.Join(o.Filters, ", ") + "."
	}
	d.scaleDollars(r.Total.Cost().Value)
	d.Warn(r.Warnings()...)
	d.data = d.json
	if r.Runs == 0 {
		d.empty()
		return d.Document
	}
	d.opening()
	d.add(d.tiles(), dailyChart(d), d.breakdown("Role", prose, r.ByRole()))
	d.roles()
	d.add(d.breakdown("Model", prose, r.ByModel()), d.breakdown("Project", path, r.ByProject()), d.breakdown("User", prose, r.ByUser()))
	d.add(d.classes(), d.dearest(), d.days())
	return d.Document
}

func periodName(p spend.Period) string {
	const day = "2 January 2006"
	switch last := p.Until.AddDate(0, 0, -1); {
	case p.IsMonth():
		return p.From.Format("January 2006")
	case p.IsAll():
		return "all time"
	case p.Until.IsZero():
		return "since " + p.From.Format(day)
	case p.From.IsZero():
		return "up to " + last.Format(day)
	default:
		return p.From.Format(day) + " to " + last.Format(day)
	}
}

func zoneName(zone *time.Location, at time.Time) string {
	if zone == time.Local {
		return at.In(zone).Format("local time (MST)")
	}
	return zone.String()
}

// shortNames names each project by its folder, where no other has the same.
func shortNames(projects []spend.Slice) map[string]string {
	names, uses := map[string]string{}, map[string]int{}
	for _, s := range projects {
		uses[pathlib.Base(s.Name)]++
	}
	for _, s := range projects {
		if uses[pathlib.Base(s.Name)] == 1 {
			names[s.Name] = pathlib.Base(s.Name)
		}
	}
	return names
}

func (d reviewDocument) project(name string) string { return cmp.Or(d.projects[name], name) }

func (d reviewDocument) empty() {
	d.say(lead, "No requests were found for %s.", periodName(d.Period))
	d.say(plain, "Searched:")
	d.add(bullets(d.Searched))
	switch {
	case d.Months != nil:
		d.say(plain, "Months with data: %s.", strings.Join(d.Months, ", "))
		d.add(suggest("For the latest", "report", "--month", d.Months[len(d.Months)-1]))
	case d.Filters != nil:
		d.say(plain, "No month has data for %s.", strings.Join(d.Filters, " and "))
	default:
		d.add(suggest("No month has data yet. To add transcripts from another folder", "import", "FOLDER"))
	}
}

func (d reviewDocument) opening() {
	total, soFar := d.Total.Cost(), ""
	if d.UnderWay() {
		soFar = " so far"
	}
	if !total.Known() {
		d.say(lead, "The cost of %s is unknown: none of their requests could be priced.", plural(d.Runs, "run"))
		return
	}
	d.say(lead, "Coding agents cost %s%s, in %s.", d.dollars(total).text, soFar, plural(d.Runs, "run"))
	if before, ok := d.Before(); ok {
		d.trend(before.From.Format("January"))
	}
	delegations, replayed, paid := d.delegationCounts()
	if delegations == 0 {
		d.say(plain, "Nothing was delegated to subagents.")
		return
	}
	sentence := fmt.Sprintf("Subagents took %s of it: %s in %s.", d.delegatedShare().text, d.dollars(d.Delegated.Cost()).text, plural(delegations, "delegation"))
	if !d.Delegated.Cost().Known() {
		sentence = fmt.Sprintf("The total leaves out %s, whose cost is unknown.", plural(delegations, "delegation"))
	}
	if replayed > 0 {
		sentence += fmt.Sprintf(" Modelled against doing the work inline, %s of %s paid back.", spellCount(float64(paid)), spellCount(float64(replayed)))
	}
	d.say(plain, "%s", sentence)
}

func (d reviewDocument) delegationCounts() (delegations, replayed, paid int) {
	for _, role := range d.Roles() {
		delegations, replayed, paid = delegations+role.Delegations, replayed+role.Replayed, paid+role.PaidBack
	}
	return delegations, replayed, paid
}

func (d reviewDocument) delegatedShare() cell {
	part, total := d.Delegated.Cost(), d.Total.Cost()
	if total.Value <= 0 {
		return d.figure(measure.Amount{}, nil)
	}
	return d.figure(measure.Amount{Value: part.Value / total.Value, Basis: total.Minus(part).Basis}, spellShare)
}

// trend compares the month with the one before.
func (d reviewDocument) trend(month string) {
	previous := d.Previous.Cost()
	if previous.Value == 0 || !d.Comparable.Cost().Known() {
		d.say(plain, "There is no cost for %s to compare it with.", month)
		return
	}
	like := d.Comparable.Cost()
	diff := d.Total.Cost().Minus(like)
	sentence := fmt.Sprintf("That is %s %s than", d.dollars(magnitude(diff)).text, either(diff.Value, "more", "less"))
	var percent string
	if change := d.change(like, d.Total.Cost()).text; change != "" && change != markUnknown {
		percent = " (" + change + ")"
	}
	if d.UnderWay() {
		sentence += fmt.Sprintf(" by the same day of %s%s, which ended at %s.", month, percent, d.dollars(previous).text)
	} else {
		sentence += fmt.Sprintf(" the %s of %s%s.", d.dollars(previous).text, month, percent)
	}
	if cause := d.LargestCause(); cause.Change != 0 {
		who := "the " + cause.Role + " role"
		if cause.Role == transcript.MainID {
			who = "the main agent"
		}
		sentence += fmt.Sprintf(" The largest cause is %s in %s, %s %s.", who, cmp.Or(d.projects[cause.Project], pathlib.Base(cause.Project)),
			either(cause.Change, "up", "down"), d.spellDollars(math.Abs(cause.Change)))
	}
	d.say(plain, "%s", sentence)
}

func (d reviewDocument) tiles() tiles {
	all := tiles{{"Cost at list price", d.dollars(d.Total.Cost()).text, d.compact(processed(d.Total)).text + " tokens"}}
	if before, ok := d.Before(); ok && d.Comparable.Cost().Value > 0 {
		label, previous := "Against "+before.From.Format("January"), d.Comparable.Cost()
		if d.UnderWay() {
			label += " to date"
		}
		all = append(all, tile{label, cmp.Or(d.change(previous, d.Total.Cost()).text, markUnknown), "from " + d.dollars(previous).text})
	}
	delegations, replayed, paid := d.delegationCounts()
	all = append(all, tile{"Delegated", d.delegatedShare().text, "of cost, in " + plural(delegations, "delegation")})
	if replayed > 0 {
		all = append(all, tile{"Paid back", d.paidBack(paid, replayed).text, "of modelled delegations"})
	}
	return all
}

func (d *Document) paidBack(paid, replayed int) cell {
	return d.figure(paidShare(paid, replayed), spellShare)
}

func paidShare(paid, replayed int) measure.Amount {
	if replayed == 0 {
		return measure.Amount{}
	}
	return measure.Amount{Value: float64(paid) / float64(replayed), Basis: measure.Modelled}
}
