package copilot_test

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func started(version string, events ...string) lt.Files {
	start := event("session.start", "", 0, `"sessionId":"s","selectedModel":"m","copilotVersion":"`+version+`"`)
	return lt.Files{eventsFile: lt.Lines(append([]string{start}, events...)...)}
}

func said(second, output int) string {
	return event("assistant.message", "", second, fmt.Sprintf(`"content":"ok","outputTokens":%d`, output))
}

func total(second, requests, input, output int) string {
	return event("session.shutdown", "", second, metrics(requests, input, output))
}

func TestTotalsAreReadAsTheirVersionMeantThem(t *testing.T) {
	resume := event("session.resume", "", 3, ``)
	for _, c := range []struct {
		name, version string
		then          []string
		want          []string
	}{
		{"running", "1.0.66", []string{resume, said(4, 7), total(5, 2, 300, 12)}, []string{"200+7 lump"}},
		{"per launch, rising", "1.0.65", []string{resume, said(4, 7), total(5, 2, 300, 20)}, []string{"300+20 lump"}},
		{"upgraded", "1.0.50", []string{resume, said(4, 7), total(5, 2, 300, 12)}, []string{"200+7 lump"}},
		{"upgraded far", "1.0.50", []string{resume, said(4, 0), total(5, 3, 300, 12)}, []string{"200+7 lump"}},
		{"no resume", "1.0.50", []string{said(4, 7), total(5, 2, 300, 12)}, []string{"200+7 lump"}},
		{"reset", "1.0.66", []string{resume, said(4, 7), total(5, 1, 50, 7)}, []string{"50+7 lump"}},
		{"crashed", "1.0.66", []string{resume, said(4, 7)}, []string{"0+7 lump"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := lt.Run(t, started(c.version, append([]string{said(1, 5), total(2, 1, 100, 5)}, c.then...)...))
			lt.List(t, lt.Requests(run.Windows[0])[3:], c.want...)
			lt.Equal(t, run.Windows[0].Coverage == transcript.Partial, c.name == "crashed")
		})
	}
}

func TestTotalAfterARewindLacksTheEarlierResponses(t *testing.T) {
	run := lt.Run(t, started("1.0.50", said(1, 30), said(2, 50), said(3, 12), total(4, 1, 100, 12)))
	lt.List(t, lt.Requests(run.Windows[0])[3:], "100+12 lump", "0+30 lump", "0+50 lump")
	lt.Equal(t, run.Windows[0].Coverage, transcript.Partial)
}

func withRows(t *testing.T, files lt.Files, rows string) *transcript.Run {
	t.Helper()
	dir := lt.Write(t, files)
	db, err := sql.Open("sqlite", filepath.Join(dir, "session-store.db"))
	lt.Must(t, err)
	//nolint:gosec // the rows are the test's own
	_, err = db.ExecContext(t.Context(), `
		CREATE TABLE assistant_usage_events (id INTEGER PRIMARY KEY, session_id DEFAULT 's', agent_id, model DEFAULT 'm',
			input_tokens, output_tokens, cache_read_tokens DEFAULT 10, cache_write_tokens DEFAULT 5, reasoning_tokens,
			initiator, created_at);
		INSERT INTO assistant_usage_events (agent_id, input_tokens, output_tokens, created_at) VALUES `+rows)
	lt.Must(t, errors.Join(err, db.Close()))
	return lt.RunAt(t, dir)
}

func TestEveryRowCountsOnce(t *testing.T) {
	const rows = `(NULL, 100, 1, '2026-12-01T10:00:02Z'), (NULL, 200, 2, '2026-12-01T10:00:08.9Z'),
		('gone', 50, 4, '2026-12-01T10:00:20Z'), (NULL, 300, 3, '2026-12-01T10:00:30Z')`
	for name, files := range map[string]lt.Files{
		"the first is late": started("1.0.83", said(1, 0), said(9, 0)),
		"with a total":      started("1.0.83", said(1, 0), said(9, 0), total(40, 4, 650, 10)),
		"with records": started("1.0.102", event("session.usage_record", "", 1, usage(100, 1)), said(1, 0),
			event("session.usage_record", "", 9, usage(200, 2)), said(9, 0)),
	} {
		t.Run(name, func(t *testing.T) {
			run := withRows(t, files, rows)
			lt.List(t, lt.Requests(run.Windows[0]), "100+1", "200+2", "300+3")
			lt.List(t, lt.Requests(run.Windows[1]), "50+4")
		})
	}
}

func TestEarlySubagentIsKnownByItsCall(t *testing.T) {
	run := lt.Run(t, started("1.0.24",
		event("assistant.message", "", 1, `"toolRequests":[{"toolCallId":"c","name":"task","arguments":{"prompt":"Look here"}}]`),
		event("subagent.started", "", 2, `"toolCallId":"c","agentName":"reviewer"`),
		event("assistant.message", "", 3,
			`"parentToolCallId":"c","toolRequests":[{"toolCallId":"v","name":"view","arguments":{"path":"/a.go"}}]`),
		event("tool.execution_complete", "", 4, `"parentToolCallId":"c","toolCallId":"v","success":true`)))
	lt.List(t, lt.Children(run), "main>c subagent reviewer")
	lt.List(t, lt.Actions(run), "c read /a.go done")
	lt.List(t, lt.Items(run.Windows[1].Requests[0].Arrivals), "prompt 2")
}
