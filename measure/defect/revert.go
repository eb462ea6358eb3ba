package defect

import (
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
)

// A reverted edit comes about in two ways. Window a replaces x by y, and then
// window b either replaces y by x, or has git discard the uncommitted changes.

// edit replays the replacement of one text by another.
func (d *detector) edit(s step) {
	f := d.fileOf(s)
	f.shared = true
	for _, earlier := range slices.Backward(f.changes) {
		if earlier.Verb != transcript.Edit {
			continue
		}
		if !earlier.undone && earlier.isUndoneBy(s.Old, s.New) {
			d.invert(f, s, earlier)
			return // an edit that only undoes another is no change of its own
		}
		// If the reverse of this edit would undo the earlier one, this edit repeats it.
		if earlier.undone && earlier.isUndoneBy(s.New, s.Old) {
			earlier.putBack()
			break
		}
	}
	f.notePartialChange(s)
	d.remember(f, s)
}

// invert replays an edit that is the inverse of an earlier one.
func (d *detector) invert(f *file, s step, earlier *change) {
	earlier.undone = true
	// Taking out one line that a larger patch put in, such as an import, is ordinary work.
	insertedOrDeleted := earlier.Old == "" || earlier.New == ""
	if insertedOrDeleted && f.holdsRestOfPatch(earlier) {
		return
	}
	d.revert(s, earlier)
}

// modify replays a partial change that is no edit, such as a shell's append or a patch.
func (d *detector) modify(s step) {
	f := d.fileOf(s)
	d.assumePutBack(s)
	f.notePartialChange(s)
	d.remember(f, s)
}

// restore replays git discarding the uncommitted changes at or below a path.
func (d *detector) restore(s step) {
	for name, tracked := range d.uncommitted {
		// "git restore ." and "git reset --hard" leave new files alone.
		if !d.covers(s.Path, name) || !tracked && name != s.Path {
			continue
		}
		delete(d.uncommitted, name)
		f := d.files[name]
		for _, earlier := range f.changes {
			if !earlier.undone && earlier.order >= d.restorableFrom {
				d.revert(s, earlier)
			}
		}
	}
}

// protectChangesBefore replays a step, such as a commit, that may have put the
// changes so far out of the reach of a restore.
func (d *detector) protectChangesBefore(s step) {
	d.restorableFrom = s.order
	clear(d.uncommitted)
}

// revert notes that a step undid an earlier change. A window may undo its own.
func (d *detector) revert(s step, earlier *change) {
	earlier.undone = true
	if earlier.Window != s.Window {
		d.reportUndone(RevertedEdit, s, earlier)
	}
}
