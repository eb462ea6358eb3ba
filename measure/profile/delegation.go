package profile

import (
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A link is where a child shows in its parent's window.
type link struct {
	instructed        bool
	spawn             int   // the parent's request that first instructed the child
	instructions      int64 // the tokens of all that the parent wrote to it
	firstInstructions int64 // the part of instructions that the spawning request wrote

	returned    bool
	back        int   // the parent's request that last heard from the child
	received    int64 // the tokens of all that entered the parent because of it
	receivedRaw int   // the same by the tokenizer alone, as the child's reports are sized
}

// delegate measures what passed between a parent and its children.
func delegate(parent *Window, children map[string]*Window) {
	for i := range parent.Items {
		item := &parent.Items[i]
		for n, id := range item.Agents {
			if child := children[id]; child != nil {
				child.link.add(item, evenShare(item.Tokens, n, len(item.Agents)))
			}
		}
	}
	for _, child := range children {
		child.measureDelegation(parent)
	}
}

// evenShare returns the nth of count shares that add up to total. One call or
// notice can serve several children.
func evenShare(total int64, n, count int) int64 { return (total + int64(count-1-n)) / int64(count) }

// add counts a child's share of one of its parent's items.
func (l *link) add(item *Item, share int64) {
	if item.Kind != transcript.Assignment {
		l.returned = true
		l.back = item.Request
		l.received += share
		l.receivedRaw += item.Raw / len(item.Agents)
		return
	}
	if !l.instructed {
		l.instructed = true
		l.spawn = item.Request
		l.firstInstructions = share
	}
	l.instructions += share
}

func (w *Window) measureDelegation(parent *Window) {
	// An item's share of a step is an estimate, however exact the step is.
	shareBasis := measure.Weaker(measure.Estimated, parent.Growth.Basis)
	// A subagent that a person's command started has no call, and so no instructions.
	typed := w.link.returned && w.CallID == "" && parent.Coverage == transcript.Whole
	if w.link.instructed || typed {
		w.Instructions = measure.Count(w.link.instructions, shareBasis)
	}
	if w.link.returned {
		w.Returned = measure.Count(w.link.received, shareBasis)
	}
	if w.link.receivedRaw > 0 && w.ReportSize > 0 && shareBasis == measure.Estimated {
		share := max(1-float64(w.ReportSize)/float64(w.link.receivedRaw), 0)
		w.Wrapping = measure.Count(int64(share*float64(w.link.received)), measure.Estimated)
	}
	if !w.Growth.Known() {
		return
	}

	// What the parent sent later was in the parent already, so it does not count as read.
	followUps := w.followUps()
	basis := w.Growth.Basis
	if followUps > 0 {
		basis = measure.Weaker(basis, measure.Estimated)
	}
	w.Read = measure.Count(max(w.rises-followUps, 0), basis).AtLeastIf(w.mayHaveReadMore || w.Coverage != transcript.Whole)
	w.KeptOut = w.Read.Minus(w.Instructions).Minus(w.Returned).AtLeastIf(w.Read.AtLeast)
	if w.KeptOut.Known() {
		w.KeptOut.Value -= w.Repeated.Value
	}
}

// followUps returns the tokens of the prompts that entered with the window's steps.
func (w *Window) followUps() (sum int64) {
	for i := range w.Items {
		item := &w.Items[i]
		if item.Kind == transcript.Prompt && item.Request > 0 && w.Requests[item.Request].Break == "" {
			sum += item.Tokens
		}
	}
	return sum
}

// findRereads finds the files that a parent read as well as its children.
func findRereads(parent *Window, children map[string]*Window) {
	reads := map[string][]*Item{} // by file
	for i := range parent.Items {
		for _, file := range parent.Items[i].Files {
			reads[file] = append(reads[file], &parent.Items[i])
		}
	}
	for _, child := range children {
		if child.Growth.Known() {
			child.measureReread(reads)
		}
	}
}

func (w *Window) measureReread(parentReads map[string][]*Item) {
	var reread int64
	counted := map[*Item]bool{} // one result can hold several files
	for i := range w.Items {
		for _, file := range w.Items[i].Files {
			reads := parentReads[file]
			if len(reads) == 0 || slices.Contains(w.SharedFiles, file) {
				continue
			}
			w.SharedFiles = append(w.SharedFiles, file)
			// Only the first time counts: reading it in the parent would not have spared the others.
			first := slices.IndexFunc(reads, func(read *Item) bool { return read.Request > w.link.spawn })
			w.SharedLater = w.SharedLater || first >= 0
			if first >= 0 && !counted[reads[first]] {
				counted[reads[first]] = true
				reread += min(reads[first].Tokens, w.Items[i].Tokens-w.Items[i].repeated)
			}
		}
	}
	if w.Instructions.Known() && !w.HidesResults() {
		w.Reread = measure.Count(reread, w.Instructions.Basis)
	}
}

// LeastKeptOut is KeptOut for a sum. That figure can be negative, so a delegation whose reading is
// unknown cannot count as zero. It counts with the least it can be: less its instructions and its report.
func (w *Window) LeastKeptOut() measure.Amount {
	if w.KeptOut.Known() {
		return w.KeptOut
	}
	var passed measure.Sum
	passed.Add(w.Instructions)
	passed.Add(w.Returned)
	least := passed.Amount().AtLeastIf(true)
	least.Value = -least.Value
	return least
}

// TotalKeptOut returns a sum of LeastKeptOut. "At least nothing" says nothing, and is unknown.
func TotalKeptOut(sum measure.Sum) measure.Amount {
	if total := sum.Amount(); !total.AtLeast || total.Value > 0 {
		return total
	}
	return measure.Amount{}
}
