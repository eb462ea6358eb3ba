package codex_test

import (
	"testing"

	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestOnlyResponseItemsEnterTheWindow(t *testing.T) {
	run := read(t, thread(root, `"source":"cli","git":{"commit_hash":"abc"}`).
		item("additional_tools", `"tools":[{"name":"exec"}]`).message("developer", "you are helpful").user("# AGENTS.md rules").
		user("<environment_context>here</environment_context>").item("message", `"role":"user","content":[{"image_url":"data:AA BB"}]`).
		user("fix the bug").event("user_message", `"message":"fix the bug"`).item("ghost_snapshot", `"id":"x"`).add("world_state", `"a":1`).
		item("reasoning", `"encrypted_content":"AA BB"`).item("web_search_call", `"action":{"type":"search"}`).say("done").count(100, 5))
	r := run.Windows[0].Requests[0]
	lt.List(t, lt.Items(r.Arrivals), "system 2", "system 3", "instructions 3", "notice 1", "attachment 0 opaque", "prompt 3", "result 0 opaque")
	lt.List(t, lt.Items(r.Reply), "thinking 0", "call 0", "text 1")
	lt.Equal(t, r.Searches, 1)
	lt.List(t, []string{run.Title, run.Project, run.Version, run.Commit}, "fix the bug", "/repo", "0.150.0", "abc")
}

func TestCommandsAndPatchesBecomeActions(t *testing.T) {
	const patch = `{"input":"*** Begin Patch\n*** Update File: a.go\n@@\n-x\n+y\n*** End Patch"}`
	const read1, ok = "main read /repo/a.go done", "Exit code: 0\nOutput:\n"
	script := func() *rollout {
		return started().item("custom_tool_call", `"call_id":"c","name":"exec","input":"tools.exec_command({cmd: \"cat a.go\"})"`)
	}
	changed := func(change string) *rollout {
		return script().event("item_completed", `"item":{"type":"FileChange","id":"f","status":"completed","changes":{"/repo/a.go":`+change+`}}`).
			output("c", "Script completed")
	}
	for name, c := range map[string]struct {
		rollout *rollout
		want    []string
	}{
		"a command in a folder": {started().call("c", "exec_command", `{"cmd":"cat a.go","workdir":"/lib"}`).output("c", ok), []string{"main read /lib/a.go done"}},
		"a command as words": {started().call("c", "shell", `{"command":["bash","-lc","cat a.go"]}`).
			output("c", `{"output":"x","metadata":{"exit_code":0}}`), []string{read1}},
		"a command and its event": {started().call("c", "shell", `{"command":["cat","a.go"]}`).
			event("exec_command_end", `"call_id":"c","command":["cat","a.go"]`).output("c", ok), []string{read1}},
		"a command elsewhere": {started().call("c", "shell", `{"command":["ssh","host","cat a.go"]}`).output("c", ok), []string{"main unseen /repo done"}},
		"a failed command": {started().call("c", "exec_command", `{"cmd":"cat a.go"}`).output("c", "Exit code: 1\nOutput:\n"),
			[]string{"main glance /repo/a.go done"}},
		"a patch":                 {started().call("c", "apply_patch", patch).output("c", "Success."), []string{"main edit /repo/a.go done"}},
		"a refused patch":         {started().call("c", "apply_patch", patch).output("c", "patch rejected"), []string{"main edit /repo/a.go denied"}},
		"a script with events":    {script().event("item_completed", command).output("c", "Script completed"), []string{read1}},
		"a script without events": {script().output("c", "Script completed"), []string{read1}},
		"a script's new file":     {changed(`{"type":"add","content":"x"}`), []string{"main write /repo/a.go done"}},
		"a script's removal":      {changed(`{"type":"delete"}`), []string{"main arrange /repo/a.go done"}},
		"a script's move": {changed(`{"type":"update","unified_diff":"@@\n-x\n+y\n","move_path":"/repo/b.go"}`),
			[]string{"main arrange /repo/a.go done", "main edit /repo/b.go done"}},
	} {
		t.Run(name, func(t *testing.T) { lt.List(t, lt.Actions(read(t, c.rollout)), c.want...) })
	}
}

func TestPromptThatOpensWithATag(t *testing.T) {
	for text, turns := range map[string][]int{
		"<bug_report>It hangs.</bug_report>\nFix this.": {1, 2},
		"<turn_aborted>By the user.</turn_aborted>\n":   {1, 1},
	} {
		run := read(t, started().say("done").count(100, 5).user(text).say("done").count(150, 5))
		lt.Equal(t, lt.Turns(run.Windows[0]), turns)
	}
	const wrapped = "<bug_report>It hangs.</bug_report>"
	echoed := started().say("done").count(100, 5).user(wrapped).event("user_message", `"message":"`+wrapped+`"`).say("done").count(150, 5)
	lt.Equal(t, lt.Turns(read(t, echoed).Windows[0]), []int{1, 2})
}
