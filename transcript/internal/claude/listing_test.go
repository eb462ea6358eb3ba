package claude_test

import (
	"fmt"
	"testing"

	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestListingsAreDividedByWhatTheyList(t *testing.T) {
	attachment := func(fields string) string {
		return `{"type":"attachment","sessionId":"s","attachment":{` + fields + `}}`
	}
	run := lt.Run(t, lt.Files{"s.jsonl": lt.Lines(
		attachment(`"type":"skill_listing","content":"- a: One.\n- not a name\n- p:b: Two."`),
		attachment(`"type":"deferred_tools_delta","addedLines":["mcp__my_db__get","mcp__my_db__put","WebFetch"]`),
		attachment(`"type":"mcp_instructions_delta","addedNames":["my db"],"addedBlocks":["Use it."]`),
		`{"type":"user","sessionId":"s","gitBranch":"topic","message":{"content":"<command-name>/a</command-name>"}}`,
		`{"type":"assistant","sessionId":"s","message":{"id":"m","content":"Hi","usage":{"input_tokens":1}}}`,
	)})
	var got []string
	for _, item := range run.Windows[0].Requests[0].Arrivals[:3] {
		for _, e := range item.Entries {
			if e.Kind != "" {
				got = append(got, fmt.Sprint(e.Kind, " ", e.Name, " ", e.Weight))
			}
		}
	}
	lt.List(t, got, "skill a 23", "skill p:b 11", "server my_db 30", "server my_db 7")
	lt.List(t, run.Skills, "a")
	lt.Equal(t, run.BranchAt(0), "topic")
}
