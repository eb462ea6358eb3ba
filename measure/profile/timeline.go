package profile

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Step is one request of a window, with what the window then held.
type Step struct {
	Time    transcript.Time  `doc:"time"`
	Turn    int              `doc:"turn"`
	Size    measure.Amount   `doc:"size,value"`
	Cost    measure.Amount   `doc:"cost_usd,value"`
	Sources map[string]int64 `doc:"sources"` // which add up to Size
	// Largest is the largest item that entered since the request before, or nil.
	Largest *Item
}

// An itemRange is the items that a request held, as indexes. It is empty if that is not known.
type itemRange struct{ from, to int }

// Steps returns a step for each request. sourceOf names what an item is counted under.
func (w *Window) Steps(sourceOf func(*Item) string) []Step {
	steps := make([]Step, len(w.Requests))
	var counted itemRange
	held := map[string]int64{}
	for i, holds := range w.holds {
		r := &w.Requests[i]
		step := &steps[i]
		*step = Step{Time: r.Time, Turn: r.Turn, Cost: w.Bills[i].Cost, Sources: map[string]int64{}}
		if holds.to == holds.from {
			continue
		}
		if holds.from != counted.from {
			clear(held)
			counted = itemRange{from: holds.from, to: holds.from}
		}
		for ; counted.to < holds.to; counted.to++ {
			item := &w.Items[counted.to]
			held[sourceOf(item)] += item.Tokens + item.heldAgain
			if item.Tokens > 0 && (step.Largest == nil || item.Tokens > step.Largest.Tokens) {
				step.Largest = item
			}
		}
		var size int64
		for _, tokens := range held {
			size += tokens
		}
		step.Size = measure.Count(size, w.Peak.Basis)
		if w.Peak.Basis == measure.Reported {
			// After a falling step the items are more than the prompt, and it is not known which have left.
			step.Size.Value = float64(r.Size())
		}
		step.Sources = scaled(held, int64(step.Size.Value))
	}
	return steps
}

// scaled returns parts in the same proportions that add up to exactly a total. It leaves out the empty ones.
func scaled(parts map[string]int64, total int64) map[string]int64 {
	var sum, soFar, given int64
	for _, part := range parts {
		sum += part
	}
	out := make(map[string]int64, len(parts))
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		soFar += parts[name]
		if upTo := int64(math.Round(float64(total) * float64(soFar) / float64(max(sum, 1)))); upTo > given {
			out[name] = upTo - given
			given = upTo
		}
	}
	return out
}

// A StartUpPart is a part of a window's first prompt.
type StartUpPart struct {
	Name   string `doc:"name"`
	Tokens int64  `doc:"tokens"`
	// IsPreamble says that it is told to the model before any work, unlike a prompt.
	IsPreamble bool
}

// startUpParts divides the first prompt, the largest part first.
func (w *Window) startUpParts() (parts []StartUpPart) {
	first := slices.IndexFunc(w.holds, func(holds itemRange) bool { return holds.to > holds.from })
	if first < 0 {
		return nil
	}
	tokensOf := map[string]int64{}
	isPreamble := map[string]bool{}
	for _, item := range w.Items[w.holds[first].from:w.holds[first].to] {
		weights := map[string]int64{}
		for _, entry := range item.Entries {
			weights[partName(entry)] += int64(entry.Weight)
		}
		if len(weights) == 0 {
			weights[item.Source()] = 1
		}
		for name, tokens := range scaled(weights, item.Tokens) {
			tokensOf[name] += tokens
			isPreamble[name] = item.IsStartUp()
		}
	}
	for name, tokens := range tokensOf {
		parts = append(parts, StartUpPart{Name: name, Tokens: tokens, IsPreamble: isPreamble[name]})
	}
	slices.SortFunc(parts, func(a, b StartUpPart) int {
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Name, b.Name))
	})
	return parts
}

func partName(entry transcript.Entry) string {
	switch entry.Kind {
	case transcript.ServerEntry:
		return "mcp:" + entry.Name
	case transcript.SkillEntry:
		return "skills"
	case transcript.RoleEntry:
		return "roles"
	case transcript.FileEntry:
		return SourceInstructions
	}
	return cmp.Or(entry.Name, SourceNotices)
}
