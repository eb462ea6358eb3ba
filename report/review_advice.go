package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// firstAdvice is how many changes the first screen has.
const firstAdvice = 3

var riskWords = map[advice.Risk]string{
	advice.PriceRisk:     "only the price changes",
	advice.BehaviourRisk: "the agent sees less",
	advice.QualityRisk:   "test quality first",
}

// addAdvice adds what to change, the largest saving first.
func (d reviewPage) addAdvice() {
	// Without the usage of single requests, nothing was replayed.
	if !d.Total.Cost.Known() || d.Misses.Requests == nil && d.Advice == nil {
		return
	}
	d.Add(doc.Heading("What to change"))
	if d.Advice == nil {
		d.Say(doc.Plain, "None of the changes that were tried on your requests is likely to save 1%% of the cost.")
	} else {
		d.Add(doc.Cards(list.Map(d.Advice[:min(len(d.Advice), firstAdvice)], d.adviceCard)))
	}
	isSafe := func(a wordedAdvice) bool { return a.Risk != advice.QualityRisk }
	if len(d.Advice) > 1 && slices.ContainsFunc(d.Advice, isSafe) {
		d.Say(doc.Plain, "Savings overlap. Together, all the changes that need no test of quality save %s (%s).",
			d.Dollars(d.Joint).Text, show.Share(d.Joint.Value/d.Total.Cost.Value))
	}
}

// addMoreAdvice adds the changes that save less, and those that would lose.
func (d reviewPage) addMoreAdvice() {
	if len(d.Advice) > firstAdvice {
		d.Add(doc.Heading("Smaller changes"), doc.Cards(list.Map(d.Advice[firstAdvice:], d.adviceCard)))
	}
	for _, loss := range d.losses {
		d.Say(doc.Aside, "Keep it as it is: to %s would have cost %s more.",
			strings.ToLower(loss.change[:1])+loss.change[1:], d.Dollars(doc.Magnitude(loss.Saving)).Text)
	}
}

func (d reviewPage) adviceCard(a wordedAdvice) doc.Card {
	share := show.Share(a.Saving.Value / d.Total.Cost.Value)
	c := doc.Card{
		Title:  a.change,
		Figure: "saves " + d.Dollars(a.Saving).Text,
		Note:   fmt.Sprintf("(%s; %s)", share, riskWords[a.Risk]),
		Lines:  []string{a.basis},
	}
	if low, high := d.PlainDollars(a.Low.Value), d.PlainDollars(a.High.Value); low != high {
		c.Lines[0] += fmt.Sprintf(" The range is %s to %s.", low, high)
	}
	for _, setting := range a.settings {
		c.Lines = append(c.Lines, "Set: "+setting)
	}
	in := a.Indicator
	watch := fmt.Sprintf("Watch: %s, now %s", in.Name, d.indicatorCell(in, in.Now).Text)
	if in.Before.Known() {
		watch += " and before " + d.indicatorCell(in, in.Before).Text
	}
	c.Lines = append(c.Lines, watch+".")
	const shownRuns = 3
	runs := list.Map(a.Runs[:min(len(a.Runs), shownRuns)], profile.ShortID)
	c.Commands = []doc.Suggestion{{
		Purpose: "Where it saves most",
		Command: transcript.NewCommand(append([]string{"profile"}, runs...)...),
	}}
	if a.Risk == advice.QualityRisk {
		c.Commands = append(c.Commands, doc.Suggestion{Purpose: "Test it", Command: a.Text.Command})
	}
	return c
}

func (d reviewPage) indicatorCell(in advice.Indicator, value measure.Amount) doc.Cell {
	if in.InTokens {
		return d.Compact(value)
	}
	return d.Percent(value)
}

func (d reviewPage) indicatorsTable() *doc.Table {
	t := &doc.Table{
		Title:   "Did a change work?",
		Columns: []doc.Column{{Name: "Figure to watch", CSVName: "Gauge"}, {Name: "Now", Kind: doc.FigureColumn}, {Name: "Before", Kind: doc.FigureColumn}},
	}
	for _, in := range d.Indicators {
		if in.Before.Known() && in.Now.Value+in.Before.Value > 0 {
			t.AddRow(doc.TextCell(in.Name), d.indicatorCell(in, in.Now), d.indicatorCell(in, in.Before))
		}
	}
	return t
}
