package defect

import "github.com/ctxstat/ctxstat/transcript"

// A Write is a change to one path that a window made or tried, Count times.
type Write struct {
	Window  string
	Turn    int
	Tool    string
	Path    string
	Outcome transcript.Outcome
	// Unseen marks shell commands that may have written anything, or nothing.
	Unseen bool
	Count  int
}

// Writes returns what subagents wrote or were kept from writing, and how many
// commands of any window could not be judged.
func Writes(actions []transcript.Action) []Write {
	var writes []Write
	index := map[Write]int{}
	for i := range actions {
		a := &actions[i]
		w := Write{Window: a.Window, Turn: a.Turn, Tool: a.Tool, Path: a.Path, Outcome: a.Outcome}
		if a.Verb == transcript.Unseen {
			w.Path, w.Unseen = "", true
		} else if !a.Verb.Writes() || a.Window == transcript.MainID || mayCommit(a) {
			continue
		}
		n, known := index[w]
		if !known {
			n, index[w], writes = len(writes), len(writes), append(writes, w)
		}
		writes[n].Count++
	}
	return writes
}
