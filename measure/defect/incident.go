package defect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// An incident is a defect that later actions may add to, or repair.
type incident struct {
	Defect // the evidence is that of the first action
	// unrepaired counts its conflicts, or its undone changes that are not yet back.
	unrepaired int
	number     int // in the order in which incidents were opened
}

// An incidentKey is what all the actions of one incident have in common.
type incidentKey struct {
	kind Kind
	path string
	// All the changes that one window undoes in a file in one turn are one incident.
	by   string
	turn int
	// So are all conflicts in a file between two commits, as when a merge is given up and tried again.
	lastCommit int
}

// newDefect returns the defect that a step caused in a file.
func newDefect(kind Kind, s step, path string) Defect {
	return Defect{
		// The time, in milliseconds, is padded so that keys sort by it.
		Key:  fmt.Sprintf("%013d-%s-%s", s.Time, kind, transcript.Digest(path)),
		Kind: kind,
		Path: path,
		Turn: s.Turn,
		Time: s.Time,
		By:   s.Window,
		Tool: s.Tool,

		Continues: s.Continues,
	}
}

// reportConflict records a conflict that git reported.
func (d *detector) reportConflict(s step) {
	key := incidentKey{kind: MergeConflict, path: s.Path, lastCommit: d.lastCommit}
	d.addToIncident(key, newDefect(MergeConflict, s, s.Path))
}

// reportUndone records that a step undid another window's change, which may yet be put back.
func (d *detector) reportUndone(kind Kind, s step, victim *change) {
	victim.undone = true
	if victim.Time == 0 {
		return // a log without times does not say which of two windows acted first
	}
	defect := newDefect(kind, s, victim.Path)
	defect.Victim = victim.Window
	defect.VictimTime = victim.Time
	key := incidentKey{kind: kind, path: victim.Path, by: s.Window, turn: s.Turn}
	victim.incident = d.addToIncident(key, defect)
	d.undoneBy[s.Window] = append(d.undoneBy[s.Window], victim)
}

// addToIncident counts a defect toward its incident, which it opens if it is the first.
func (d *detector) addToIncident(key incidentKey, defect Defect) *incident {
	in := d.incidents[key]
	if in == nil {
		in = &incident{Defect: defect, number: len(d.incidents)}
		d.incidents[key] = in
	}
	in.unrepaired++
	return in
}

// assumePutBack replays a step whose result the log does not show in full, such as a
// copy or a patch. If its window undid changes at that path, they are taken to be
// back: an agent often sets changes aside to try the tests without them.
func (d *detector) assumePutBack(s step) {
	d.undoneBy[s.Window] = slices.DeleteFunc(d.undoneBy[s.Window], func(earlier *change) bool {
		isBack := d.covers(s.Path, earlier.Path)
		if isBack {
			earlier.putBack()
		}
		return isBack
	})
}

// defects returns the incidents that were not repaired, in order of key and one for each.
func (d *detector) defects() []Defect {
	inOrder := func(a, b *incident) int {
		return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.By, b.By), a.number-b.number)
	}
	var defects []Defect
	for _, in := range slices.SortedFunc(maps.Values(d.incidents), inOrder) {
		if in.unrepaired > 0 {
			defects = append(defects, in.Defect)
		}
	}
	return slices.CompactFunc(defects, func(a, b Defect) bool { return a.Key == b.Key })
}
