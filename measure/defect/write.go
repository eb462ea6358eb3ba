package defect

import "github.com/ctxstat/ctxstat/transcript"

// A Write is a change to one path that a window made or tried, Count times.
type Write struct {
	Window  string
	Turn    int
	Tool    string
	Path    string // empty if Unseen
	Outcome transcript.CallStatus
	// Unseen marks shell commands that may have written anything, or nothing.
	Unseen bool
	Count  int
}

// Changed reports whether the write is known to have changed its file.
func (w Write) Changed() bool { return !w.Unseen && w.Outcome == transcript.Done }

// Writes returns what subagents wrote or tried to write, in the order in which they
// first did. For every window, the main one too, it also counts the commands whose
// effects the log does not show.
func Writes(actions []transcript.Action) []Write {
	var writes []Write
	index := map[Write]int{} // from a Write without its Count to its place in writes
	for i := range actions {
		w, ok := writeOf(&actions[i])
		if !ok {
			continue
		}
		n, listed := index[w]
		if !listed {
			n = len(writes)
			index[w] = n
			writes = append(writes, w)
		}
		writes[n].Count++
	}
	return writes
}

// writeOf returns the Write that an action counts toward, if there is one.
func writeOf(a *transcript.Action) (Write, bool) {
	w := Write{Window: a.Window, Turn: a.Turn, Tool: a.Tool, Outcome: a.Status}
	if a.Verb == transcript.Unseen {
		w.Unseen = true
		return w, true
	}
	if !a.Verb.Writes() || a.Window == transcript.MainID || mayCommit(a) {
		return Write{}, false
	}
	w.Path = a.Path
	return w, true
}
