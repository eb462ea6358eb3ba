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
	Model string         `doc:"model,null"` // of most of its requests
	Usage *measure.Usage `doc:"usage"`      // nil if none was recorded
	Bills []Bill         // beside Requests

	Cost measure.Amount `doc:"cost_usd"`
	// OutputCost is what its replies and tool fees cost. The rest of Cost is for sending its context again and again.
	OutputCost measure.Amount `doc:"output_usd"`
	Elapsed    measure.Amount `doc:"elapsed_s"`
	StartUp    measure.Amount `doc:"opening"` // the size of its first prompt
	Peak       measure.Amount `doc:"peak"`    // its largest prompt
	Growth     measure.Amount `doc:"growth"`  // what entered after the first prompt
	Dropped    int64          `doc:"shed"`    // the tokens by which it shrank without a compaction
	// Reopened is the tokens that entered at the start of later segments, such as
	// a summary. No step holds them, so they are not growth.
	Reopened int64 `doc:"reopened"`
	// Calls counts its calls of each tool, and Sources is what filled it, largest first.
	Calls        map[string]int `doc:"tools"`
	Sources      []Source       `doc:"sources"`
	StartUpParts []StartUpPart  `doc:"start_up"`
	// Listed are its items as they are shown, and Timeline its requests, once [Profile.ListItems] has been called.
	Listed   []ListedItem `doc:"items,omit"`
	Timeline []Step       `doc:"timeline,omit"`
	Handover `doc:",omit"`

	Items  []Item
	Misses []Miss
	// Writes are what it wrote, tried to write, or may have written.
	Writes []defect.Write

	isPriced bool  // its items have a Cost
	rises    int64 // the sum of the rising steps
	// mayHaveReadMore says that more may have entered than the rising steps show.
	mayHaveReadMore bool
	// held is, for each request, the tokens of its segment's items at that point.
	held  []int64
	holds []itemRange // and those items
	// written is, for each request whose output count is not final, the likely count.
	written []int64
	link    link
}

// A Handover is what passed between a subagent or fork and its parent, in tokens.
type Handover struct {
	IsSet        bool           // as it is in every such window
	Read         measure.Amount `doc:"intake"`
	Instructions measure.Amount `doc:"brief"`
	Returned     measure.Amount `doc:"returned"`
	// Wrapping is the part of Returned that the client added to the reports.
	Wrapping measure.Amount `doc:"wrapping"`
	// Repeated is the part of Read that was of files which the run already had.
	Repeated    measure.Amount `doc:"repeated"`
	KeptOut     measure.Amount `doc:"kept_out"`
	Reread      measure.Amount `doc:"reread"`       // by its parent, afterwards
	SharedFiles []string       `doc:"shared_files"` // read by both, at any time
	// SharedLater says that the parent read one of those after it had delegated.
	SharedLater bool
	CutShort    transcript.Ending `doc:"ending,null"`
	Without     WithoutSubagent   `doc:",inline"`
	// ModelDiscount is what its requests would have cost at its parent's prices, less what they did.
	ModelDiscount measure.Amount `doc:"model_discount_usd"`
}

// A Source is what one kind of thing put into a window, and what keeping that in context cost.
type Source struct {
	Name   string         `doc:"name"`
	Tokens int64          `doc:"tokens"`
	Cost   measure.Amount `doc:"carry_usd,value"`
}

// describe fills in what only the profile of a single run shows.
func (w *Window) describe(inLines bool) {
	w.isPriced = !inLines && w.Cost.Known() && slices.ContainsFunc(w.Requests, isSized)
	w.StartUpParts = w.startUpParts()
	w.Calls = map[string]int{}
	for _, tool := range w.Tools() {
		w.Calls[tool.Name] = tool.Count
	}
	for _, s := range shares(w.Items, func(it *Item) (Share, bool) { return Share{Source: it.Source()}, true }) {
		w.Sources = append(w.Sources, Source{Name: s.Source, Tokens: s.Tokens, Cost: w.ItemsCost(s.Cost)})
	}
}

// ItemsCost gives a basis to the dollars of some of the window's items. They are
// an estimate, since it is the tokenizer that divides a window among its items.
func (w *Window) ItemsCost(dollars float64) measure.Amount {
	if !w.isPriced {
		return measure.Amount{}
	}
	return measure.Amount{Value: dollars, Basis: measure.Estimated}
}

// A Share is the part of a window that one source, file or command took.
type Share struct {
	Source, Name string
	Count        int // of items
	Tokens       int64
	Cost         float64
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
