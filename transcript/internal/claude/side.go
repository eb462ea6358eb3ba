package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// sideRole returns what the client itself started an agent for, which the
// agent's id tells. It is "" for a delegation.
func sideRole(id string) string {
	switch {
	case strings.HasPrefix(id, "acompact"):
		return build.CompactionRole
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

// otherPasses adds the requests that are listed among a response's passes, but are
// no part of it: those of an advisor, and the attempts before a fallback.
//
//	"iterations":[{"type":"message",…},{"type":"advisor_message","model":"…",…},{"type":"message",…}]
//	"iterations":[{"type":"message","model":"…",…},{"type":"fallback_message","model":"…",…}]
func (r *reader) otherPasses(response place, id string, usage *fastjson.Value, at transcript.Time) {
	fallback := lastFallback(usage)
	for i, pass := range usage.GetArray("iterations") {
		var role string
		switch {
		case jsonl.Is(pass, "advisor_message", "type"):
			role = "advisor"
		case i >= fallback:
			continue
		case jsonl.Count(pass, "output_tokens") == 0:
			r.run.Warn("declined-attempt", "A model declined a request before any output, and another answered it. "+
				"Such an attempt is usually not billed, and is left out.")
			continue
		default:
			role = "declined attempt"
		}
		request := readRequest(id+" "+role+" "+strconv.Itoa(i), pass)
		request.Time = at
		request.Model = jsonl.String(pass, "model")
		r.advised[r.sideRequest(role, request)] = response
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
			role = build.CompactionRole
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
	w := r.run.SideWindow(build.CompactionRole)
	unlogged := len(own) - len(w.Requests)
	if unlogged <= 0 {
		return
	}
	w.Coverage = transcript.Partial
	if len(w.Requests) == 0 {
		w.Coverage = transcript.Missing
	}
	r.run.Warn("compaction-unlogged", "This client version does not log the request behind a compaction, "+
		"and the run has %d of them. Its cost is a lower bound.", unlogged)
}
