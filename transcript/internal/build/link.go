package build

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ctxstat/ctxstat/transcript"
)

// numberTurns counts a person's prompts in the main window. Snapshots hold the
// number of requests before them until now.
func (r *Run) numberTurns() {
	turn := 0
	for i, note := range r.Main.notes {
		if !note.inherited && (note.opensTurn || turn == 0) {
			turn++
		}
		r.Main.Requests[i].Turn = turn
	}
	for i, snapshot := range r.Snapshots {
		if snapshot.Turn > 0 {
			r.Snapshots[i].Turn = r.Main.Requests[snapshot.Turn-1].Turn
		}
	}
}

// link turns the names in items into window ids, and gives each window its
// parent and its requests their turns.
func (r *Run) link() {
	for _, w := range r.windows {
		for i := range w.Requests {
			r.linkItems(w, i, w.Requests[i].Arrivals)
			r.linkItems(w, i, w.Requests[i].Reply)
		}
	}
	done := map[*Window]bool{r.Main: true}
	for _, w := range r.windows {
		r.place(w, done)
	}
}

func (r *Run) linkItems(w *Window, request int, items []transcript.Item) {
	for i := range items {
		item := &items[i]
		var ids []string
		for _, name := range item.Agents {
			for _, child := range r.aliases[name] {
				if child == w || !child.Kind.Delegated() || slices.Contains(ids, child.ID) {
					continue
				}
				ids = append(ids, child.ID)
				if item.Kind == transcript.Brief {
					child.briefs = append(child.briefs, placed[*Window]{request, w})
				}
			}
		}
		if item.Agents = ids; ids == nil && (item.Kind == transcript.Brief || item.Kind == transcript.Poll) {
			item.Kind = transcript.Call
		}
	}
}

// place settles a window after its parent. done is false while that is under
// way, which is how a cycle of parents is found and cut.
func (r *Run) place(w *Window, done map[*Window]bool) {
	if _, seen := done[w]; seen {
		return
	}
	done[w] = false
	parent := r.byID[w.Parent]
	if parent == nil && len(w.briefs) > 0 {
		parent = w.briefs[0].value
	}
	if parent != nil {
		r.place(parent, done)
	}
	if !done[parent] {
		parent = r.Main
	}
	done[w], parent.isParent = true, true
	w.Parent, w.Role = parent.ID, cmp.Or(w.Role, transcript.UnknownRole)

	briefs := slices.DeleteFunc(w.briefs, func(b placed[*Window]) bool { return b.value != parent })
	if len(briefs) > 0 {
		spawn := parent.Requests[briefs[0].request]
		w.Turn, w.spawnedAt = spawn.Turn, spawn.Time
	} else {
		w.Turn = r.turnAt(w.start())
	}
	// A request belongs to the turn of the last message that the window was sent.
	turn := w.Turn
	for i := range w.Requests {
		at := w.Requests[i].Time
		for len(briefs) > 0 && at > 0 && parent.Requests[briefs[0].request].Time <= at {
			turn, briefs = parent.Requests[briefs[0].request].Turn, briefs[1:]
		}
		if w.Kind == transcript.Side {
			turn = r.turnAt(at)
		}
		w.Requests[i].Turn = turn
	}
}

// turnAt returns the turn that was last started at a time.
func (r *Run) turnAt(at transcript.Time) int {
	spans := r.Main.spans
	if len(spans) == 0 {
		return 1
	}
	i := sort.Search(len(spans), func(i int) bool { return spans[i].value.Start > at })
	turn, _ := r.Main.turnOf(spans[max(i-1, 0)].request)
	return max(turn, 1)
}
