package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// compactionRole names the side window of the requests that write summaries.
const compactionRole = "compaction"

// sideRole returns what the client itself started an agent for, which the
// agent's id tells. It is "" for a delegation.
func sideRole(id string) string {
	switch {
	case strings.HasPrefix(id, "acompact"):
		return compactionRole
	case strings.HasPrefix(id, "aaside_question"):
		return "side question"
	case strings.HasPrefix(id, "aprompt_suggestion"):
		return "prompt suggestion"
	}
	return ""
}

// sideRequest adds a request that continues no conversation.
func (r *reader) sideRequest(role string, request transcript.Request) place {
	if known, ok := r.requests[request.Key]; ok {
		mergeLine(&known.window.Requests[known.request], request)
		return known
	}
	w := r.run.SideWindow(role)
	w.NextBreak = transcript.Rewind
	return r.addRequest(w, request)
}

// advisors adds the requests of a second model that a response consulted. They
// are listed among its passes, but are no part of its own counts:
//
//	"iterations":[{"type":"message",…},{"type":"advisor_message","model":"…",…},{"type":"message",…}]
func (r *reader) advisors(response place, id string, usage *fastjson.Value, at transcript.Time) {
	for i, pass := range usage.GetArray("iterations") {
		if !jsonl.Is(pass, "advisor_message", "type") {
			continue
		}
		request := readRequest(id+" advisor "+strconv.Itoa(i), pass)
		request.Time = at
		request.Model = jsonl.String(pass, "model")
		advice := r.sideRequest("advisor", request)
		r.advised[advice] = response
	}
}

// readModelCalls reads calls.jsonl.record, which has the requests that the client
// makes on its own behalf. The model and the usage are in separate records:
//
//	{"attachment":{"sent":{"model":"…"}}}
//	{"attachment":{"came":{"requestId":"…","usage":{…}}}}
func (r *reader) readModelCalls(path string) error {
	var model string
	return r.run.Scan(path, func(record *fastjson.Value) {
		call := record.Get("attachment")
		model = cmp.Or(jsonl.String(call, "sent", "model"), model)
		if !jsonl.Has(call, "came", "usage") {
			return
		}
		id := cmp.Or(jsonl.String(call, "came", "requestId"), jsonl.String(record, "uuid"))
		request := readRequest(id, call.Get("came", "usage"))
		request.Time = jsonl.Time(record, "timestamp")
		request.Model = model
		if request.Meter == transcript.Final && call.GetBool("came", "isAborted") {
			request.Meter = transcript.Open
		}
		role := jsonl.String(call, "source")
		if role == "" || role == "compact" {
			role = compactionRole
		}
		r.sideRequest(role, request)
	})
}

// noteUnloggedCompactions warns if the run has more compactions than requests
// that wrote a summary. Most versions bill such a request without logging it.
func (r *reader) noteUnloggedCompactions() {
	own := slices.DeleteFunc(r.compactions, func(next place) bool {
		return next.request < len(next.window.Requests) && next.window.Inherited(next.request)
	})
	if len(own) == 0 {
		return
	}
	w := r.run.SideWindow(compactionRole)
	unlogged := len(own) - len(w.Requests)
	if unlogged <= 0 {
		return
	}
	w.Coverage = transcript.Partial
	if len(w.Requests) == 0 {
		w.Coverage = transcript.Missing
	}
	r.run.Warn("compaction-unlogged", "This client version does not log the request behind a compaction, "+
		"and the run has %d of them. Its cost is a floor.", unlogged)
}
