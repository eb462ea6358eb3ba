package claude

import (
	"cmp"
	"strconv"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// A stream reads the output of "claude -p". Its events have true input counts
// and placeholder output; only the results have the totals.
type stream struct {
	*reader
	totals     totals
	background map[string]bool // calls whose child reports by a notification
	clock      transcript.Time // of the latest event, if events have times
	worked     transcript.Time // the results' durations so far
}

// ReadStream reads a headless log in the json or stream-json format.
func ReadStream(in build.Input, file build.File) (*transcript.Run, error) {
	s := stream{reader: newReader(in), totals: newTotals(), background: map[string]bool{}}
	s.run.Session, s.run.Headless = file.Session, true
	if err := s.run.Scan(file.Path, s.event); err != nil {
		return nil, err
	}
	s.run.Session = cmp.Or(s.run.Session, s.totals.id)
	s.totals.addLumps(s.run, s.clock)
	if s.run.ClientUSD != nil && *s.run.ClientUSD == 0 && len(s.run.Main.Requests) > 0 && !s.run.Totalled {
		s.run.ClientUSD = nil // an interrupted run reports nothing
	}
	s.linkAgents()
	if len(s.run.Main.Requests) > 0 {
		s.run.Warn("headless-log", "A headless log gives the run's totals, but not each request's output or all of a subagent's "+
			"requests. For exact windows, use the transcript of session %s.", s.run.Session)
	}
	return s.run.Finish(), nil
}

func (s *stream) event(event *fastjson.Value) {
	s.clock = cmp.Or(jsonl.Time(event, "timestamp"), jsonl.Time(event, "written_at"), s.clock)
	switch jsonl.String(event, "type") {
	case "assistant":
		if event.Exists("context_usage") {
			s.snapshot(event.Get("context_usage"), nil)
		}
		s.record(s.window(event), event)
	case "user":
		s.record(s.window(event), event)
	case "stream_event":
		if w, usage := s.window(event), event.Get("event", "usage"); jsonl.Is(event, "message_delta", "event", "type") && len(w.Requests) > 0 {
			if last := &w.Requests[len(w.Requests)-1]; last.Meter == transcript.Open {
				last.Output, last.Meter = max(last.Output, jsonl.Count(usage, "output_tokens")), transcript.Final
			}
		}
	case "system":
		s.systemEvent(event)
	case "result":
		s.result(event)
	}
}

func (s *stream) window(event *fastjson.Value) *build.Window {
	call := jsonl.String(event, "parent_tool_use_id")
	if call == "" {
		return s.run.Main
	}
	w := s.run.Window(call, transcript.Subagent)
	w.Coverage, w.CallID = transcript.Partial, call
	w.SetDir([]byte(s.run.Project))
	return w
}

func (s *stream) systemEvent(event *fastjson.Value) {
	call := jsonl.String(event, "tool_use_id")
	switch jsonl.String(event, "subtype") {
	case "init":
		s.run.Main.SetDir(event.GetStringBytes("cwd"))
		s.totals.model = modelName(event.GetStringBytes("model"))
		s.run.Project, s.run.Version = build.Project(jsonl.String(event, "cwd")), jsonl.String(event, "claude_code_version")
	case "compact_boundary":
		s.window(event).NextBreak = transcript.Compaction
	case "task_started":
		s.background[call] = event.GetBool("is_backgrounded")
	case "task_notification":
		if spawn := s.spawns[call]; spawn != nil {
			spawn.reports = []transcript.Report{{Text: jsonl.String(event, "summary"), Time: s.clock}}
			if s.background[call] {
				item := transcript.Item{Kind: transcript.Notice, Label: "task notification", Agents: []string{call}}
				spawn.window.Arrive(item, event.GetStringBytes("summary"))
			}
		}
	}
}

func (s *stream) result(event *fastjson.Value) {
	main := s.run.Main
	if !s.totals.add(event, s.run) {
		return
	}
	s.run.NoteSession(jsonl.String(event, "session_id"))
	if _, ok := jsonl.Dollars(event, "total_cost_usd"); ok {
		s.run.ClientUSD = new(s.totals.usd())
	}
	if duration := transcript.Time(jsonl.Count(event, "duration_ms")); s.clock > duration {
		main.AddSpan(s.clock-duration, duration)
	} else if duration > 0 {
		main.AddSpan(s.worked, duration)
		s.worked += duration
	}
	if len(main.Requests) > 0 || len(s.run.Snapshots) > 0 {
		return
	}
	// In the json format the result is all there is.
	if text := event.GetStringBytes("result"); !s.snapshot(nil, text) {
		main.Report(string(text), s.clock)
	}
	if jsonl.Has(event, "structured_output") {
		main.Report(string(event.Get("structured_output").MarshalTo(nil)), s.clock)
	}
	jsonl.Fields(event, func(role []byte, count *fastjson.Value) {
		const most = 1000 // far above the client's own limit
		for i := range min(jsonl.Count(count), most-int64(len(s.run.Windows()))) {
			w := s.run.Window(string(role)+"-"+strconv.FormatInt(i+1, 10), transcript.Subagent)
			w.Role, w.Coverage = string(role), transcript.Missing
		}
	}, "subagent_stats", "by_type")
}
