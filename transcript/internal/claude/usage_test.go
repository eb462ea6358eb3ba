package claude_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestLinesOfOneResponseAreOneRequest(t *testing.T) {
	main := newLog().prompt("go").
		streaming("r1", 100, 2, `{"type":"thinking","thinking":"","signature":"xx"}`).
		streaming("r1", 100, 2, text("on it")).
		reply("r1", 100, 41, call("c1", "Glob", `{"pattern":"*"}`)).read(t).Windows[0]
	lt.List(t, lt.Requests(main), "100+41")
	lt.List(t, lt.Items(main.Requests[0].Reply), "thinking 0", "text 2", "call 2")
}

func TestUsageClassesAndPriceModifiers(t *testing.T) {
	const usage = `{"input_tokens":3,"cache_creation_input_tokens":100,"cache_read_input_tokens":900,"output_tokens":50,` +
		`"cache_creation":{"ephemeral_5m_input_tokens":30,"ephemeral_1h_input_tokens":70},"output_tokens_details":{"thinking_tokens":20},` +
		`"server_tool_use":{"web_search_requests":2},"speed":"fast","inference_geo":"us"}`
	r := newLog().prompt("go").add("assistant", message("r1", `"end_turn"`, usage)).read(t).Windows[0].Requests[0]
	lt.Equal(t, r.Usage, transcript.Usage{Input: 3, Write: 30, Write1h: 70, Read: 900, Output: 50})
	lt.Equal(t, []int64{r.Size(), r.Thinking, r.Searches}, []int64{1003, 20, 2})
	lt.Equal(t, r.Speed, transcript.Fast)
	lt.Equal(t, r.US, true)
}

func TestOutputThatNeverBecameFinalIsKeptAsAFloor(t *testing.T) {
	run := newLog().prompt("go").streaming("r1", 100, 2, text("a long answer that was cut off")).read(t)
	lt.List(t, lt.Requests(run.Windows[0]), "100+2 open")
}

func TestParentRepairsTheOutputOfAChildsRequest(t *testing.T) {
	main := delegating().result("c1", "done").with(`"toolUseResult":{"agentId":"a1","usage":` + usage(60, 33) + `}`)
	a1 := child("a1").prompt("check it").streaming("s1", 50, 1).streaming("s2", 60, 1).prompt("resumed").streaming("s3", 70, 1)
	run := lt.Run(t, lt.Files{mainFile: main.String(), childFile("a1"): a1.String()})
	lt.List(t, lt.Requests(run.Windows[1]), "50+1 open", "60+33", "70+1 open")
}

func TestRelayWithOneIDForEveryResponse(t *testing.T) {
	run := newLog().prompt("one").reply("same", 100, 10).reply("same", 100, 10).prompt("two").reply("same", 130, 7).read(t)
	lt.List(t, lt.Requests(run.Windows[0]), "100+10", "130+7")
}

func TestRequestIDIsNoPartOfTheKey(t *testing.T) {
	run := newLog().prompt("go").reply("r1", 100, 10).reply("r1", 100, 10).with(`"requestId":""`).reply("r1", 100, 10).with(`"requestId":"q"`).read(t)
	lt.List(t, lt.Requests(run.Windows[0]), "100+10")
}

func TestGatewayThatGivesUsageOnlyOnTheLastLine(t *testing.T) {
	l := newLog().prompt("go on").streaming("same", 0, 0, text("first")).reply("same", 100, 10, call("c1", "Glob", "{}")).
		result("c1", "a b c").streaming("same", 0, 0, text("second")).reply("same", 130, 7)
	main := l.inline(l.records...).read(t).Windows[0]
	lt.List(t, lt.Requests(main), "100+10", "130+7")
	lt.List(t, lt.Items(main.Requests[0].Arrivals), "prompt 2")
	lt.List(t, lt.Items(main.Requests[1].Arrivals), "result 3")
}

func TestResponseWithoutUsageIsUnmeteredNotFree(t *testing.T) {
	run := newLog().prompt("go").add("assistant", `"message":{"id":"r1","content":"hello"}`).read(t)
	lt.List(t, lt.Requests(run.Windows[0]), "0+0 none")
}

func TestLocalNoticeIsNoRequest(t *testing.T) {
	run := newLog().prompt("go").reply("r1", 100, 10).
		add("assistant", `"message":{"id":"n","model":"<synthetic>","usage":`+usage(0, 0)+`,"content":[`+text("API error")+`]}`).
		prompt("again").reply("r2", 120, 5).read(t)
	lt.List(t, lt.Requests(run.Windows[0]), "100+10", "120+5")
}

