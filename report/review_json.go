package report

import (
	"time"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

type reviewJSON struct {
	doc.Envelope
	From       *string        `json:"from"`
	Until      *string        `json:"until"`
	Zone       string         `json:"time_zone"`
	PricesAsOf string         `json:"prices_as_of"`
	Runs       int            `json:"runs"`
	Total      sliceJSON      `json:"total"`
	LikelyCost measure.Amount `json:"likely_cost_usd"`
	Previous   *sliceJSON     `json:"previous"`
	Delegated  sliceJSON      `json:"delegated"`
	ByRole     []sliceJSON    `json:"by_role"`
	ByModel    []sliceJSON    `json:"by_model"`
	ByProject  []projectJSON  `json:"by_project"`
	ByUser     []sliceJSON    `json:"by_user"`
	ByDay      []sliceJSON    `json:"by_day"`
	Roles      []observedJSON `json:"roles"`
	Dearest    []dearRunJSON  `json:"dearest"`
	Searched   []string       `json:"searched"`
	Months     []string       `json:"months_with_data"`

	sourcesJSON
	ByBranch []sliceJSON       `json:"by_branch"`
	ByTeam   []sliceJSON       `json:"by_team"`
	Before   *beforeJSON       `json:"before"`
	Coverage []coverJSON       `json:"coverage"`
	Advice   []adviceJSON      `json:"advice"`
	Joint    measure.Amount    `json:"joint_saving_usd"`
	Gauges   []gaugeJSON       `json:"gauges"`
	Discount float64           `json:"discount"`
	Budget   *float64          `json:"budget_usd"`
	Heading  measure.Amount    `json:"heading_usd"`
	By       []spend.Dimension `json:"by"`
	Rows     []rowJSON         `json:"rows"`
}

type projectJSON struct {
	sliceJSON
	Folders []string `json:"folders"`
}

// beforeJSON is the month before, up to the same day if this one is under way.
type beforeJSON struct {
	ByProject []sliceJSON `json:"by_project"`
	ByUser    []sliceJSON `json:"by_user"`
	ByTeam    []sliceJSON `json:"by_team"`
}

type coverJSON struct {
	User  string  `json:"user"`
	First *string `json:"first_day"`
	Last  *string `json:"last_day"`
	Days  int     `json:"days"`
}

func newCoverJSON(c spend.Cover) coverJSON {
	return coverJSON{User: c.User, First: doc.OrNull(c.First), Last: doc.OrNull(c.Last), Days: c.Days}
}

func (d reviewPage) newProjectJSON(s spend.Slice) projectJSON {
	return projectJSON{sliceJSON: newSliceJSON(s), Folders: doc.OrEmpty(d.review.Folders(s.Name))}
}

func (d reviewPage) json(e doc.Envelope) doc.JsonDocument {
	r := d.review
	out := reviewJSON{
		Envelope:   e,
		From:       boundOrNull(r.Period.From),
		Until:      boundOrNull(r.Period.Until),
		Zone:       d.zoneName(),
		PricesAsOf: orBuiltin(r.Prices).Date,
		Runs:       r.Runs,
		Total:      newSliceJSON(r.Total),
		LikelyCost: r.Total.Cost().Likely(),
		Delegated:  newSliceJSON(r.Delegated),
		ByRole:     list.Map(r.ByRole(), newSliceJSON),
		ByModel:    list.Map(r.ByModel(), newSliceJSON),
		ByProject:  list.Map(r.ByProject(), d.newProjectJSON),
		ByUser:     list.Map(r.ByUser(), newSliceJSON),
		ByDay:      list.Map(r.ByDay(), newSliceJSON),
		Roles:      list.Map(r.Roles(), newObservedJSON),
		Dearest:    list.Map(r.Dearest, newDearRunJSON),
		Searched:   doc.OrEmpty(d.options.Searched),
		Months:     doc.OrEmpty(d.options.Months),

		sourcesJSON: d.newSourcesJSON(),
		ByBranch:    list.Map(r.ByBranch(), newSliceJSON),
		ByTeam:      list.Map(r.ByTeam(), newSliceJSON),
		Coverage:    list.Map(r.Coverage(), newCoverJSON),
		Advice:      list.Map(d.counsel.Advice, d.newAdviceJSON),
		Joint:       d.counsel.Joint,
		Gauges:      list.Map(r.Gauges(), newGaugeJSON),
		Discount:    orBuiltin(r.Prices).Discount,
		Budget:      doc.OrNull(d.options.Budget),
		Heading:     r.Heading(),
		By:          doc.OrEmpty(r.By),
		Rows:        list.Map(r.Rows(), d.newRowJSON),
	}
	out.Delegated.Name = "delegated"
	if before, ok := r.Before(); ok {
		out.Previous = new(newSliceJSON(r.Previous))
		out.Previous.Name = before.From.Format(show.MonthLayout)
		out.Before = &beforeJSON{
			ByProject: list.Map(r.Earlier(spend.ByProject), newSliceJSON),
			ByUser:    list.Map(r.Earlier(spend.ByUser), newSliceJSON),
			ByTeam:    list.Map(r.Earlier(spend.ByTeam), newSliceJSON),
		}
	}
	return out
}

// boundOrNull returns one end of a period, or null if the period is open there.
func boundOrNull(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.Format(time.RFC3339))
}

