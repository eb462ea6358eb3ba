package claude_test

import (
	"fmt"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestChildIsLinkedInEveryLayout(t *testing.T) {
	const byID = `"toolUseResult":{"agentId":"a1"}`
	unprompted := child("a1").reply("s1", 50, 5).String()
	for name, files := range map[string]lt.Files{
		"sibling file": {mainFile: delegating().result("c1", "all good").with(byID).String(), "agent-a1.jsonl": unprompted},
		"by its meta": {mainFile: delegating().result("c1", "all good").String(), childFile("a1"): unprompted,
			metaFile("a1"): `{"agentType":"reviewer","toolUseId":"c1"}`},
		"by the result's details": {mainFile: delegating().result("c1", "all good").with(byID).String(), childFile("a1"): unprompted},
		"by the result's text":    {mainFile: delegating().result("c1", "agentId: a1").String(), childFile("a1"): unprompted},
		"by its prompt":           {mainFile: delegating().result("c1", "all good").String(), childFile("a1"): reviewing("a1").String()},
		"at depth": {mainFile: delegating().result("c1", "all good").with(byID).String(),
			session + "/subagents/x/y/agent-a1.jsonl": unprompted},
		"renamed by a person": {"agent-run.jsonl": delegating().result("c1", "all good").with(byID).String(), "reviewer.jsonl": unprompted},
		"also in the main file": {childFile("a1"): unprompted,
			mainFile: delegating().inline(child("a1").reply("s1", 50, 5).records...).result("c1", "all good").with(byID).String()},
	} {
		t.Run(name, func(t *testing.T) {
			run := lt.Run(t, files)
			lt.List(t, lt.Children(run), "main>a1 subagent reviewer")
			lt.List(t, lt.Requests(run.Windows[0]), "100+10")
			lt.List(t, lt.Requests(run.Windows[1]), "50+5")
			lt.List(t, lt.Items(run.Windows[0].Requests[0].Reply), "brief 5 a1")
		})
	}
}

func TestInterleavedInlineSidechainsFollowTheirChains(t *testing.T) {
	task := func(id, role string) string {
		return call(id, "Task", fmt.Sprintf(`{"subagent_type":%q,"prompt":"ask %[1]s"}`, role))
	}
	x := sidechain("x").prompt("ask tester").reply("x-r1", 50, 5).reply("x-r2", 55, 5).records
	y := sidechain("y").wait(1).prompt("ask writer").reply("y-r1", 70, 7).records
	run := newLog().prompt("go").reply("r1", 100, 10, task("c1", "writer"), task("c2", "tester")).
		inline(x[0], y[0], x[1], y[1], x[2], `{"type":"summary","isSidechain":true}`).
		result("c2", "tested").result("c1", "written well").reply("r2", 140, 5).read(t)
	lt.List(t, lt.Children(run), "main>inline-x1 subagent tester", "main>inline-y1 subagent writer")
	lt.List(t, lt.Requests(run.Windows[0]), "100+10", "140+5")
	lt.List(t, lt.Requests(run.Windows[1]), "50+5", "55+5")
	lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "result 1 inline-x1", "result 2 inline-y1")
}

func TestEqualPromptsTakeOneChildEach(t *testing.T) {
	main := newLog().prompt("go").reply("r1", 100, 10, spawn("c1", "check it"), spawn("c2", "check it"))
	run := lt.Run(t, lt.Files{mainFile: main.String(), childFile("a1"): reviewing("a1").String(), childFile("a2"): reviewing("a2").String()})
	lt.List(t, lt.Items(run.Windows[0].Requests[0].Reply), "brief 5 a1", "brief 5 a2")
}

func TestProgressLinesStandInOnlyForAChildWithoutAFile(t *testing.T) {
	echo := `"parentToolUseID":"c1","data":{"type":"agent_progress","agentId":"a1","message":{"type":"assistant","uuid":"p",` +
		message("s1", `"tool_use"`, usage(50, 5)) + `}}`
	main := delegating().add("progress", echo).result("c1", "all good").with(`"toolUseResult":{"agentId":"a1","usage":` + usage(80, 9) + `}`)

	run := main.read(t)
	lt.List(t, lt.Children(run), "main>a1 subagent reviewer partial")
	lt.List(t, lt.Requests(run.Windows[1]), "50+5")

	run = lt.Run(t, lt.Files{mainFile: main.String(), childFile("a1"): child("a1").reply("s1", 50, 5).reply("s2", 80, 9).String()})
	lt.List(t, lt.Children(run), "main>a1 subagent reviewer")
	lt.List(t, lt.Requests(run.Windows[1]), "50+5", "80+9")
}

