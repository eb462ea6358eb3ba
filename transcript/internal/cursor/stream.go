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

// isStreamEvent reports whether a record is an event of Cursor's stream. Claude
// Code's has events of the same types, which are told by fields that only it has.
func isStreamEvent(record *fastjson.Value) bool {
	switch jsonl.String(record, "type") {
	case "system":
		return jsonl.Is(record, "init", "subtype") && !record.Exists("tools")
	case "tool_call", "thinking":
		return true
	case "result":
		return jsonl.Has(record, "duration_ms") && !record.Exists("total_cost_usd") && !record.Exists("num_turns")
	}
	return false
}

// A stream reads the output of Cursor's command line. One log may hold several
// invocations, each from an init event to a result event.
type stream struct {
	run   *build.Draft
	model string

	// The invocation being read.
	requests map[string]int // their indexes by model call id; the final message has none
	start    transcript.Time
	now      transcript.Time // of the latest event that gave a time

	// All invocations so far.
	ended         map[string]bool // ids of tool calls and results, so that a repeat counts once
	worked        transcript.Time // the sum of their durations
	someMetered   bool            // one ended with its usage
	someUnmetered bool            // one ended without
}

// readStream reads the output of "cursor-agent -p" in the json or stream-json format.
func readStream(in build.Input, file build.File) (*transcript.Run, error) {
	s := stream{run: build.New(transcript.Cursor, in), requests: map[string]int{}, ended: map[string]bool{}}
	s.run.Session = file.Session
	s.run.Headless = true
	if err := s.run.Scan(file.Path, s.event); err != nil {
		return nil, err
	}
	s.abandonInvocation()
	if s.someMetered && s.someUnmetered {
		s.run.Main.Coverage = transcript.Partial
		s.run.Warn("no-usage", "One invocation in the log ended without its usage, so the run's tokens are a lower bound.")
	}
	s.run.Warn("cursor-stream", "Cursor gives usage only for the whole run, and may name no model. "+
		"Window sizes are estimated from text and are lower bounds.")
	if len(s.run.Windows()) > 1 {
		s.run.Warn("children-left-out", "Cursor's usage appears to leave out subagents. "+
			"The run's tokens are a lower bound, and show no saving.")
	}
	return s.run.Finish(), nil
}

// abandonInvocation ends the invocation being read, if there is one, without its
// usage. One that fails prints no result.
func (s *stream) abandonInvocation() {
	if len(s.requests) > 0 {
		s.someUnmetered = true
	}
	s.resetInvocation()
}

func (s *stream) resetInvocation() {
	s.start = 0
	clear(s.requests)
}

func (s *stream) event(event *fastjson.Value) {
	w := s.run.Main
	s.start = cmp.Or(s.start, jsonl.Millis(event, "timestamp_ms"))
	s.now = cmp.Or(jsonl.Millis(event, "timestamp_ms"), s.now)
	text, _ := jsonl.Content(event.Get("message", "content"))
	switch jsonl.String(event, "type") {
	case "system":
		if jsonl.Is(event, "init", "subtype") {
			s.abandonInvocation()
			s.run.NoteSession(jsonl.String(event, "session_id"))
		}
		w.SetDir(event.GetStringBytes("cwd"))
		s.model = cmp.Or(jsonl.String(event, "model"), s.model)
	case "user":
		w.Prompt(text, false, 0)
	case "assistant":
		// With partial output the text comes twice: in fragments, and then whole.
		isFragment := jsonl.Has(event, "timestamp_ms") && !jsonl.Has(event, "model_call_id")
		if !isFragment {
			w.Say(s.request(event), text)
		}
	case "connection", "retry":
		if len(s.requests) > 0 {
			w.Coverage = transcript.Partial
			s.run.Warn("cursor-reconnected", "Cursor reconnected during the run, and its usage covers only "+
				"the calls after that. The run's tokens are a lower bound.")
		}
	case "tool_call":
		s.toolEvent(event)
	case "result":
		s.result(event)
	}
}

// request returns the index of the request that an event is part of, and adds
// that request if it is new.
func (s *stream) request(event *fastjson.Value) int {
	id := jsonl.String(event, "model_call_id")
	if request, ok := s.requests[id]; ok {
		return request
	}
	w := s.run.Main
	key := build.Key(s.run.Session+id, int64(s.start), int64(len(w.Requests)))
	request := w.Begin(transcript.Request{Key: key, Model: s.model, Meter: transcript.Unmetered})
	// Time is set afterwards, so that it opens no span: the result gives the working time.
	w.Requests[request].Time = s.start
	s.requests[id] = request
	return request
}

// toolEvent reads the start or the end of a tool call. The end has all that is
// needed, under a key that names the tool: "readToolCall" is a call of Read.
func (s *stream) toolEvent(event *fastjson.Value) {
	id := jsonl.String(event, "call_id")
	if id != "" && s.ended[id] {
		return
	}
	request := s.request(event)
	if !jsonl.Is(event, "completed", "subtype") {
		return
	}
	s.ended[id] = true
	jsonl.Fields(event, func(key []byte, v *fastjson.Value) {
		if name, ok := strings.CutSuffix(string(key), "ToolCall"); ok && name != "" {
			tool := strings.ToUpper(name[:1]) + name[1:]
			s.addCall(request, id, tool, v)
		}
	}, "tool_call")
}

