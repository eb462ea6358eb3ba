package profile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// An Item is one piece of a window, with its share of the tokens and the cost.
type Item struct {
	*transcript.Item
	Request int // the index of the request that it arrived with or was written by
	// Estimate is the tokenizer's figure, and Tokens the item's share of the
	// step in which it arrived.
	Estimate, Tokens int64
	// Cost is what sending it cost, over all the requests that held it, in dollars.
	Cost float64

	remainder string // the source of an item that stands for what no record explains
	// heldAgain is tokens that a new segment holds but that entered earlier. They
	// cost money here, but are counted where they entered.
	heldAgain int64
	repeated  int64 // the part of Tokens that another window had already
}

// SourceEarlier is what a window holds of a conversation that came before it, or before its segment.
const SourceEarlier = "earlier conversation"

// The other sources that are not tools.
const (
	SourceSystem       = "system and tools"
	SourceInstructions = "instructions"
	SourcePrompts      = "prompts"
	sourceAttachments  = "attachments"
	SourceReplies      = "replies"
	SourceThinking     = "thinking"
	SourceAssignments  = "subagent briefs"
	sourceReports      = "subagent reports"
	sourceContext      = "/context output"
	SourceNotices      = "client notices"
	sourceSummary      = "compaction summary"
	SourceUnattributed = "unattributed"
)

var sourceOfKind = map[transcript.ItemKind]string{
	transcript.Text:         SourceReplies,
	transcript.Call:         SourceReplies,
	transcript.Thinking:     SourceThinking,
	transcript.Assignment:   SourceAssignments,
	transcript.System:       SourceSystem,
	transcript.Instructions: SourceInstructions,
	transcript.Prompt:       SourcePrompts,
	transcript.Attachment:   sourceAttachments,
	transcript.Notice:       SourceNotices,
	transcript.Summary:      sourceSummary,
	transcript.ContextPanel: sourceContext,
}

// IsTool reports whether a source is the results of a tool.
func IsTool(source string) bool {
	others := append(slices.Collect(maps.Values(sourceOfKind)), SourceEarlier, sourceReports, SourceUnattributed)
	return !slices.Contains(others, source)
}

// Source returns what the item is counted under: a tool's name or one of the constants.
func (it *Item) Source() string {
	switch {
	case it.remainder != "":
		return it.remainder
	case len(it.Agents) > 0 && it.Kind != transcript.Assignment:
		return sourceReports
	case it.Kind == transcript.Result:
		return cmp.Or(it.Tool, "unknown tool")
	}
	return cmp.Or(sourceOfKind[it.Kind], SourceNotices)
}

// IsStartUp reports whether the item is something that the model is told before any work: its system prompt, tools or instructions.
func (it *Item) IsStartUp() bool {
	return it.Source() == SourceSystem || it.Source() == SourceInstructions
}

// Edited returns the file that the item's call changed, or "". For a command it is the program's name, which no file has.
func (it *Item) Edited() string {
	if it.Kind != transcript.Result || it.Lookup || it.Files != nil {
		return ""
	}
	return it.Label
}

// Name returns the file, program or tool that the item is about, or "".
func (it *Item) Name() string {
	switch {
	case len(it.Files) > 0:
		return it.Files[0]
	case it.Kind == transcript.Call || it.Kind == transcript.Assignment || it.Kind == transcript.Poll:
		return it.Tool + " call"
	}
	return it.Label
}

// A ListedItem is an item under the names by which it is shown.
type ListedItem struct {
	CallID   string         `doc:"call_id,omit"`
	Source   string         `doc:"source"`
	Name     string         `doc:"label"`
	Request  int            `doc:"request"` // counted from 1
	Tokens   int64          `doc:"tokens"`
	Estimate int64          `doc:"estimate"`
	Lines    int            `doc:"lines"`
	Cost     measure.Amount `doc:"carry_usd,value"`
}

// ListItems fills in each window's Listed and Timeline. They are many, so that is done only on request.
func (p *Profile) ListItems() {
	for _, w := range p.Windows {
		w.Timeline = w.Steps((*Item).Source)
		w.Listed = make([]ListedItem, len(w.Items))
		for i, item := range w.Items {
			w.Listed[i] = ListedItem{
				CallID:   item.CallID,
				Source:   item.Source(),
				Name:     item.Name(),
				Request:  item.Request + 1,
				Tokens:   item.Tokens,
				Estimate: item.Estimate,
				Lines:    item.Lines,
				Cost:     w.ItemsCost(item.Cost),
			}
		}
	}
}
