package token_test

import (
	"fmt"

	"github.com/ctxstat/ctxstat/measure/token"
)

// Count a tool's result, and estimate what it adds to a Claude model's prompt.
func Example() {
	result := []byte("func main() {\n\tfmt.Println(\"hello, world\")\n}\n")

	counter := token.NewCounter()
	raw := counter.Count(result)
	fmt.Println(token.Lines(result), "lines")
	fmt.Println(raw, "o200k tokens")

	scale := token.ScaleFor("claude-opus-5-5")
	fmt.Println("about", scale.Estimate(raw, false), "tokens in the prompt")
	// Output:
	// 3 lines
	// 12 o200k tokens
	// about 29 tokens in the prompt
}