func TestParentsSummaryOfAMissingChildIsNotSpend(t *testing.T) {
	main := delegating().result("c1", "wrapped: all good").
		with(`"toolUseResult":{"agentId":"a1","totalTokens":89,"content":[` + text("all good") + `],"usage":` + usage(80, 9) + `}`).String()
	run := lt.Run(t, lt.Files{mainFile: main})
	lt.List(t, lt.Children(run), "main>a1 subagent reviewer missing")
	lt.List(t, lt.Requests(run.Windows[1]))
	lt.Equal(t, run.Windows[1].LastPrompt, 80)
	lt.List(t, lt.Reports(run), "a1: all good")

	run = lt.Run(t, lt.Files{mainFile: main, childFile("a1"): child("a1").prompt("check it").String()})
	lt.List(t, lt.Children(run), "main>a1 subagent reviewer missing") // its file ends before its first response

	cut := child("a1").prompt("check it").reply("s1", 50, 5, call("c2", "Read", `{"file_path":"a"}`)).result("c2", "text")
	lt.List(t, lt.Children(lt.Run(t, lt.Files{mainFile: main, childFile("a1"): cut.String()})), "main>a1 subagent reviewer partial")
}

func TestRefusedCallHasNoChild(t *testing.T) {
	run := delegating().failure("c1", "no such agent type").reply("r2", 120, 5, call("c2", "TaskCreate", "{}")).read(t)
	lt.List(t, lt.Children(run))
	lt.List(t, lt.Items(run.Windows[0].Requests[0].Reply), "call 5")
}

func TestCallThatFailedLateKeepsItsChild(t *testing.T) {
	run := delegating().inline(sidechain("x").prompt("check it").reply("s1", 50, 5).records...).failure("c1", "overloaded").read(t)
	lt.List(t, lt.Children(run), "main>inline-x1 subagent reviewer")
}

func TestChildWithoutItsParent(t *testing.T) {
	run := lt.Run(t, lt.Files{childFile("a1"): reviewing("a1").String()})
	lt.Equal(t, run.Windows[0].Coverage, transcript.Missing)
	lt.List(t, []string{run.Session, run.Project}, session, "/repo")
	lt.List(t, lt.Children(run), "main>a1 subagent unknown")
}

func TestNestedChildBelongsToWhoeverSpawnedIt(t *testing.T) {
	main := newLog().prompt("go").reply("r1", 100, 10, spawn("c1", "one"), spawn("c2", "two"))
	run := lt.Run(t, lt.Files{
		mainFile:        main.String(),
		childFile("a1"): child("a1").prompt("one").reply("s1", 50, 5, call("c3", "SendMessage", `{"to":"a3","message":"hi"}`)).String(),
		childFile("a2"): child("a2").prompt("two").reply("s2", 60, 5, spawn("c4", "three")).result("c4", "agentId: a3").String(),
		childFile("a3"): child("a3").wait(5).reply("s3", 70, 5).String(),
	})
	lt.List(t, lt.Children(run), "main>a1 subagent reviewer", "main>a2 subagent reviewer", "a2>a3 subagent reviewer")
}

func TestParentsThatFormACycleEndAtTheMainWindow(t *testing.T) {
	run := lt.Run(t, lt.Files{
		childFile("a1"): reviewing("a1").String(), metaFile("a1"): `{"parentAgentId":"a2"}`,
		childFile("a2"): reviewing("a2").String(), metaFile("a2"): `{"parentAgentId":"a1"}`,
	})
	lt.List(t, lt.Children(run), "a2>a1 subagent unknown", "main>a2 subagent unknown")
}

func TestChildNamedLikeTheMainWindowStaysApart(t *testing.T) {
	run := lt.Run(t, lt.Files{mainFile: delegating().String(), childFile("main"): reviewing("main").String()})
	lt.List(t, lt.Requests(run.Windows[0]), "100+10")
	lt.List(t, lt.Children(run), "main>agent-main subagent reviewer")
}

