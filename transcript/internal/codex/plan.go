package codex

import (
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// rateLimits reads the account's limits as a token_count event gives them. Either may be the week.
//
//	{"limit_id":"codex","plan_type":"plus","primary":{"used_percent":12.0,"window_minutes":300,"resets_at":1796652000},"secondary":null}
func (t *thread) rateLimits(limits *fastjson.Value) {
	if t.inHistory || limits == nil {
		return // a fork copies its parent's readings
	}
	plan := jsonl.String(limits, "plan_type")
	isOnPlan := plan != ""
	for _, slot := range []string{"primary", "secondary"} {
		resets := jsonl.Count(limits, slot, "resets_at")
		if resets == 0 {
			continue
		}
		isOnPlan = true
		t.run.NoteLimit(transcript.Limit{
			Name:    strings.TrimPrefix(jsonl.String(limits, "limit_id"), "codex"),
			Plan:    plan,
			Minutes: int(jsonl.Count(limits, slot, "window_minutes")),
			Resets:  transcript.Time(1000 * resets),
			Percent: new(limits.GetFloat64(slot, "used_percent")),
		})
	}
	if isOnPlan {
		t.run.Pay(transcript.OnPlan, plan, t.w.LastTime())
	}
}
