package codex

import (
	"cmp"
	"strconv"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// A counter follows a thread's running total, to tell new requests from repeats.
type counter struct {
	total    transcript.Usage
	recorded bool  // a usage record has appeared since the total last changed
	counted  int64 // requests taken from the counter
}

func readUsage(v *fastjson.Value) transcript.Usage {
	read, written := jsonl.Count(v, "cached_input_tokens"), jsonl.Count(v, "cache_write_input_tokens")
	return transcript.Usage{
		Input: max(jsonl.Count(v, "input_tokens")-read-written, 0), Write: written, Read: read, Output: jsonl.Count(v, "output_tokens"),
	}
}

func (t *thread) tokenCount(info *fastjson.Value, at transcript.Time) {
	total, last := readUsage(info.Get("total_token_usage")), readUsage(info.Get("last_token_usage"))
	stale := total.Prompt()+total.Output < t.total.Prompt()+t.total.Output && total != last // a fall to last is a restart
	if !jsonl.Has(info, "total_token_usage") || total == t.total || stale {
		return
	}
	echo := t.recorded
	t.total, t.recorded = total, false
	t.w.Limit = cmp.Or(jsonl.Count(info, "model_context_window"), t.w.Limit)
	if !echo && !t.inherited && last != (transcript.Usage{}) {
		t.counted++
		t.meter(build.Key(t.id, t.counted, last.Prompt(), last.Output), "", info.Get("last_token_usage"), at)
	}
}

func (t *thread) usageRecord(record *fastjson.Value, at transcript.Time) {
	if !jsonl.Has(record, "usage") {
		return // the counter may still give it
	}
	id := cmp.Or(jsonl.String(record, "response_id"), "line "+strconv.FormatInt(t.line, 10))
	if t.recorded = true; !t.responses[id] {
		t.responses[id] = true
		t.meter(build.Key(t.id+id), t.run.Intern(record.GetStringBytes("model")), record.Get("usage"), at)
	}
}

// meter gives usage to the response whose items came before it.
func (t *thread) meter(key uint64, model string, usage *fastjson.Value, at transcript.Time) {
	request := &t.w.Requests[t.response(at)]
	request.Key, request.Model, request.Meter = key, cmp.Or(model, t.model), transcript.Final
	request.Usage, request.Thinking = readUsage(usage), jsonl.Count(usage, "reasoning_output_tokens")
	t.request = none
}

// response returns the request that the model is answering, and begins it if need be.
func (t *thread) response(at transcript.Time) int {
	if t.request == none {
		t.request = t.w.Begin(transcript.Request{
			Key: build.Key(t.id+" unmetered", t.line), Time: at, Model: t.model, Speed: t.speed, Meter: transcript.Unmetered,
		})
	}
	t.w.Touch(at)
	return t.request
}

// compacted starts a new segment. The request that wrote the summary is the
// last one, if the marker names it or if a record gave it and the counter did not.
func (t *thread) compacted(payload *fastjson.Value) {
	w, side := t.w, t.run.SideWindow("compaction")
	last, named := len(w.Requests)-1, build.Key(t.id+jsonl.String(payload, "compaction_response_id"))
	if last >= 0 && (w.Requests[last].Key == named || t.recorded && len(w.Requests[last].Reply) == 0) {
		side.NextBreak = transcript.Rewind
		side.Begin(w.Requests[last])
		w.Drop()
	} else {
		side.Coverage = transcript.Partial
		t.run.Warn("compaction-unlogged", "This client version does not log the request behind a compaction. The run's cost is a floor.")
	}
	t.request, w.NextBreak, w.Pending = none, transcript.Compaction, nil
	w.Arrive(transcript.Item{Kind: transcript.Summary}, payload.GetStringBytes("message"))
}

// uuidTime returns the time at the front of a version 7 UUID, or 0.
func uuidTime(id string) transcript.Time {
	if len(id) < 15 || id[14] != '7' {
		return 0
	}
	ms, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return transcript.Time(max(ms, 0))
}
