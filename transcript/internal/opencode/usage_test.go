package opencode_test

import (
	"fmt"
	"strings"
	"testing"

	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestEachStepIsARequest(t *testing.T) {
	const start = `{"type":"step-start"}`
	finish := func(output int) string {
		return fmt.Sprintf(`{"type":"step-finish","tokens":{"input":100,"output":%d}}`, output)
	}
	o := newOwner(t)
	for i, part := range []string{start, reading, finish(1), start, finish(2), `{"type":"patch"}`, start} {
		o.exec(`INSERT INTO part VALUES (?, '3', ?)`, fmt.Sprint("p", i), part)
	}
	main := lt.RunAt(t, o.path).Windows[0]
	lt.List(t, lt.Requests(main), "100+7", "100+1", "100+2", "0+0 none")
	lt.Equal(t, len(main.Requests[2].Arrivals), 1)
	lt.Equal(t, main.Requests[1].Key == main.Requests[2].Key, false)
}

func TestEarlyOutputOfGoogleLeavesReasoningOut(t *testing.T) {
	for provider, want := range map[string]string{"google": "100+7", "google-vertex": "100+7", "openai": "100+5"} {
		message := strings.Replace(reply(2000, ""), "{", `{"providerID":"`+provider+`",`, 1)
		lt.List(t, lt.Requests(lt.Run(t, stored(message, reading)).Windows[0]), want)
	}
}

func TestTypedSubtaskIsATurnAndNoRequest(t *testing.T) {
	o := newOwner(t)
	o.exec(`UPDATE message SET data = '{"role":"assistant","time":{"created":2000}}' WHERE id = '1'`)
	o.exec(`INSERT INTO message (id, session_id, data) VALUES ('0', 's', '{"role":"user","time":{"created":1900}}'),
		('00', 's', ?), ('01', 's', '{"role":"user","time":{"created":1950}}')`, reply(1920, "build"))
	o.exec(`INSERT INTO part VALUES ('a', '01', '{"type":"subtask","prompt":"Review it all"}')`)
	run := lt.RunAt(t, o.path)
	lt.List(t, lt.Requests(run.Windows[0]), "100+7", "100+7")
	lt.Equal(t, lt.Turns(run.Windows[0]), []int{1, 2})
	lt.Equal(t, lt.Turns(run.Windows[1]), []int{2})
	lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "prompt 3", "result 2 kid")
}

func TestUndoneRequestsAreSpend(t *testing.T) {
	for _, read := range []int{0, 500} {
		o := newOwner(t)
		o.exec(`DELETE FROM session`)
		o.exec(`INSERT INTO session_v2 (id, tokens_input, tokens_output, tokens_cache_read, cost) VALUES ('s', ?, 27, ?, 2)`,
			640-read, 60+read)
		o.exec(`INSERT INTO session_message (session_id, type, seq, data) VALUES ('s', 'assistant', 1, ?)`, reply(2000, ""))
		run := lt.RunAt(t, o.path)
		lt.List(t, lt.Children(run), "main>undone side undone")
		lt.List(t, lt.Requests(run.Windows[1]), "600+20 lump")
		lt.Equal(t, run.Windows[1].Requests[0].Calls, 0)
		lt.Equal(t, run.Windows[1].Requests[0].Stated.USD, 1.5)
	}
}

func TestForkDoesNotPayForWhatItsOriginalUndid(t *testing.T) {
	o := newOwner(t)
	o.exec(`DELETE FROM session`)
	o.exec(`ALTER TABLE session_v2 ADD COLUMN fork_session_id`)
	o.exec(`INSERT INTO session_v2 (id, time_created, fork_session_id, tokens_input, tokens_output, tokens_cache_read, cost)
		VALUES ('fork', 5000, 'original', 0, 0, 0, 0)`)
	o.exec(`INSERT INTO session_message (session_id, type, seq, data) VALUES ('fork', 'assistant', 1, ?)`, reply(2000, ""))
	lt.Equal(t, len(lt.Runs(t, o.path)[0].Inherited), 1)

	o.exec(`INSERT INTO session_v2 (id, tokens_input, tokens_output, tokens_cache_read, cost) VALUES ('original', 40, 7, 60, 0.5)`)
	for _, run := range lt.Runs(t, o.path) {
		lt.Equal(t, len(run.Inherited), 0)
	}
}

func TestOwnCostThatChargesReasoningTwiceIsNotTaken(t *testing.T) {
	for provider, isTaken := range map[string]bool{"google": true, "openai": false} {
		message := strings.Replace(reply(2000, ""), "{", `{"providerID":"`+provider+`",`, 1)
		lt.Equal(t, lt.Run(t, stored(message, reading)).Windows[0].Requests[0].Stated != nil, isTaken)
	}
}
