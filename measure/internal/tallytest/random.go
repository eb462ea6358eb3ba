package tallytest

import (
	"fmt"
	"math/rand/v2"

	"github.com/ctxstat/ctxstat/transcript"
)

// Times are in milliseconds.
const (
	hour     = 60 * 60 * 1000
	day      = 24 * hour
	november = 1793491200000 // 2026-11-01 in UTC
)

// maxDepth is how deep subagents are nested.
const maxDepth = 2

// Random returns a run with nested subagents, compactions, images, searches,
// thinking that is dropped and, if shrinks is true, prompts that shrink. It
// starts in November 2026, or up to five days to either side.
func Random(random *rand.Rand, id string, shrinks bool) transcript.Tally {
	start := november - 5*day + random.Int64N(40*day)
	g := generator{Rand: random, shrinks: shrinks, now: transcript.Time(start)}
	g.addWindow(Main(), 0)
	return Run(id, g.windows...)
}

type generator struct {
	*rand.Rand
	shrinks bool
	now     transcript.Time
	windows []transcript.Window
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// addWindow adds w with some requests, followed by the subagents that they start.
func (g *generator) addWindow(w transcript.Window, depth int) {
	index := len(g.windows)
	g.windows = append(g.windows, w)
	model := pick(g, Model, CheapModel, "claude-opus-5-5")
	size := 1000 + g.Int64N(9000)
	arrivals := []transcript.Item{Item(transcript.Prompt, g.IntN(2000))}
	for i := range 1 + g.IntN(12) {
		r := g.request(model, size, arrivals)
		if i > 0 && g.oneIn(10) {
			r.Break = transcript.Compaction
		}

		// What answers this reply arrives with the next request.
		arrivals = nil
		for range g.IntN(4) {
			kind := pick(g, transcript.Text, transcript.Thinking, transcript.Call)
			r.Reply = append(r.Reply, Item(kind, g.IntN(300)))
			result := Item(transcript.Result, g.IntN(1000))
			result.Opaque = g.oneIn(15)
			arrivals = append(arrivals, result)
		}
		if depth < maxDepth && g.oneIn(6) {
			child := Child(fmt.Sprint("agent", len(g.windows)))
			child.Parent = w.ID
			child.Role = pick(g, "reviewer", "explorer")
			r.Reply = append(r.Reply, Item(transcript.Assignment, 50, child.ID))
			arrivals = append(arrivals, Item(transcript.Result, 200, child.ID))
			g.addWindow(child, depth+1)
		}
		g.windows[index].Requests = append(g.windows[index].Requests, r)

		size += g.Int64N(3000)
		if g.shrinks && g.oneIn(5) {
			size = 1 + size/2
		}
	}
}

// request returns the next request, with its prompt of size tokens divided at
// random among the classes of input.
func (g *generator) request(model string, size int64, arrivals []transcript.Item) transcript.Request {
	g.now += transcript.Time(g.IntN(4 * hour))
	read := g.Int64N(size)
	write := g.Int64N(size - read)
	r := Request(read, write, 1+g.Int64N(500), arrivals...)
	r.Write1h = g.Int64N(size - read - write)
	r.Input = size - read - write - r.Write1h
	r.Model = model
	r.Time = g.now
	if g.Int64N(20) == 19 {
		r.Searches = 1
	}
	return r
}
