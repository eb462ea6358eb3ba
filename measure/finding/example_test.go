package finding_test

import (
	"fmt"
	"testing/fstest"

	"github.com/ctxstat/ctxstat/measure/finding"
)

const cart = `def total(items, percent):
    price = sum(item.price for item in items)
    # Apply the discount.
    discount = price * percent
    return price - discount
`

func project() *finding.Tree {
	return finding.NewTree(fstest.MapFS{"cart.py": {Data: []byte(cart)}}, "/shop")
}

func Example() {
	const report = "## Strengths\n" +
		"- The total is computed once (cart.py:2).\n" +
		"\n" +
		"## Issues\n" +
		"1. High: `price * percent` is never divided by 100 (cart.py:4).\n" +
		"2. An empty cart raises an error (cart.py:40).\n"

	result := finding.Check(report, nil, project())
	for _, finding := range result.Findings {
		fmt.Println(finding.Text)
		for _, citation := range finding.Citations {
			fmt.Printf("  %s: %s\n", citation, citation.State)
		}
	}
	fmt.Println(result.Failures)
	// Output:
	// High: `price * percent` is never divided by 100 (cart.py:4).
	//   cart.py:4: matches
	// An empty cart raises an error (cart.py:40).
	//   cart.py:40: false
	// [the report cites cart.py:40, but the file has 5 lines]
}

func ExampleCheck_mergeGate() {
	const spec = `
- AC1: The total is the sum of the prices.
- AC2: The discount is a percentage.
- AC3: The total is never negative.`
	const verdict = `{"criteria": [
		{"id": "AC1", "verdict": "PASS", "evidence": "cart.py:2"},
		{"id": "AC2", "verdict": "BLOCKED", "evidence": "It is a fraction, cart.py:4"}
	]}`

	result := finding.Check(verdict, finding.SpecIDs(spec), project())
	for _, failure := range result.Failures {
		fmt.Println(failure)
	}
	// Output:
	// AC2 is "BLOCKED", not PASS
	// AC3 is in the spec but not in the verdict
}
