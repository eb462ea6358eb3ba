package main

import (
	"fmt"
	"testing"
)

// These tests are of commands on only some of the stored runs.

func TestProfileOfAnArmHasOnlyItsTurns(t *testing.T) {
	p := newPerson(t)
	p.write("log/s.jsonl", turnOfLog("s", 1, 1000)+turnOfLog("s", 2, 3000))
	p.ok("import log")
	p.ok("runs label log/s.jsonl@1 --experiment e --task t --arm single")
	p.ok("runs label log/s.jsonl@2 --experiment e --task t --arm delegated")
	p.expect("profile --experiment e --arm single", "total.usage.output=1000")
	p.expect("profile --experiment e --arm delegated", "total.usage.output=3000")
	p.ok("profile --experiment e --arm single --month 2026-12", "experiment e, arm single, December 2026", "@1 2026-12-01")
}

func TestProfileOfSeveralRunsAddsUpToTheirOwn(t *testing.T) {
	p := newPerson(t)
	p.write("log/first.jsonl", turnOfLog("first", 1, 1000))
	p.write("log/resumed.jsonl", turnOfLog("resumed", 1, 1000)+turnOfLog("resumed", 2, 20))
	p.write("log/other.jsonl", turnOfLog("other", 3, 3))
	p.ok("import log")
	p.expect("profile log/resumed.jsonl log/other.jsonl", "total.usage.output=23")
	p.expect("runs rm log/other.jsonl log/other.jsonl", "removed=1")
}

// turnOfLog returns a prompt and its one response, which is the same request in any session.
func turnOfLog(session string, turn, output int) string {
	return fmt.Sprintf(`{"type":"user","sessionId":%q,"uuid":"p%d","timestamp":"2026-12-01T10:0%[2]d:00Z","message":{"content":"Go"}}
{"type":"assistant","sessionId":%[1]q,"uuid":"a%[2]d","timestamp":"2026-12-01T10:0%[2]d:05Z","message":{"id":"m%[2]d",`+
		`"model":"claude-opus-5-6","stop_reason":"end_turn","content":"Done.","usage":{"input_tokens":9,"output_tokens":%[3]d}}}`+"\n",
		session, turn, output)
}

func TestWhatIsLeftOutIsNotTakenForNothing(t *testing.T) {
	p := newPerson(t)
	p.copyRuns(delegated, "before", "2026-12-22", "2026-11-02")
	p.ok("import before --user bob")
	p.ok("import " + direct + " --user ann")
	p.ok("report --all", "bob - - - - $0.171")
	p.ok("roles --month 2026-01", "no subagents in any matching run")
	p.ok("roles .", "ctxstat roles . --role reviewer")
	p.expect("report --month 2026-11", "previous.cost_usd.value=null")
}
