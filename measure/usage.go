package measure

import "github.com/ctxstat/ctxstat/transcript"

// Usage is the tokens of some requests.
type Usage struct {
	Requests int64
	// Uncounted says that there were more requests, of which the log gives only the tokens.
	Uncounted bool
	transcript.Usage
}

// Add returns the sum of two usages.
func (u Usage) Add(v Usage) Usage {
	return Usage{Requests: u.Requests + v.Requests, Uncounted: u.Uncounted || v.Uncounted, Usage: u.Usage.Add(v.Usage)}
}

// Processed returns all tokens of all requests. It is spend, not context.
func (u Usage) Processed() int64 { return u.Prompt() + u.Output }
