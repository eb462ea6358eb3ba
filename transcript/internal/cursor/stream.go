package cursor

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

type stream struct {
	run   *build.Run
	model string
	// Of the invocation being read; a log may hold several.
	requests map[string]int // by model call id; the final message has none
	start    transcript.Time

	ended  map[string]bool // ids of the tool calls and results so far
	worked transcript.Time
	// Whether any invocation so far ended with its usage, and any without.
	metered, unmetered bool
}

// ReadStream reads the output of "cursor-agent -p" in the json or stream-json format.
func ReadStream(in build.Input, file build.File) (*transcript.Run, error) {
	s := stream{run: build.New(transcript.Cursor, in), requests: map[string]int{}, ended: map[string]bool{}}
	s.run.Session, s.run.Headless = file.Session, true
	if err := s.run.Scan(file.Path, s.event); err != nil {
		return nil, err
	}
	if s.metered && (s.unmetered || len(s.requests) > 0) {
		s.run.Main.Coverage = transcript.Partial
		s.run.Warn("no-usage", "One invocation in the log ended without its usage, so the run's tokens are a floor.")
	}
	s.run.Warn("cursor-stream", "Cursor gives usage only for the whole run, and no model that can be priced. "+
		"Window sizes are estimated from text and are floors.")
	if len(s.run.Windows()) > 1 {
		s.run.Warn("children-left-out", "It is not known whether Cursor's usage includes subagents. "+
			"The run's tokens may be incomplete, and show no saving.")
	}
	return s.run.Finish(), nil
}

func (s *stream) event(event *fastjson.Value) {
	w := s.run.Main
	s.start = cmp.Or(s.start, transcript.Time(jsonl.Count(event, "timestamp_ms")))
	text, _ := jsonl.Content(event.Get("message", "content"))
	switch jsonl.String(event, "type") {
	case "system":
		if jsonl.Is(event, "init", "subtype") {
			s.unmetered, s.start = s.unmetered || len(s.requests) > 0, 0 // a failed invocation prints no result
			clear(s.requests)
			s.run.NoteSession(jsonl.String(event, "session_id"))
		}
		w.SetDir(event.GetStringBytes("cwd"))
		s.model = cmp.Or(jsonl.String(event, "model"), s.model)
	case "user":
		w.Prompt(text, false, 0)
	case "assistant":
		// With partial output the text also comes in fragments, which have a time and no id.
		if jsonl.Has(event, "model_call_id") || !jsonl.Has(event, "timestamp_ms") {
			w.Say(s.request(event), text)
		}
	case "tool_call":
		id := jsonl.String(event, "call_id")
		if id != "" && s.ended[id] {
			return
		}
		if request := s.request(event); jsonl.Is(event, "completed", "subtype") {
			s.ended[id] = true
			jsonl.Fields(event, func(key []byte, v *fastjson.Value) {
				if kind, ok := strings.CutSuffix(string(key), "ToolCall"); ok && kind != "" {
					s.toolCall(request, id, strings.ToUpper(kind[:1])+kind[1:], v)
				}
			}, "tool_call")
		}
	case "result":
		s.result(event)
	}
}

func (s *stream) request(event *fastjson.Value) int {
	w, id := s.run.Main, jsonl.String(event, "model_call_id")
	request, ok := s.requests[id]
	if !ok {
		key := build.Key(s.run.Session+id, int64(s.start), int64(len(w.Requests)))
		request = w.Begin(transcript.Request{Key: key, Model: s.model, Meter: transcript.Unmetered})
		s.requests[id], w.Requests[request].Time = request, s.start
	}
	return request
}

func (s *stream) toolCall(request int, id, tool string, v *fastjson.Value) {
	w, args := s.run.Main, v.Get("args")
	call := toolCall(tool, args)
	call.ID = id
	body, result := v.Get("result", "success"), build.Result{CallID: id, Outcome: transcript.Done}
	if body == nil {
		body, result.Outcome = v.Get("result", "failure"), transcript.Failed
	}
	switch tool {
	case "Task":
		for _, step := range body.GetArray("conversationSteps") {
			if text := step.GetStringBytes("assistantMessage", "text"); text != nil {
				result.Text = text
			}
		}
		if result.Outcome == transcript.Done {
			call.Agents = []string{s.addChild(id, args.Get("subagentType"), string(result.Text))}
		}
	case "Read":
		result.Text = body.GetStringBytes("content")
		if !jsonl.Has(args, "offset") && !jsonl.Has(args, "limit") && !body.GetBool("exceededLimit") {
			call.Effects[0].View = &transcript.View{Layout: transcript.Plain, Whole: true}
		}
	case "Shell":
		result.Text = slices.Concat(body.GetStringBytes("stdout"), body.GetStringBytes("stderr"))
	case "Edit":
		result.Text = body.GetStringBytes("message")
	case "Glob":
		result.Text = jsonl.AppendText(nil, body.Get("files"))
	default:
		result.Opaque = dropMedia(body)
		result.Text = jsonl.AppendText(nil, body)
	}
	w.Call(request, call, jsonl.AppendText(nil, args), 0)
	w.Result(result)
}

// dropMedia removes the base64 of pictures and the like from a result, and
// reports whether there was any.
func dropMedia(v *fastjson.Value) (found bool) {
	if found = v.Exists("mimeType") && v.Exists("data"); found {
		v.Del("data")
	}
	for _, element := range v.GetArray() {
		found = dropMedia(element) || found
	}
	jsonl.Fields(v, func(_ []byte, member *fastjson.Value) { found = dropMedia(member) || found })
	return found
}

func (s *stream) addChild(call string, role *fastjson.Value, report string) string {
	child := s.run.Window("task-"+strconv.FormatUint(build.Key(call), 16), transcript.Subagent)
	child.Coverage, child.CallID = transcript.Missing, call
	jsonl.Fields(role, func(key []byte, v *fastjson.Value) { child.Role = cmp.Or(jsonl.String(v, "name"), string(key)) })
	child.Report(report, s.start)
	return child.ID
}

func (s *stream) result(event *fastjson.Value) {
	w, id := s.run.Main, jsonl.String(event, "request_id")
	if id != "" && s.ended[id] {
		return
	}
	s.ended[id] = true
	if len(s.requests) == 0 {
		w.Report(jsonl.String(event, "result"), s.start)
	}
	v := event.Get("usage")
	lump := transcript.Request{Key: build.Key(s.run.Session + id), Time: s.start, Model: s.model, Meter: transcript.Lump, Calls: len(s.requests)}
	lump.Usage = transcript.Usage{
		Input: jsonl.Count(v, "inputTokens"), Write: jsonl.Count(v, "cacheWriteTokens"),
		Read: jsonl.Count(v, "cacheReadTokens"), Output: jsonl.Count(v, "outputTokens"),
	}
	duration := transcript.Time(jsonl.Count(event, "duration_ms"))
	if id == "" {
		lump.Key = build.Key(s.run.Session, int64(duration), lump.Prompt(), lump.Output)
	}
	if lump.Usage == (transcript.Usage{}) {
		s.unmetered = true
	} else {
		s.metered = true
		w.Begin(lump)
	}
	if duration > 0 {
		w.AddSpan(cmp.Or(s.start, s.worked), duration)
	}
	s.worked, s.start = s.worked+duration, 0
	clear(s.requests)
}
