package claude_test

import (
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestWhatEntersTheWindow(t *testing.T) {
	called := func() *log { return newLog().prompt("go").reply("r1", 100, 10, call("c1", "Bash", `{"command":"ls"}`)) }
	const listing = `"type":"skill_listing","content":"one two","isInitial":true`
	for name, c := range map[string]struct {
		log  *log
		want []string
	}{
		"a result, not its second copy": {called().result("c1", "<persisted-output> saved").
			with(`"toolUseResult":{"stdout":"` + strings.Repeat("word ", 500) + `"}`), []string{"result 2"}},
		"an image, not its base64": {called().blocks(`{"type":"tool_result","tool_use_id":"c1","content":[` + text("a chart") + "," + image + `]}`),
			[]string{"result 2 opaque"}},
		"a pasted image":                 {called().blocks(image, text("see this")), []string{"attachment 0 opaque", "prompt 2"}},
		"a mentioned image":              {called().attach(`"type":"file","filename":"/a.png","content":{"file":{"base64":"AA"}}`), []string{"attachment 0 opaque"}},
		"a mentioned file":               {called().attach(`"type":"file","filename":"/a.go","content":{"file":{"content":"package a"}}`), []string{"attachment 2"}},
		"a meta record":                  {called().prompt("the skill's text").with(`"isMeta":true`), []string{"instructions 3"}},
		"a local command":                {called().add("system", `"subtype":"local_command","content":"it printed"`), []string{"notice 2"}},
		"nothing only shown":             {called().add("system", `"subtype":"local_command","content":"shown","isDisplayOnly":true`), nil},
		"a listing sent again on resume": {called().attach(listing), []string{"instructions 2"}},
		"a hook's context":               {called().attach(`"type":"hook_additional_context","content":["be brief"]`), []string{"notice 2"}},
		"no hook output or prompt copy":  {called().attach(`"type":"hook_success","content":"ok"`).attach(`"type":"prompt_snapshot"`), nil},
		"no bookkeeping": {called().add("queue-operation", `"content":"go"`).add("system", `"subtype":"away_summary","content":"x"`).
			add("type-of-next-month", `"message":{"content":"x"}`), nil},
		"what was rendered, and then nothing else": {called().attach(`"type":"date","date":"not this"`).
			with(`"renderedRole":"system","rendered":[{"content":"<system-reminder>\nit is March\n</system-reminder>"}]`).
			attach(`"type":"edited_text_file","snippet":"a b"`), []string{"notice 3"}},
	} {
		t.Run(name, func(t *testing.T) {
			main := c.log.reply("r2", 200, 5).read(t).Windows[0]
			lt.List(t, lt.Items(main.Requests[1].Arrivals), c.want...)
			lt.List(t, lt.Requests(main), "100+10", "200+5") // text is never added to usage
		})
	}
}

func TestWaitingForAPersonIsNotWork(t *testing.T) {
	main := newLog().prompt("one").reply("r1", 100, 1, call("c1", "Bash", `{"command":"make test","timeout":900000}`)).
		wait(600).result("c1", "ok").reply("r2", 110, 1, call("c2", "AskUserQuestion", "{}")).
		wait(300).result("c2", "yes").reply("r3", 120, 1).
		wait(900).prompt("two").wait(4).reply("r4", 130, 1).read(t).Windows[0]
	lt.Equal(t, lt.Seconds(main), []int{603, 1, 5})
	lt.Equal(t, lt.Turns(main), []int{1, 1, 1, 2})
}

func TestPictureByItselfStartsATurn(t *testing.T) {
	main := newLog().prompt("one").reply("r1", 100, 1).wait(3600).blocks(image).reply("r2", 900, 1).read(t).Windows[0]
	lt.Equal(t, lt.Turns(main), []int{1, 2})
	lt.Equal(t, lt.Seconds(main), []int{1, 1})
}

func TestToolCallsBecomeActionsWithTheirOutcome(t *testing.T) {
	edit := func(id string) string {
		return call(id, "Edit", `{"file_path":"`+id+`.go","old_string":"x","new_string":"y"}`)
	}
	run := newLog().prompt("go").reply("r1", 100, 1, edit("a"), edit("b"), edit("c"), edit("d"), edit("e")).
		result("a", "ok").failure("b", "the text was not found").failure("c", "no").with(`"toolDenialKind":"permission-rule"`).
		failure("d", "no").with(`"toolCallEnded":"target_unavailable"`).failure("e", "Permission to use Edit was denied").read(t)
	lt.List(t, lt.Actions(run), "main edit /repo/a.go done", "main edit /repo/c.go denied", "main edit /repo/d.go denied", "main edit /repo/e.go denied")
	lt.List(t, []string{run.Actions[0].Old, run.Actions[0].New}, "x", "y")
}

func TestConflictCountsOnlyWhenGitReportsIt(t *testing.T) {
	const line = "CONFLICT (content): Merge conflict in a.go"
	conflicts := func(l *log) (paths []string) {
		for _, action := range l.read(t).Actions {
			if action.Verb == transcript.Conflict {
				paths = append(paths, action.Path)
			}
		}
		return paths
	}
	running := func(command string) *log {
		return newLog().prompt("go").reply("r1", 100, 1, call("c1", "Bash", `{"command":`+lt.Quote(command)+`}`))
	}
	lt.List(t, conflicts(running("git merge topic").failure("c1", "Exit code 1\n"+line)), "/repo/a.go")
	lt.List(t, conflicts(running("git merge topic").failure("c1", "CONFLICT (modify/delete): my notes.md deleted in HEAD and modified in topic.")), "/repo/my notes.md")
	lt.List(t, conflicts(running(`grep -A1 "git merge" notes.md`).result("c1", line)))
}

func TestReadIsWholeOnlyIfNothingWasLeftOut(t *testing.T) {
	view := func(input, file string) *transcript.View {
		return newLog().prompt("go").reply("r1", 100, 1, call("c1", "Read", input)).
			result("c1", "1\tone\n2\ttwo\n3\t").with(`"toolUseResult":{"file":` + file + `}`).read(t).Actions[0].View
	}
	whole := view(`{"file_path":"a"}`, `{"numLines":3,"totalLines":3}`)
	lt.Equal(t, whole.Whole, true)
	lt.Equal(t, whole.Lines, 2) // the piece after the last newline is no line
	lt.Equal(t, view(`{"file_path":"a"}`, `{"numLines":3,"totalLines":90}`).Whole, false)
	lt.Equal(t, view(`{"file_path":"a","limit":3}`, `{}`).Whole, false)
}

func TestReportIsTextThatNoCallFollowsOrWhatACallHandsIn(t *testing.T) {
	run := newLog().prompt("go").reply("r1", 100, 1, text("looking"), call("c1", "StructuredOutput", `{"try":1}`)).
		failure("c1", "does not match the schema").reply("r2", 110, 1, call("c2", "StructuredOutput", `{"try":2}`)).result("c2", "ok").
		reply("r3", 120, 1, call("c3", "SubagentHandback", `{"message":"handed back"}`)).result("c3", "ok").
		reply("r4", 130, 1, text("the end")).read(t)
	lt.List(t, lt.Reports(run), `main: {"try":2}`, "main: handed back", "main: the end")
}

func TestContextCommandGivesASnapshotAndIsItsOwnSource(t *testing.T) {
	const panel = `"subtype":"local_command","content":"## Context Usage\n\n**Tokens:** 12k / 200k (6%)","contextUsage":`
	for exact, want := range map[string]int64{`{"total_tokens":12034}`: 12034, "null": 12000} {
		run := newLog().prompt("one").reply("r1", 100, 1).add("system", panel+exact).prompt("two").reply("r2", 200, 1).read(t)
		lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "context 8", "prompt 1")
		if len(run.Snapshots) != 1 || run.Snapshots[0].Used() != want || run.Snapshots[0].Turn != 1 {
			t.Errorf("got %+v, want one snapshot of %d tokens after turn 1", run.Snapshots, want)
		}
	}
}

func TestTitleIsTheClientsOrElseTheFirstPrompt(t *testing.T) {
	l := newLog().prompt("<command-name>/model</command-name>").prompt("<local-command-stdout>Set</local-command-stdout>").
		prompt("<ide_opened_file>a.go</ide_opened_file>").prompt("fix\nthe  bug").reply("r1", 100, 1).prompt("thanks")
	lt.Equal(t, l.read(t).Title, "fix the bug")
	lt.Equal(t, l.inline(`{"type":"ai-title","aiTitle":"Bug fix"}`).read(t).Title, "Bug fix")
}
