package store

import (
	"encoding/json"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// A detail is the JSON object in the column ledgers.detail. Its fields are those of ledger.Ledger.
type detail struct {
	Reader     int                   `json:"reader"`
	Bytes      int64                 `json:"bytes"`
	Version    string                `json:"version,omitempty"`
	Effort     string                `json:"effort,omitempty"`
	Commit     string                `json:"commit,omitempty"`
	Repository string                `json:"repository,omitempty"`
	Branches   []transcript.Branch   `json:"branches,omitempty"`
	Payments   []transcript.Payment  `json:"payments,omitempty"`
	Limits     []transcript.Limit    `json:"limits,omitempty"`
	Skills     []string              `json:"skills,omitempty"`
	Headless   bool                  `json:"headless,omitempty"`
	Totalled   bool                  `json:"totalled,omitempty"`
	Redacted   bool                  `json:"redacted,omitempty"`
	ClientUSD  *float64              `json:"client_usd,omitempty"`
	Windows    []storedWindow        `json:"windows"`
	Snapshots  []transcript.Snapshot `json:"snapshots,omitempty"`
	Warnings   []transcript.Warning  `json:"warnings,omitempty"`
	Findings   []finding.Finding     `json:"findings,omitempty"`
	ClearTurns []int                 `json:"clear_turns,omitempty"`
	Defects    []defect.Defect       `json:"defects,omitempty"`
	Trial      ledger.Trial          `json:"trial,omitzero"`
}

// A storedWindow is a transcript.Window without its requests and spans.
type storedWindow struct {
	ID         string              `json:"id"`
	Parent     string              `json:"parent,omitempty"`
	Kind       transcript.Kind     `json:"kind"`
	Role       string              `json:"role"`
	Coverage   transcript.Coverage `json:"coverage"`
	CallID     string              `json:"call_id,omitempty"`
	Turn       int                 `json:"turn"`
	ReadOnly   bool                `json:"read_only,omitempty"`
	LastPrompt int64               `json:"last_prompt,omitempty"`
	Inherits   bool                `json:"inherits,omitempty"`
	Limit      int64               `json:"limit,omitempty"`
	CompactsAt int64               `json:"compacts_at,omitempty"`
	NextBreak  transcript.Break    `json:"next_break,omitempty"`
	Preamble   []transcript.Entry  `json:"preamble,omitempty"`
	LastUsage  transcript.Usage    `json:"last_usage,omitzero"`
	Ending     transcript.Ending   `json:"ending,omitempty"`
	ReportSize int                 `json:"report_size,omitempty"`
	AskedModel string              `json:"asked_model,omitempty"`
	Waits      []storedWait        `json:"waits,omitempty"`
}

// A storedWait is a transcript.Wait. Unlike spans, a window has few of them.
type storedWait struct {
	Start transcript.Time `json:"start"`
	End   transcript.Time `json:"end"`
	Turn  int             `json:"turn"`
	Asked bool            `json:"asked,omitempty"`
}

func encodeWaits(waits []transcript.Wait) (stored []storedWait) {
	for _, w := range waits {
		stored = append(stored, storedWait{Start: w.Start, End: w.End, Turn: w.Turn, Asked: w.Asked})
	}
	return stored
}

func decodeWaits(stored []storedWait) (waits []transcript.Wait) {
	for _, w := range stored {
		span := transcript.Span{Start: w.Start, End: w.End, Turn: w.Turn}
		waits = append(waits, transcript.Wait{Span: span, Asked: w.Asked})
	}
	return waits
}

func encodeDetail(l *ledger.Ledger) ([]byte, error) {
	d := detail{
		Reader:     l.Reader,
		Bytes:      l.Bytes,
		Version:    l.Version,
		Effort:     l.Effort,
		Commit:     l.Commit,
		Repository: l.Repository,
		Branches:   l.Branches,
		Skills:     l.Skills,
		Payments:   l.Payments,
		Limits:     l.Limits,
		Headless:   l.Headless,
		Totalled:   l.Totalled,
		Redacted:   l.Redacted,
		ClientUSD:  l.ClientUSD,
		Snapshots:  l.Snapshots,
		Warnings:   l.Warnings,
		Findings:   l.Findings,
		ClearTurns: l.ClearTurns,
		Defects:    l.Defects,
		Trial:      l.Trial,
	}
	for _, w := range l.Windows {
		d.Windows = append(d.Windows, storedWindow{
			ID:         w.ID,
			Parent:     w.Parent,
			Kind:       w.Kind,
			Role:       w.Role,
			Coverage:   w.Coverage,
			CallID:     w.CallID,
			Turn:       w.Turn,
			ReadOnly:   w.ReadOnly,
			LastPrompt: w.LastPrompt,
			Inherits:   w.Inherits,
			Limit:      w.Limit,
			CompactsAt: w.CompactsAt,
			NextBreak:  w.NextBreak,
			Preamble:   w.Preamble,
			LastUsage:  w.LastUsage,
			Ending:     w.Ending,
			ReportSize: w.ReportSize,
			AskedModel: w.AskedModel,
			Waits:      encodeWaits(w.Waits),
		})
	}
	return json.Marshal(d)
}

// decodeDetail sets the fields of l that encodeDetail stored.
func decodeDetail(l *ledger.Ledger, text []byte) error {
	var d detail
	if err := json.Unmarshal(text, &d); err != nil {
		return err
	}
	l.Reader = d.Reader
	l.Bytes = d.Bytes
	l.Version = d.Version
	l.Effort = d.Effort
	l.Commit = d.Commit
	l.Repository = d.Repository
	l.Branches = d.Branches
	l.Skills = d.Skills
	l.Payments = d.Payments
	l.Limits = d.Limits
	l.Headless = d.Headless
	l.Totalled = d.Totalled
	l.Redacted = d.Redacted
	l.ClientUSD = d.ClientUSD
	l.Snapshots = d.Snapshots
	l.Warnings = d.Warnings
	l.Findings = d.Findings
	l.ClearTurns = d.ClearTurns
	l.Defects = d.Defects
	l.Trial = d.Trial
	for _, w := range d.Windows {
		l.Windows = append(l.Windows, transcript.Window{
			ID:       w.ID,
			Parent:   w.Parent,
			Kind:     w.Kind,
			Role:     w.Role,
			Coverage: w.Coverage,
			Delegation: transcript.Delegation{
				CallID:     w.CallID,
				Turn:       w.Turn,
				ReadOnly:   w.ReadOnly,
				LastPrompt: w.LastPrompt,
				Ending:     w.Ending,
				ReportSize: w.ReportSize,
				AskedModel: w.AskedModel,
				LastUsage:  w.LastUsage,
			},
			CompactsAt: w.CompactsAt,
			NextBreak:  w.NextBreak,
			Preamble:   w.Preamble,
			Waits:      decodeWaits(w.Waits),
			Inherits:   w.Inherits,
			Limit:      w.Limit,
		})
	}
	return nil
}
