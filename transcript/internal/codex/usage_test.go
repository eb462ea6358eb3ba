package codex_test

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestEachRequestCountsOnce(t *testing.T) {
	first := func() *rollout { return started().say("one").count(100, 10) }
	for name, r := range map[string]*rollout{
		"by the counter":        first().say("two").count(130, 5),
		"a repeated counter":    first().counter(usage(100, 10), usage(100, 10)).event("token_count", `"info":null`).say("two").count(130, 5),
		"a counter's restart":   first().count(0, 0).restart().say("two").count(130, 5),
		"a stale counter":       first().say("two").count(130, 5).counter(usage(100, 10), usage(50, 1)).counter(usage(230, 15), usage(130, 5)),
		"a counter filled up":   first().counter(usage(9000, 10), usage(0, 0)).say("two").counter(usage(9130, 15), usage(130, 5)),
		"by records":            started().say("one").record("a", 100, 10).say("two").record("b", 130, 5).record("b", 130, 5),
		"by both":               started().say("one").record("a", 100, 10).count(100, 10).say("two").record("b", 130, 5).count(130, 5),
		"after an upgrade":      first().say("two").record("b", 130, 5).count(130, 5),
		"a record without data": first().say("two").add("token_usage_record", `"response_id":"b"`).count(130, 5),
	} {
		t.Run(name, func(t *testing.T) {
			lt.List(t, lt.Requests(read(t, r).Windows[0]), "100+10", "130+5")
		})
	}
}

func TestCounterThatFallsToItsLastRequestHasRestarted(t *testing.T) {
	main := read(t, started().say("one").count(500, 50).restart().say("two").count(100, 10).say("three").count(120, 5)).Windows[0]
	lt.List(t, lt.Requests(main), "500+50", "100+10", "120+5")
	lt.Equal(t, main.Limit, 9000)
}

func TestCacheAndReasoningAreSubsets(t *testing.T) {
	const usage = `{"input_tokens":1000,"cached_input_tokens":700,"cache_write_input_tokens":200,"output_tokens":50,"reasoning_output_tokens":30}`
	r := read(t, started().say("done").counter(usage, usage)).Windows[0].Requests[0]
	lt.Equal(t, r.Usage, transcript.Usage{Input: 100, Write: 200, Read: 700, Output: 50})
	lt.Equal(t, r.Thinking, 30)
}

func TestModelAndTierAreThoseOfEachRequest(t *testing.T) {
	main := read(t, thread(root, `"source":"cli"`).say("early").count(50, 1).
		turn(11, "big").say("one").count(100, 1).
		event("thread_settings_applied", `"thread_settings":{"service_tier":"priority"}`).turn(12, "small").say("two").count(100, 1).
		say("three").add("token_usage_record", `"response_id":"a","model":"rerouted","usage":`+usage(100, 1))).Windows[0]
	lt.List(t, lt.Models(main), "", "big", "small", "rerouted")
	lt.Equal(t, []transcript.Speed{main.Requests[1].Speed, main.Requests[2].Speed}, []transcript.Speed{"", transcript.Fast})
}

func TestResponseWithoutUsageIsUnmeteredNotFree(t *testing.T) {
	run := read(t, started().say("cut off").event("turn_aborted", `"reason":"interrupted"`).turn(12, "big").user("again").say("done").count(100, 5))
	lt.List(t, lt.Requests(run.Windows[0]), "0+0 none", "100+5")
	lt.Equal(t, lt.Turns(run.Windows[0]), []int{1, 2})
}

func TestCompactionRequestIsASideRequest(t *testing.T) {
	full := func() *rollout { return started().say("one").record("a", 900, 10).count(900, 10) }
	const named = `"message":"in short","compaction_response_id":"z"`
	for name, r := range map[string]*rollout{
		"with only a record":           full().record("z", 950, 80).add("compacted", `"message":"in short"`),
		"echoed before the marker":     full().record("z", 950, 80).count(950, 80).add("compacted", named),
		"echoed after the marker":      full().record("z", 950, 80).add("compacted", named).count(950, 80),
		"whose summary is its message": full().say("in short").record("z", 950, 80).add("compacted", named),
	} {
		t.Run(name, func(t *testing.T) {
			run := read(t, r.say("two").record("b", 200, 5).count(200, 5))
			lt.List(t, lt.Requests(run.Windows[0]), "900+10", "200+5 compaction")
			lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "summary 2")
			lt.List(t, lt.Children(run), "main>compaction side compaction")
			lt.List(t, lt.Requests(run.Windows[1]), "950+80 rewind")
			lt.List(t, lt.Reports(run), "main: one", "main: two")
			lt.List(t, lt.Codes(run.Warnings))
		})
	}
}

func TestCompactionWithoutARecordMakesAFloor(t *testing.T) {
	run := read(t, started().say("one").count(900, 10).add("compacted", `"message":""`).count(0, 0).say("two").count(200, 5))
	lt.List(t, lt.Requests(run.Windows[0]), "900+10", "200+5 compaction")
	lt.List(t, lt.Children(run), "main>compaction side compaction partial")
	lt.List(t, lt.Codes(run.Warnings), "compaction-unlogged")
}
