package codex

import (
	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// ReadExec reads the output of "codex exec --json". It has no model, no times
// and no requests: only items, and the main thread's running total.
func ReadExec(in build.Input, file build.File) (*transcript.Run, error) {
	run := build.New(transcript.Codex, in)
	run.Session, run.Headless = file.Session, true
	e := execLog{run: run, request: none, counters: map[string]transcript.Usage{}}
	err := run.Scan(file.Path, func(event *fastjson.Value) {
		switch jsonl.String(event, "type") {
		case "thread.started":
			e.thread, e.request = jsonl.String(event, "thread_id"), none
			run.NoteSession(e.thread)
		case "item.completed":
			e.item(event.Get("item"))
		case "turn.completed":
			e.count(readUsage(event.Get("usage")))
		}
	})
	if err != nil {
		return nil, err
	}
	total := e.ended
	for _, counter := range e.counters {
		total = total.Add(counter)
	}
	if total != (transcript.Usage{}) {
		if e.uncounted {
			run.Main.Coverage = transcript.Partial
		}
		run.Main.Begin(transcript.Request{Key: build.Key(run.Session + " exec"), Time: uuidTime(run.Session), Meter: transcript.Lump, Usage: total})
	}
	run.Warn("children-left-out", "The output of codex exec names no model and leaves out every subagent's tokens, so delegating "+
		"looks cheaper than it is. Use the rollout of thread %s, under the sessions folder of Codex.", run.Session)
	return run.Finish(), nil
}

type execLog struct {
	run     *build.Run
	request int
	thread  string

	counters  map[string]transcript.Usage // the latest of each thread in the log
	ended     transcript.Usage            // of counters that have restarted
	uncounted bool                        // items have come since the last usage
}

// count takes the running total at the end of a turn.
func (e *execLog) count(total transcript.Usage) {
	if e.request = none; total == (transcript.Usage{}) {
		return
	}
	if earlier := e.counters[e.thread]; total.Prompt() < earlier.Prompt() || total.Output < earlier.Output {
		e.ended = e.ended.Add(earlier)
	}
	e.counters[e.thread], e.uncounted = total, false
}

func (e *execLog) item(item *fastjson.Value) {
	w := e.run.Main
	if e.uncounted = true; e.request == none {
		e.request = w.Begin(transcript.Request{Key: build.Key(e.run.Session+" item", int64(len(w.Requests))), Meter: transcript.Unmetered})
	}
	switch kind := jsonl.String(item, "type"); kind {
	case "agent_message":
		w.Say(e.request, item.GetStringBytes("text"))
	case "command_execution", "file_change":
		call, result := readStep(item, 0)
		call.ID, result.CallID = jsonl.String(item, "id"), jsonl.String(item, "id")
		w.Call(e.request, call, []byte(call.Command), 0)
		w.Result(result)
		e.request = none
	case "collab_tool_call":
		w.Call(e.request, build.Call{Tool: jsonl.String(item, "tool")}, nil, 0)
		for _, id := range item.GetArray("receiver_thread_ids") {
			if child := jsonl.String(id); child != "" {
				e.run.Window(child, transcript.Subagent).Coverage = transcript.Missing
			}
		}
	}
}
