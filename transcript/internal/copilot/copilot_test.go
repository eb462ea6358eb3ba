package copilot_test

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/internal/copilot"
	"github.com/ctxstat/ctxstat/transcript/role"
)

const eventsFile = "session-state/s/events.jsonl"

func event(kind, agent string, second int, data string) string {
	return fmt.Sprintf(`{"type":%q,"agentId":%q,"id":"%[1]s%[3]d","timestamp":"2026-12-01T10:00:%02[3]dZ","data":{%s}}`,
		kind, agent, second, data)
}

func usage(input, output int) string {
	return fmt.Sprintf(`"usage":{"model":"m","inputTokens":%d,"cacheReadTokens":10,"cacheWriteTokens":5,"outputTokens":%d}`,
		input, output)
}

func metrics(requests, input, output int) string {
	return fmt.Sprintf(`"modelMetrics":{"m":{"requests":{"count":%d},%s}}`, requests, usage(input, output))
}

// session has two responses of the main agent, and one of a subagent between them.
func session(withRecords bool, more ...string) string {
	lines := []string{
		event("session.start", "", 0, `"sessionId":"s","selectedModel":"m","context":{"cwd":"/repo"}`),
		event("user.message", "", 1, `"content":"Review it"`),
		event("session.usage_record", "", 2, usage(100, 1)),
		event("assistant.message", "", 2, `"outputTokens":1,"toolRequests":[{"toolCallId":"c","name":"task"}]`),
		event("subagent.started", "kid", 3, `"toolCallId":"c","agentName":"reviewer"`),
		event("subagent.selected", "kid", 3, `"tools":["read"]`),
		event("user.message", "kid", 3, `"content":"Look"`),
		event("session.usage_record", "kid", 4, usage(50, 2)),
		event("assistant.message", "kid", 4,
			`"outputTokens":2,"toolRequests":[{"toolCallId":"v","name":"view","arguments":{"path":"a.go"}}]`),
		event("tool.execution_complete", "kid", 5, `"toolCallId":"v","success":true,"result":{"content":"1. a\n2. b"}`),
		event("tool.execution_complete", "", 6, `"toolCallId":"c","success":true,"result":{"content":"fine"}`),
		event("session.usage_record", "", 7, usage(120, 4)),
		event("assistant.message", "", 7, `"outputTokens":4,"content":"Done"`),
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return !withRecords && strings.Contains(line, "usage_record") })
	return lt.Lines(append(lines, more...)...)
}

var shutdown = event("session.shutdown", "", 9, metrics(3, 270, 7))

func TestRecordsAreNotAddedToTheTotals(t *testing.T) {
	summary := event("session.compaction_complete", "", 8, `"success":true,"compactionTokensUsed":{"inputTokens":9}`)
	run := lt.Run(t, lt.Files{eventsFile: session(true, summary, shutdown)})
	lt.List(t, lt.Requests(run.Windows[0]), "100+1", "120+4")
	lt.Equal(t, run.Windows[1].Requests[0].Usage, transcript.Usage{Input: 35, Write: 5, Read: 10, Output: 2})
	lt.List(t, lt.Children(run), "main>kid subagent reviewer", "main>compaction side compaction")
	lt.Equal(t, lt.Turns(run.Windows[0]), []int{1, 1})
	lt.Equal(t, run.Windows[1].ReadOnly, true)
	lt.Equal(t, *run.Actions[0].View, transcript.View{Layout: transcript.Numbered, Whole: true, Lines: 2, Text: "1\ta\n2\tb\n"})
}

