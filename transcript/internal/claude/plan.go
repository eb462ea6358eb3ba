package claude

import (
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// route reads with what the next requests are paid. The record repeats, and has no time.
//
//	{"type":"api-request-route","credential":"login"}
func (r *reader) route(w *build.Window, record *fastjson.Value) {
	switch jsonl.String(record, "credential") {
	case "login":
		r.run.Pay(transcript.OnPlan, "", w.LastTime()+1)
	case "key":
		r.run.Pay(transcript.OnAPI, "", w.LastTime()+1)
	}
}

// noteLimit reads the state of a plan's limit, which a transcript has only when it stops the work.
//
//	{"status":"rejected","rateLimitType":"five_hour","resetsAt":1796652000}
func noteLimit(run *build.Draft, state *fastjson.Value, at transcript.Time) {
	limit := transcript.Limit{Name: jsonl.String(state, "rateLimitType"), Resets: transcript.Time(1000 * jsonl.Count(state, "resetsAt"))}
	for length, minutes := range map[string]int{"five_hour": 5 * 60, "seven_day": 7 * 24 * 60} {
		if rest, isOfLength := strings.CutPrefix(limit.Name, length); isOfLength {
			limit.Minutes = minutes
			limit.Name = strings.TrimPrefix(rest, "_") // as in seven_day_opus
		}
	}
	if jsonl.Has(state, "utilization") {
		limit.Percent = new(100 * state.GetFloat64("utilization"))
	}
	if jsonl.Is(state, "rejected", "status") {
		limit.Stopped = at
	}
	if limit.Stopped != 0 || limit.Percent != nil && limit.Resets != 0 {
		run.NoteLimit(limit)
	}
}
