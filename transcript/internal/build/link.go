package build

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ctxstat/ctxstat/transcript"
)

// numberTurns gives each request of the main window its turn, and each snapshot
// too: a reader sets a snapshot's Turn to the number of requests before it.
func (r *Draft) numberTurns() {
	turn := 0
	for i, note := range r.Main.notes {
		// The run's first request opens a turn even if no prompt was logged.
		if !note.inherited && (note.opensTurn || turn == 0) {
			turn++
		}
		r.Main.Requests[i].Turn = turn
	}
	for i, snapshot := range r.Snapshots {
		if requestsBefore := snapshot.Turn; requestsBefore > 0 {
			r.Snapshots[i].Turn = r.Main.Requests[requestsBefore-1].Turn
		}
	}
}

// An assignment is a call that gave a subagent instructions: it started the subagent, or sent it a message.
type assignment struct {
	from    *Window
	request int // of that window
}

// sentIn returns the request whose reply holds the assignment.
func (b assignment) sentIn() *transcript.Request { return &b.from.Requests[b.request] }

// A linkState says how far a window is in being linked to its parent.
type linkState int

const (
	unlinked linkState = iota
	linking            // it waits for its ancestors to be linked
	linked
)

// link turns the names in items into window ids, and gives each window its
// parent and its requests their turns.
func (r *Draft) link() {
	for _, w := range r.windows {
		for i := range w.Requests {
			r.linkItems(w, i, w.Requests[i].Arrivals)
			r.linkItems(w, i, w.Requests[i].Reply)
		}
	}
	r.Main.state = linked
	for _, w := range r.windows {
		r.linkToParent(w)
	}
}

// linkItems replaces the names in each item's Agents by the ids of the subagents
// that they stand for, and tells those subagents who instructed them.
func (r *Draft) linkItems(w *Window, request int, items []transcript.Item) {
	for i := range items {
		item := &items[i]
		var ids []string
		for _, name := range item.Agents {
			for _, child := range r.aliases[name] {
				if child == w || !child.Kind.Delegated() || slices.Contains(ids, child.ID) {
					continue
				}
				ids = append(ids, child.ID)
				if item.Kind == transcript.Assignment {
					child.assignments = append(child.assignments, assignment{from: w, request: request})
				}
			}
		}
		item.Agents = ids
		// An assignment or a poll that reached no subagent is a call like any other.
		if ids == nil && (item.Kind == transcript.Assignment || item.Kind == transcript.Poll) {
			item.Kind = transcript.Call
		}
	}
}

// linkToParent gives a window its parent: the one that its log names, else the
// first that instructed it, else the main window. Ancestors are linked first, since
// a window's turns come from its parent's.
func (r *Draft) linkToParent(w *Window) {
	if w.state != unlinked {
		return
	}
	w.state = linking
	parent := r.byID[w.Parent]
	if parent == nil && len(w.assignments) > 0 {
		parent = w.assignments[0].from
	}
	if parent != nil {
		r.linkToParent(parent)
	}
	// A parent that is still linking waits for w. That is a cycle, which is cut here.
	if parent == nil || parent.state == linking {
		parent = r.Main
	}
	w.state = linked
	parent.children = append(parent.children, w)
	w.Parent = parent.ID
	w.Role = cmp.Or(w.Role, transcript.UnknownRole)

	fromParent := slices.DeleteFunc(w.assignments, func(b assignment) bool { return b.from != parent })
	r.assignTurns(w, fromParent)
}

// assignTurns gives turns to a window other than the main one, from the assignments
// that its parent sent it. A request belongs to the turn of the last assignment before
// it, so a subagent that is resumed in a later turn works for that turn.
func (r *Draft) assignTurns(w *Window, assignments []assignment) {
	if len(assignments) > 0 {
		spawn := assignments[0].sentIn()
		w.Turn = spawn.Turn
		w.spawnedAt = spawn.Time
		w.parentSkew = assignments[0].from.notes[assignments[0].request].skew
	} else {
		w.Turn = r.turnAt(w.start())
	}
	turn := w.Turn
	for i := range w.Requests {
		at := w.Requests[i].Time
		for len(assignments) > 0 && at > 0 && assignments[0].sentIn().Time <= at {
			turn = assignments[0].sentIn().Turn
			assignments = assignments[1:]
		}
		// Nobody instructs a side window, which collects requests from all over the run.
		if w.Kind == transcript.Side {
			turn = r.turnAt(at)
		}
		w.Requests[i].Turn = turn
	}
}

// turnAt returns the last turn that had started by a time.
func (r *Draft) turnAt(at transcript.Time) int {
	spans := r.Main.spans
	if len(spans) == 0 {
		return 1
	}
	next := sort.Search(len(spans), func(i int) bool { return spans[i].value.Start > at })
	turn, _ := r.Main.turnOf(spans[max(next-1, 0)].request)
	return max(turn, 1)
}