func TestUnreadableMetaCostsOnlyAWarning(t *testing.T) {
	run := lt.Run(t, lt.Files{mainFile: delegating().String(), childFile("a1"): reviewing("a1").String(), metaFile("a1") + "/in-a-folder": ""})
	lt.List(t, lt.Children(run), "main>a1 subagent reviewer")
	lt.List(t, lt.Codes(run.Warnings), "unreadable")
}

func launched() *log {
	return delegating().result("c1", "launched").with(`"toolUseResult":{"status":"async_launched","agentId":"a1"}`).reply("r2", 120, 5)
}

func TestBackgroundReportReturnsByEveryRoute(t *testing.T) {
	note := notification("a1", "c1", "all good")
	for name, c := range map[string]struct {
		main *log
		want string
	}{
		"to an idle parent":     {launched().prompt(note), "notice 2 a1"},
		"with its wrapper":      {launched().prompt(note).with(`"origin":{"kind":"task-notification"}`), "notice 112 a1"},
		"to a busy parent":      {launched().attach(`"type":"queued_command","prompt":` + lt.Quote(note)), "notice 2 a1"},
		"by polling":            {launched().reply("r2", 120, 5, call("c2", "TaskOutput", `{"task_id":"a1"}`)).result("c2", "all good"), "result 2 a1"},
		"but not a shell's end": {launched().prompt(notification("b7", "c9", "exit 0")), "notice 2"},
	} {
		t.Run(name, func(t *testing.T) {
			main := lt.Run(t, lt.Files{mainFile: c.main.reply("r3", 150, 5).String(), childFile("a1"): reviewing("a1").String()}).Windows[0]
			lt.List(t, lt.Items(main.Requests[1].Arrivals), "result 1 a1")
			lt.List(t, lt.Items(main.Requests[2].Arrivals), c.want)
			lt.Equal(t, lt.Turns(main), []int{1, 1, 1})
		})
	}
}

func TestPolledReportIsKeptWhereTheChildHasNoFile(t *testing.T) {
	polled := func(status, output string) *log {
		return launched().reply("r2", 120, 5, call("c2", "TaskOutput", `{"task_id":"a1"}`)).
			result("c2", "<task_id>a1</task_id>\n<status>"+status+"</status>\n<output>\n"+output+"\n</output>")
	}
	reports := func(main *log) []string { return lt.Reports(lt.Run(t, lt.Files{mainFile: main.String()})) }
	lt.List(t, reports(polled("completed", "[Tool: Read] {}\n\n--- RESULT ---\na bug")), "a1: a bug")
	lt.List(t, reports(polled("completed", "a bug").prompt(notification("a1", "c1", "a bug"))), "a1: a bug")
	lt.List(t, reports(polled("completed", "a stray </output> tag")), "a1: a stray </output> tag")
	lt.List(t, reports(polled("running", "[Tool: Read] {}")))
	lt.List(t, reports(polled("completed", `{"parentUuid":null}`)))
}

func TestResumedChildIsOneWindowAcrossTurns(t *testing.T) {
	const send = `{"to":"a1","message":"look again","type":"message","recipient":"a1","recipient_kind":"agent","content":"look again"}`
	main := launched().prompt(notification("a1", "c1", "one &amp; only")).reply("r3", 150, 5).
		prompt("more").reply("r4", 170, 5, call("c2", "SendMessage", send)).prompt(notification("a1", "c2", "second")).String()
	a1 := reviewing("a1").wait(10).prompt("look again").with(`"isMeta":true,"origin":{"kind":"coordinator"}`).reply("s2", 70, 5)

	run := lt.Run(t, lt.Files{mainFile: main, childFile("a1"): a1.String()})
	lt.List(t, lt.Children(run), "main>a1 subagent reviewer")
	lt.List(t, lt.Items(run.Windows[0].Requests[3].Reply), "brief 5 a1")
	lt.List(t, lt.Items(run.Windows[1].Requests[1].Arrivals), "prompt 2")
	lt.Equal(t, lt.Turns(run.Windows[1]), []int{1, 2})

	lt.List(t, lt.Reports(lt.Run(t, lt.Files{mainFile: main})), "a1: one & only", "a1: second")
}

