package claude_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func event(kind, fields string) string {
	return fmt.Sprintf(`{"type":%q,"session_id":%q,%s}`, kind, session, fields)
}

func started() string {
	return event("system", `"subtype":"init","cwd":"/repo","model":"big[1m]","tools":["Task"]`)
}

// said is a response of the main window or, with a call id, of a child.
func said(call, id string, in int, blocks ...string) string {
	return event("assistant", `"parent_tool_use_id":"`+call+`",`+message(id, "null", usage(in, 1), blocks...))
}

// ended is a result with the main window's usage since the last one, and the totals by model.
func ended(usd float64, in, out int, models ...string) string {
	return event("result", fmt.Sprintf(`"total_cost_usd":%g,"duration_ms":4000,"result":"all good","usage":%s,"modelUsage":{%s}`,
		usd, usage(in, out), strings.Join(models, ",")))
}

func total(model string, in, out int) string {
	return fmt.Sprintf(`%q:{"inputTokens":%d,"outputTokens":%d}`, model, in, out)
}

func readEvents(t *testing.T, events ...string) *transcript.Run {
	t.Helper()
	return lt.Run(t, lt.Files{"out.jsonl": lt.Lines(events...)})
}

// byModel sums a run's usage.
func byModel(run *transcript.Run) map[string]transcript.Usage {
	sums := map[string]transcript.Usage{}
	for _, w := range run.Windows {
		for _, r := range w.Requests {
			sums[r.Model] = sums[r.Model].Add(r.Usage)
		}
	}
	return sums
}

func delegatedStream() []string {
	return []string{
		started(), said("", "r1", 100, spawn("c1", "check it")), said("c1", "s1", 50),
		event("tool_progress", `"parent_tool_use_id":"a-shell-call"`), event("user", `"message":{"content":[`+result("c1", "all good")+`]}`),
		said("", "r2", 130), ended(0.5, 230, 30, total("big[1m]", 350, 45)),
	}
}

func TestStreamAddsUpToTheClientsTotals(t *testing.T) {
	run := readEvents(t, delegatedStream()...)
	lt.List(t, lt.Children(run), "main>c1 subagent reviewer partial", "main>unlisted side unlisted")
	lt.List(t, lt.Requests(run.Windows[0]), "100+1 pooled", "130+1 pooled", "0+28 lump")
	lt.Equal(t, byModel(run), map[string]transcript.Usage{"big": {Input: 350, Output: 45}})
	lt.Equal(t, []bool{run.Headless, run.Totalled}, []bool{true, true})
	lt.Equal(t, *run.ClientUSD, 0.5)
	lt.Equal(t, lt.Seconds(run.Windows[0]), []int{4})
	lt.List(t, lt.Codes(run.Warnings), "headless-log")
}

func TestPartialMessagesGiveTheFinalOutput(t *testing.T) {
	run := readEvents(t, started(), said("", "r1", 100), event("stream_event", `"event":{"type":"message_delta","usage":{"output_tokens":30}}`))
	lt.List(t, lt.Requests(run.Windows[0]), "100+30")
}

func TestJSONResultGoesToTheModelThatCanHaveMadeIt(t *testing.T) {
	result := strings.TrimSuffix(ended(0.5, 200, 30, total("big", 200, 30), total("small", 900, 20)), "}") + `,"subagent_stats":{"by_type":{"Explore":1}}}`
	for name, log := range map[string]string{"on a line": result, "indented": "{\n" + result[1:], "in an array": "[" + result + "]"} {
		t.Run(name, func(t *testing.T) {
			run := readEvents(t, log)
			lt.List(t, lt.Requests(run.Windows[0]), "200+30 lump")
			lt.List(t, lt.Models(run.Windows[0]), "big")
			lt.Equal(t, byModel(run), map[string]transcript.Usage{"big": {Input: 200, Output: 30}, "small": {Input: 900, Output: 20}})
			lt.List(t, lt.Children(run), "main>Explore-1 subagent Explore missing", "main>unlisted side unlisted")
			lt.List(t, lt.Reports(run), "main: all good")
		})
	}
}

