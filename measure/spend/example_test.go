package spend_test

import (
	"fmt"
	"time"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// This reviews a month with one run, in which the main agent used a reviewer.
func Example() {
	day := time.Date(2026, time.November, 2, 9, 0, 0, 0, time.UTC)
	request := func(input int64) []transcript.Request {
		return []transcript.Request{{
			Time:  transcript.Time(day.UnixMilli()),
			Model: "claude-sonnet-4-5",
			Usage: transcript.Usage{Input: input, Output: 2_000},
			Meter: transcript.Final,
		}}
	}
	// A real ledger comes from measure.NewLedger, or from the store.
	ledger := &ledger.Ledger{Tally: transcript.Tally{ID: "run-1", Windows: []transcript.Window{
		{
			ID: transcript.MainID, Kind: transcript.Main, Role: transcript.MainID,
			Coverage: transcript.Whole, Requests: request(100_000),
		},
		{
			ID: "agent-1", Parent: transcript.MainID, Kind: transcript.Subagent, Role: "reviewer",
			Coverage: transcript.Whole, Requests: request(40_000),
		},
	}}}

	options := spend.Options{Period: spend.Month(day)}
	review := spend.NewReview(options)
	review.Add(spend.NewPart(ledger, "dev-a", nil, options))

	for _, slice := range append(review.ByRole(), review.Total) {
		fmt.Printf("%s: $%.2f\n", slice.Name, slice.Cost().Value)
	}
	// Output:
	// main: $0.33
	// reviewer: $0.15
	// total: $0.48
}
