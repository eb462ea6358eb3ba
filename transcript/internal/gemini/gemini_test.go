package gemini_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/internal/gemini"
	"github.com/ctxstat/ctxstat/transcript/role"
)

const (
	mainFile = "tmp/p/chats/session-1.jsonl"
	header   = `{"sessionId":"s","projectHash":"h","startTime":"2026-12-01T10:00:00Z","kind":"main"}`
)

func record(id, kind string, second int, rest string) string {
	return fmt.Sprintf(`{"id":%q,"type":%q,"timestamp":"2026-12-01T10:00:%02dZ",%s}`, id, kind, second, rest)
}

func user(id string, second int, text string) string {
	return record(id, "user", second, `"content":[{"text":`+lt.Quote(text)+`}]`)
}

func reply(id string, second int, calls ...string) string {
	return record(id, "gemini", second, `"content":"ok","model":"m",`+
		`"tokens":{"input":100,"cached":60,"output":5,"thoughts":2},"toolCalls":[`+strings.Join(calls, ",")+`]`)
}

func call(name, args, status, output, more string) string {
	return fmt.Sprintf(`{"id":%q,"name":%[1]q,"args":%s,"status":%q%s,`+
		`"result":[{"functionResponse":{"response":{"output":%q}}}]}`, name, args, status, more, output)
}

var delegating = lt.Lines(header, user("u", 1, "Review it"), reply("a", 2),
	reply("a", 2, call("invoke_agent", `{"agent_name":"reviewer"}`, "scheduled", "", "")),
	reply("a", 2, call("invoke_agent", `{"agent_name":"reviewer"}`, "success", "Result:\nfine", `,"agentId":"kid"`)),
	reply("b", 9, call("replace", `{"file_path":"a.go"}`, "success", "", ""),
		call("run_shell_command", `{"command":"rm b.go"}`, "error", "Denied by policy", "")))

func TestRepeatedMessageIsOneRequestAndItsSubagentIsLinked(t *testing.T) {
	run := lt.Run(t, lt.Files{
		"tmp/p/.project_root": "/repo\n",
		mainFile:              delegating,
		"tmp/p/chats/s/kid.jsonl": lt.Lines(strings.NewReplacer(`"s"`, `"kid"`, "main", "subagent").Replace(header),
			user("v", 3, "Look"), reply("c", 4, call("complete_task", `{"result":"fine"}`, "success", "", ""))),
	})
	lt.List(t, lt.Requests(run.Windows[0]), "100+7", "100+7")
	lt.Equal(t, run.Windows[0].Requests[0].Usage, transcript.Usage{Input: 40, Read: 60, Output: 7})
	lt.List(t, lt.Children(run), "main>kid subagent reviewer")
	lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "result 2 kid")
	lt.List(t, lt.Actions(run), "main edit /repo/a.go done", "main arrange /repo/b.go denied")
	lt.List(t, lt.Reports(run), "kid: fine")
}

func TestSubagentWithoutAFileIsMissing(t *testing.T) {
	lt.List(t, lt.Children(lt.Run(t, lt.Files{mainFile: delegating})), "main>kid subagent reviewer missing")
	old := call("reviewer", `{"query":"Look"}`, "success", "Subagent 'reviewer' finished.\nResult:\nfine", "")
	run := lt.Run(t, lt.Files{"session-1.json": strings.Replace(header, "}", `,"messages":[`+reply("a", 2, old)+"]}", 1)})
	lt.List(t, lt.Children(run), "main>reviewer subagent reviewer missing")
}

func TestSubagentWhoseFileEndsEarlyIsPartial(t *testing.T) {
	const activity = `,"resultDisplay":{"recentActivity":[{"id":"glob","type":"tool_call","status":"completed"}]}`
	kid := lt.Lines(strings.NewReplacer(`"s"`, `"kid"`, "main", "subagent").Replace(header),
		user("v", 3, "Look"), reply("c", 4, call("read_file", "{}", "success", "", "")))
	for _, c := range []struct{ reason, more, want string }{
		{"GOAL", "", " partial"}, {"MAX_TURNS", activity, " partial"}, {"MAX_TURNS", "", ""},
	} {
		ended := call("invoke_agent", `{"agent_name":"reviewer"}`, "success",
			"Termination Reason: "+c.reason+"\nResult:\nfine", `,"agentId":"kid"`+c.more)
		run := lt.Run(t, lt.Files{mainFile: lt.Lines(header, reply("a", 2, ended)), "tmp/p/chats/s/kid.jsonl": kid})
		lt.List(t, lt.Children(run), "main>kid subagent reviewer"+c.want)
	}
}

func TestWhatASummaryKeptIsNotNew(t *testing.T) {
	run := lt.Run(t, lt.Files{mainFile: lt.Lines(header, user("u", 1, "Read it"), reply("a", 2),
		user("s", 3, "<state_snapshot>so far"), record("x", "gemini", 3, `"content":"Got it"`), user("u2", 3, "Read it"),
		`{"$patch":{"removeIds":["u","a"]}}`, reply("b", 4), record("n", "news", 5, `"tokens":{}`))})
	lt.List(t, lt.Requests(run.Windows[0]), "100+7", "100+7 compaction")
	lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "summary 2")
	lt.List(t, lt.Children(run), "main>compaction side compaction missing")
	lt.List(t, lt.Codes(run.Warnings), "unknown-shape")
}

func TestCopiedMessagesAreInherited(t *testing.T) {
	run := lt.Run(t, lt.Files{mainFile: strings.Replace(delegating, "10:00:00Z", "10:00:05Z", 1)})
	lt.Equal(t, len(run.Inherited), 1)
	lt.List(t, lt.Children(run))
}

func TestRoles(t *testing.T) {
	const head = "---\nname: a\ndescription: b\n"
	dir := lt.Write(t, lt.Files{"all.md": head + "---\n", "few.md": head + "tools:\n  - read_file\n---\n"})
	lt.Equal(t, role.Read("gemini", filepath.Join(dir, "all.md")).CanEdit(), true)
	lt.List(t, role.Read("gemini", filepath.Join(dir, "few.md")).Tools, "read_file")
}

func FuzzRead(f *testing.F) {
	f.Add(delegating, []byte{0, 1, 4, 2, 3})
	f.Fuzz(func(t *testing.T, log string, picks []byte) {
		in := lt.Input(lt.Files{"a": log, "b": lt.Shuffle(delegating, picks)})
		kid := build.File{Path: "b", Head: build.Head{Session: "kid", Child: true}}
		run, err := gemini.Client().Read(in, "s", []build.File{{Path: "a"}, kid})
		lt.Sound(t, run, err)
	})
}

func TestNamesThatMeanAnotherModelElsewhere(t *testing.T) {
	for logged, want := range map[string]string{"gemini-3-flash": "gemini-3.5-flash", "auto": "gemini/auto"} {
		log := lt.Lines(header, user("u", 1, "Go"), strings.Replace(reply("a", 2), `"m"`, lt.Quote(logged), 1))
		lt.Equal(t, lt.Run(t, lt.Files{mainFile: log}).Windows[0].Requests[0].Model, want)
	}
}
