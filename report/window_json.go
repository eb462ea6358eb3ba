package report

import (
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/transcript"
)

type windowJSON struct {
	ID         string              `json:"id"`
	Parent     *string             `json:"parent"`
	Kind       transcript.Kind     `json:"kind"`
	Role       string              `json:"role"`
	Model      *string             `json:"model"`
	Coverage   transcript.Coverage `json:"coverage"`
	Usage      *usageJSON          `json:"usage"`
	Cost       measure.Amount      `json:"cost_usd"`
	OutputCost measure.Amount      `json:"output_usd"`
	Elapsed    measure.Amount      `json:"elapsed_s"`
	Opening    measure.Amount      `json:"opening"`
	Peak       measure.Amount      `json:"peak"`
	Growth     measure.Amount      `json:"growth"`
	Shed       int64               `json:"shed"`
	Reopened   int64               `json:"reopened"`
	Tools      map[string]int      `json:"tools"`
	Sources    []sourceJSON        `json:"sources"`
	Items      []itemJSON          `json:"items,omitzero"`
	*delegationJSON
}

// newWindowJSON leaves out the items, which are many and are listed only on request.
func newWindowJSON(p *profile.Profile, w *profile.Window) windowJSON {
	out := windowJSON{
		ID:         w.ID,
		Parent:     doc.OrNull(w.Parent),
		Kind:       w.Kind,
		Role:       w.Role,
		Model:      doc.OrNull(w.Model),
		Coverage:   w.Coverage,
		Usage:      newUsageJSON(w.Usage),
		Cost:       w.Cost,
		OutputCost: w.OutputCost,
		Elapsed:    w.Elapsed,
		Opening:    w.StartUp,
		Peak:       w.Peak,
		Growth:     w.Growth,
		Shed:       w.Dropped,
		Reopened:   w.Reopened,
		Tools:      map[string]int{},
	}
	for _, tool := range w.Tools() {
		out.Tools[tool.Name] = tool.Count
	}
	out.Sources = list.Map(w.Sources(), func(s profile.Share) sourceJSON {
		return sourceJSON{Name: s.Source, Tokens: s.Tokens, Carry: valueOrNull(carryAmount(p, w, s.Cost))}
	})
	if w.Kind.Delegated() {
		out.delegationJSON = newDelegationJSON(w)
	}
	return out
}

// delegationJSON has the fields that only the window of a subagent or fork has.
type delegationJSON struct {
	Intake        measure.Amount     `json:"intake"`
	Brief         measure.Amount     `json:"brief"`
	Returned      measure.Amount     `json:"returned"`
	KeptOut       measure.Amount     `json:"kept_out"`
	Reread        measure.Amount     `json:"reread"`
	SharedFiles   []string           `json:"shared_files"`
	BreakEven     measure.Amount     `json:"break_even"`
	Never         bool               `json:"never_breaks_even"`
	Overflows     bool               `json:"inline_overflows"`
	Followed      *int               `json:"requests_after"`
	PaidBack      *bool              `json:"paid_back"`
	Extra         measure.Amount     `json:"extra_usd"`
	ModelDiscount measure.Amount     `json:"model_discount_usd"`
	Wrapping      measure.Amount     `json:"wrapping"`
	Ending        *transcript.Ending `json:"ending"`
}

func newDelegationJSON(w *profile.Window) *delegationJSON {
	out := &delegationJSON{
		Intake:        w.Read,
		Brief:         w.Instructions,
		Returned:      w.Returned,
		KeptOut:       w.KeptOut,
		Reread:        w.Reread,
		SharedFiles:   doc.OrEmpty(w.SharedFiles),
		BreakEven:     w.Without.BreakEven,
		Never:         w.Without.Never,
		Overflows:     w.Without.Overflows,
		Extra:         w.Without.Extra,
		ModelDiscount: w.ModelDiscount,
		Wrapping:      w.Wrapping,
		Ending:        doc.OrNull(w.Ending),
	}
	if w.Without.Modelled() {
		out.Followed = new(w.Without.Followed)
		out.PaidBack = new(w.Without.PaidBack())
	}
	return out
}

type sourceJSON struct {
	Name   string   `json:"name"`
	Tokens int64    `json:"tokens"`
	Carry  *float64 `json:"carry_usd"`
}

type itemJSON struct {
	CallID   string   `json:"call_id,omitempty"`
	Source   string   `json:"source"`
	Label    string   `json:"label"`
	Request  int      `json:"request"`
	Tokens   int64    `json:"tokens"`
	Estimate int64    `json:"estimate"`
	Lines    int      `json:"lines"`
	Carry    *float64 `json:"carry_usd"`
}

func newItemsJSON(p *profile.Profile, w *profile.Window) []itemJSON {
	return list.Map(w.Items, func(item profile.Item) itemJSON {
		return itemJSON{
			CallID:   item.CallID,
			Source:   item.Source(),
			Label:    item.Name(),
			Request:  item.Request + 1,
			Tokens:   item.Tokens,
			Estimate: item.Estimate,
			Lines:    item.Lines,
			Carry:    valueOrNull(carryAmount(p, w, item.Cost)),
		}
	})
}

// valueOrNull returns an amount as a bare number, or null if it is unknown.
func valueOrNull(a measure.Amount) *float64 {
	if !a.Known() {
		return nil
	}
	return new(a.Rounded())
}
