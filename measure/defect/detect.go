package defect

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// Detect returns the defects in actions, the earliest first. The actions must be in order of time.
func Detect(actions []transcript.Action) []Defect {
	d := newDetector()
	for i := range actions {
		s := step{Action: &actions[i], order: i + 1}
		switch {
		case s.Status == transcript.Done:
			d.apply(s)
		case mayCommit(s.Action):
			d.protectChangesBefore(s)
		}
	}
	return d.defects()
}

// mayCommit reports whether an action is a commit that the log neither proves nor rules out.
func mayCommit(a *transcript.Action) bool {
	return a.Verb == transcript.Commit && a.Status == transcript.Unlogged
}

// A step is an action with its place in the run.
type step struct {
	*transcript.Action
	// order counts from 1, so that 0 can mean never. Unlike times, no two orders are equal.
	order int
}

// A detector replays the actions of a run. It keeps the recent changes to each
// file, and holds every new action against them.
type detector struct {
	files     map[string]*file // by path
	worktrees map[string]bool  // the folders that git made worktrees

	// What git can discard. The two orders are for the whole run, although a commit
	// is made in one worktree. That can cause a miss, but no false alarm.
	lastCommit     int                     // the order of the last commit
	restorableFrom int                     // the order before which changes are safe from a restore
	uncommitted    map[string]changedFiles // the files changed since then, by each folder above them

	// What a window may have seen without reading a file, as the order of its last such action.
	lastUnseen map[string]int     // by window: a command whose effects the log does not show
	lastGlance map[windowPath]int // a look at a file or folder, such as a diff

	incidents map[incidentKey]*incident
	// undoneBy holds the changes of others that a window undid, by their file and by each folder above it.
	undoneBy map[windowPath][]*change
}

// changedFiles holds the paths of files, and for each whether git is taken to track it.
type changedFiles map[string]bool

// A windowPath is a file or folder as one window deals with it.
type windowPath struct{ window, path string }

func newDetector() *detector {
	return &detector{
		files:       map[string]*file{},
		worktrees:   map[string]bool{},
		uncommitted: map[string]changedFiles{},
		lastUnseen:  map[string]int{},
		lastGlance:  map[windowPath]int{},
		incidents:   map[incidentKey]*incident{},
		undoneBy:    map[windowPath][]*change{},
	}
}

// apply replays an action that succeeded.
func (d *detector) apply(s step) {
	switch s.Verb {
	case transcript.Read:
		f := d.fileOf(s)
		f.lastSeen[s.Window] = s.order
		f.shared = true
	case transcript.Glance:
		d.lastGlance[windowPath{window: s.Window, path: s.Path}] = s.order
	case transcript.Unseen:
		d.lastUnseen[s.Window] = s.order
	case transcript.Search:
		// A few matching lines do not show a window what a file holds.

	case transcript.Edit:
		d.edit(s)
	case transcript.Modify:
		d.modify(s)
	case transcript.Write:
		d.overwrite(s)
	case transcript.Arrange:
		// Whatever is at the path now, it is not the file whose history we have.
		d.assumePutBack(s)
		d.files[s.Path] = newFile(s)

	case transcript.Conflict:
		d.reportConflict(s)
		d.protectChangesBefore(s)
	case transcript.Commit:
		d.lastCommit = s.order
		d.protectChangesBefore(s)
	case transcript.Checkout:
		d.protectChangesBefore(s)
	case transcript.Restore:
		d.restore(s)
	case transcript.Worktree:
		d.worktrees[s.Path] = true
	}
}

// fileOf returns the file that a step acts on, and starts its history if it has none.
func (d *detector) fileOf(s step) *file {
	f := d.files[s.Path]
	if f == nil {
		f = newFile(s)
		d.files[s.Path] = f
	}
	return f
}

// remember adds a step to the changes of its file, where a later one may undo it.
func (d *detector) remember(f *file, s step) {
	f.add(s)
	for folder := range d.foldersAbove(s.Path) {
		if d.uncommitted[folder] == nil {
			d.uncommitted[folder] = changedFiles{}
		}
		d.uncommitted[folder][s.Path] = !f.created
	}
}

// foldersAbove yields the folders that hold a file, from the innermost up to the top
// of its worktree. A worktree may lie inside the main tree, as /p/.worktrees/fix does,
// but git leaves it alone when it runs in /p.
func (d *detector) foldersAbove(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for inner := name; ; {
			folder := path.Dir(inner)
			if folder == inner || strings.HasSuffix(folder, "worktrees") {
				return
			}
			if !yield(folder) {
				return
			}
			if d.worktrees[folder] {
				return
			}
			inner = folder
		}
	}
}

// pathsCovering returns the paths by which a command can reach a file: its own, and its folders'.
func (d *detector) pathsCovering(name string) []string {
	return slices.AppendSeq([]string{name}, d.foldersAbove(name))
}
