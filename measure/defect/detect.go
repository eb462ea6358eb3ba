package defect

import (
	"path"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// Detect returns the defects in actions, the earliest first. The actions must be in order of time.
func Detect(actions []transcript.Action) []Defect {
	d := &detector{
		files:       map[string]*file{},
		worktrees:   map[string]bool{},
		uncommitted: map[string]bool{},
		lastUnseen:  map[string]int{},
		lastGlance:  map[windowPath]int{},
		incidents:   map[incidentKey]*incident{},
		undoneBy:    map[string][]*change{},
	}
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

// A detector replays the actions of a run. It keeps the recent changes to each file, and
// asks of every new action whether it takes out a change that another window made:
//
//	a edits cart.py       a change, remembered
//	b restores cart.py    it is undone: an incident opens
//	b edits it in again   it is put back: the incident is repaired, and no defect
type detector struct {
	files     map[string]*file // by path
	worktrees map[string]bool  // the folders that git made worktrees

	// What git can discard. The two orders are for the whole run, although a commit
	// is made in one worktree. That can cause a miss, but no false alarm.
	lastCommit     int             // the order of the last commit
	restorableFrom int             // the order before which changes are safe from a restore
	uncommitted    map[string]bool // the files changed since then, and whether git is taken to track each

	// What a window may have seen without reading a file, as the order of its last such action.
	lastUnseen map[string]int     // by window: a command whose effects the log does not show
	lastGlance map[windowPath]int // a look at a file or folder, such as a diff

	incidents map[incidentKey]*incident
	undoneBy  map[string][]*change // by window: the changes of others that it undid
}

// A windowPath is a file or folder as one window deals with it.
type windowPath struct{ window, path string }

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
	d.uncommitted[s.Path] = !f.created
}

// pathsCovering returns the paths by which a command can reach a file: its own, and those
// of its folders up to the top of its worktree. A worktree may lie inside the main tree, as
// /p/.worktrees/fix does, but git leaves it alone when it runs in /p.
func (d *detector) pathsCovering(name string) []string {
	paths := []string{name}
	for {
		folder := path.Dir(name)
		if folder == name || strings.HasSuffix(folder, "worktrees") {
			return paths
		}
		paths = append(paths, folder)
		if d.worktrees[folder] {
			return paths
		}
		name = folder
	}
}

// covers reports whether a command that acts on a file or folder reaches the file with a name.
func (d *detector) covers(target, name string) bool {
	return slices.Contains(d.pathsCovering(name), target)
}
