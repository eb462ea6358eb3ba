package price_test

import (
	"fmt"
	"log"

	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// Price one request at list prices.
func Example() {
	table := price.Builtin()
	request := &transcript.Request{
		Model: "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
		Usage: transcript.Usage{Input: 1_000, Write1h: 10_000, Read: 50_000, Output: 100},
	}
	rates, priced := table.Rates(request)
	if !priced {
		log.Fatalf("%s has no price", request.Model)
	}
	fmt.Printf("%s: $%.4f\n", table.Name(request.Model), rates.Cost(request.Usage))
	// Output: claude-sonnet-4-5: $0.0795
}

// Price a gateway's own name for a model as that model.
func ExampleWith() {
	const file = "model,alias\nour-gateway,claude-sonnet-4-5\n"
	table, err := price.With([]byte(file), "ours.csv")
	if err != nil {
		log.Fatal(err)
	}
	rates, _ := table.Rates(&transcript.Request{Model: "our-gateway"})
	fmt.Printf("$%.2f per million tokens of output\n", rates.Output*1e6)
	// Output: $15.00 per million tokens of output
}
