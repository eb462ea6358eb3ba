package measure

import (
	"encoding/json"

	"github.com/ctxstat/ctxstat/transcript"
)

// Usage is the tokens of some requests.
type Usage struct {
	Requests int64
	// Uncounted says that there were more requests, of which the log gives only the tokens.
	Uncounted bool
	// Short says that there were more tokens than the log gives.
	Short bool
	transcript.Usage
}

// Add returns the sum of two usages.
func (u Usage) Add(v Usage) Usage {
	return Usage{
		Requests:  u.Requests + v.Requests,
		Uncounted: u.Uncounted || v.Uncounted,
		Short:     u.Short || v.Short,
		Usage:     u.Usage.Add(v.Usage),
	}
}

// Processed returns all tokens of all requests. It is spend, not context.
func (u Usage) Processed() int64 { return u.Prompt() + u.Output }

// Tokens is Processed, with how well it is known.
func (u Usage) Tokens() Amount {
	if u.Processed() == 0 && (u.Short || u.Uncounted) {
		return Amount{}
	}
	return Count(u.Processed(), Reported).AtLeastIf(u.Short)
}

// MarshalJSON writes the two kinds of cache write as one, and then the part that was kept for an hour.
func (u Usage) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Requests  int64 `json:"requests"`
		Input     int64 `json:"input"`
		Write     int64 `json:"cache_write"`
		Read      int64 `json:"cache_read"`
		Output    int64 `json:"output"`
		Write1h   int64 `json:"cache_write_1h"`
		Uncounted bool  `json:"requests_at_least,omitempty"`
	}{u.Requests, u.Input, u.Write + u.Write1h, u.Read, u.Output, u.Write1h, u.Uncounted})
}
