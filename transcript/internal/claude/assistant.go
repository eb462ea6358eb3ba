package claude

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// assistant reads one line of a response and returns its request. before is
// the request that the line's chain continues from.
func (r *reader) assistant(w *build.Window, record *fastjson.Value, before int, copied bool) (place, bool) {
	message := record.Get("message")
	if message == nil || jsonl.Is(message, "<synthetic>", "model") {
		return place{}, false // a local notice
	}
	id := jsonl.String(message, "id")
	if id == "" {
		id = cmp.Or(jsonl.String(record, "requestId"), jsonl.String(record, "uuid"))
	}
	usage := message.Get("usage")
	request := readRequest(id, usage)
	request.Time, request.Model = jsonl.Time(record, "timestamp"), r.run.Intern(message.GetStringBytes("model"))
	if request.Meter == transcript.Final && !jsonl.Has(message, "stop_reason") {
		request.Meter = transcript.Open
	}
	at, known := r.requests[request.Key]
	switch {
	case known:
		raise(&at.window.Requests[at.request], request)
	case copied && request.Meter == transcript.Unmetered:
		return place{}, false
	case completes(w, id, usage, request):
		at = r.complete(w, request)
	default:
		at = r.begin(w, record, request, before)
	}
	r.advisors(at, id, usage, request.Time)
	if at.window == w && !copied {
		r.blocks(w, at.request, message.Get("content"), request.Time)
		w.Touch(request.Time)
	}
	return at, true
}

// completes reports whether a line has the whole usage of the window's last
// response, whose first lines had none (behind a gateway) or only that of its
// first pass (around an advisor).
func completes(w *build.Window, id string, usage *fastjson.Value, line transcript.Request) bool {
	if len(w.Requests) == 0 {
		return false
	}
	last := &w.Requests[len(w.Requests)-1]
	if last.Meter == transcript.Unmetered {
		prompted := slices.ContainsFunc(w.Pending, func(item transcript.Item) bool { return item.Kind == transcript.Prompt })
		return !prompted && last.Key == requestKey(id, transcript.Usage{})
	}
	return line.Context > 0 && last.Key == requestKey(id, readUsage(usage.Get("iterations", "0")))
}

// complete gives the window's last request the usage of a line.
func (r *reader) complete(w *build.Window, line transcript.Request) place {
	at := place{w, len(w.Requests) - 1}
	last := &w.Requests[at.request]
	if last.Meter == transcript.Unmetered {
		delete(r.requests, last.Key) // a relay's next response may have the same id
	}
	last.Key, last.Usage, last.Meter = line.Key, line.Usage, line.Meter
	raise(last, line)
	r.requests[line.Key] = at
	return at
}

func (r *reader) begin(w *build.Window, record *fastjson.Value, request transcript.Request, before int) place {
	if last := len(w.Requests) - 1; last >= 0 && w.NextBreak == "" && before != last && before != unknownRequest {
		// Version 1.0 can hang a record off the root without rewinding; the cache shows it.
		previous := w.Requests[last].Usage
		if before != noRequest || request.Read < previous.Prompt()-previous.Input || request.Read == 0 {
			w.NextBreak = transcript.Rewind
		}
	}
	if w == r.run.Main {
		r.origins = append(r.origins, origin{r.run.Intern(record.GetStringBytes("requestSessionId")), r.userSession})
		if effort := record.GetStringBytes("effort"); effort != nil {
			r.run.Effort = r.run.Intern(effort)
		}
	}
	at := place{w, w.Begin(request)}
	r.requests[request.Key] = at
	return at
}

// requestKey includes the input counts because some relays give every response the same id.
func requestKey(id string, usage transcript.Usage) uint64 {
	return build.Key(id, usage.Input, usage.Write+usage.Write1h, usage.Read)
}

// request reads a usage object.
func readRequest(id string, v *fastjson.Value) transcript.Request {
	usage := readUsage(v)
	request := transcript.Request{
		Key: requestKey(id, usage), Usage: usage, Meter: transcript.Final,
		Thinking: jsonl.Count(v, "output_tokens_details", "thinking_tokens"),
		Searches: jsonl.Count(v, "server_tool_use", "web_search_requests"),
		US:       jsonl.Is(v, "us", "inference_geo"),
	}
	if usage == (transcript.Usage{}) {
		request.Meter = transcript.Unmetered
	}
	if jsonl.Is(v, "batch", "service_tier") {
		request.Speed = transcript.Batch
	} else if jsonl.Is(v, "fast", "speed") {
		request.Speed = transcript.Fast
	}
	if passes := v.GetArray("iterations"); len(passes) > 1 {
		for _, pass := range passes {
			if jsonl.Is(pass, "message", "type") {
				request.Context = readUsage(pass).Prompt()
			}
		}
	}
	return request
}

func readUsage(v *fastjson.Value) transcript.Usage {
	written := jsonl.Count(v, "cache_creation_input_tokens")
	hour := min(jsonl.Count(v, "cache_creation", "ephemeral_1h_input_tokens"), written)
	return transcript.Usage{
		Input: jsonl.Count(v, "input_tokens"), Write: written - hour, Write1h: hour,
		Read: jsonl.Count(v, "cache_read_input_tokens"), Output: jsonl.Count(v, "output_tokens"),
	}
}

// raise folds a later line of a response into its request.
func raise(request *transcript.Request, line transcript.Request) {
	request.Output, request.Thinking = max(request.Output, line.Output), max(request.Thinking, line.Thinking)
	request.Searches, request.Context = max(request.Searches, line.Searches), cmp.Or(line.Context, request.Context)
	request.Speed, request.US = cmp.Or(line.Speed, request.Speed), line.US || request.US
	if line.Meter == transcript.Final || request.Meter == transcript.Unmetered {
		request.Meter = line.Meter
	}
}

// advisors adds the passes of another model, which lie outside a response's own usage.
func (r *reader) advisors(response place, id string, usage *fastjson.Value, at transcript.Time) {
	for i, pass := range usage.GetArray("iterations") {
		if jsonl.Is(pass, "advisor_message", "type") {
			request := readRequest(id+" advisor "+strconv.Itoa(i), pass)
			request.Time, request.Model = at, jsonl.String(pass, "model")
			r.advised[r.sideRequest("advisor", request)] = response
		}
	}
}

// sideRequest adds a request that continues no conversation.
func (r *reader) sideRequest(role string, request transcript.Request) place {
	if at, known := r.requests[request.Key]; known {
		raise(&at.window.Requests[at.request], request)
		return at
	}
	w := r.run.SideWindow(role)
	w.NextBreak = transcript.Rewind
	at := place{w, w.Begin(request)}
	r.requests[request.Key] = at
	return at
}

func (r *reader) blocks(w *build.Window, request int, content *fastjson.Value, at transcript.Time) {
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
