package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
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
func (d reviewDocument) addAdvice() {
	c := d.counsel
	// Without the usage of single requests, nothing was replayed.
	if !d.review.Total.Cost().Known() || !d.review.Misses.Seen && c.Advice == nil {
		return
	}
	d.add(heading("What to change"))
	if c.Advice == nil {
		d.say(plain, "None of the changes that were replayed is likely to save 1%% of the cost.")
	} else {
		d.add(cards(mapList(c.Advice[:min(len(c.Advice), firstAdvice)], d.adviceCard)))
	}
	isSafe := func(a spend.Advice) bool { return a.Risk != spend.QualityRisk }
	if len(c.Advice) > 1 && slices.ContainsFunc(c.Advice, isSafe) {
		d.say(plain, "Savings overlap. All the changes that need no test of quality, replayed together, save %s (%s).",
			d.dollars(c.Joint).text, formatShare(c.Joint.Value/d.review.Total.Cost().Value))
	}
}

// addMoreAdvice adds the changes that save less, and those that would lose.
func (d reviewDocument) addMoreAdvice() {
	c := d.counsel
	if len(c.Advice) > firstAdvice {
		d.add(heading("Smaller changes"), cards(mapList(c.Advice[firstAdvice:], d.adviceCard)))
	}
	for _, loss := range c.Losses {
		d.say(aside, "Keep it as it is: to %s would have cost %s more.",
			strings.ToLower(loss.Change[:1])+loss.Change[1:], d.dollars(magnitude(loss.Saving)).text)
	}
}

func (d reviewDocument) adviceCard(a spend.Advice) card {
	share := formatShare(a.Saving.Value / d.review.Total.Cost().Value)
	c := card{
		Title:  a.Change,
		Figure: "saves " + d.dollars(a.Saving).text,
		Note:   fmt.Sprintf("(%s; %s)", share, riskWords[a.Risk]),
		Lines:  []string{a.Basis},
	}
	if low, high := d.formatDollars(a.Low), d.formatDollars(a.High); low != high {
		c.Lines[0] += fmt.Sprintf(" The range is %s to %s.", low, high)
	}
	for _, setting := range a.Settings {
		c.Lines = append(c.Lines, "Set: "+setting)
	}
	watch := fmt.Sprintf("Watch: %s, now %s", a.Gauge.Name, d.gaugeCell(a.Gauge, a.Gauge.Now).text)
	if a.Gauge.Before.Known() {
		watch += " and before " + d.gaugeCell(a.Gauge, a.Gauge.Before).text
	}
	c.Lines = append(c.Lines, watch+".")
	const shownRuns = 3
	runs := mapList(a.Runs[:min(len(a.Runs), shownRuns)], profile.ShortID)
	c.commands = []suggestion{{
		purpose: "Where it saves most",
		command: transcript.NewCommand(append([]string{"profile"}, runs...)...),
	}}
	if a.Risk == spend.QualityRisk {
		c.commands = append(c.commands, suggestion{purpose: "Test it", command: a.Test})
	}
	return c
}

func (d reviewDocument) gaugeCell(g spend.Gauge, value measure.Amount) cell {
	if g.InTokens {
		return d.compact(value)
	}
	return d.percent(value)
}

func (d reviewDocument) gaugesTable() *table {
	t := &table{
		title:   "Gauges: did a change work?",
		columns: []column{{name: "Gauge"}, {name: "Now", kind: figureColumn}, {name: "Before", kind: figureColumn}},
	}
	for _, g := range d.review.Gauges() {
		if g.Before.Known() && g.Now.Value+g.Before.Value > 0 {
			t.addRow(textCell(g.Name), d.gaugeCell(g, g.Now), d.gaugeCell(g, g.Before))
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

func (d reviewDocument) newAdviceJSON(a spend.Advice) adviceJSON {
	text := a.Change + ". " + a.Basis
	if a.Risk == spend.QualityRisk {
		text += " " + a.Test.After("Test it", d.database)
	}
	return adviceJSON{
		Code:    a.Code,
		Text:    text,
		Setting: strings.Join(a.Settings, "; "),
		Risk:    a.Risk,
		Saving:  a.Saving,
		Low:     reported(a.Low).Rounded(),
		High:    reported(a.High).Rounded(),
		Runs:    orEmpty(a.Runs),
		Gauge:   newGaugeJSON(a.Gauge),
	}
}