const advised = `{"input_tokens":230,"output_tokens":15,"iterations":[{"type":"message","input_tokens":100,"output_tokens":5},` +
	`{"type":"advisor_message","model":"wise","input_tokens":400,"output_tokens":60},{"type":"message","input_tokens":130,"output_tokens":10}]}`

func TestAdvisorIsASideRequestAndDoesNotDoubleTheWindow(t *testing.T) {
	line := message("r1", `"end_turn"`, advised)
	for name, l := range map[string]*log{
		"every line has all passes":  newLog().prompt("go").add("assistant", line).add("assistant", line),
		"an early line has only one": newLog().prompt("go").streaming("r1", 100, 1).add("assistant", line),
	} {
		t.Run(name, func(t *testing.T) {
			run := l.read(t)
			lt.List(t, lt.Requests(run.Windows[0]), "230+15")
			lt.Equal(t, run.Windows[0].Requests[0].Size(), 130)
			lt.List(t, lt.Children(run), "main>advisor side advisor")
			lt.List(t, lt.Requests(run.Windows[1]), "400+60 rewind")
			lt.List(t, lt.Models(run.Windows[1]), "wise")
		})
	}
}

func TestFallbackPassIsNotAddedAgain(t *testing.T) {
	const usage = `{"input_tokens":100,"output_tokens":5,"iterations":[{"type":"fallback_message","input_tokens":100,"output_tokens":5}]}`
	run := newLog().prompt("go").add("assistant", message("r1", `"end_turn"`, usage)).read(t)
	lt.List(t, lt.Requests(run.Windows[0]), "100+5")
	lt.List(t, lt.Children(run))
}

func TestHistoryRepeatedInTheSameFileCountsOnce(t *testing.T) {
	l := newLog().prompt("one").reply("r1", 100, 10, text("done"))
	main := l.inline(l.records...).prompt("two more").reply("r2", 120, 5).read(t).Windows[0]
	lt.List(t, lt.Requests(main), "100+10", "120+5")
	lt.List(t, lt.Items(main.Requests[0].Reply), "text 1")
	lt.List(t, lt.Items(main.Requests[1].Arrivals), "prompt 2")
}

func TestResumedCopyKeepsItsKeysAndIsMarked(t *testing.T) {
	first := newLog()
	first.session = original
	first.prompt("one").reply("r1", 100, 10)
	resumed := newLog().inline(first.records[0]).under(`"m1"`).reply("r1", 100, 10).prompt("two").reply("r2", 120, 5)
	runs := lt.Runs(t, lt.Write(t, lt.Files{mainFile: resumed.String(), original + ".jsonl": first.String()}))
	lt.List(t, []string{runs[0].Session, runs[1].Session}, session, original)
	copied, own := runs[0].Windows[0].Requests, runs[1].Windows[0].Requests
	lt.Equal(t, copied[0].Key, own[0].Key)
	lt.Equal(t, []bool{copied[0].Copied, copied[1].Copied, own[0].Copied}, []bool{true, false, false})
}

func TestForkedSessionOwesNothingForItsOriginal(t *testing.T) {
	const copied = `"requestSessionId":"` + original + `"`
	run := newLog().compact().prompt("one").
		add("assistant", message("r1", `"tool_use"`, advised, spawn("c1", "check it"))).with(copied).result("c1", "done").
		reply("r2", 150, 5, text("old answer")).with(copied).
		prompt("two").reply("r3", 170, 6, text("new answer")).read(t)
	lt.List(t, lt.Requests(run.Windows[0]), "170+6")
	lt.Equal(t, lt.Turns(run.Windows[0]), []int{1})
	lt.Equal(t, run.Windows[0].Inherits, true)
	lt.List(t, lt.Requests(transcript.Window{Requests: run.Inherited}), "230+15 compaction", "150+5", "400+60 rewind")
	lt.List(t, lt.Children(run)) // the subagent, the advisor and the compaction were the original's
	lt.List(t, lt.Reports(run), "main: new answer")
	lt.List(t, lt.Codes(run.Warnings))
}

func TestEachRequestHasItsOwnTime(t *testing.T) {
	const month = 31 * 24 * 3600
	var days []string
	for _, r := range newLog().prompt("one").reply("r1", 100, 1).wait(month).prompt("two").reply("r2", 120, 1).read(t).Windows[0].Requests {
		days = append(days, r.Time.In(time.UTC).Format(time.DateTime))
	}
	lt.List(t, days, "2026-03-01 09:00:02", "2026-04-01 09:00:04")
}

