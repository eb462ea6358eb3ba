package report

import (
	"cmp"
	"time"

	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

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
