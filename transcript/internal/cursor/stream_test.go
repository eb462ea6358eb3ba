package cursor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func event(kind, fields string) string {
	return fmt.Sprintf(`{"type":%q,"session_id":%q,%s}`, kind, session, fields)
}

func begun() string {
	return event("system", `"subtype":"init","cwd":"/repo","model":"Auto"`) + "\n" + event("user", `"message":{"content":[`+text("go")+`]}`)
}

func spoke(words, fields string) string {
	return event("assistant", `"message":{"content":[`+text(words)+`]}`+fields)
}

// called is both events of a tool call in the model call m1.
func called(id, kind, args, result string) string {
	fields := fmt.Sprintf(`"call_id":%q,"model_call_id":"m1","timestamp_ms":1000,"tool_call":{"%sToolCall":{"args":%s`, id, kind, args)
	return event("tool_call", `"subtype":"started",`+fields+"}}") + "\n" + event("tool_call", `"subtype":"completed",`+fields+`,"result":`+result+"}}")
}

func ended(request, usage string) string {
	return event("result", fmt.Sprintf(`"request_id":%q,"duration_ms":9000,"result":"all texts","usage":%s`, request, usage))
}

const used = `{"inputTokens":10,"cacheReadTokens":80,"cacheWriteTokens":10,"outputTokens":7}`

func readEvents(t *testing.T, events ...string) *transcript.Run {
	t.Helper()
	return lt.Run(t, lt.Files{"out.jsonl": lt.Lines(events...)})
}

func TestStreamHasOneTotalForItsModelCalls(t *testing.T) {
	reading := called("c1", "read", `{"path":"a.go"}`, `{"success":{"content":"package a"}}`)
	run := readEvents(t, begun(), spoke("on", `,"timestamp_ms":1000`), spoke("on it", `,"timestamp_ms":1000,"model_call_id":"m1"`),
		reading, reading, spoke("the answer", ""), ended("q1", used))
	main := run.Windows[0]
	lt.Equal(t, run.Client, transcript.Cursor)
	lt.List(t, lt.Requests(main), "0+0 none", "0+0 none", "100+7 lump")
	lt.Equal(t, main.Requests[2].Usage, transcript.Usage{Input: 10, Read: 80, Write: 10, Output: 7})
	lt.Equal(t, main.Requests[2].Calls, 2)
	lt.List(t, lt.Items(main.Requests[0].Reply), "text 2", "call 2")
	lt.List(t, lt.Actions(run), "main read /repo/a.go done")
	lt.List(t, lt.Reports(run), "main: the answer")
	lt.Equal(t, lt.Seconds(main), []int{9})
}

func TestResultIsSizedByItsTextAlone(t *testing.T) {
	for kind, c := range map[string]struct{ result, want string }{
		"shell": {`{"failure":{"stdout":"one ","stderr":"two","interleavedOutput":"one two"}}`, "result 2"},
		"edit":  {`{"success":{"message":"wrote it","afterFullFileContent":"a b c d"}}`, "result 2"},
		"glob":  {`{"success":{"files":["a","b"],"totalFiles":2}}`, "result 2"},
		"mcp":   {`{"success":{"content":[{"mimeType":"image/png","data":"AA BB CC DD"}]}}`, "result 3 opaque"},
	} {
		t.Run(kind, func(t *testing.T) {
			main := readEvents(t, begun(), called("c1", kind, "{}", c.result), spoke("done", "")).Windows[0]
			lt.List(t, lt.Items(main.Requests[1].Arrivals), c.want)
		})
	}
}

const taskResult = `{"success":{"conversationSteps":[{"assistantMessage":{"text":"looking"}},{"assistantMessage":{"text":"all is good"}},{"toolCall":{}}]}}`

func TestSubagentInAStreamIsKnownOnlyByItsReport(t *testing.T) {
	for kind, role := range map[string]string{`{"custom":{"name":"reviewer"}}`: "reviewer", `{"explore":{}}`: "explore"} {
		run := readEvents(t, begun(), called("c\n1", "task", `{"subagentType":`+kind+`}`, taskResult), spoke("done", ""), ended("q1", used))
		id := run.Windows[1].ID
		lt.List(t, lt.Children(run), "main>"+id+" subagent "+role+" missing")
		lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "result 3 "+id)
		lt.List(t, lt.Codes(run.Warnings), "cursor-stream", "children-left-out")
	}
}

func TestResumedInvocationsAddUpOnceEach(t *testing.T) {
	run := readEvents(t, ended("q1", used), ended("q1", used), ended("q2", used))
	lt.List(t, lt.Requests(run.Windows[0]), "100+7 lump", "100+7 lump")
	lt.Equal(t, lt.Seconds(run.Windows[0]), []int{9, 9})
	lt.Equal(t, run.Windows[0].Coverage, transcript.Whole)
}

func TestAbsentUsageIsNotZero(t *testing.T) {
	lt.List(t, lt.Requests(readEvents(t, begun(), spoke("done", ""), ended("q1", "null")).Windows[0]), "0+0 none")

	main := readEvents(t, begun(), spoke("cut off", ""), begun(), spoke("done", ""), ended("q2", used)).Windows[0]
	lt.List(t, lt.Requests(main), "0+0 none", "0+0 none", "100+7 lump")
	lt.Equal(t, main.Coverage, transcript.Partial)
}

func TestStreamIsDatedAndAReconnectionMakesAFloor(t *testing.T) {
	const at = `"timestamp_ms":1785190618063,"model_call_id":"m"`
	run := readEvents(t, begun(), event("assistant", at+`,"message":{"content":"hi"}`), event("retry", `"subtype":"starting"`),
		strings.ReplaceAll(called("c1", "task", `{"model":"small"}`, `{"success":{"durationMs":"4000"}}`), ":1000,", ":1785190628063,"),
		called("c2", "shell", `{"command":"ls","parsingResult":{"a":"b c d"}}`, `{"success":{}}`), ended("r", used))
	lt.Equal(t, run.Start, 1785190618063)
	lt.Equal(t, run.Windows[0].Coverage, transcript.Partial)
	lt.Equal(t, run.Windows[1].AskedModel, "small")
	lt.Equal(t, lt.Seconds(run.Windows[1]), []int{4})
	for _, request := range run.Windows[0].Requests {
		for _, item := range request.Reply {
			if item.Tool == "Shell" {
				lt.Equal(t, item.Raw, 2)
			}
		}
	}
}
