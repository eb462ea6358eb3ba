package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/picture"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// shownTurns is how many of a long run's turns are listed.
const shownTurns = 8

// addPicture draws some runs on one scale.
func (d *Page) addPicture(title string, runs ...picture.Run) {
	if p := picture.New(runs...); p != nil {
		d.Add(doc.Drawing{Chart: p.Chart(title), Lines: p.Lines})
	}
}

func panelOf(title string, p *profile.Profile) picture.Run {
	return picture.Run{Title: title, Profile: p, Names: windowNames(p)}
}

// resendingSentence says how much of a run's cost came of the size of its main window.
func (d *Page) resendingSentence(p *profile.Profile) string {
	main := p.Main()
	const fewest = 5 // requests
	if main.Usage == nil || main.Usage.Requests < fewest || main.Usage.Uncounted || !main.OutputCost.Known() || p.Cost.Value <= 0 {
		return ""
	}
	return fmt.Sprintf("The main agent made %s, and each sent its whole window again, %s tokens on average. That is %s of the cost.",
		show.Plural(main.Usage.Requests, "request"), show.Compact(float64(main.Usage.Prompt()/main.Usage.Requests)),
		show.Share((main.Cost.Value-main.OutputCost.Value)/p.Cost.Value))
}

// A runAdvice is advice on one run.
type runAdvice struct {
	wordedAdvice
	Turn int `doc:"turn,omit"`
}

// adviseOnRun returns the changes that would have saved most in a run.
func (d *Page) adviseOnRun(p *profile.Profile, prices *price.Table) (all []runAdvice) {
	if p.Lines {
		return nil // a replay needs tokens
	}
	const leastWorthSaying = 0.05 // dollars
	for _, a := range advice.OnRun(p, charge.Scope{Prices: prices}, client.Settings{}) {
		if len(all) == firstAdvice || a.Saving.Value < leastWorthSaying {
			break
		}
		r := runAdvice{wordedAdvice: wordAdvice(a)}
		requests := p.Main().Requests
		var change string
		switch a.Code {
		case advice.FreshStart:
			first, before := requests[a.First], requests[max(a.First-1, 0)]
			r.Turn = first.Turn
			change = fmt.Sprintf("Starting afresh before turn %d, after a pause of %s at %s tokens,",
				r.Turn, show.Seconds(float64(first.Time-before.Time)/1000), show.Compact(float64(first.Size())))
			if a.Summaries > 1 {
				change += " and after " + show.Plural(a.Summaries-1, "later pause") + ","
			}
		case advice.Compact:
			r.Turn = requests[a.First].Turn
			change = fmt.Sprintf("Compacting at %dk tokens, first in turn %d,", a.Size/1000, r.Turn)
		default:
			change = strings.Replace(r.change, "Cache", "Caching", 1)
		}
		r.Text.Purpose = fmt.Sprintf("%s would have cost about %s less.", change, d.PlainDollars(a.Saving.Value))
		all = append(all, r)
	}
	return all
}

func (d *Page) addRunAdvice(all []runAdvice) {
	if len(all) == 0 {
		return
	}
	d.Add(doc.Heading("What would have cost less than today's defaults, for the same work"))
	d.Add(doc.Bullets(list.Map(all, func(a runAdvice) string { return a.Text.Purpose + " Use " + a.Setting })))
}

