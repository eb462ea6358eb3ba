package codex_test

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript/internal/build"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/internal/codex"
)

func FuzzRead(f *testing.F) {
	busy := spawning().call("c2", "wait_agent", "{}").record("a", 9, 1).output("c2", kid).
		user(`<subagent_notification>{"agent_id":"`+kid+`","status":{"completed":"ok"}}</subagent_notification>`).
		call("c3", "apply_patch", `{"input":"*** Update File: a\n*** Move to: b\n-x\n+y\n*** Add File: c\n+z"}`).output("c3", "Success.").
		item("custom_tool_call", `"call_id":"c4","name":"exec","input":"cmd: \"ls\""`).event("item_completed", command).output("c4", "Script completed").
		say("short").record("z", 9, 1).add("compacted", `"compaction_response_id":"z"`).item("web_search_call", `"action":{}`).count(9, 1)
	f.Add(spawning().String(), working(thread(kid, spawnedBy(root))).String(), []byte{})
	f.Add(busy.String(), working(replaying("").count(9, 1)).String(), []byte{})
	f.Add(busy.String(), busy.String(), []byte{0, 4, 6, 18, 19, 19, 7, 11, 5})
	f.Add(reviewed().String(), working(thread(kid, `"source":{"subagent":"compact"}`)).String(), []byte{})
	f.Add(execLog(), "", []byte{})
	f.Fuzz(func(t *testing.T, main, child string, picks []byte) {
		in := lt.Input(lt.Files{"main": lt.Shuffle(main, picks), "child": lt.Shuffle(child, picks)})
		files := []build.File{{Path: "main", Head: build.Head{Session: root}}, {Path: "child", Head: build.Head{Session: kid, Child: true}}}
		run, err := codex.Client().Read(in, root, files)
		lt.Sound(t, run, err)
		run, err = codex.Client().ReadHeadless(in, files[0])
		lt.Sound(t, run, err)
	})
}
