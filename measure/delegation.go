package measure

import (
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// A link is where a child shows in its parent's window.
type link struct {
	briefed, returned bool
	// The parent's requests that first briefed the child and that last heard from it.
	spawn, back     int
	brief, received int64
	spawnBrief      int64 // the part of brief that the spawning request wrote
}

// delegate measures what passed between a parent and its children.
func delegate(parent *Window, children map[string]*Window) {
	for i := range parent.Items {
		item := &parent.Items[i]
		for n, id := range item.Agents {
			if child := children[id]; child != nil {
				// One call or notice can serve several children, who share it evenly.
				count := int64(len(item.Agents))
				child.link.add(item, (item.Tokens+count-1-int64(n))/count)
			}
		}
	}
	for _, child := range children {
		child.measureDelegation(parent)
	}
}

func (l *link) add(item *Item, share int64) {
	if item.Kind != transcript.Brief {
		l.returned, l.back, l.received = true, item.Request, l.received+share
		return
	}
	if !l.briefed {
		l.briefed, l.spawn, l.spawnBrief = true, item.Request, share
	}
	l.brief += share
}

func (w *Window) measureDelegation(parent *Window) {
	divided := weaker(Estimated, parent.Growth.Basis)
	if w.link.briefed {
		w.Brief = tokens(w.link.brief, divided)
	}
	if w.link.returned {
		w.Returned = tokens(w.link.received, divided)
	}
	if !w.Growth.Known() {
		return
	}
	var followUps int64
	for i := range w.Items {
		if item := &w.Items[i]; item.Kind == transcript.Prompt && item.Request > 0 && w.Requests[item.Request].Break == "" {
			followUps += item.Tokens
		}
	}
	w.Intake = tokens(max(w.rises-followUps, 0), w.Growth.Basis).Floor(w.fell || w.Coverage != transcript.Whole)
	if followUps > 0 {
		w.Intake.Basis = weaker(w.Intake.Basis, Estimated)
	}
	w.KeptOut = w.Intake.Minus(w.Brief).Minus(w.Returned).Floor(w.Intake.AtLeast)
}

// findRereads finds the files that a parent read as well as its children.
func findRereads(parent *Window, children map[string]*Window) {
	reads := map[string][]*Item{}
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
	counted := map[*Item]bool{}
	for i := range w.Items {
		for _, file := range w.Items[i].Files {
			reads := parentReads[file]
			if len(reads) == 0 || slices.Contains(w.SharedFiles, file) {
				continue
			}
			w.SharedFiles = append(w.SharedFiles, file)
			// Only the first time counts: reading it inline would not have spared the others.
			if n := slices.IndexFunc(reads, func(read *Item) bool { return read.Request > w.link.spawn }); n >= 0 && !counted[reads[n]] {
				counted[reads[n]] = true
				reread += min(reads[n].Tokens, w.Items[i].Tokens)
			}
		}
	}
	if w.Brief.Known() {
		w.Reread = tokens(reread, w.Brief.Basis)
	}
}

// Link returns the indexes of the parent's requests that spawned the window and
// that last heard from it. Each is -1 if it is not known.
func (w *Window) Link() (spawn, back int) {
	spawn, back = -1, -1
	if w.link.briefed {
		spawn = w.link.spawn
	}
	if w.link.returned {
		back = w.link.back
	}
	return spawn, back
}

// KeptOutSum adds up what delegations kept out. That is signed, so one whose
// intake is unknown counts with the least it can be: less its brief and return.
type KeptOutSum struct{ sum Sum }

// Add adds a delegation.
func (s *KeptOutSum) Add(w *Window) {
	if w.KeptOut.Known() {
		s.sum.Add(w.KeptOut)
	} else {
		s.sum.Add(Amount{Value: -w.Brief.Value - w.Returned.Value, Basis: Estimated, AtLeast: true})
	}
}

// Merge adds all the delegations of another sum.
func (s *KeptOutSum) Merge(t KeptOutSum) { s.sum.Merge(t.sum) }

// Amount returns the total. A floor that is not above zero says nothing, and is unknown.
func (s KeptOutSum) Amount() Amount {
	if total := s.sum.Amount(); !total.AtLeast || total.Value > 0 {
		return total
	}
	return Amount{}
}