// addCall adds a completed tool call with its result.
func (s *stream) addCall(request int, id, tool string, v *fastjson.Value) {
	args := v.Get("args")
	call := toolCall(tool, args)
	call.ID = id
	result := build.ToolResult{CallID: id, Status: transcript.Done}
	body := v.Get("result", "success")
	if body == nil {
		body = cmp.Or(v.Get("result", "failure"), v.Get("result", "error"))
		result.Status = transcript.Failed
	}
	switch tool {
	case "Task":
		// What comes back is the subagent's last message.
		for _, step := range body.GetArray("conversationSteps") {
			if text := step.GetStringBytes("assistantMessage", "text"); text != nil {
				result.Text = text
			}
		}
		if result.Status == transcript.Done {
			call.Agents = []string{s.addChild(id, args, body, string(result.Text))}
		}
	case "Read":
		result.Text = body.GetStringBytes("content")
		if !jsonl.Has(args, "offset") && !jsonl.Has(args, "limit") && !body.GetBool("exceededLimit") {
			call.Effects[0].View = &transcript.View{Layout: transcript.Plain, Whole: true}
		}
	case "Shell":
		result.Text = slices.Concat(body.GetStringBytes("stdout"), body.GetStringBytes("stderr"))
		dropBookkeeping(args)
	case "Edit":
		result.Text = slices.Concat(body.GetStringBytes("message"), body.GetStringBytes("modelVisibleError"))
	case "Glob":
		result.Text = jsonl.AppendText(nil, body.Get("files"))
	default:
		result.Opaque = dropMedia(body)
		result.Text = jsonl.AppendText(nil, body)
	}
	s.run.Main.Call(request, call, jsonl.AppendText(nil, args), 0)
	s.run.Main.Result(result)
}

// dropBookkeeping removes from a shell call's arguments what the client added, and the model did not write.
func dropBookkeeping(args *fastjson.Value) {
	var added []string
	jsonl.Fields(args, func(key []byte, _ *fastjson.Value) {
		if name := string(key); name != "command" && name != "description" && name != "workingDirectory" {
			added = append(added, name)
		}
	})
	for _, name := range added {
		args.Del(name)
	}
}

// dropMedia removes the base64 of pictures and the like from a result, and
// reports whether there was any.
func dropMedia(v *fastjson.Value) bool {
	found := v.Exists("mimeType") && v.Exists("data")
	if found {
		v.Del("data")
	}
	for _, element := range v.GetArray() {
		if dropMedia(element) {
			found = true
		}
	}
	jsonl.Fields(v, func(_ []byte, member *fastjson.Value) {
		if dropMedia(member) {
			found = true
		}
	})
	return found
}

// addChild adds a subagent, of which the stream has only the role, the model, the
// time and the report, and returns its id. The role is an object with one key, which is the
// role's name unless its value has a "name".
func (s *stream) addChild(callID string, args, body *fastjson.Value, report string) string {
	child := s.run.Window("task-"+strconv.FormatUint(build.Key(callID), 16), transcript.Subagent)
	child.Coverage = transcript.Missing
	child.CallID = callID
	jsonl.Fields(args.Get("subagentType"), func(key []byte, v *fastjson.Value) {
		child.Role = cmp.Or(jsonl.String(v, "name"), string(key))
	})
	child.AskedModel = jsonl.String(args, "model")
	duration, _ := strconv.ParseInt(jsonl.String(body, "durationMs"), 10, 64) // logged as a string
	if took := transcript.Time(duration); took > 0 && took < s.now {
		child.AddSpan(s.now-took, took)
	}
	child.Assigned(jsonl.String(args, "prompt"), s.start)
	child.Report(report, s.start)
	return child.ID
}

// result reads the event that ends an invocation, with its usage and its duration.
func (s *stream) result(event *fastjson.Value) {
	id := jsonl.String(event, "request_id")
	if id != "" && s.ended[id] {
		return
	}
	s.ended[id] = true
	w := s.run.Main
	if len(s.requests) == 0 { // the json format prints no other event
		w.Report(jsonl.String(event, "result"), s.start)
	}

	counts := event.Get("usage")
	usage := transcript.Usage{
		Input:  jsonl.Count(counts, "inputTokens"),
		Write:  jsonl.Count(counts, "cacheWriteTokens"),
		Read:   jsonl.Count(counts, "cacheReadTokens"),
		Output: jsonl.Count(counts, "outputTokens"),
	}
	duration := transcript.Time(jsonl.Count(event, "duration_ms"))
	key := build.Key(s.run.Session + id)
	if id == "" { // then its figures have to tell it from other invocations
		key = build.Key(s.run.Session, int64(duration), usage.Prompt(), usage.Output)
	}
	if usage == (transcript.Usage{}) {
		s.someUnmetered = true
	} else {
		s.someMetered = true
		w.Begin(transcript.Request{
			Key:   key,
			Time:  s.start,
			Model: s.model,
			Usage: usage,
			Meter: transcript.Lump,
			Calls: len(s.requests),
		})
	}

	if duration > 0 {
		// Invocations without a time are laid end to end.
		w.AddSpan(cmp.Or(s.start, s.worked), duration)
	}
	s.worked += duration
	s.resetInvocation()
}
