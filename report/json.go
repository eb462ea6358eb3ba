package report

import (
	"encoding/json"
	"io"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/transcript"
)

// The types whose names end in JSON are the contract in docs/json.md. Fields
// may be added; none may be renamed or removed.

const schemaVersion = 1

// An envelope has the fields of every JSON document.
type envelope struct {
	Schema   int                  `json:"schema"`
	Warnings []transcript.Warning `json:"warnings"`
}

func (d *Document) jsonValue() any {
	e := envelope{schemaVersion, listOf(d.warnings)}
	if d.parts == nil {
		return d.data(e)
	}
	return struct {
		envelope
		Parts []any `json:"parts"`
	}{e, mapList(d.parts, (*Document).jsonValue)}
}

func (d *Document) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(d.jsonValue())
}

// listOf returns a list that is written as [] when it is empty.
func listOf[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func mapList[T, U any](list []T, convert func(T) U) []U {
	out := make([]U, len(list))
	for i, element := range list {
		out[i] = convert(element)
	}
	return out
}

// orNull returns a value that is written as null when it is zero.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

func timeJSON(t transcript.Time) *string {
	if t == 0 {
		return nil
	}
	return new(t.In(time.UTC).Format(time.RFC3339Nano))
}

type usageJSON struct {
	Requests   int64 `json:"requests"`
	Input      int64 `json:"input"`
	CacheWrite int64 `json:"cache_write"`
	CacheRead  int64 `json:"cache_read"`
	Output     int64 `json:"output"`
	// Write1h is the part of CacheWrite that was kept for an hour.
	Write1h   int64 `json:"cache_write_1h"`
	Uncounted bool  `json:"requests_at_least,omitempty"`
}

func usageOf(u *measure.Usage) *usageJSON {
	if u == nil {
		return nil
	}
	return &usageJSON{u.Requests, u.Input, u.Write + u.Write1h, u.Read, u.Output, u.Write1h, u.Uncounted}
}

type runJSON struct {
	ID             string            `json:"id"`
	Client         transcript.Client `json:"client"`
	Title          string            `json:"title"`
	Project        string            `json:"project"`
	Started        *string           `json:"started"`
	Turns          int               `json:"turns"`
	Usage          *usageJSON        `json:"usage"`
	Cost           measure.Amount    `json:"cost_usd"`
	ClientCost     *float64          `json:"client_cost_usd"`
	Elapsed        measure.Amount    `json:"elapsed_s"`
	Wall           measure.Amount    `json:"wall_s"`
	Growth         measure.Amount    `json:"growth"`
	Intake         measure.Amount    `json:"intake"`
	KeptOut        measure.Amount    `json:"kept_out"`
	Processed      measure.Amount    `json:"processed"`
	Accepted       measure.Amount    `json:"accepted"`
	Rejected       measure.Amount    `json:"rejected"`
	Windows        []windowJSON      `json:"windows"`
	Snapshots      []snapshotJSON    `json:"snapshots"`
	Findings       []findingJSON     `json:"findings"`
	Defects        []defectJSON      `json:"defects"`
	Violations     []violationJSON   `json:"violations"`
	Denied         []violationJSON   `json:"denied"`
	UnseenCommands int               `json:"unseen_commands"`
}

// runData is the JSON of a document about one run.
func runData(p *measure.Profile, items bool) func(envelope) any {
	return func(e envelope) any {
		return struct {
			envelope
			Run runJSON `json:"run"`
		}{e, runOf(p, items)}
	}
}

func runOf(p *measure.Profile, items bool) runJSON {
	violation := func(v measure.Violation) violationJSON { return violationJSON(v) }
	return runJSON{
		ID: p.ID, Client: p.Client, Title: p.Title, Project: p.Project, Started: timeJSON(p.Start), Turns: p.TurnCount,
		Usage: usageOf(p.Usage), Cost: p.Cost, ClientCost: p.ClientUSD, Elapsed: p.Elapsed, Wall: p.Wall, Growth: p.Main().Growth,
		Intake: p.Intake, KeptOut: p.KeptOut, Processed: p.Processed, Accepted: p.Accepted, Rejected: p.Rejected,
		Windows:   mapList(p.Windows, func(w *measure.Window) windowJSON { return windowOf(p, w, items) }),
		Snapshots: mapList(p.Snapshots, snapshotOf),
		Findings: mapList(p.Findings, func(f measure.Finding) findingJSON {
			return findingJSON{f.ID, f.Text, f.Severity, f.Line, f.Status, listOf(f.Citations), orNull(f.Window), orNull(f.Role)}
		}),
		Defects: mapList(p.Defects, func(d measure.Defect) defectJSON {
			return defectJSON{d.ID, string(d.Kind), d.Path, d.Status, DescribeDefect(p, d, time.UTC), orNull(d.By), orNull(d.Victim), timeJSON(d.Time)}
		}),
		Violations: mapList(p.Violations, violation), Denied: mapList(p.Denied, violation), UnseenCommands: p.UnseenCommands,
	}
}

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

type delegationJSON struct {
	Intake      measure.Amount `json:"intake"`
	Brief       measure.Amount `json:"brief"`
	Returned    measure.Amount `json:"returned"`
	KeptOut     measure.Amount `json:"kept_out"`
	Reread      measure.Amount `json:"reread"`
	SharedFiles []string       `json:"shared_files"`
	BreakEven   measure.Amount `json:"break_even"`
	Never       bool           `json:"never_breaks_even"`
	Overflows   bool           `json:"inline_overflows"`
	Followed    *int           `json:"requests_after"`
	PaidBack    *bool          `json:"paid_back"`
	Extra       measure.Amount `json:"extra_usd"`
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

func windowOf(p *measure.Profile, w *measure.Window, items bool) windowJSON {
	carry := func(dollars float64) *float64 {
		if a := carryOf(p, w, dollars); a.Known() {
			return new(a.Rounded())
		}
		return nil
	}
	out := windowJSON{
		ID: w.ID, Parent: orNull(w.Parent), Kind: w.Kind, Role: w.Role, Model: orNull(w.Model), Coverage: w.Coverage, Usage: usageOf(w.Usage),
		Cost: w.Cost, OutputCost: w.OutputCost, Elapsed: w.Elapsed, Opening: w.Opening, Peak: w.Peak, Growth: w.Growth,
		Shed: w.Shed, Reopened: w.Reopened, Tools: map[string]int{},
		Sources: mapList(w.Sources(), func(s measure.Share) sourceJSON { return sourceJSON{s.Source, s.Tokens, carry(s.Carry)} }),
	}
	for _, tool := range w.Tools() {
		out.Tools[tool.Name] = tool.Count
	}
	if items {
		out.Items = mapList(w.Items, func(it measure.Item) itemJSON {
			return itemJSON{it.CallID, it.Source(), it.Name(), it.Request + 1, it.Tokens, it.Estimate, it.Lines, carry(it.Carry)}
		})
	}
	if in := w.Inline; w.Kind.Delegated() {
		out.delegationJSON = &delegationJSON{
			Intake: w.Intake, Brief: w.Brief, Returned: w.Returned, KeptOut: w.KeptOut, Reread: w.Reread, SharedFiles: listOf(w.SharedFiles),
			BreakEven: in.BreakEven, Never: in.Never, Overflows: in.Overflows, Extra: in.Extra,
		}
		if in.Modelled() {
			out.Followed, out.PaidBack = &in.Followed, new(in.PaidBack())
		}
	}
	return out
}

// carryOf returns some of a window's carry as an amount.
func carryOf(p *measure.Profile, w *measure.Window, dollars float64) measure.Amount {
	if p.Lines || !w.Cost.Known() {
		return measure.Amount{}
	}
	return measure.Amount{Value: dollars, Basis: measure.Estimated}
}

type snapshotJSON struct {
	Model      *string          `json:"model"`
	Total      *int64           `json:"total"`
	Window     *int64           `json:"window"`
	Used       *int64           `json:"used"`
	Categories map[string]int64 `json:"categories"`
}

func snapshotOf(s transcript.Snapshot) snapshotJSON {
	out := snapshotJSON{Model: orNull(s.Model), Categories: map[string]int64{}}
	if s.Total != nil {
		out.Total = &s.Total.Tokens
	}
	if s.Window != nil {
		out.Window = &s.Window.Tokens
	}
	if s.HasContent() {
		out.Used = new(s.Used())
	}
	for _, row := range s.Rows {
		out.Categories[row.Label] = row.Tokens
	}
	return out
}

type findingJSON struct {
	ID        string            `json:"id"`
	Text      string            `json:"text"`
	Severity  string            `json:"severity"`
	Line      int               `json:"line"`
	Status    measure.Status    `json:"status"`
	Citations []review.Citation `json:"citations"`
	Window    *string           `json:"window"`
	Role      *string           `json:"role"`
}

type defectJSON struct {
	ID     string         `json:"id"`
	Kind   string         `json:"kind"`
	Path   string         `json:"path"`
	Status measure.Status `json:"status"`
	Text   string         `json:"text"`
	By     *string        `json:"window"`
	Victim *string        `json:"victim"`
	Time   *string        `json:"time"`
}

type violationJSON struct {
	Role  string   `json:"role"`
	Tool  string   `json:"tool"`
	Paths []string `json:"paths"`
}
