package defect

import (
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// A lost update comes about like this. Window b reads a file, window a changes it,
// and then b writes the whole file from what it had read, without a's change.

// overwrite replays a write of the whole file.
func (d *detector) overwrite(s step) {
	f := d.fileOf(s)
	if s.Known {
		d.findLostUpdates(f, s)
	} else {
		d.assumePutBack(s)
	}

	// Of the earlier changes, two sorts still matter: those that may yet be put
	// back, and edits that are still in the file and so may yet be undone.
	f.changes = slices.DeleteFunc(f.changes, func(earlier *change) bool {
		if earlier.incident != nil {
			return false
		}
		stillThere := earlier.Verb == transcript.Edit && s.Known && !earlier.isMissingFrom(s.New)
		return !stillThere
	})
	f.lastSeen[s.Window] = s.order
	d.remember(f, s)
}

// findLostUpdates holds the content that a step wrote against the file's earlier changes.
func (d *detector) findLostUpdates(f *file, s step) {
	_, writerKnewFile := f.lastSeen[s.Window]
	lastLook := d.lastLook(f, s)
	for _, earlier := range f.changes {
		if earlier.undone {
			if !earlier.isMissingFrom(s.New) {
				earlier.putBack()
			}
			continue
		}
		// To drop a change that one has made or seen is a decision, not an accident.
		writerKnewChange := earlier.Window == s.Window || earlier.order < lastLook
		// Windows may use a scratch file in turn. One that is new to the writer may be
		// scratch even though others read it, unless the change was an edit.
		maybeScratch := !f.shared || (!writerKnewFile && earlier.Verb != transcript.Edit)
		if writerKnewChange || maybeScratch || earlier.replaced {
			continue
		}
		if earlier.isMissingFrom(s.New) {
			d.reportUndone(LostUpdate, s, earlier)
		}
	}
}

// lastLook returns the order of the last action in which a step's window may have
// seen what the file holds, or 0 if there was none.
func (d *detector) lastLook(f *file, s step) int {
	last, seen := f.lastSeen[s.Window]
	if !seen {
		// The window writes a file that it never read, so perhaps a script read it.
		last = d.lastUnseen[s.Window]
	}
	for _, covering := range d.pathsCovering(s.Path) {
		last = max(last, d.lastGlance[windowPath{window: s.Window, path: covering}])
	}
	return last
}
