package codex

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// A counter follows the two forms in which a thread logs its usage, so that each
// request is counted once. A usage record is preferred, but only newer versions
// write them, and one file can span versions.
type counter struct {
	total     transcript.Usage          // the running total of the token_count events
	totals    map[transcript.Usage]bool // every running total so far, in any page of the thread
	counted   int64                     // how many requests were taken from those events
	responses map[string]bool           // ids of the usage records so far
	recorded  bool                      // a usage record has appeared since the total last changed
}

// readUsage reads token counts, of which input_tokens includes the cached ones.
func readUsage(v *fastjson.Value) transcript.Usage {
	read := jsonl.Count(v, "cached_input_tokens")
	written := jsonl.Count(v, "cache_write_input_tokens")
	return transcript.Usage{
		Input:  max(jsonl.Count(v, "input_tokens")-read-written, 0),
		Write:  written,
		Read:   read,
		Output: jsonl.Count(v, "output_tokens"),
	}
}

// tokenCount reads the info of a token_count event, which is null or
//
//	{"total_token_usage":{…},"last_token_usage":{…},"model_context_window":258400}
//
// The total may start at a parent's, so it is not the thread's spend. It serves
// only to show whether the last usage is that of a new request.
func (t *thread) tokenCount(info *fastjson.Value, at transcript.Time) {
	if !jsonl.Has(info, "total_token_usage") {
		return
	}
	total := readUsage(info.Get("total_token_usage"))
	last := readUsage(info.Get("last_token_usage"))
	if total == t.total {
		return // a repeat
	}
	fell := total.Prompt()+total.Output < t.total.Prompt()+t.total.Output
	restarted := total == last
	// A page starts from a total of the one before, and may repeat it.
	opensPage := t.total == transcript.Usage{}
	if t.totals[total] && (opensPage || fell && !restarted) {
		return // an old event, logged again
	}
	t.totals[total] = true
	echoesRecord := t.recorded
	t.total = total
	t.recorded = false
	t.w.Limit = cmp.Or(jsonl.Count(info, "model_context_window"), t.w.Limit)
	if echoesRecord || t.inHistory || last == (transcript.Usage{}) {
		return
	}
	t.counted++
	key := build.Key(t.id+t.page, t.counted, last.Prompt(), last.Output)
	t.endResponse(key, "", info.Get("last_token_usage"), at)
}

// usageRecord reads the payload of a token_usage_record, which is one request:
//
//	{"response_id":"resp_1","model":"…","usage":{…}}
func (t *thread) usageRecord(payload *fastjson.Value, at transcript.Time) {
	if !jsonl.Has(payload, "usage") {
		return // the counter may still give it
	}
	t.recorded = true
	id := cmp.Or(jsonl.String(payload, "response_id"), t.page+"line "+strconv.FormatInt(t.records, 10))
	if t.responses[id] {
		return
	}
	t.responses[id] = true
	model := jsonl.String(payload, "model")
	t.endResponse(build.Key(t.id+id), model, payload.Get("usage"), at)
}

// response returns the request that the model is answering, and begins it if need
// be. A response's items are logged before its usage, so it begins without any.
func (t *thread) response(at transcript.Time) int {
	if t.request == noRequest {
		t.request = t.w.Begin(transcript.Request{
			Key:   build.Key(t.id+t.page+" unmetered", t.records),
			Time:  at,
			Model: t.model,
			Speed: t.speed,
			Meter: transcript.Unmetered,
		})
	}
	return t.request
}

// reply is response for an item that the model wrote at a time.
func (t *thread) reply(at transcript.Time) int {
	request := t.response(at)
	t.w.Replied(at)
	return request
}

// endResponse gives the response that is under way its usage and its lasting key.
// An empty model stands for that of the turn.
func (t *thread) endResponse(key uint64, model string, usage *fastjson.Value, at transcript.Time) {
	i := t.response(at)
	t.w.Touch(at)
	request := &t.w.Requests[i]
	request.Key = key
	request.Model = cmp.Or(model, t.model)
	request.Usage = readUsage(usage)
	request.Thinking = jsonl.Count(usage, "reasoning_output_tokens")
	request.Meter = transcript.Final
	t.request = noRequest
}

// compacted reads the marker of a compaction, after which the window holds a
// summary. The request that wrote the summary moves to a side window.
func (t *thread) compacted(marker *fastjson.Value) {
	w := t.w
	side := t.run.SideWindow(build.CompactionRole)
	if t.lastWroteSummary(marker) {
		side.NextBreak = transcript.Rewind
		side.Begin(w.Requests[len(w.Requests)-1])
		w.Drop()
	} else {
		side.Coverage = transcript.Partial
		t.run.Warn("compaction-unlogged",
			"This client version does not log the request behind a compaction. The run's cost is a lower bound.")
	}
	if last := len(w.Requests) - 1; last >= 0 && slices.ContainsFunc(w.Requests[last].Reply, func(it transcript.Item) bool { return it.Tool != "" }) {
		// A person can ask for one only between turns.
		w.CompactsAt = max(w.CompactsAt, w.Requests[last].Size())
	}
	t.request = noRequest
	w.NextBreak = transcript.Compaction
	w.Pending = nil
	w.Arrive(transcript.Item{Kind: transcript.Summary}, marker.GetStringBytes("message"))
}

// lastWroteSummary reports whether the window's last request is that of a compaction.
func (t *thread) lastWroteSummary(marker *fastjson.Value) bool {
	if len(t.w.Requests) == 0 {
		return false
	}
	last := &t.w.Requests[len(t.w.Requests)-1]
	if last.Key == build.Key(t.id+jsonl.String(marker, "compaction_response_id")) {
		return true
	}
	// Unlike others, such a request has no items, and no token_count follows its record.
	return t.recorded && len(last.Reply) == 0
}
