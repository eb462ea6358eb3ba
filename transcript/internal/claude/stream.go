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
//
//	{"type":"system","subtype":"init","model":"…","tools":[…]}
//	{"type":"assistant","parent_tool_use_id":null,"message":{…}}
//	{"type":"result","total_cost_usd":0.12,"usage":{…},"modelUsage":{…}}
type stream struct {
	*reader
	totals     totals
	background map[string]bool // ids of the calls whose child reports by a notification
	clock      transcript.Time // of the latest event, if events have times
	worked     transcript.Time // the sum of the durations so far, if they do not
}

// readStream reads a headless log in the json or stream-json format.
func readStream(in build.Input, file build.File) (*transcript.Run, error) {
	s := stream{reader: newReader(in), totals: newTotals(), background: map[string]bool{}}
	run := s.run
	run.Session = file.Session
	run.Headless = true
	if err := run.Scan(file.Path, s.event); err != nil {
		return nil, err
	}
	run.Session = cmp.Or(run.Session, s.totals.firstID)
	s.totals.addLumps(run, s.clock)

	// An interrupted run reports a cost of zero, whatever it has spent.
	claimsFree := run.ClientUSD != nil && *run.ClientUSD == 0
	if claimsFree && len(run.Main.Requests) > 0 && !run.Totalled {
		run.ClientUSD = nil
	}
	s.linkAgents()
	if len(run.Main.Requests) > 0 {
		run.Warn("headless-log", "A headless log gives the run's totals, but not each request's output or "+
			"all of a subagent's requests. For exact windows, use the transcript of session %s.", run.Session)
	}
	return run.Finish(), nil
}

func (s *stream) event(event *fastjson.Value) {
	s.clock = cmp.Or(jsonl.Time(event, "timestamp"), jsonl.Time(event, "written_at"), s.clock)
	switch jsonl.String(event, "type") {
	case "assistant":
		if event.Exists("context_usage") {
			s.addSnapshot(event.Get("context_usage"), nil)
		}
		s.record(s.window(event), event)
	case "user":
		s.record(s.window(event), event)
	case "stream_event":
		partialMessage(s.window(event), event.Get("event"))
	case "system":
		s.systemEvent(event)
	case "rate_limit_event":
		noteLimit(s.run, event.Get("rate_limit_info"), s.clock)
	case "result":
		s.result(event)
	}
}

// window returns the window of an event. A child is known only by the call that
// started it, and the log never has all of its requests.
func (s *stream) window(event *fastjson.Value) *build.Window {
	callID := jsonl.String(event, "parent_tool_use_id")
	if callID == "" {
		return s.run.Main
	}
	w := s.run.Window(callID, transcript.Subagent)
	w.Coverage = transcript.Partial
	w.CallID = callID
	w.SetDir([]byte(s.run.Project))
	return w
}

// partialMessage reads one of the API's own events, which a log has only on
// request. The message_delta that ends a response has its final output count.
func partialMessage(w *build.Window, event *fastjson.Value) {
	if !jsonl.Is(event, "message_delta", "type") || len(w.Requests) == 0 {
		return
	}
	last := &w.Requests[len(w.Requests)-1]
	if last.Meter == transcript.Open {
		last.Output = max(last.Output, jsonl.Count(event, "usage", "output_tokens"))
		last.Meter = transcript.Final
	}
}

func (s *stream) systemEvent(event *fastjson.Value) {
	callID := jsonl.String(event, "tool_use_id")
	switch jsonl.String(event, "subtype") {
	case "init":
		s.run.Main.SetDir(event.GetStringBytes("cwd"))
		s.run.Project = build.Project(jsonl.String(event, "cwd"))
		s.run.Version = jsonl.String(event, "claude_code_version")
		s.totals.startModel = modelName(event.GetStringBytes("model"))
	case "compact_boundary":
		s.window(event).NextBreak = transcript.Compaction
	case "task_started":
		s.background[callID] = event.GetBool("is_backgrounded")
	case "task_notification":
		spawn := s.spawnByCall[callID]
		if spawn == nil {
			return // a shell command's
		}
		summary := event.GetStringBytes("summary")
		spawn.reports = []transcript.Report{{Text: string(summary), Time: s.clock}}
		if s.background[callID] {
			item := transcript.Item{Kind: transcript.Notice, Label: notificationLabel, Agents: []string{callID}}
			spawn.window.Arrive(item, summary)
		}
	}
}

// result reads the event that ends a turn.
func (s *stream) result(event *fastjson.Value) {
	if s.totals.has(event) {
		return
	}
	s.totals.add(event, s.run)
	s.run.NoteSession(jsonl.String(event, "session_id"))
	if _, ok := jsonl.Dollars(event, "total_cost_usd"); ok {
		s.run.ClientUSD = new(s.totals.usd())
	}

	main := s.run.Main
	duration := transcript.Time(jsonl.Count(event, "duration_ms"))
	switch {
	case s.clock > duration:
		main.AddSpan(s.clock-duration, duration)
	case duration > 0: // without a clock, turns are laid end to end
		main.AddSpan(s.worked, duration)
		s.worked += duration
	}
	if len(main.Requests) == 0 && len(s.run.Snapshots) == 0 {
		s.loneResult(event)
	}
}

// maxCountedWindows bounds the windows that are made from a mere count of
// subagents. It is far above the client's own limit.
const maxCountedWindows = 1000

// loneResult takes the answer and the subagents from a result, for the json
// format, which has no other event.
func (s *stream) loneResult(event *fastjson.Value) {
	text := event.GetStringBytes("result")
	isSnapshot := s.addSnapshot(nil, text)
	if !isSnapshot {
		s.run.Main.Report(string(text), s.clock)
	}
	if jsonl.Has(event, "structured_output") {
		s.run.Main.Report(string(event.Get("structured_output").MarshalTo(nil)), s.clock)
	}
	countByRole := event.Get("subagent_stats", "by_type")
	jsonl.Fields(countByRole, func(role []byte, count *fastjson.Value) {
		room := maxCountedWindows - int64(len(s.run.Windows()))
		for i := range min(jsonl.Count(count), room) {
			w := s.run.Window(string(role)+"-"+strconv.FormatInt(i+1, 10), transcript.Subagent)
			w.Role = string(role)
			w.Coverage = transcript.Missing
		}
	})
}
