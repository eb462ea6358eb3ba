package codex_test

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func opened(id string) string      { return `{"type":"thread.started","thread_id":"` + id + `"}` }
func completed(in, out int) string { return `{"type":"turn.completed","usage":` + usage(in, out) + `}` }

const answer = `{"type":"item.completed","item":{"type":"agent_message","text":"all good"}}`

func execLog() string {
	return lt.Lines(opened(root),
		`{"type":"item.completed","item":{"type":"command_execution","id":"i1","command":"cat /a.go","aggregated_output":"x y","status":"completed"}}`,
		`{"type":"item.completed","item":{"type":"collab_tool_call","tool":"spawn_agent","receiver_thread_ids":["`+kid+`"]}}`,
		answer, completed(300, 20))
}

func TestExecLogGivesOneTotalAndWarnsOfChildren(t *testing.T) {
	run := lt.Run(t, lt.Files{"out.jsonl": execLog()})
	lt.Equal(t, run.ID, transcript.RunID(transcript.Codex, root))
	lt.List(t, lt.Requests(run.Windows[0]), "0+0 none", "0+0 none", "300+20 lump")
	lt.List(t, lt.Children(run), "main>"+kid+" subagent unknown missing")
	lt.List(t, lt.Actions(run), "main read /a.go done")
	lt.List(t, lt.Reports(run), "main: all good")
	lt.List(t, lt.Codes(run.Warnings), "children-left-out")
}

func TestExecCounterOverSeveralTurns(t *testing.T) {
	for name, c := range map[string]struct {
		next []string
		want string
	}{
		"accumulates over a resume": {[]string{opened(root), completed(700, 50)}, "700+50 lump"},
		"restarts":                  {[]string{opened(root), completed(100, 5)}, "400+25 lump"},
		"is zero for a review":      {[]string{opened(root), completed(0, 0)}, "300+20 lump"},
		"is kept for each thread":   {[]string{opened(kid), completed(700, 50)}, "1000+70 lump"},
	} {
		t.Run(name, func(t *testing.T) {
			run := lt.Run(t, lt.Files{"out.jsonl": lt.Lines(opened(root), completed(300, 20)) + lt.Lines(c.next...)})
			lt.List(t, lt.Requests(run.Windows[0]), c.want)
		})
	}
}

func TestExecTurnWithoutUsageIsNotFree(t *testing.T) {
	review := lt.Run(t, lt.Files{"out.jsonl": lt.Lines(opened(root), answer, completed(0, 0))})
	lt.List(t, lt.Requests(review.Windows[0]), "0+0 none")

	failed := lt.Run(t, lt.Files{"out.jsonl": lt.Lines(opened(root), completed(300, 20), answer, `{"type":"turn.failed"}`)})
	lt.Equal(t, failed.Windows[0].Coverage, transcript.Partial)
}
