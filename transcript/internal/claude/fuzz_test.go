package claude_test

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript/internal/build"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/internal/claude"
)

func FuzzRead(f *testing.F) {
	busy := launched().prompt(notification("a1", "c1", "ok")).
		add("progress", `"parentToolUseID":"c2","data":{"type":"agent_progress","agentId":"a2","message":{"type":"assistant",`+message("p", "null", usage(5, 1))+`}}`).
		add("assistant", message("r3", "null", advised, call("c3", "Bash", `{"command":"git merge x"}`), call("c4", "StructuredOutput", "{}"))).
		with(`"requestSessionId":"other"`).failure("c3", "CONFLICT (content): Merge conflict in a").failure("c4", "no").compact().
		add("system", `"subtype":"local_command","contextUsage":{"total_tokens":9}`).blocks(image).
		attach(`"type":"file","filename":"a","content":{"file":{"content":"x"}}`).streaming("r4", 0, 0, text("hi")).
		reply("r4", 9, 1, call("c5", "Read", `{"file_path":"a"}`), call("c6", "Workflow", "{}")).result("c5", "1\tx").
		inline(sidechain("x").prompt("Warmup").reply("x1", 5, 1).records...).inline(`{"type":"cost-state","totalCostUSD":1}`)
	fork := child("a1").inline(`{"type":"fork-context-ref"}`).streaming("r1", 100, 2).result("c1", "fork").
		reply("s1", 9, 1, spawn("c7", "deeper"), call("c8", "SendMessage", `{"to":"a2"}`)).attach(`"came":{"usage":` + usage(9, 1) + `}`)
	f.Add(delegating().String(), reviewing("a1").String(), `{"toolUseId":"c1"}`, []byte{})
	f.Add(busy.String(), fork.String(), `{"isFork":true,"parentAgentId":"a2"}`, []byte{})
	f.Add(busy.String(), fork.String(), "", []byte{9, 1, 6, 2, 4, 14, 15, 1, 11})
	f.Add(lt.Lines(delegatedStream()...), "", "", []byte{})
	f.Fuzz(func(t *testing.T, main, child, meta string, picks []byte) {
		in := lt.Input(lt.Files{"main": lt.Shuffle(main, picks), "agent-a1.jsonl": lt.Shuffle(child, picks), "agent-a1.meta.json": meta, "calls.record": child})
		below := build.Head{Child: true}
		run, err := claude.Client().Read(in, session, []build.File{{Path: "main"}, {Path: "agent-a1.jsonl", Head: below}, {Path: "calls.record", Head: below}})
		lt.Sound(t, run, err)
		run, err = claude.Client().ReadHeadless(in, build.File{Path: "main"})
		lt.Sound(t, run, err)
	})
}
