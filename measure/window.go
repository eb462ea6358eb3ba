package measure

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/transcript"
)

// Usage is the tokens of some requests.
type Usage struct {
	Requests int64
	// Uncounted says that there were more requests, of which the log gives only the tokens.
	Uncounted bool
	transcript.Usage
}

// Add returns the sum of two usages.
func (u Usage) Add(v Usage) Usage {
	return Usage{u.Requests + v.Requests, u.Uncounted || v.Uncounted, u.Usage.Add(v.Usage)}
}

// Processed returns all tokens of all requests. It is spend, not context.
func (u Usage) Processed() int64 { return u.Prompt() + u.Output }

// A Bill is the usage and the list price of one request.
type Bill struct {
	Usage Usage
	Cost  Amount // unknown if the request is unpriced or unmetered
	Rates price.Rates
}

// BillFor prices a request.
func BillFor(r *transcript.Request, prices *price.Table) Bill {
	bill := Bill{Usage: Usage{Requests: 1, Usage: r.Usage}}
	if r.Meter == transcript.Unmetered {
		return Bill{}
	}
	if r.Meter == transcript.Lump {
		bill.Usage.Requests, bill.Usage.Uncounted = int64(r.Calls), r.Calls == 0 && r.Prompt() > 0
	}
	if rates, priced := prices.Rates(r); priced {
		bill.Rates = rates
		bill.Cost = Amount{rates.Cost(r.Usage) + float64(r.Searches)*rates.Search, Reported, rates.Floor || r.Meter == transcript.Open}
	}
	return bill
}

// A Window is the profile of one agent's conversation.
type Window struct {
	*transcript.Window
	Depth int    // below the main window
	Model string // of most of its requests
	Usage *Usage // nil if none was recorded
	Bills []Bill // beside Requests

	Cost Amount
	// OutputCost is what its replies and tool fees cost. The rest of Cost is carry.
	OutputCost Amount
	Opening    Amount
	Peak       Amount
	Growth     Amount
	Shed       int64 // tokens lost in falling steps
	// Reopened is the tokens that entered at the start of later segments, such as
	// a summary. No step holds them, so they are not growth.
	Reopened int64
	Elapsed  Amount // seconds
	Items    []Item
	// Writes are what it wrote, tried to write, or may have written.
	Writes []defect.Write

	// Of a subagent or fork:
	Intake, Brief, Returned, KeptOut Amount
	Reread                           Amount   // what its parent read again afterwards
	SharedFiles                      []string // read by both, at any time
	Inline                           Inline

	rises int64 // the sum of the rising steps
	fell  bool
	// held is, for each request, the tokens of its segment's items at that point.
	held []int64
	link link
}

// An Item is one piece of a window, with its share of the tokens and the cost.
type Item struct {
	*transcript.Item
	Request int // the index of the request that it arrived with or was written by
	// Estimate is the tokenizer's figure, and Tokens the item's share of the
	// step in which it arrived.
	Estimate, Tokens int64
	// Carry is what sending it cost, over all the requests that held it, in dollars.
	Carry float64

	remainder string // the source of an item that stands for what no record explains
	// again is tokens that a new segment holds but that entered earlier.
	again int64
}

// SourceEarlier is what a window holds of a conversation that came before it, or before its segment.
const SourceEarlier = "earlier conversation"

// The other sources that are not tools.
const (
	sourceSystem       = "system and tools"
	sourceInstructions = "instructions"
	sourcePrompts      = "prompts"
	sourceAttachments  = "attachments"
	sourceReplies      = "replies"
	sourceThinking     = "thinking"
	sourceBriefs       = "subagent briefs"
	sourceReports      = "subagent reports"
	sourceContext      = "/context output"
	sourceNotices      = "client notices"
	sourceSummary      = "compaction summary"
	sourceUnattributed = "unattributed"
)

var sourceOfKind = map[transcript.ItemKind]string{
	transcript.Text: sourceReplies, transcript.Call: sourceReplies, transcript.Thinking: sourceThinking, transcript.Brief: sourceBriefs,
	transcript.System: sourceSystem, transcript.Instructions: sourceInstructions, transcript.Prompt: sourcePrompts,
	transcript.Attachment: sourceAttachments, transcript.Notice: sourceNotices, transcript.Summary: sourceSummary,
	transcript.ContextPanel: sourceContext,
}

// Source returns what the item is counted under: a tool's name or one of the constants.
func (it *Item) Source() string {
	switch {
	case it.remainder != "":
		return it.remainder
	case len(it.Agents) > 0 && it.Kind != transcript.Brief:
		return sourceReports
	case it.Kind == transcript.Result:
		return cmp.Or(it.Tool, "unknown tool")
	}
	return cmp.Or(sourceOfKind[it.Kind], sourceNotices)
}

// Name returns the file, program or tool that the item is about, or "".
func (it *Item) Name() string {
	switch {
	case len(it.Files) > 0:
		return it.Files[0]
	case it.Kind == transcript.Call || it.Kind == transcript.Brief || it.Kind == transcript.Poll:
		return it.Tool + " call"
	}
	return it.Label
}

// A Share is the part of a window that one source, file or command took.
type Share struct {
	Source, Name string
	Count        int // of items
	Tokens       int64
	Carry        float64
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

func shares(items []Item, group func(*Item) (Share, bool)) []Share {
	var all []Share
	index := map[Share]int{}
	for i := range items {
		key, counts := group(&items[i])
		if !counts || items[i].Tokens == 0 && items[i].Carry == 0 {
			continue
		}
		n, known := index[key]
		if !known {
			n, index[key], all = len(all), len(all), append(all, key)
		}
		all[n].Count, all[n].Tokens, all[n].Carry = all[n].Count+1, all[n].Tokens+items[i].Tokens, all[n].Carry+items[i].Carry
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
				n, all = len(all), append(all, Share{Name: item.Tool})
			}
			all[n].Count++
		}
	}
	slices.SortStableFunc(all, func(a, b Share) int { return b.Count - a.Count })
	return all
}

// bill prices the window's requests.
func (w *Window) bill(prices *price.Table) {
	w.Bills = make([]Bill, len(w.Requests))
	var usage Usage
	var cost, output Sum
	recorded, pooled, lumped := false, false, false
	requests := map[string]int{}
	for i := range w.Requests {
		r := &w.Requests[i]
		bill := BillFor(r, prices)
		w.Bills[i], usage = bill, usage.Add(bill.Usage)
		recorded, pooled = recorded || r.Meter != transcript.Unmetered, pooled || r.Meter == transcript.Pooled
		lumped = lumped || r.Meter == transcript.Lump
		if requests[r.Model]++; r.Model != w.Model && requests[r.Model] > requests[w.Model] {
			w.Model = r.Model
		}
		cost.Add(bill.Cost)
		if bill.Cost.Known() {
			bill.Cost.Value -= bill.Rates.Cost(promptOf(r.Usage))
		}
		output.Add(bill.Cost)
	}
	if !recorded {
		return
	}
	floor := w.Coverage != transcript.Whole || pooled && !lumped
	w.Usage, w.Cost, w.OutputCost = &usage, cost.Amount().Floor(floor), output.Amount().Floor(floor)
}

func promptOf(u transcript.Usage) transcript.Usage {
	u.Output = 0
	return u
}
