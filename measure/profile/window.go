package profile

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Window is the profile of one agent's conversation.
type Window struct {
	*transcript.Window
	Depth int            // below the main window
	Model string         // of most of its requests
	Usage *measure.Usage // nil if none was recorded
	Bills []Bill         // beside Requests

	Cost measure.Amount
	// OutputCost is what its replies and tool fees cost. The rest of Cost is carry.
	OutputCost measure.Amount
	StartUp    measure.Amount // its start-up: the size of its first prompt
	Peak       measure.Amount // its largest prompt
	Growth     measure.Amount // what entered after the first prompt
	Dropped    int64          // tokens lost in falling steps
	// Reopened is the tokens that entered at the start of later segments, such as
	// a summary. No step holds them, so they are not growth.
	Reopened int64
	Elapsed  measure.Amount // seconds
	Items    []Item
	Misses   []Miss
	// Writes are what it wrote, tried to write, or may have written.
	Writes []defect.Write

	// Of a subagent or fork:
	Read, Instructions, Returned, KeptOut measure.Amount
	Reread                                measure.Amount // what its parent read again afterwards
	SharedFiles                           []string       // read by both, at any time
	Without                               WithoutSubagent
	// Wrapping is the part of Returned that the client added to the reports.
	Wrapping measure.Amount
	// ModelDiscount is what its requests would have cost at its parent's prices, less what they did.
	ModelDiscount measure.Amount

	rises int64 // the sum of the rising steps
	// mayHaveReadMore says that more may have entered than the rising steps show.
	mayHaveReadMore bool
	// held is, for each request, the tokens of its segment's items at that point.
	held []int64
	// written is, for each request whose output count is not final, the likely count.
	written []int64
	link    link
}

// A Share is the part of a window that one source, file or command took.
type Share struct {
	Source, Name string
	Count        int // of items
	Tokens       int64
	Cost         float64
}

// Sources returns what filled the window, largest first.
func (w *Window) Sources() []Share {
	return shares(w.Items, func(it *Item) (Share, bool) { return Share{Source: it.Source()}, true })
}

// Heaviest returns the files and commands that filled the window, largest first.
func (w *Window) Heaviest() []Share {
	return shares(w.Items, func(it *Item) (Share, bool) {
		named := it.Name() != "" && (it.Kind == transcript.Result || it.Kind == transcript.Attachment)
		return Share{Source: it.Source(), Name: it.Name()}, named
	})
}

// shares adds up items by group, largest first. group names an item's Share, and
// says whether it counts at all.
func shares(items []Item, group func(*Item) (Share, bool)) []Share {
	var all []Share
	index := map[Share]int{}
	for i := range items {
		key, counts := group(&items[i])
		if !counts || items[i].Tokens == 0 && items[i].Cost == 0 {
			continue
		}
		n, known := index[key]
		if !known {
			n = len(all)
			index[key] = n
			all = append(all, key)
		}
		all[n].Count++
		all[n].Tokens += items[i].Tokens
		all[n].Cost += items[i].Cost
	}
	slices.SortStableFunc(all, func(a, b Share) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return all
}

// Tools returns how often the window called each tool, most often first.
func (w *Window) Tools() []Share {
	var all []Share
	for i := range w.Requests {
		for _, item := range w.Requests[i].Reply {
			if item.Tool == "" {
				continue
			}
			n := slices.IndexFunc(all, func(s Share) bool { return s.Name == item.Tool })
			if n < 0 {
				n = len(all)
				all = append(all, Share{Name: item.Tool})
			}
			all[n].Count++
		}
	}
	slices.SortStableFunc(all, func(a, b Share) int { return b.Count - a.Count })
	return all
}
