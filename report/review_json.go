package report

import (
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
)

type reviewJSON struct {
	envelope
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
	return coverJSON{User: c.User, First: orNull(c.First), Last: orNull(c.Last), Days: c.Days}
}

func (d reviewDocument) newProjectJSON(s spend.Slice) projectJSON {
	return projectJSON{sliceJSON: newSliceJSON(s), Folders: orEmpty(d.review.Folders(s.Name))}
}

func (d reviewDocument) json(e envelope) jsonDocument {
	r := d.review
	out := reviewJSON{
		envelope:   e,
		From:       boundOrNull(r.Period.From),
		Until:      boundOrNull(r.Period.Until),
		Zone:       d.zoneName(),
		PricesAsOf: orBuiltin(r.Prices).Date,
		Runs:       r.Runs,
		Total:      newSliceJSON(r.Total),
		LikelyCost: r.Total.Cost().Likely(),
		Delegated:  newSliceJSON(r.Delegated),
		ByRole:     mapList(r.ByRole(), newSliceJSON),
		ByModel:    mapList(r.ByModel(), newSliceJSON),
		ByProject:  mapList(r.ByProject(), d.newProjectJSON),
		ByUser:     mapList(r.ByUser(), newSliceJSON),
		ByDay:      mapList(r.ByDay(), newSliceJSON),
		Roles:      mapList(r.Roles(), newObservedJSON),
		Dearest:    mapList(r.Dearest, newDearRunJSON),
		Searched:   orEmpty(d.options.Searched),
		Months:     orEmpty(d.options.Months),

		sourcesJSON: d.newSourcesJSON(),
		ByBranch:    mapList(r.ByBranch(), newSliceJSON),
		ByTeam:      mapList(r.ByTeam(), newSliceJSON),
		Coverage:    mapList(r.Coverage(), newCoverJSON),
		Advice:      mapList(d.counsel.Advice, d.newAdviceJSON),
		Joint:       d.counsel.Joint,
		Gauges:      mapList(r.Gauges(), newGaugeJSON),
		Discount:    orBuiltin(r.Prices).Discount,
		Budget:      orNull(d.options.Budget),
		Heading:     r.Heading(),
		By:          orEmpty(r.By),
		Rows:        mapList(r.Rows(), d.newRowJSON),
	}
	out.Delegated.Name = "delegated"
	if before, ok := r.Before(); ok {
		out.Previous = new(newSliceJSON(r.Previous))
		out.Previous.Name = before.From.Format(monthLayout)
		out.Before = &beforeJSON{
			ByProject: mapList(r.Earlier(spend.ByProject), newSliceJSON),
			ByUser:    mapList(r.Earlier(spend.ByUser), newSliceJSON),
			ByTeam:    mapList(r.Earlier(spend.ByTeam), newSliceJSON),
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
		ToolsUsed:       orEmpty(r.Tools),
		CheaperModels:   orEmpty(r.CheaperModels),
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