// addTurns lists the turns or, of a long run, the most expensive ones.
func (d profilePage) addTurns() {
	p := d.run
	if len(p.ByTurn) < 2 {
		return
	}
	turns := slices.Clone(p.ByTurn)
	slices.SortStableFunc(turns, func(a, b profile.Turn) int { return cmp.Compare(b.Cost.Value, a.Cost.Value) })
	turns = turns[:d.rowsToShow(len(turns), shownTurns)]
	slices.SortFunc(turns, func(a, b profile.Turn) int { return a.Number - b.Number })

	t := &doc.Table{Title: "Turns", Columns: []doc.Column{
		{Name: "Turn", Kind: doc.FigureColumn},
		{Name: "Prompt", Kind: doc.ProseColumn},
		{Name: "Reqs", Kind: doc.FigureColumn},
		{Name: "Window", Kind: doc.FigureColumn},
		{Name: "Largest item", Kind: doc.PathColumn},
		{Name: "Agents", Kind: doc.FigureColumn},
		{Name: "Misses", Kind: doc.FigureColumn},
		{Name: "Cost", Kind: doc.FigureColumn},
		{Name: "Started", Optional: true},
	}}
	var shownCost float64
	for _, turn := range turns {
		var largest string
		if item := turn.Largest; item != nil {
			largest = cmp.Or(show.RelativeTo(p.Project, item.Label), item.Source) + " " + show.Compact(float64(item.Tokens))
		}
		shownCost += turn.Cost.Value
		t.AddRow(doc.IntegerCell(turn.Number), doc.TextCell(p.Prompts[turn.Number]), doc.IntegerCell(turn.Requests), d.Compact(turn.Size),
			doc.TextCell(largest), doc.IntegerCell(turn.Delegations), doc.IntegerCell(turn.Misses), d.Dollars(turn.Cost),
			doc.TextCell(show.Time(turn.Start, d.options.Zone, "Jan 2 15:04")))
	}
	if p.Lines {
		t.DeleteColumn("Window")
	}
	if len(p.Prompts) == 0 {
		t.DeleteColumn("Prompt")
	}
	if len(p.Delegations()) == 0 {
		t.DeleteColumn("Agents")
	}
	if len(turns) < len(p.ByTurn) {
		t.Note = fmt.Sprintf("The %d most expensive of %d turns, with %s of the cost; --all shows every one.",
			len(turns), len(p.ByTurn), show.Share(shownCost/cmp.Or(p.Cost.Value, 1)))
	}
	d.addLateTable(t)
}

// addStartUp divides the main window's start-up, if the log has more than its size.
func (d profilePage) addStartUp() {
	main := d.run.Main()
	const plain = 2 // the system prompt with the tools, and the prompt
	if len(main.StartUpParts) <= plain {
		return
	}
	t := &doc.Table{
		Title:   "The start-up of the main window",
		Columns: []doc.Column{{Name: "Part", Kind: doc.ProseColumn}, d.sizeColumn(), {Name: "Share", Kind: doc.FigureColumn}, {Kind: doc.BarColumn}},
	}
	parts := list.Map(main.StartUpParts, func(part profile.StartUpPart) profile.Share {
		return profile.Share{Source: part.Name, Tokens: part.Tokens}
	})
	total := float64(sumShares(parts).Tokens)
	for _, part := range trimSources(parts, d.rowsToShow(len(parts), shownSources)) {
		tokens := float64(part.Tokens)
		t.AddRow(doc.TextCell(part.Source), d.Count(d.partSize(part.Tokens)), doc.ShareCell(tokens, total), doc.BarCell(tokens, total))
	}
	d.addLateTable(t)
}

// addLateTable adds a table that CSV has after all others, so that programs find those in their places.
func (d *Page) addLateTable(t *doc.Table) {
	t.LateInCSV = true
	d.AddTable(t)
}

// Welcome returns a user's latest run and this month's total, with commands to try next.
func Welcome(p *profile.Profile, month *spend.Review, zone *time.Location) *Page {
	d := newPage("Your latest run: " + cmp.Or(p.Title, p.ShortID()))
	d.DollarDecimals = 2
	d.Subtitle = show.JoinNonEmpty(", ", describeRun(p, zone), show.Plural(p.TurnCount, "turn"), p.Project)
	d.Say(doc.Lead, "It cost %s at list price, and its main window peaked at %s tokens.", d.DollarsAndLikely(p.Cost), d.Compact(p.Main().Peak).Text)
	d.addPicture("", panelOf("", p))
	if name := periodName(month.Period); month.Runs() == 0 {
		d.Say(doc.Plain, "%s has no runs so far.", name)
	} else {
		d.Say(doc.Plain, "%s so far: %s in %s.", name, d.DollarsAndLikely(month.InPeriod().Total().Cost()), show.Plural(month.Runs(), "run"))
	}
	d.Add(doc.BlankLine{}, doc.Steps{
		{Purpose: "Which turn cost most, and what to do", Command: transcript.NewCommand("profile", p.ShortID())},
		{Purpose: "The month's review", Command: transcript.NewCommand("report", "--month", show.Time(p.End, zone, show.MonthLayout))},
		{Purpose: "All commands", Command: transcript.NewCommand("help")},
	})
	return d
}