func TestMainWindowOnTwoModelsStaysWithinTheTotals(t *testing.T) {
	run := readEvents(t, ended(0.5, 500, 50, total("big", 300, 30), total("small", 200, 20)))
	lt.Equal(t, byModel(run), map[string]transcript.Usage{"big": {Input: 300, Output: 30}, "small": {Input: 200, Output: 20}})
}

func TestResponsesFindTheirTotalUnderACloudsID(t *testing.T) {
	run := readEvents(t, started(), said("", "r1", 100), ended(0.5, 100, 9, total("us.vendor.big-v1", 100, 9), total("us.vendor.small-v1", 900, 20)))
	lt.Equal(t, byModel(run), map[string]transcript.Usage{"big": {Input: 100, Output: 9}, "us.vendor.small-v1": {Input: 900, Output: 20}})
}

func TestSeveralResultsInOneLog(t *testing.T) {
	first := ended(0.25, 100, 10, total("big", 100, 10))
	with := func(result, field string) string { return strings.TrimSuffix(result, "}") + "," + field + "}" }
	for name, c := range map[string]struct {
		events []string
		in     int64
		usd    float64
	}{
		"of one process are cumulative": {[]string{first, ended(0.75, 200, 10, total("big", 300, 20))}, 300, 0.75},
		"may all have the last totals":  {[]string{ended(0.75, 100, 10, total("big", 300, 20)), ended(0.75, 200, 10, total("big", 300, 20))}, 300, 0.75},
		"go on after an interruption":   {[]string{first, ended(0, 0, 0), ended(0.75, 200, 10, total("big", 300, 20))}, 300, 0.75},
		"of a cheaper process add":      {[]string{first, ended(0.125, 200, 10, total("big", 200, 10))}, 300, 0.375},
		"of a dearer process add":       {[]string{first, ended(0.5, 200, 10, total("big", 200, 10))}, 300, 0.75},
		"leave out a resumed past": {[]string{
			with(ended(2, 100, 10, total("big", 5100, 510)), `"model_usage_since_last_result":{`+total("big", 100, 10)+`}`),
			with(ended(3, 200, 10, total("big", 5300, 520)), `"model_usage_since_last_result":{`+total("big", 200, 10)+`}`),
		}, 300, 3},
	} {
		t.Run(name, func(t *testing.T) {
			run := readEvents(t, c.events...)
			lt.Equal(t, byModel(run), map[string]transcript.Usage{"big": {Input: c.in, Output: 20}})
			lt.Equal(t, *run.ClientUSD, c.usd)
		})
	}
}

func TestSessionsAppendedToOneLogAddUpWithAWarning(t *testing.T) {
	run := readEvents(t, ended(0.25, 100, 10, total("big", 100, 10)), strings.Replace(ended(0.5, 100, 10, total("big", 700, 70)), session, original, 1))
	lt.Equal(t, byModel(run), map[string]transcript.Usage{"big": {Input: 800, Output: 80}})
	lt.List(t, lt.Codes(run.Warnings), "several-sessions", "headless-log")
}

func TestResponsesAfterTheLastResultAreAFloor(t *testing.T) {
	run := readEvents(t, started(), said("", "r1", 100), ended(0.25, 100, 10, total("big", 100, 10)), said("", "r2", 130))
	lt.List(t, lt.Requests(run.Windows[0]), "100+1 pooled", "130+1 open", "0+9 lump")
	lt.Equal(t, run.Totalled, false)
}

func TestInterruptedRunIsNotFree(t *testing.T) {
	run := readEvents(t, started(), said("", "r1", 100), ended(0, 0, 0))
	lt.List(t, lt.Requests(run.Windows[0]), "100+1 open")
	lt.Equal(t, run.ClientUSD, nil)
}

func TestOldResultTakesItsModelFromTheFirstEvent(t *testing.T) {
	lt.List(t, lt.Models(readEvents(t, started(), ended(0.25, 100, 10)).Windows[0]), "big")
}
