package report

import (
	"time"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/transcript"
)

// oneRunJSON is a document about one run.
type oneRunJSON struct {
	doc.Envelope
	Run runJSON `json:"run"`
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
	LikelyCost     measure.Amount    `json:"likely_cost_usd"`
	ClientCost     *float64          `json:"client_cost_usd"`
	Elapsed        measure.Amount    `json:"elapsed_s"`
	Waiting        measure.Amount    `json:"waiting_s"`
	Wall           measure.Amount    `json:"wall_s"`
	Growth         measure.Amount    `json:"growth"`
	Intake         measure.Amount    `json:"intake"`
	KeptOut        measure.Amount    `json:"kept_out"`
	Processed      measure.Amount    `json:"processed"`
	Accepted       measure.Amount    `json:"accepted"`
	Rejected       measure.Amount    `json:"rejected"`
	JudgedBy       judgesJSON        `json:"judged_by"`
	Misses         missesJSON        `json:"cache_misses"`
	Windows        []windowJSON      `json:"windows"`
	Snapshots      []snapshotJSON    `json:"snapshots"`
	Findings       []findingJSON     `json:"findings"`
	Defects        []defectJSON      `json:"defects"`
	Violations     []violationJSON   `json:"violations"`
	Denied         []violationJSON   `json:"denied"`
	UnseenCommands int               `json:"unseen_commands"`
}

func newRunJSON(p *profile.Profile) runJSON {
	return runJSON{
		ID:             p.ID,
		Client:         p.Client,
		Title:          p.Title,
		Project:        p.Project,
		Started:        doc.TimeOrNull(p.Start),
		Turns:          p.TurnCount,
		Usage:          newUsageJSON(p.Usage),
		Cost:           p.Cost,
		LikelyCost:     p.Cost.Likely(),
		ClientCost:     p.ClientUSD,
		Elapsed:        p.Elapsed,
		Waiting:        p.Waiting,
		Wall:           p.Wall,
		Growth:         p.Main().Growth,
		Intake:         p.SubagentsRead,
		KeptOut:        p.KeptOut,
		Processed:      p.Processed,
		Accepted:       p.Accepted,
		Rejected:       p.Rejected,
		JudgedBy:       newJudgesJSON(p.Judged),
		Misses:         newMissesJSON(p.Misses()),
		Windows:        list.Map(p.Windows, func(w *profile.Window) windowJSON { return newWindowJSON(p, w) }),
		Snapshots:      list.Map(p.Snapshots, newSnapshotJSON),
		Findings:       list.Map(p.Findings, newFindingJSON),
		Defects:        list.Map(p.Defects, func(d profile.Defect) defectJSON { return newDefectJSON(p, d) }),
		Violations:     list.Map(p.Violations, newViolationJSON),
		Denied:         list.Map(p.Denied, newViolationJSON),
		UnseenCommands: p.UnseenCommands,
	}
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

func newUsageJSON(u *measure.Usage) *usageJSON {
	if u == nil {
		return nil
	}
	return &usageJSON{
		Requests:   u.Requests,
		Input:      u.Input,
		CacheWrite: u.Write + u.Write1h,
		CacheRead:  u.Read,
		Output:     u.Output,
		Write1h:    u.Write1h,
		Uncounted:  u.Uncounted,
	}
}

type snapshotJSON struct {
	Model      *string          `json:"model"`
	Total      *int64           `json:"total"`
	Window     *int64           `json:"window"`
	Used       *int64           `json:"used"`
	Categories map[string]int64 `json:"categories"`
}

func newSnapshotJSON(s transcript.Snapshot) snapshotJSON {
	out := snapshotJSON{Model: doc.OrNull(s.Model), Categories: map[string]int64{}}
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
	ID        string             `json:"id"`
	Text      string             `json:"text"`
	Severity  string             `json:"severity"`
	Line      int                `json:"line"`
	Status    judgment.Status    `json:"status"`
	Citations []finding.Citation `json:"citations"`
	Window    *string            `json:"window"`
	Role      *string            `json:"role"`
	Roles     []string           `json:"roles"`
	JudgedBy  *profile.Judge     `json:"judged_by"`
	Outcome   *finding.Response  `json:"outcome"`
}

func newFindingJSON(f profile.Finding) findingJSON {
	return findingJSON{
		ID:        f.ID,
		Text:      f.Text,
		Severity:  f.Severity,
		Line:      f.Line,
		Status:    f.Status,
		Citations: doc.OrEmpty(f.Citations),
		Window:    doc.OrNull(f.Window),
		Role:      doc.OrNull(f.Role),
		Roles:     doc.OrEmpty(f.Roles),
		JudgedBy:  doc.OrNull(f.JudgedBy),
		Outcome:   doc.OrNull(f.Response),
	}
}

type defectJSON struct {
	ID      string          `json:"id"`
	Kind    string          `json:"kind"`
	Path    string          `json:"path"`
	Paths   []string        `json:"paths"`
	Routine bool            `json:"routine"`
	Status  judgment.Status `json:"status"`
	Text    string          `json:"text"`
	By      *string         `json:"window"`
	Victim  *string         `json:"victim"`
	Time    *string         `json:"time"`
}

func newDefectJSON(p *profile.Profile, d profile.Defect) defectJSON {
	return defectJSON{
		ID:      d.ID,
		Kind:    string(d.Kind),
		Path:    d.Path,
		Paths:   doc.OrEmpty(d.Paths),
		Routine: d.Routine,
		Status:  d.Status,
		Text:    DescribeDefect(p, d, time.UTC),
		By:      doc.OrNull(d.By),
		Victim:  doc.OrNull(d.Victim),
		Time:    doc.TimeOrNull(d.Time),
	}
}

type violationJSON struct {
	Role  string   `json:"role"`
	Tool  string   `json:"tool"`
	Paths []string `json:"paths"`
}

func newViolationJSON(v profile.Violation) violationJSON {
	return violationJSON{Role: v.Role, Tool: v.Tool, Paths: v.Paths}
}
