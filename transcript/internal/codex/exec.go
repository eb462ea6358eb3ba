package codex

import (
	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// An execLog reads the output of "codex exec --json". It has no model, no times
// and no requests: only items, and the main thread's running total.
//
//	{"type":"thread.started","thread_id":"…"}
//	{"type":"item.completed","item":{"type":"agent_message","text":"…"}}
//	{"type":"turn.completed","usage":{"input_tokens":9000,"output_tokens":120}}
type execLog struct {
	run      *build.Draft
	threadID string
	request  int // a stand-in without usage that holds the latest items, or noRequest

	totals    map[string]transcript.Usage // the latest running total of each thread
	restarted transcript.Usage            // what running totals had reached before they began again
	uncounted bool                        // items have come since the last total
}

// readExec reads the output of "codex exec --json".
func readExec(in build.Input, file build.File) (*transcript.Run, error) {
	run := build.New(transcript.Codex, in)
	run.Session = file.Session
	run.Headless = true
	e := execLog{run: run, request: noRequest, totals: map[string]transcript.Usage{}}
	if err := run.Scan(file.Path, e.event); err != nil {
		return nil, err
	}
	e.addLump()
	run.Warn("children-left-out", "The output of codex exec names no model and leaves out every subagent's tokens, "+
		"so delegating looks cheaper than it is. Use the rollout of thread %s, under the sessions folder of Codex.",
		run.Session)
	return run.Finish(), nil
}

func (e *execLog) event(event *fastjson.Value) {
	switch jsonl.String(event, "type") {
	case "thread.started":
		e.threadID = jsonl.String(event, "thread_id")
		e.request = noRequest
		e.run.NoteSession(e.threadID)
	case "item.completed":
		e.item(event.Get("item"))
	case "turn.completed":
		e.endTurn(readUsage(event.Get("usage")))
	}
}

// endTurn takes the running total at the end of a turn.
func (e *execLog) endTurn(total transcript.Usage) {
	e.request = noRequest
	if total == (transcript.Usage{}) {
		return // as after a review, whose tokens are all its child's
	}
	earlier := e.totals[e.threadID]
	if total.Prompt() < earlier.Prompt() || total.Output < earlier.Output {
		e.restarted = e.restarted.Add(earlier)
	}
	e.totals[e.threadID] = total
	e.uncounted = false
}

func (e *execLog) item(item *fastjson.Value) {
	w := e.run.Main
	e.uncounted = true
	if e.request == noRequest {
		e.request = w.Begin(transcript.Request{
			Key:   build.Key(e.run.Session+" item", int64(len(w.Requests))),
			Meter: transcript.Unmetered,
		})
	}
	switch jsonl.String(item, "type") {
	case "agent_message":
		w.Say(e.request, item.GetStringBytes("text"))
	case "command_execution", "file_change":
		call, result := readStep(item, 0)
		call.ID = jsonl.String(item, "id")
		result.CallID = call.ID
		w.Call(e.request, call, []byte(call.Command), 0)
		w.Result(result)
		e.request = noRequest // the result enters with the next request
	case "collab_tool_call":
		w.Call(e.request, build.Call{Tool: jsonl.String(item, "tool")}, nil, 0)
		for _, receiver := range item.GetArray("receiver_thread_ids") {
			if id := jsonl.String(receiver); id != "" {
				e.run.Window(id, transcript.Subagent).Coverage = transcript.Missing
			}
		}
	}
}

// addLump adds all of the log's usage to the main window, as one request.
func (e *execLog) addLump() {
	sum := e.restarted
	for _, total := range e.totals {
		sum = sum.Add(total)
	}
	if sum == (transcript.Usage{}) {
		return
	}
	if e.uncounted {
		e.run.Main.Coverage = transcript.Partial
	}
	e.run.Main.Begin(transcript.Request{
		Key:   build.Key(e.run.Session + " exec"),
		Time:  uuidTime(e.run.Session),
		Usage: sum,
		Meter: transcript.Lump,
	})
}