func TestClientsTotalIsItsLastSoundOne(t *testing.T) {
	l := newLog().prompt("go").reply("r1", 100, 10)
	for usd := range strings.FieldsSeq(`0.25 0.75 NaN "n/a" -1`) {
		l.inline(`{"type":"cost-state","totalCostUSD":` + usd + `}`)
	}
	lt.Equal(t, *l.read(t).ClientUSD, 0.75)
}

func TestRewindStartsASegmentAndKeepsTheAbandonedSpend(t *testing.T) {
	run := newLog().prompt("one").reply("r1", 100, 10).prompt("two").reply("r2", 200, 10).
		under(`"m2"`).prompt("two, reworded").reply("r3", 150, 10).read(t)
	lt.List(t, lt.Requests(run.Windows[0]), "100+10", "200+10", "150+10 rewind")
}

func TestParallelCallsAreNoRewind(t *testing.T) {
	main := newLog().prompt("go").reply("r1", 100, 10, call("c1", "Glob", "{}")).result("c1", "one").
		under(`"m2"`).reply("r1", 100, 10, call("c2", "Glob", "{}")).result("c2", "two more").reply("r2", 130, 5).read(t).Windows[0]
	lt.List(t, lt.Requests(main), "100+10", "130+5")
	lt.List(t, lt.Items(main.Requests[1].Arrivals), "result 1", "result 2")
}

func TestShellCommandHungOffTheRootIsNoRewindIfTheCacheHolds(t *testing.T) {
	run := newLog().prompt("one").add("assistant", message("r1", `"end_turn"`, `{"cache_creation_input_tokens":100,"output_tokens":5}`)).
		under(`"m1"`).prompt("<bash-input>ls</bash-input>").prompt("two").
		add("assistant", message("r2", `"end_turn"`, `{"input_tokens":20,"cache_read_input_tokens":100,"output_tokens":5}`)).read(t)
	lt.List(t, lt.Requests(run.Windows[0]), "100+5", "120+5")
}

func TestCompactionRequestIsCountedWhereItIsLogged(t *testing.T) {
	main := newLog().prompt("go").reply("r1", 900, 10).compact().reply("r2", 200, 5).String()
	calls := func(came string) string {
		return child("model-calls").attach(`"source":"compact","sent":{"model":"big"}`).
			attach(`"source":"compact","came":{` + came + `"usage":` + usage(950, 80) + `}`).String()
	}
	const callsFile = session + "/subagents/model-calls/calls.jsonl.record"
	agent := child("acompact-1").prompt("summarise").reply("s1", 950, 80).String()
	for name, c := range map[string]struct {
		files lt.Files
		want  string
	}{
		"as an agent":            {lt.Files{mainFile: main, childFile("acompact-1"): agent}, "950+80 rewind"},
		"as a model call":        {lt.Files{mainFile: main, callsFile: calls("")}, "950+80 rewind"},
		"as an interrupted call": {lt.Files{mainFile: main, callsFile: calls(`"isAborted":true,`)}, "950+80 open rewind"},
		"inside the main file":   {lt.Files{mainFile: main + agent}, "950+80"},
	} {
		t.Run(name, func(t *testing.T) {
			run := lt.Run(t, c.files)
			lt.List(t, lt.Requests(run.Windows[0]), "900+10", "200+5 compaction")
			lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "summary 3")
			lt.List(t, lt.Children(run), "main>compaction side compaction")
			lt.List(t, lt.Requests(run.Windows[1]), c.want)
			lt.List(t, lt.Models(run.Windows[1]), "big")
			lt.List(t, lt.Codes(run.Warnings))
		})
	}
}

func TestUnloggedCompactionsAreCountedInAWarning(t *testing.T) {
	run := newLog().prompt("go").reply("r1", 900, 10).compact().reply("r2", 800, 5).compact().read(t)
	lt.List(t, lt.Children(run), "main>compaction side compaction missing")
	lt.List(t, lt.Codes(run.Warnings), "compaction-unlogged")
	lt.Equal(t, strings.Contains(run.Warnings[0].Message, "has 2 of them"), true)
}

func TestPreservedMessagesOutliveACompaction(t *testing.T) {
	for metadata, want := range map[string][]string{
		`{"preservedMessages":{"uuids":["m3"]}}`: {"result 2"},
		`{"trigger":"auto"}`:                     nil,
	} {
		run := newLog().prompt("go").reply("r1", 900, 10, call("c1", "Glob", "{}")).result("c1", "a b").
			under("null").add("system", `"subtype":"compact_boundary","compactMetadata":`+metadata).reply("r2", 200, 5).read(t)
		lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), want...)
	}
}