type sliceJSON struct {
	Name  string         `json:"name"`
	Usage *usageJSON     `json:"usage"`
	Cost  measure.Amount `json:"cost_usd"`
}

func newSliceJSON(s spend.Slice) sliceJSON {
	return sliceJSON{Name: s.Name, Usage: newUsageJSON(&s.Usage), Cost: s.Cost()}
}

// observedJSON is what stored runs show of a role.
type observedJSON struct {
	Name            string              `json:"name"`
	Delegations     int                 `json:"delegations"`
	Cost            measure.Amount      `json:"cost_usd"`
	StartUp         measure.Amount      `json:"median_start_up"`
	Intake          measure.Amount      `json:"median_intake"`
	Returned        measure.Amount      `json:"median_returned"`
	KeptOut         measure.Amount      `json:"kept_out"`
	PaidBack        measure.Amount      `json:"paid_back"`
	Replayed        int                 `json:"replayed"`
	NetSaving       measure.Amount      `json:"net_saving_usd"`
	ModelDiscount   measure.Amount      `json:"model_discount_usd"`
	Findings        int                 `json:"findings"`
	Accepted        int                 `json:"accepted"`
	Rejected        int                 `json:"rejected"`
	Unjudged        int                 `json:"unjudged"`
	Fixed           int                 `json:"fixed"`
	Skipped         int                 `json:"skipped"`
	JudgedBy        judgesJSON          `json:"judged_by"`
	Acceptance      *profile.Acceptance `json:"acceptance"`
	Wrote           int                 `json:"delegations_that_wrote"`
	CostPerAccepted measure.Amount      `json:"cost_per_accepted_usd"`
	Defects         int                 `json:"defects"`
	Violations      int                 `json:"violations"`
	ToolsUsed       []string            `json:"tools_used"`
	CheaperModels   []string            `json:"cheaper_models"`
	CheaperCost     measure.Amount      `json:"cheaper_cost_usd"`
}

func newObservedJSON(r *spend.Role) observedJSON {
	return observedJSON{
		Name:            r.Name,
		Delegations:     r.Delegations,
		Cost:            r.Cost,
		StartUp:         r.StartUp(),
		Intake:          r.Intake(),
		Returned:        r.Returned(),
		KeptOut:         r.KeptOut(),
		PaidBack:        paidBackShare(r.Replays),
		Replayed:        r.Replayed,
		NetSaving:       r.Replays.NetSaving(),
		ModelDiscount:   r.Replays.ModelDiscount(),
		Findings:        r.Findings,
		Accepted:        r.Accepted,
		Rejected:        r.Rejected,
		Unjudged:        r.Unjudged,
		Fixed:           r.Judged.Fixed,
		Skipped:         r.Judged.Skipped,
		JudgedBy:        newJudgesJSON(r.Judged),
		Acceptance:      r.Judged.Acceptance(),
		Wrote:           r.Wrote,
		CostPerAccepted: r.CostPerAccepted(),
		Defects:         r.Defects,
		Violations:      r.Violations,
		ToolsUsed:       doc.OrEmpty(r.Tools),
		CheaperModels:   doc.OrEmpty(r.CheaperModels),
		CheaperCost:     r.CheaperCost(),
	}
}

type dearRunJSON struct {
	ID      string         `json:"id"`
	Title   string         `json:"title"`
	Project string         `json:"project"`
	User    string         `json:"user"`
	Cost    measure.Amount `json:"cost_usd"`
}

func newDearRunJSON(r spend.RunCost) dearRunJSON {
	return dearRunJSON{ID: r.ID, Title: r.Title, Project: r.Project, User: r.User, Cost: r.Cost}
}
