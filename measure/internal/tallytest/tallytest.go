// Package tallytest makes up runs for tests of the measurements.
package tallytest

import (
	"fmt"
	"math/rand/v2"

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

// Prices returns a table that has Model and CheapModel.
func Prices() *price.Table {
	table, err := price.With([]byte("model,input,write,write_1h,read,output,search,window,cheaper\n"+
		"m,10,20,30,1,100,10,100000,cheap\ncheap,1,2,3,0.1,10,10,100000,\n"), "test prices")
	if err != nil {
		panic(err)
	}
	table.Override = ""
	return table
}

// Request returns a request of Model that reads some tokens from the cache and writes the rest.
func Request(read, write, output int64, items ...transcript.Item) transcript.Request {
	r := transcript.Request{Turn: 1, Model: Model, Meter: transcript.Final, Usage: transcript.Usage{Read: read, Write: write, Output: output}}
	for _, item := range items {
		switch item.Kind {
		case transcript.Text, transcript.Thinking, transcript.Call, transcript.Brief, transcript.Poll:
			r.Reply = append(r.Reply, item)
		default:
			r.Arrivals = append(r.Arrivals, item)
		}
	}
	return r
}

// Item returns an item of raw tokens in a tenth as many lines. A result is a Read's.
func Item(kind transcript.ItemKind, raw int, agents ...string) transcript.Item {
	item := transcript.Item{Kind: kind, Size: transcript.Size{Raw: raw, Lines: raw / 10}, Agents: agents}
	switch kind {
	case transcript.Result, transcript.Call:
		item.Tool = "Read"
	case transcript.Brief:
		item.Tool = "Agent"
	}
	return item
}

// Main returns a main window.
func Main(requests ...transcript.Request) transcript.Window {
	return transcript.Window{ID: transcript.MainID, Kind: transcript.Main, Role: transcript.MainID, Coverage: transcript.Whole, Requests: requests}
}

// Child returns a subagent of the main window, whose role is its id.
func Child(id string, requests ...transcript.Request) transcript.Window {
	w := Main(requests...)
	w.ID, w.Parent, w.Kind, w.Role, w.Turn = id, transcript.MainID, transcript.Subagent, id, 1
	return w
}

// Run returns a run of some windows. Each request without a key gets one of its own.
func Run(id string, windows ...transcript.Window) transcript.Tally {
	t := transcript.Tally{ID: id, Client: transcript.ClaudeCode, Project: "/work/" + id, Windows: windows}
	for _, w := range windows {
		for i := range w.Requests {
			r := &w.Requests[i]
			if r.Key == 0 {
				_, _ = fmt.Sscanf(transcript.Digest(id, w.ID, fmt.Sprint(i)), "%x", &r.Key) // a digest is hexadecimal
			}
			if t.End = max(t.End, r.Time); t.Start == 0 || r.Time > 0 && r.Time < t.Start {
				t.Start = r.Time
			}
		}
	}
	return t
}

// Random returns a run with nested subagents, compactions, images, searches,
// thinking that is dropped and, if falls is true, prompts that shrink.
func Random(random *rand.Rand, id string, falls bool) transcript.Tally {
	const day, november = 24 * 60 * 60 * 1000, 1793491200000
	g := generator{Rand: random, falls: falls, now: transcript.Time(november + random.Int64N(40*day) - 5*day)}
	g.window(Main(), 0)
	return Run(id, g.windows...)
}

type generator struct {
	*rand.Rand
	falls   bool
	now     transcript.Time
	windows []transcript.Window
}

func (g *generator) window(w transcript.Window, depth int) {
	at := len(g.windows)
	g.windows = append(g.windows, w)
	model, size := []string{Model, CheapModel, "claude-opus-5-5"}[g.IntN(3)], 1000+g.Int64N(9000)
	arrivals := []transcript.Item{Item(transcript.Prompt, g.IntN(2000))}
	for i := range 1 + g.IntN(12) {
		g.now += transcript.Time(g.IntN(4 * 60 * 60 * 1000))
		read := g.Int64N(size)
		write := g.Int64N(size - read)
		r := Request(read, write, 1+g.Int64N(500), arrivals...)
		r.Write1h = g.Int64N(size - read - write)
		r.Input, r.Model, r.Time, r.Searches = size-read-write-r.Write1h, model, g.now, g.Int64N(20)/19
		if i > 0 && g.IntN(10) == 0 {
			r.Break = transcript.Compaction
		}
		arrivals = nil
		for range g.IntN(4) {
			r.Reply = append(r.Reply, Item([]transcript.ItemKind{transcript.Text, transcript.Thinking, transcript.Call}[g.IntN(3)], g.IntN(300)))
			arrivals = append(arrivals, Item(transcript.Result, g.IntN(1000)))
			arrivals[len(arrivals)-1].Opaque = g.IntN(15) == 0
		}
		if depth < 2 && g.IntN(6) == 0 {
			child := Child(fmt.Sprint("agent", len(g.windows)))
			child.Parent, child.Role = w.ID, []string{"reviewer", "explorer"}[g.IntN(2)]
			r.Reply, arrivals = append(r.Reply, Item(transcript.Brief, 50, child.ID)), append(arrivals, Item(transcript.Result, 200, child.ID))
			g.window(child, depth+1)
		}
		g.windows[at].Requests = append(g.windows[at].Requests, r)
		if size += g.Int64N(3000); g.falls && g.IntN(5) == 0 {
			size = 1 + size/2
		}
	}
}
