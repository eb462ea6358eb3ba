package claude

import (
	"cmp"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// requestKey is the same for every line and every copy of a response. It includes
// the input counts because some gateways give every response the same id.
func requestKey(id string, usage transcript.Usage) uint64 {
	return build.Key(id, usage.Input, usage.Write+usage.Write1h, usage.Read)
}

// readRequest returns what a usage object says of the response with an id.
func readRequest(id string, v *fastjson.Value) transcript.Request {
	usage := readUsage(v)
	request := transcript.Request{
		Key:      requestKey(id, usage),
		Usage:    usage,
		Meter:    transcript.Final,
		Thinking: jsonl.Count(v, "output_tokens_details", "thinking_tokens"),
		Searches: jsonl.Count(v, "server_tool_use", "web_search_requests"),
		US:       jsonl.Is(v, "us", "inference_geo"),
	}
	if usage == (transcript.Usage{}) {
		request.Meter = transcript.Unmetered
	}
	switch {
	case jsonl.Is(v, "batch", "service_tier"):
		request.Speed = transcript.Batch
	case jsonl.Is(v, "fast", "speed"):
		request.Speed = transcript.Fast
	}
	// The counts of a response that took several passes are their sum. Only the
	// last pass gives the size of the window.
	if passes := v.GetArray("iterations"); len(passes) > 1 {
		for _, pass := range passes {
			if jsonl.Is(pass, "message", "type") {
				request.Context = readUsage(pass).Prompt()
			}
		}
	}
	// After a fallback the counts may mix two models. The response is the last attempt.
	if last := lastFallback(v); last >= 0 {
		attempt := v.GetArray("iterations")[last]
		request.Model = jsonl.String(attempt, "model")
		request.Usage = readUsage(attempt)
		request.Context = request.Prompt()
	}
	return request
}

// lastFallback returns the index of the last pass that another model made after
// the first had declined, or -1.
func lastFallback(usage *fastjson.Value) int {
	for i, pass := range slices.Backward(usage.GetArray("iterations")) {
		if jsonl.Is(pass, "fallback_message", "type") {
			return i
		}
	}
	return -1
}

// readUsage reads the token counts of a usage object. The three input counts do
// not overlap, but the writes for an hour are part of all writes.
func readUsage(v *fastjson.Value) transcript.Usage {
	written := jsonl.Count(v, "cache_creation_input_tokens")
	forAnHour := min(jsonl.Count(v, "cache_creation", "ephemeral_1h_input_tokens"), written)
	return transcript.Usage{
		Input:   jsonl.Count(v, "input_tokens"),
		Write:   written - forAnHour,
		Write1h: forAnHour,
		Read:    jsonl.Count(v, "cache_read_input_tokens"),
		Output:  jsonl.Count(v, "output_tokens"),
	}
}

// mergeLine folds a later line of a response into its request. Each line has the
// counts so far, such as 2, 2 and 41, so the largest stands.
func mergeLine(request *transcript.Request, line transcript.Request) {
	if line.Context > 0 && line.Model != "" && line.Model != request.Model {
		// A fallback that only a later line shows.
		request.Model = line.Model
		request.Usage = line.Usage
	}
	request.Output = max(request.Output, line.Output)
	request.Thinking = max(request.Thinking, line.Thinking)
	request.Searches = max(request.Searches, line.Searches)
	request.Context = cmp.Or(line.Context, request.Context)
	request.Speed = cmp.Or(line.Speed, request.Speed)
	request.US = line.US || request.US
	request.MissReason = cmp.Or(request.MissReason, line.MissReason)
	if line.Meter == transcript.Final || request.Meter == transcript.Unmetered {
		request.Meter = line.Meter
	}
}

// subtract returns what is left of total after part, and never less than zero.
// Cache writes are taken together, since a total that does not split them by
// lifetime has them all in Write.
func subtract(total, part transcript.Usage) transcript.Usage {
	written := max(total.Write+total.Write1h-part.Write-part.Write1h, 0)
	forAnHour := min(max(total.Write1h-part.Write1h, 0), written)
	return transcript.Usage{
		Input:   max(total.Input-part.Input, 0),
		Write:   written - forAnHour,
		Write1h: forAnHour,
		Read:    max(total.Read-part.Read, 0),
		Output:  max(total.Output-part.Output, 0),
	}
}
