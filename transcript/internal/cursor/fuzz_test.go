package cursor_test

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript/internal/build"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/internal/cursor"
)

func FuzzRead(f *testing.F) {
	main := lt.Lines(line("user", text("<timestamp>Monday, Mar 2, 2026, 9:05 AM (UTC+5:30)</timestamp><user_query>\ngo")), delegates("check"),
		uses("Shell", `{"command":"cat a"}`), uses("ApplyPatch", `"*** Update File: a\n-x\n+y"`), uses("Read", "{}"), says("done"))
	stream := lt.Lines(begun(), called("c1", "task", `{"subagentType":{"x":{}}}`, taskResult), called("c2", "read", "{}", `{"success":{"content":"x"}}`),
		called("c3", "mcp", "{}", `{"success":[{"mimeType":"a","data":"b"}]}`), spoke("done", ""), ended("q1", used))
	f.Add(main, lt.Lines(asks("check"), says("good")), []byte{})
	f.Add(main, main, []byte{1, 1, 0, 5, 1})
	f.Add(stream, "", []byte{})
	f.Add(stream, "", []byte{9, 3, 0, 8, 5, 9})
	f.Fuzz(func(t *testing.T, main, child string, picks []byte) {
		in := lt.Input(lt.Files{"main": lt.Shuffle(main, picks), "kid.jsonl": lt.Shuffle(child, picks)})
		run, err := cursor.Client().Read(in, session, []build.File{{Path: "main"}, {Path: "kid.jsonl", Head: build.Head{Child: true}}})
		lt.Sound(t, run, err)
		run, err = cursor.Client().ReadHeadless(in, build.File{Path: "main"})
		lt.Sound(t, run, err)
	})
}
