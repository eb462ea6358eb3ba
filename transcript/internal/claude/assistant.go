package claude

import (
	"cmp"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// assistant reads one line of a response and returns its request, if it has one.
// follows is the request that the line's chain continues from. repeated says
// that a record with the same uuid has been read.
func (r *reader) assistant(w *build.Window, record *fastjson.Value, follows int, repeated bool) (place, bool) {
	message := record.Get("message")
	if message == nil || jsonl.Is(message, "<synthetic>", "model") {
		if record.GetBool("isApiErrorMessage") && w.Kind.Delegated() {
			w.Ending = transcript.APIError
		}
		noteLimit(r.run, record.Get("quotaLimits"), jsonl.Time(record, "timestamp"))
		return place{}, false // a notice from the client, which no model wrote
	}
	id := jsonl.String(message, "id")
	if id == "" {
		id = cmp.Or(jsonl.String(record, "requestId"), jsonl.String(record, "uuid"))
	}
	usage := message.Get("usage")
	line := readRequest(id, usage)
	line.Time = jsonl.Time(record, "timestamp")
	line.Model = cmp.Or(line.Model, jsonl.String(message, "model"))
	line.MissReason = jsonl.String(message, "diagnostics", "cache_miss_reason", "type")
	if line.Meter == transcript.Final && !jsonl.Has(message, "stop_reason") {
		line.Meter = transcript.Open // its output count may be a placeholder
	}

	response, known := r.requests[line.Key]
	switch {
	case known:
		mergeLine(&response.window.Requests[response.request], line)
	case repeated && line.Meter == transcript.Unmetered:
		return place{}, false
	case completesLast(w, id, usage, line):
		response = r.completeLast(w, line)
	default:
		response = r.beginResponse(w, record, line, follows)
	}
	r.otherPasses(response, id, usage, line.Time)
	if response.window == w && !repeated {
		w.Replied(line.Time)
		r.replyBlocks(w, response.request, message.Get("content"), line.Time)
	}
	return response, true
}

// completesLast reports whether a line has the whole usage of the window's last
// response. Its key is then new, because the response's first lines had no usage or an
// estimate (behind a gateway), or only that of the first pass (around an advisor).
func completesLast(w *build.Window, id string, usage *fastjson.Value, line transcript.Request) bool {
	if len(w.Requests) == 0 {
		return false
	}
	last := &w.Requests[len(w.Requests)-1]
	if last.Meter == transcript.Unmetered || isEstimate(last) {
		// Some gateways give every response one id, so what has come between tells two apart.
		isNew := slices.ContainsFunc(w.Pending, func(item transcript.Item) bool {
			return item.Kind == transcript.Prompt || item.Kind == transcript.Result && last.Meter != transcript.Unmetered && line.Meter != transcript.Final
		})
		return !isNew && last.Key == requestKey(id, last.Usage)
	}
	hasSeveralPasses := line.Context > 0
	return hasSeveralPasses && last.Key == requestKey(id, readUsage(usage.Get("iterations", "0")))
}

// isEstimate reports whether a request has only a count of its whole prompt, as a gateway makes one before the answer.
func isEstimate(r *transcript.Request) bool {
	return r.Meter == transcript.Open && r.Input == r.Prompt() && r.Output <= 1
}

// completeLast gives the window's last request the usage of a line.
func (r *reader) completeLast(w *build.Window, line transcript.Request) place {
	response := place{window: w, request: len(w.Requests) - 1}
	last := &w.Requests[response.request]
	if last.Meter == transcript.Unmetered || isEstimate(last) {
		delete(r.requests, last.Key) // a gateway's next response may have the same id
	}
	last.Key = line.Key
	last.Model = line.Model
	last.Usage = line.Usage
	last.Meter = line.Meter
	mergeLine(last, line)
	r.requests[line.Key] = response
	return response
}

// beginResponse adds the request of a response's first line.
func (r *reader) beginResponse(w *build.Window, record *fastjson.Value, line transcript.Request, follows int) place {
	w.Ending = "" // it has gone on
	if len(w.Requests) == 0 {
		w.Preamble = r.shapeOf(record)
	}
	if w.NextBreak == "" && rewinds(w, line, follows) {
		w.NextBreak = transcript.Rewind
	}
	if w == r.run.Main {
		r.origins = append(r.origins, origin{
			stated:   jsonl.String(record, "requestSessionId"),
			prompted: r.userSession,
		})
		if effort := record.GetStringBytes("effort"); effort != nil {
			r.run.Effort = string(effort)
		}
	}
	return r.addRequest(w, line)
}

// addRequest adds a request to a window, where its key will find it.
func (r *reader) addRequest(w *build.Window, request transcript.Request) place {
	added := place{window: w, request: w.Begin(request)}
	r.requests[request.Key] = added
	return added
}

// rewinds reports whether a new request goes on from an earlier point than the
// window's last request, so that what came between has left the window.
func rewinds(w *build.Window, request transcript.Request, follows int) bool {
	last := len(w.Requests) - 1
	if last < 0 || follows == last || follows == unknownRequest {
		return false
	}
	if follows != noRequest {
		return true
	}
	// Version 1.0 can hang a record off the root without rewinding. The request
	// then reads from the cache all that the last one left there.
	previous := w.Requests[last].Usage
	cached := previous.Prompt() - previous.Input
	return request.Read == 0 || request.Read < cached
}

// replyBlocks reads what the model wrote, which is a string or a list of blocks.
func (r *reader) replyBlocks(w *build.Window, request int, content *fastjson.Value, at transcript.Time) {
	if text := content.GetStringBytes(); len(text) > 0 {
		w.Say(request, text)
	}
	for _, block := range content.GetArray() {
		switch string(block.GetStringBytes("type")) {
		case "text":
			w.Say(request, block.GetStringBytes("text"))
		case "thinking", "redacted_thinking":
			w.Think(request, block.GetStringBytes("thinking"))
		case "tool_use", "server_tool_use":
			r.toolCall(w, request, block, at)
		}
	}
}
