package cursor_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

const (
	session  = "33333333-3333-4333-8333-333333333333"
	folder   = "projects/repo/agent-transcripts/" + session + "/"
	mainFile = folder + session + ".jsonl"
	kidFile  = folder + "subagents/kid.jsonl"
)

func line(role string, blocks ...string) string {
	return fmt.Sprintf(`{"role":%q,"message":{"content":[%s]}}`, role, strings.Join(blocks, ","))
}

func text(words string) string { return `{"type":"text","text":` + lt.Quote(words) + `}` }

// asks has two words besides the query's.
func asks(query string) string { return line("user", text("<user_query>\n"+query+"\n</user_query>")) }

func says(words string) string { return line("assistant", text(words)) }

func uses(tool, input string) string {
	return line("assistant", fmt.Sprintf(`{"type":"tool_use","name":%q,"input":%s}`, tool, input))
}

func delegates(prompt string) string {
	return uses("Subagent", `{"subagent_type":"reviewer","readonly":true,"prompt":`+lt.Quote(prompt)+`}`)
}

func TestEveryReplyIsAnUnmeteredRequest(t *testing.T) {
	reading := uses("Read", `{"path":"/repo/a.go"}`)
	run := lt.Run(t, lt.Files{mainFile: lt.Lines(asks("fix it"), reading, reading, says("[REDACTED] fixed"),
		line("user", text("<user_query>a subagent ended</user_query>")), says("noted"), asks("thanks"), says("welcome"),
	) + `{"type":"turn_ended","status":"success"}`})
	main := run.Windows[0]
	lt.List(t, lt.Requests(main), "0+0 none", "0+0 none", "0+0 none", "0+0 none", "0+0 none")
	lt.Equal(t, lt.Turns(main), []int{1, 1, 1, 1, 2})
	lt.List(t, lt.Items(main.Requests[1].Arrivals), "result 0 opaque")
	lt.List(t, lt.Items(main.Requests[2].Reply), "text 1")
	lt.List(t, []string{run.Session, run.Title, run.Project}, session, "fix it", "repo")
	lt.List(t, lt.Codes(run.Warnings), "cursor-transcript")
}

func TestOnlyAPromptsTimestampGivesATime(t *testing.T) {
	const query = "<user_query>\ngo\n</user_query>"
	for prompt, want := range map[string]string{
		"<timestamp>Monday, Mar 2, 2026, 9:05 AM (UTC+5:30)</timestamp>" + query:    "2026-03-02 03:35:00",
		"<timestamp>Monday, Mar 2, 2026, 11:00 PM (UTC-3:30)</timestamp>" + query:   "2026-03-03 02:30:00",
		"<timestamp>Monday, Mar 2, 2026, 9:05\u202fAM (UTC)</timestamp>" + query:    "2026-03-02 09:05:00",
		"<user_query>\n<timestamp>Monday, Mar 2, 2026, 9:05 AM (UTC)</timestamp>\n": "1970-01-01 00:00:00", // unknown
	} {
		main := lt.Run(t, lt.Files{mainFile: lt.Lines(line("user", text(prompt)), says("done"))}).Windows[0]
		lt.Equal(t, main.Requests[0].Time.In(time.UTC).Format(time.DateTime), want)
		lt.Equal(t, lt.Seconds(main), nil)
	}
}

func TestActionsHaveNoKnownOutcome(t *testing.T) {
	run := lt.Run(t, lt.Files{mainFile: lt.Lines(asks("go"), uses("Write", `{"path":"/a","contents":"x"}`),
		uses("ApplyPatch", `"*** Begin Patch\n*** Update File: /b\n-x\n+y\n*** End Patch"`),
		uses("Shell", `{"command":"cat c","working_directory":"/lib"}`))})
	lt.List(t, lt.Actions(run), "main modify /a unlogged", "main edit /b unlogged", "main read /lib/c unlogged")
}

func TestChildIsLinkedByItsPromptAndReturnsItsLastText(t *testing.T) {
	const tagged = "explain the </user_query> tag"
	for name, c := range map[string]struct{ prompt, child string }{
		"plainly":                  {"check", lt.Lines(asks("check"), says("looking"), says("all is good"))},
		"ending with a call":       {"check", lt.Lines(asks("check"), says("all is good [REDACTED]"), uses("TodoWrite", "{}"))},
		"with a tag in its prompt": {tagged, lt.Lines(asks(tagged), says("all is good"))},
		"with a bare prompt":       {"check", lt.Lines(line("user", text("check")), says("all is good"))},
	} {
		t.Run(name, func(t *testing.T) {
			run := lt.Run(t, lt.Files{mainFile: lt.Lines(asks("go"), delegates(c.prompt), says("done")), kidFile: c.child})
			lt.List(t, lt.Children(run), "main>kid subagent reviewer")
			lt.Equal(t, run.Windows[1].ReadOnly, true)
			lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "result 3 kid opaque")
		})
	}
}

func TestUnmatchedCallsAndChildrenAreKept(t *testing.T) {
	child := lt.Lines(asks("something else"), says("done"))
	lt.List(t, lt.Children(lt.Run(t, lt.Files{mainFile: lt.Lines(asks("go"), delegates("check")), kidFile: child})),
		"main>kid subagent unknown", "main>main-1-1 subagent reviewer missing")

	orphan := lt.Run(t, lt.Files{kidFile: child})
	lt.Equal(t, orphan.Session, session)
	lt.Equal(t, orphan.Windows[0].Coverage, transcript.Missing)
}

func TestCopiesOfAChildCountOnce(t *testing.T) {
	main, short, long := lt.Lines(asks("go"), says("done")), lt.Lines(asks("check"), says("one")), lt.Lines(asks("check"), says("one"), says("two"))
	run := lt.Run(t, lt.Files{mainFile: main, kidFile: short, strings.Replace(kidFile, "repo", "worktree", 1): long})
	lt.Equal(t, len(run.Windows[1].Requests), 2)

	// A conversation that also stands by itself is no child.
	runs := lt.Runs(t, lt.Write(t, lt.Files{mainFile: main, kidFile: short, "projects/repo/agent-transcripts/kid/kid.jsonl": short}))
	lt.Equal(t, len(runs), 2)
	lt.List(t, lt.Children(runs[0]))
}