func TestUsageComesFromTheTable(t *testing.T) {
	// The event of the other compaction was rewound.
	summary := event("session.compaction_complete", "", 8, `"success":true,"compactionTokensUsed":{"inputTokens":8}`)
	dir := lt.Write(t, lt.Files{eventsFile: session(false, summary, shutdown)})
	db, err := sql.Open("sqlite", filepath.Join(dir, "session-store.db"))
	lt.Must(t, err)
	_, err = db.ExecContext(t.Context(), `
		CREATE TABLE assistant_usage_events (id INTEGER PRIMARY KEY, session_id DEFAULT 's', agent_id, model, input_tokens,
			output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens, initiator, created_at);
		INSERT INTO assistant_usage_events (agent_id, input_tokens, output_tokens, initiator, created_at) VALUES
			(NULL, 100, 1, 'user', '2026-12-01T10:00:01.9Z'), ('kid', 50, 2, NULL, '2026-12-01T10:00:03.9Z'),
			(NULL, 9, 9, 'compaction', '2026-12-01T10:00:06Z'), (NULL, 8, 0, 'compaction', '2026-12-01T10:00:08Z'),
			 (NULL, 120, 4, 'agent', '2026-12-01T10:00:07.05Z')`)
	lt.Must(t, errors.Join(err, db.Close()))
	run := lt.RunAt(t, dir)
	lt.List(t, lt.Requests(run.Windows[0]), "100+1", "120+4")
	lt.List(t, lt.Requests(run.Windows[1]), "50+2")
	lt.List(t, lt.Requests(run.Windows[2]), "8+0", "9+9")
}

func TestRecordsThatFallShortOfTheTotalAreALowerBound(t *testing.T) {
	run := lt.Run(t, lt.Files{eventsFile: session(true, event("session.shutdown", "", 9, metrics(5, 900, 30)))})
	lt.Equal(t, run.Windows[0].Coverage, transcript.Partial)
}

func TestOneTotalIsNotGivenToAnyAgent(t *testing.T) {
	again := []string{shutdown, event("assistant.message", "", 20, ``), event("session.shutdown", "", 21, metrics(1, 130, 8))}
	run := lt.Run(t, lt.Files{eventsFile: session(false, again...)})
	lt.List(t, lt.Requests(run.Windows[0]), "0+0 none", "0+0 none", "0+5 lump", "0+0 none", "130+8 lump")
	lt.List(t, lt.Requests(run.Windows[1]), "0+0 none", "0+2 lump")
	lt.List(t, lt.Requests(run.Windows[2]), "270+0 lump")
	lt.Equal(t, run.Totalled, true)
}

func TestCumulativeTotalsCountOnceAndACrashLeavesAFloor(t *testing.T) {
	byAgent := func(second int, main string) string {
		return event("session.shutdown", "", second, `"agentMetrics":{"main":{`+main+`},"kid":{`+metrics(1, 50, 2)+`}}`)
	}
	run := lt.Run(t, lt.Files{eventsFile: session(false, byAgent(9, metrics(2, 220, 5)),
		event("assistant.message", "", 20, ``), byAgent(21, metrics(3, 350, 13)), event("assistant.message", "", 30, ``))})
	lt.List(t, lt.Requests(run.Windows[0]), "0+0 none", "0+0 none", "220+5 lump", "0+0 none", "130+8 lump", "0+0 none")
	lt.List(t, lt.Requests(run.Windows[1]), "0+0 none", "50+2 lump")
	lt.Equal(t, run.Windows[0].Coverage, transcript.Partial)
}

func TestTotalOfOneLaunchDoesNotCoverACrashedOne(t *testing.T) {
	run := lt.Run(t, lt.Files{eventsFile: lt.Lines(event("session.start", "", 0, `"sessionId":"s"`),
		event("assistant.message", "", 1, ``), event("session.resume", "", 2, ``), event("assistant.message", "", 3, ``),
		event("session.shutdown", "", 4, metrics(1, 130, 8)))})
	lt.Equal(t, run.Windows[0].Coverage, transcript.Partial)
}

func TestRoleWordsBecomeTools(t *testing.T) {
	dir := lt.Write(t, lt.Files{".github/agents/scout.agent.md": "---\ntools: [\"read\", \"Search\"]\n---\n"})
	roles := role.Load(dir, "", func(string) string { return "" })
	lt.List(t, append(roles[0].Tools, roles[0].Name), "view", "rg", "glob", "scout")
}

func FuzzRead(f *testing.F) {
	f.Add(session(false, shutdown), []byte{0, 3, 2, 9, 13})
	f.Fuzz(func(t *testing.T, log string, picks []byte) {
		in := lt.Input(lt.Files{"a": log + lt.Shuffle(session(true, shutdown), picks)})
		run, err := copilot.Client().Read(in, "s", []build.File{{Path: "a"}})
		lt.Sound(t, run, err)
	})
}
