package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// firstAdvice is how many changes the first screen has.
const firstAdvice = 3

var riskWords = map[spend.Risk]string{
	spend.PriceRisk:     "only the price changes",
	spend.BehaviourRisk: "the agent sees less",
	spend.QualityRisk:   "test quality first",
}

// addAdvice adds what to change, the largest saving first.
func (d reviewPage) addAdvice() {
	c := d.counsel
	// Without the usage of single requests, nothing was replayed.
	if !d.review.Total.Cost().Known() || !d.review.Misses.Seen && c.Advice == nil {
		return
	}
	d.Add(doc.Heading("What to change"))
	if c.Advice == nil {
		d.Say(doc.Plain, "None of the changes that were replayed is likely to save 1%% of the cost.")
	} else {
		d.Add(doc.Cards(list.Map(c.Advice[:min(len(c.Advice), firstAdvice)], d.adviceCard)))
	}
	isSafe := func(a spend.Advice) bool { return a.Risk != spend.QualityRisk }
	if len(c.Advice) > 1 && slices.ContainsFunc(c.Advice, isSafe) {
		d.Say(doc.Plain, "Savings overlap. All the changes that need no test of quality, replayed together, save %s (%s).",
			d.Dollars(c.Joint).Text, show.Share(c.Joint.Value/d.review.Total.Cost().Value))
	}
}

// addMoreAdvice adds the changes that save less, and those that would lose.
func (d reviewPage) addMoreAdvice() {
	c := d.counsel
	if len(c.Advice) > firstAdvice {
		d.Add(doc.Heading("Smaller changes"), doc.Cards(list.Map(c.Advice[firstAdvice:], d.adviceCard)))
	}
	for _, loss := range c.Losses {
		d.Say(doc.Aside, "Keep it as it is: to %s would have cost %s more.",
			strings.ToLower(loss.Change[:1])+loss.Change[1:], d.Dollars(doc.Magnitude(loss.Saving)).Text)
	}
}

func (d reviewPage) adviceCard(a spend.Advice) doc.Card {
	share := show.Share(a.Saving.Value / d.review.Total.Cost().Value)
	c := doc.Card{
		Title:  a.Change,
		Figure: "saves " + d.Dollars(a.Saving).Text,
		Note:   fmt.Sprintf("(%s; %s)", share, riskWords[a.Risk]),
		Lines:  []string{a.Basis},
	}
	if low, high := d.PlainDollars(a.Low), d.PlainDollars(a.High); low != high {
		c.Lines[0] += fmt.Sprintf(" The range is %s to %s.", low, high)
	}
	for _, setting := range a.Settings {
		c.Lines = append(c.Lines, "Set: "+setting)
	}
	watch := fmt.Sprintf("Watch: %s, now %s", a.Gauge.Name, d.gaugeCell(a.Gauge, a.Gauge.Now).Text)
	if a.Gauge.Before.Known() {
		watch += " and before " + d.gaugeCell(a.Gauge, a.Gauge.Before).Text
	}
	c.Lines = append(c.Lines, watch+".")
	const shownRuns = 3
	runs := list.Map(a.Runs[:min(len(a.Runs), shownRuns)], profile.ShortID)
	c.Commands = []doc.Suggestion{{
		Purpose: "Where it saves most",
		Command: transcript.NewCommand(append([]string{"profile"}, runs...)...),
	}}
	if a.Risk == spend.QualityRisk {
		c.Commands = append(c.Commands, doc.Suggestion{Purpose: "Test it", Command: a.Test})
	}
	return c
}

func (d reviewPage) gaugeCell(g spend.Gauge, value measure.Amount) doc.Cell {
	if g.InTokens {
		return d.Compact(value)
	}
	return d.Percent(value)
}

func (d reviewPage) gaugesTable() *doc.Table {
	t := &doc.Table{
		Title:   "Gauges: did a change work?",
		Columns: []doc.Column{{Name: "Gauge"}, {Name: "Now", Kind: doc.FigureColumn}, {Name: "Before", Kind: doc.FigureColumn}},
	}
	for _, g := range d.review.Gauges() {
		if g.Before.Known() && g.Now.Value+g.Before.Value > 0 {
			t.AddRow(doc.TextCell(g.Name), d.gaugeCell(g, g.Now), d.gaugeCell(g, g.Before))
		}
	}
	return t
}

type adviceJSON struct {
	Code    spend.Code     `json:"code"`
	Text    string         `json:"text"`
	Setting string         `json:"setting"`
	Risk    spend.Risk     `json:"risk"`
	Saving  measure.Amount `json:"saving_usd"`
	Low     float64        `json:"low_usd"`
	High    float64        `json:"high_usd"`
	Runs    []string       `json:"runs"`
	Gauge   gaugeJSON      `json:"gauge"`
}

type gaugeJSON struct {
	Name   string         `json:"name"`
	Now    measure.Amount `json:"now"`
	Before measure.Amount `json:"before"`
}

func newGaugeJSON(g spend.Gauge) gaugeJSON {
	return gaugeJSON{Name: g.Name, Now: g.Now, Before: g.Before}
}

func (d reviewPage) newAdviceJSON(a spend.Advice) adviceJSON {
	text := a.Change + ". " + a.Basis
	if a.Risk == spend.QualityRisk {
		text += " " + a.Test.After("Test it", d.Database)
	}
	return adviceJSON{
		Code:    a.Code,
		Text:    text,
		Setting: strings.Join(a.Settings, "; "),
		Risk:    a.Risk,
		Saving:  a.Saving,
		Low:     doc.Reported(a.Low).Rounded(),
		High:    doc.Reported(a.High).Rounded(),
		Runs:    doc.OrEmpty(a.Runs),
		Gauge:   newGaugeJSON(a.Gauge),
	}
}
