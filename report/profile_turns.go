package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/picture"
	"github.com/ctxstat/ctxstat/report/show"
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
			doc.TextCell(largest), doc.IntegerCell(turn.Delegations), d.Count(turn.Misses), d.Dollars(turn.Cost),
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
