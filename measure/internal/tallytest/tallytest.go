// Package tallytest makes up runs for tests of the measurements.
package tallytest

import (
	"fmt"

	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// Model has an unscaled tokenizer, and prices that are easy to work with by
// hand. Per token, in millionths of a dollar: input 10, write 20, write for an
// hour 30, read 1, output 100. CheapModel costs a tenth of that.
const (
	Model      = "m"
	CheapModel = "cheap"
)

const priceFile = `model,input,write,write_1h,read,output,search,window,cheaper
m,10,20,30,1,100,10,100000,cheap
cheap,1,2,3,0.1,10,10,100000,
`

// Prices returns a table that has Model and CheapModel.
func Prices() *price.Table {
	table, err := price.With([]byte(priceFile), "test prices")
	if err != nil {
		panic(err)
	}
	table.Override = "" // or every result would warn of it
	return table
}

// Request returns a request of Model that reads some tokens from the cache and writes the rest.
// Each item goes into its reply or its arrivals, by its kind.
func Request(read, write, output int64, items ...transcript.Item) transcript.Request {
	r := transcript.Request{
		Turn:  1,
		Model: Model,
		Meter: transcript.Final,
		Usage: transcript.Usage{Read: read, Write: write, Output: output},
	}
	for _, item := range items {
		switch item.Kind {
		case transcript.Text, transcript.Thinking, transcript.Call, transcript.Assignment, transcript.Poll:
			r.Reply = append(r.Reply, item)
		default:
			r.Arrivals = append(r.Arrivals, item)
		}
	}
	return r
}

// Item returns an item of raw tokens in a tenth as many lines. Calls and
// results belong to the Read tool.
func Item(kind transcript.ItemKind, raw int, agents ...string) transcript.Item {
	item := transcript.Item{Kind: kind, Size: transcript.Size{Raw: raw, Lines: raw / 10}, Agents: agents}
	switch kind {
	case transcript.Result, transcript.Call:
		item.Tool = "Read"
	case transcript.Assignment:
		item.Tool = "Agent"
	}
	return item
}

// Main returns a main window.
func Main(requests ...transcript.Request) transcript.Window {
	return transcript.Window{
		ID:       transcript.MainID,
		Kind:     transcript.Main,
		Role:     transcript.MainID,
		Coverage: transcript.Whole,
		Requests: requests,
	}
}

// Child returns a subagent of the main window, whose role is its id.
func Child(id string, requests ...transcript.Request) transcript.Window {
	w := Main(requests...)
	w.ID = id
	w.Parent = transcript.MainID
	w.Kind = transcript.Subagent
	w.Role = id
	w.Turn = 1
	return w
}

// Run returns a run of some windows. Each request without a key gets one of its own.
func Run(id string, windows ...transcript.Window) transcript.Tally {
	t := transcript.Tally{ID: id, Client: transcript.ClaudeCode, Project: "/work/" + id, Windows: windows}
	for _, w := range windows {
		for i := range w.Requests {
			r := &w.Requests[i]
			if r.Key == 0 {
				digest := transcript.Digest(id, w.ID, fmt.Sprint(i))
				_, _ = fmt.Sscanf(digest, "%x", &r.Key) // a digest is hexadecimal
			}
			t.End = max(t.End, r.Time)
			if t.Start == 0 || (r.Time > 0 && r.Time < t.Start) {
				t.Start = r.Time
			}
		}
	}
	return t
}
