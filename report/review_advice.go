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

// firstAdvice is how many changes the first page has.
const firstAdvice = 3

var riskWords = map[advice.Risk]string{
	advice.PriceRisk:     "only the price changes",
	advice.BehaviourRisk: "the agent sees less",
	advice.QualityRisk:   "if quality holds",
}

// splitAdvice parts the changes that can be made at once from those that need a test.
func (d reviewPage) splitAdvice() (safe, toTest []wordedAdvice) {
	for _, a := range d.Advice {
		if a.Risk == advice.QualityRisk {
			toTest = append(toTest, a)
		} else {
			safe = append(safe, a)
		}
	}
	return safe, toTest
}

// addAdvice adds what to change, the largest saving first.
func (d reviewPage) addAdvice() {
	// Without the usage of single requests, nothing was replayed.
	if d.adviceTotal == 0 || d.Misses.Requests == nil && d.Advice == nil {
		return
	}
	d.Add(doc.Heading("What to change"))
	safe, toTest := d.splitAdvice()
	if safe == nil {
		d.Say(doc.Plain, "No setting that was tried on these requests is likely to save %s of the cost.", show.Share(advice.LeastSaving))
	} else {
		d.Add(doc.Cards(list.Map(safe[:min(len(safe), firstAdvice)], d.shortCard)))
	}
	if len(safe) > 1 && d.Joint.Value <= safe[0].Saving.Value {
		d.Say(doc.Plain, "Savings overlap: once the first change is made, the others add nothing.")
	} else if len(safe) > 1 {
		d.Say(doc.Plain, "Savings overlap: together they come to %s (%s).", d.Dollars(d.Joint).Text, show.Share(d.Joint.Value/d.adviceTotal))
	}
	var terms []string
	for _, term := range glossary {
		isUsed := func(a wordedAdvice) bool { return strings.Contains(strings.ToLower(a.change), term.word) }
		if slices.ContainsFunc(safe[:min(len(safe), firstAdvice)], isUsed) {
			terms = append(terms, term.meaning)
		}
	}
	d.Say(doc.Aside, "%s", show.JoinNonEmpty(" ", append(terms, d.guessSentence())...))
	if toTest != nil {
		d.Say(doc.Plain, "Worth testing, since the work could get worse: %s.", lowerFirst(toTest[0].change))
	}
}

// glossary explains the words of advice to someone who does not use an agent.
var glossary = []struct{ word, meaning string }{
	{"token", "A token is about one short word."},
	{"reach", "A setting may name a larger size, as some agents summarise short of it."},
	{"cache", "The cache makes re-sending the same text cheap, until it expires."},
	{"unused", "These are add-ons, which are described to the model in every request."},
}

func lowerFirst(text string) string { return strings.ToLower(text[:1]) + text[1:] }
func upperFirst(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// guessSentence says at which prices the advice takes the unpriced models, or is empty.
func (d reviewPage) guessSentence() string {
	var guesses []string
	for _, model := range d.ByModel {
		if model.Unpriced.Processed() == 0 {
			continue
		}
		if nearest := d.review.Prices.Nearest(model.Name); nearest != "" {
			guesses = append(guesses, model.Name+" as "+nearest)
		}
	}
	if guesses == nil {
		return ""
	}
	return "These savings, and no other figure, price " + firstNames(guesses) + "."
}

// addMoreAdvice adds every change with its basis, and those that would lose.
func (d reviewPage) addMoreAdvice() {
	safe, toTest := d.splitAdvice()
	if safe != nil {
		d.Add(doc.Heading("The changes in full"), doc.Cards(list.Map(safe, d.fullCard)))
	}
	if toTest != nil {
		d.Add(doc.Heading("Worth testing"), doc.Cards(list.Map(toTest, d.fullCard)))
	}
	for _, loss := range d.losses {
		d.Say(doc.Aside, "Keep it as it is: to %s would have cost %s more.", lowerFirst(loss.change), d.Dollars(doc.Magnitude(loss.Saving)).Text)
	}
}

func (d reviewPage) shortCard(a wordedAdvice) doc.Card {
	const longest = 50 // words of settings
	c := doc.Card{
		Title:  a.change,
		Figure: "would save " + d.Dollars(a.Saving).Text,
		Note:   fmt.Sprintf("(%s; %s)", show.Share(a.Saving.Value/d.adviceTotal), riskWords[a.Risk]),
		Lines:  list.Map(a.settings, func(setting string) string { return "Use " + setting }),
		Open:   true,
	}
	if len(strings.Fields(a.Setting)) > longest {
		c.Lines = []string{"The setting is long, and is among the details."}
	}
	return c
}

func (d reviewPage) fullCard(a wordedAdvice) doc.Card {
	c := d.shortCard(a)
	c.Open = false
	c.Lines = []string{a.basis}
	if low, high := d.PlainDollars(a.Low.Value), d.PlainDollars(a.High.Value); low != high {
		c.Lines[0] += fmt.Sprintf(" The range is %s to %s.", low, high)
	}
	for _, setting := range a.settings {
		c.Lines = append(c.Lines, "Use "+setting)
	}
	if in := a.Indicator; in.Now.Known() {
		c.Lines = append(c.Lines, fmt.Sprintf("Watch: %s, now %s.", in.Name, d.indicatorCell(in, in.Now).Text))
	}
	const shownRuns = 3
	if runs := list.Map(a.Runs[:min(len(a.Runs), shownRuns)], profile.ShortID); runs != nil {
		c.Commands = []doc.Suggestion{{Purpose: "Where it saves most", Command: transcript.NewCommand(append([]string{"profile"}, runs...)...)}}
	}
	if a.Risk == advice.QualityRisk {
		c.Commands = append(c.Commands,
			doc.Suggestion{Purpose: "Plan its test, in the project", Command: testOf(a.Advice)},
			doc.Suggestion{Purpose: "Run that", Command: a.Text.Command})
	}
	return c
}

func (d reviewPage) indicatorCell(in advice.Indicator, value measure.Amount) doc.Cell {
	if in.InTokens {
		return d.Compact(value)
	}
	return d.Percent(value)
}

// addMovedIndicators says whether the figures that settings move have moved.
func (d reviewPage) addMovedIndicators() {
	moved := advice.Moved(d.Indicators)
	if d.Change == nil || !slices.ContainsFunc(d.Indicators, func(in advice.Indicator) bool { return in.Before.Known() }) {
		return
	}
	d.Add(doc.Heading("Did the last change work?"))
	if moved == nil {
		d.Say(doc.Plain, "Among the people with data in both months, nothing that these settings affect has moved.")
		return
	}
	d.Say(doc.Plain, "If you changed a setting, it shows here, among the people with data in both months:")
	d.Add(doc.Bullets(list.Map(moved, func(in advice.Indicator) string {
		verb := "rose"
		if in.Now.Value < in.Before.Value {
			verb = "fell"
		}
		return fmt.Sprintf("%s %s from %s to %s.", in.Plain, verb, d.indicatorCell(in, in.Before).Text, d.indicatorCell(in, in.Now).Text)
	})))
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
