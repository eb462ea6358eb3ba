package report

import (
	"fmt"
	"strings"

	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript/client"
)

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
