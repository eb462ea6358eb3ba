package report

import (
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/spend"
)

type sliceJSON struct {
	Name  string         `json:"name"`
	Usage *usageJSON     `json:"usage"`
	Cost  measure.Amount `json:"cost_usd"`
}

func sliceOf(s spend.Slice) sliceJSON { return sliceJSON{s.Name, usageOf(&s.Usage), s.Cost()} }

// observedJSON is what stored runs show of a role.
type observedJSON struct {
	Name            string         `json:"name"`
	Delegations     int            `json:"delegations"`
	Cost            measure.Amount `json:"cost_usd"`
	StartUp         measure.Amount `json:"median_start_up"`
	Intake          measure.Amount `json:"median_intake"`
	Returned        measure.Amount `json:"median_returned"`
	KeptOut         measure.Amount `json:"kept_out"`
	PaidBack        measure.Amount `json:"paid_back"`
	Findings        int            `json:"findings"`
	Accepted        int            `json:"accepted"`
	Rejected        int            `json:"rejected"`
	Unjudged        int            `json:"unjudged"`
	CostPerAccepted measure.Amount `json:"cost_per_accepted_usd"`
	Defects         int            `json:"defects"`
	Violations      int            `json:"violations"`
	ToolsUsed       []string       `json:"tools_used"`
	CheaperModels   []string       `json:"cheaper_models"`
	CheaperCost     measure.Amount `json:"cheaper_cost_usd"`
}

func observedOf(r *spend.Role) observedJSON {
	return observedJSON{
		r.Name, r.Delegations, r.Cost, r.StartUp(), r.Intake(), r.Returned(), r.KeptOut(), paidShare(r.PaidBack, r.Replayed),
		r.Findings, r.Accepted, r.Rejected, r.Unjudged, r.CostPerAccepted(), r.Defects, r.Violations,
		listOf(r.Tools), listOf(r.CheaperModels), r.CheaperCost(),
	}
}

type dearJSON struct {
	ID      string         `json:"id"`
	Title   string         `json:"title"`
	Project string         `json:"project"`
	User    string         `json:"user"`
	Cost    measure.Amount `json:"cost_usd"`
}

func (d reviewDocument) json(e envelope) any {
	bound := func(t time.Time) *string {
		if t.IsZero() {
			return nil
		}
		return new(t.Format(time.RFC3339))
	}
	var previous *sliceJSON
	if before, ok := d.Before(); ok {
		previous = new(sliceOf(d.Previous))
		previous.Name = before.From.Format("2006-01")
	}
	delegated := sliceOf(d.Delegated)
	delegated.Name = "delegated"
	return struct {
		envelope
		From       *string        `json:"from"`
		Until      *string        `json:"until"`
		Zone       string         `json:"time_zone"`
		PricesAsOf string         `json:"prices_as_of"`
		Runs       int            `json:"runs"`
		Total      sliceJSON      `json:"total"`
		Previous   *sliceJSON     `json:"previous"`
		Delegated  sliceJSON      `json:"delegated"`
		ByRole     []sliceJSON    `json:"by_role"`
		ByModel    []sliceJSON    `json:"by_model"`
		ByProject  []sliceJSON    `json:"by_project"`
		ByUser     []sliceJSON    `json:"by_user"`
		ByDay      []sliceJSON    `json:"by_day"`
		Roles      []observedJSON `json:"roles"`
		Dearest    []dearJSON     `json:"dearest"`
		Searched   []string       `json:"searched"`
		Months     []string       `json:"months_with_data"`
	}{
		e, bound(d.Period.From), bound(d.Period.Until), zoneName(d.Period.Zone, d.Now), d.Prices.Date, d.Runs, sliceOf(d.Total), previous, delegated,
		mapList(d.ByRole(), sliceOf), mapList(d.ByModel(), sliceOf), mapList(d.ByProject(), sliceOf), mapList(d.ByUser(), sliceOf),
		mapList(d.ByDay(), sliceOf), mapList(d.Roles(), observedOf),
		mapList(d.Dearest, func(r spend.Run) dearJSON { return dearJSON{r.ID, r.Title, r.Project, r.User, r.Cost} }),
		listOf(d.Searched), listOf(d.Months),
	}
}