func TestMessageThatHasOnlyARecipientKeepsItsText(t *testing.T) {
	run := launched().reply("r3", 150, 5, call("c2", "SendMessage", `{"recipient":"a1","content":"look again"}`)).read(t)
	lt.List(t, lt.Items(run.Windows[0].Requests[2].Reply), "brief 5 a1")
}

func TestForkDoesNotRepeatItsParentsResponse(t *testing.T) {
	main := delegating().result("c1", "done").with(`"toolUseResult":{"agentId":"a1","usage":` + usage(115, 30) + `}`)
	fork := child("a1").inline(`{"type":"fork-context-ref"}`).streaming("r1", 100, 2, spawn("c1", "check it")).
		result("c1", "you are the fork").streaming("s1", 115, 2)
	run := lt.Run(t, lt.Files{mainFile: main.String(), childFile("a1"): fork.String()})
	lt.List(t, lt.Children(run), "main>a1 fork reviewer")
	lt.List(t, lt.Requests(run.Windows[0]), "100+10")
	lt.List(t, lt.Requests(run.Windows[1]), "115+30")
	lt.Equal(t, run.Windows[1].Inherits, true)
}

func TestWorkflowAgentsAreLinkedByTheirFolder(t *testing.T) {
	const folder = session + "/subagents/workflows/wf_1/"
	main := newLog().prompt("go").reply("r1", 100, 10, call("c1", "Workflow", `{"script":"run"}`)).
		result("c1", "launched").with(`"toolUseResult":{"status":"async_launched","runId":"wf_1","taskId":"w9"}`).
		prompt(notification("w9", "", "both done")).reply("r2", 150, 5)
	run := lt.Run(t, lt.Files{
		mainFile: main.String(), folder + "journal.jsonl": `{"type":"result","agentId":"a1","result":"ok"}`,
		folder + "agent-a1.jsonl": reviewing("a1").String(),
		folder + "agent-a2.jsonl": reviewing("a2").String(), folder + "agent-a2.meta.json": `{"agentType":"tester"}`,
	})
	lt.List(t, lt.Children(run), "main>a1 subagent workflow-subagent", "main>a2 subagent tester")
	lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "result 1 a1 a2", "notice 2 a1 a2")
}

func TestSideCallsAreSpendButNoDelegation(t *testing.T) {
	run := lt.Run(t, lt.Files{
		mainFile:         newLog().prompt("go").reply("r1", 100, 10).String(),
		"agent-w1.jsonl": child("w1").prompt("Warmup").reply("s1", 40, 4, text("ready")).String(),
		childFile("aaside_question-1"): child("aaside_question-1").prompt("go").reply("r1", 100, 10).with(`"requestId":"new"`).
			prompt("by the way").reply("s2", 115, 6, text("an aside")).String(),
	})
	lt.List(t, lt.Children(run), "main>w1 side warm-up", "main>aaside_question-1 side side question")
	lt.List(t, lt.Requests(run.Windows[0]), "100+10")
	lt.List(t, lt.Requests(run.Windows[2]), "115+6")
	lt.List(t, lt.Reports(run))
}

func TestRoleIsReadOnlyIfItsToolListSaysSo(t *testing.T) {
	for tools, want := range map[string]bool{`["Read","Bash"]`: true, `["Read","Edit(docs/**)"]`: false, `["*"]`: false, `null`: false} {
		a1 := reviewing("a1").with(`"attributionAgent":"auditor","toolLimits":{"tools":` + tools + `}`)
		run := lt.Run(t, lt.Files{childFile("a1"): a1.String()})
		lt.List(t, lt.Children(run), "main>a1 subagent auditor")
		lt.Equal(t, run.Windows[1].ReadOnly, want)
	}
}

func TestChildKeepsTheRequestsThatItsCompactionReplays(t *testing.T) {
	const id = "af1" // whose file sorts after the compaction's
	run := lt.Run(t, lt.Files{
		mainFile: delegating().String(), childFile(id): reviewing(id).compact().reply("s2", 30, 5).String(),
		childFile("acompact-1"): reviewing(id).prompt("summarise").reply("z", 60, 20).String(),
	})
	lt.List(t, lt.Children(run), "main>af1 subagent reviewer", "main>compaction side compaction")
	lt.List(t, lt.Requests(run.Windows[1]), "50+5", "30+5 compaction")
	lt.List(t, lt.Requests(run.Windows[2]), "60+20 rewind")
}
