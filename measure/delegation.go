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
	reads := map[string][]*Item{}
	for i := range parent.Items {
		item := &parent.Items[i]
		for n, id := range item.Agents {
			if child := children[id]; child != nil {
				// One call or notice can serve several children, who share it evenly.
				count := int64(len(item.Agents))
				child.link.add(item, (item.Tokens+count-1-int64(n))/count)
			}
		}
		for _, file := range item.Files {
			reads[file] = append(reads[file], item)
		}
	}
	for _, child := range children {
		child.measureDelegation(parent, reads)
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

func (w *Window) measureDelegation(parent *Window, parentReads map[string][]*Item) {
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
	var followUps, reread int64
	counted := map[*Item]bool{}
	for i := range w.Items {
		item := &w.Items[i]
		if item.Kind == transcript.Prompt && item.Request > 0 && w.Requests[item.Request].Break == "" {
			followUps += item.Tokens
		}
		for _, file := range item.Files {
			if len(parentReads[file]) == 0 || slices.Contains(w.SharedFiles, file) {
				continue
			}
			w.SharedFiles = append(w.SharedFiles, file)
			// Only the first time counts: reading it inline would not have spared the others.
			if n := slices.IndexFunc(parentReads[file], func(read *Item) bool { return read.Request > w.link.spawn }); n >= 0 && !counted[parentReads[file][n]] {
				counted[parentReads[file][n]] = true
				reread += min(parentReads[file][n].Tokens, item.Tokens)
			}
		}
	}
	w.Intake = tokens(max(w.rises-followUps, 0), w.Growth.Basis).Floor(w.fell || w.Coverage != transcript.Whole)
	if followUps > 0 {
		w.Intake.Basis = weaker(w.Intake.Basis, Estimated)
	}
	if w.link.briefed {
		w.Reread = tokens(reread, divided)
	}
	w.KeptOut = w.Intake.Minus(w.Brief).Minus(w.Returned).Floor(w.Intake.AtLeast)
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
