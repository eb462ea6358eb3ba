package claude_test

import (
	"fmt"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

func TestGatewaysEstimateIsReplaced(t *testing.T) {
	run := newLog().prompt("go").streaming("r1", 2140, 0, text("a")).reply("r1", 2000, 20, text("b")).read(t)
	if requests := run.Windows[0].Requests; len(requests) != 1 || requests[0].Input != 2000 || requests[0].Meter != transcript.Final {
		t.Errorf("got %+v", requests)
	}
}

func TestPreamblePayerAndStop(t *testing.T) {
	run := newLog().inline(
		`{"type":"api-request-route","credential":"login"}`,
		`{"type":"api-request-shape","shape":{"system":[{"text":"abcd"}],"tools":[{"name":"Read"},{"name":"mcp__a__b"},`+
			`{"name":"mcp__later__b","defer_loading":true}]}}`,
	).prompt("go").reply("r1", 100, 10, text("a")).add("assistant", `"message":{"model":"<synthetic>","content":[]},`+
		`"quotaLimits":{"status":"rejected","rateLimitType":"seven_day_opus","resetsAt":1796652000}`).read(t)
	if got, want := fmt.Sprint(run.Windows[0].Preamble), "[{ system prompt 4} { built-in tools 15} {server a 20}]"; got != want {
		t.Errorf("the preamble is %s, want %s", got, want)
	}
	if payer := run.PaymentAt(run.End).Payer; payer != transcript.OnPlan {
		t.Errorf("the payer is %s", payer)
	}
	if l := run.Limits; len(l) != 1 || l[0].Minutes != 10080 || l[0].Name != "opus" || l[0].Stopped == 0 {
		t.Errorf("the limits are %+v", l)
	}
}
