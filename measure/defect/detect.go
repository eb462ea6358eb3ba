package defect

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// maxHistory is how many of a file's latest changes an action is held against.
// It keeps the work linear in files that are edited thousands of times.
const maxHistory = 64

type file struct {
	changes []*change
	seen    map[string]int // by window: the order of its last read or write
	created bool           // made before anyone read it, so perhaps unknown to git
	// shared says that someone read or edited it. One that is only ever overwritten is scratch.
	shared bool
}

// An incident is a defect while it is being followed.
type incident struct {
	Defect
	standing int // the undone changes that are not yet back
}

// A cause is what all the actions of one incident have in common.
type cause struct {
	kind     Kind
	path, by string
	// period is the turn or, for a conflict, the last commit: a merge that is
	// given up and tried again is one incident.
	period int
}

type windowPath struct{ window, path string }

type detector struct {
	files     map[string]*file
	incidents map[cause]*incident
	// committed is the order of the last commit, and settled that of the last action
	// that may have put changes out of the reach of a restore. Neither asks in which
	// tree that was, which can only cause a miss.
	committed, settled int
	// dirty holds the files changed since settled, under each folder above them.
	dirty map[string]map[string]bool
	// discarded holds the changes that a window undid, by their file and by each folder above it.
	discarded map[windowPath][]*change
	unseen    map[string]int     // by window: the order of its last command that may have read anything
	glanced   map[windowPath]int // the order of the last glance
	worktrees map[string]bool
}

// Detect returns the defects in actions, which are in order of time.
func Detect(actions []transcript.Action) []Defect {
	d := detector{
		files: map[string]*file{}, incidents: map[cause]*incident{}, dirty: map[string]map[string]bool{},
		discarded: map[windowPath][]*change{}, unseen: map[string]int{}, glanced: map[windowPath]int{}, worktrees: map[string]bool{},
	}
	for i := range actions {
		switch a := &actions[i]; {
		case a.Outcome == transcript.Done:
			d.apply(&change{Action: a, order: i + 1})
		case mayCommit(a):
			d.settle(i + 1)
		}
	}
	var defects []Defect
	for _, incident := range d.incidents {
		if incident.standing > 0 {
			defects = append(defects, incident.Defect)
		}
	}
	slices.SortFunc(defects, func(a, b Defect) int { return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.By, b.By)) })
	return slices.CompactFunc(defects, func(a, b Defect) bool { return a.Key == b.Key })
}

// mayCommit reports whether an action is a commit that the log neither proves nor rules out.
func mayCommit(a *transcript.Action) bool {
	return a.Verb == transcript.Commit && a.Outcome == transcript.Unlogged
}

func (d *detector) apply(c *change) {
	switch c.Verb {
	case transcript.Conflict:
		d.report(MergeConflict, c, c.Path, nil)
		d.settle(c.order)
	case transcript.Commit:
		d.committed = c.order
		d.settle(c.order)
	case transcript.Checkout:
		d.settle(c.order)
	case transcript.Restore:
		d.restore(c)
	case transcript.Read:
		f := d.file(c)
		f.seen[c.Window], f.shared = c.order, true
	case transcript.Arrange:
		d.mayPutBack(c)
		delete(d.files, c.Path)
		d.file(c)
	case transcript.Edit, transcript.Write, transcript.Modify:
		d.change(c)
	case transcript.Unseen:
		d.unseen[c.Window] = c.order
	case transcript.Glance:
		d.glanced[windowPath{c.Window, c.Path}] = c.order
	case transcript.Worktree:
		d.worktrees[c.Path] = true
	case transcript.Search:
	}
}

func (d *detector) file(c *change) *file {
	f := d.files[c.Path]
	if f == nil {
		f = &file{seen: map[string]int{}, created: c.Verb != transcript.Read && c.Verb != transcript.Edit}
		d.files[c.Path] = f
	}
	return f
}

func (d *detector) settle(order int) {
	if d.settled = order; len(d.dirty) > 0 {
		d.dirty = map[string]map[string]bool{}
	}
}

func (d *detector) change(c *change) {
	f := d.file(c)
	switch {
	case c.Verb == transcript.Edit:
		if f.shared = true; d.edit(f, c) {
			return
		}
	case !c.Known || c.Verb == transcript.Modify:
		d.mayPutBack(c)
	}
	if c.Verb == transcript.Write {
		d.overwrite(f, c)
	} else {
		f.follow(c)
	}
	f.changes = append(f.changes[max(len(f.changes)-maxHistory, 0):], c)
	for folder := range d.foldersAbove(c.Path) {
		if d.dirty[folder] == nil {
			d.dirty[folder] = map[string]bool{}
		}
		d.dirty[folder][c.Path] = !f.created
	}
}

// follow notes which earlier changes a partial change puts back in other words, and which it replaces.
func (f *file) follow(c *change) {
	after := &text{all: c.New}
	for _, earlier := range f.changes {
		if earlier.incident != nil {
			if added, held := earlier.linesIn(after); added && held {
				earlier.putBack()
			}
		} else if earlier.New != "" && strings.Contains(c.Old, earlier.New) && !strings.Contains(c.New, earlier.New) {
			earlier.replaced = true
		}
	}
}

// foldersAbove yields the folders of a file up to its worktree. Worktrees lie
// below the main tree, but git there leaves them alone.
func (d *detector) foldersAbove(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for folder := path.Dir(file); folder != file; file, folder = folder, path.Dir(folder) {
			if strings.HasSuffix(folder, "worktrees") || !yield(folder) || d.worktrees[folder] {
				return
			}
		}
	}
}

// placesOf returns the paths by which a command can mean a file: its own, and its folders'.
func (d *detector) placesOf(file string) []string {
	return slices.AppendSeq([]string{file}, d.foldersAbove(file))
}

// edit reports whether c only undoes an earlier edit.
func (d *detector) edit(f *file, c *change) bool {
	for _, earlier := range slices.Backward(f.changes) {
		switch {
		case earlier.Verb != transcript.Edit:
		case earlier.undone && undoes(c.New, c.Old, earlier):
			earlier.putBack()
			return false
		case !earlier.undone && undoes(c.Old, c.New, earlier):
			// Taking out one line that a larger patch put in, such as an import, is ordinary work.
			if earlier.undone = true; earlier.Old != "" && earlier.New != "" || !f.holdsRestOf(earlier) {
				d.revert(c, earlier)
			}
			return true
		}
	}
	return false
}

// holdsRestOf reports whether other parts of the patch that made a change still stand.
func (f *file) holdsRestOf(c *change) bool {
	return slices.ContainsFunc(f.changes, func(other *change) bool { return !other.undone && other.Window == c.Window && other.Time == c.Time })
}

func (d *detector) revert(c, earlier *change) {
	if earlier.undone = true; earlier.Window != c.Window {
		d.blame(RevertedEdit, c, earlier)
	}
}

// blame reports that c undid an earlier change, which may yet be put back.
func (d *detector) blame(kind Kind, c, earlier *change) {
	earlier.undone, earlier.incident = true, d.report(kind, c, earlier.Path, earlier)
	for _, place := range d.placesOf(earlier.Path) {
		key := windowPath{c.Window, place}
		d.discarded[key] = append(d.discarded[key], earlier)
	}
}

func (c *change) putBack() {
	if c.incident != nil {
		c.incident.standing--
		c.incident = nil
	}
}

// restore follows git discarding uncommitted changes.
func (d *detector) restore(c *change) {
	files := map[string]bool{c.Path: true}
	maps.Copy(files, d.dirty[c.Path])
	delete(d.dirty, c.Path)
	for name, tracked := range files {
		if !tracked || d.files[name] == nil {
			continue
		}
		for _, earlier := range d.files[name].changes {
			if !earlier.undone && earlier.order >= d.settled {
				d.revert(c, earlier)
			}
		}
	}
}

// mayPutBack follows a shell's change to a file, or a write of unknown content. From
// a window that undid changes there, it is taken as putting them back from a
// copy or a patch, which is how an agent tries the tests without them.
func (d *detector) mayPutBack(c *change) {
	key := windowPath{c.Window, c.Path}
	for _, earlier := range d.discarded[key] {
		earlier.putBack()
	}
	delete(d.discarded, key)
}

// overwrite follows a write of the whole file.
func (d *detector) overwrite(f *file, c *change) {
	lastSeen, hasSeen := f.seen[c.Window]
	if !hasSeen {
		lastSeen = d.unseen[c.Window]
	}
	for _, place := range d.placesOf(c.Path) {
		lastSeen = max(lastSeen, d.glanced[windowPath{c.Window, place}])
	}
	content := &text{all: c.New}
	for _, earlier := range f.changes {
		switch {
		case !c.Known:
		case earlier.undone:
			if !gone(earlier, content) {
				earlier.putBack()
			}
		case earlier.Window == c.Window || earlier.order < lastSeen || !f.shared || earlier.replaced:
		// A file that the writer never read may be scratch, unless someone edited it.
		case (hasSeen || earlier.Verb == transcript.Edit) && gone(earlier, content):
			d.blame(LostUpdate, c, earlier)
		}
	}
	f.changes = slices.DeleteFunc(f.changes, func(earlier *change) bool {
		return earlier.incident == nil && (earlier.Verb != transcript.Edit || !c.Known || gone(earlier, content))
	})
	f.seen[c.Window] = c.order
}

// report records a defect once per incident and file. It returns nil for a clash
// of two windows in a log without times, which does not say which came first.
func (d *detector) report(kind Kind, c *change, file string, victim *change) *incident {
	key := cause{kind: kind, path: file, period: d.committed}
	defect := Defect{
		Key:  fmt.Sprintf("%013d-%s-%s", c.Time, kind, transcript.Digest(file)),
		Kind: kind, Path: file, Turn: c.Turn, Time: c.Time, By: c.Window, Tool: c.Tool,
	}
	if victim != nil {
		if victim.Time == 0 {
			return nil
		}
		defect.Victim, defect.VictimTime = victim.Window, victim.Time
		key.by, key.period = c.Window, c.Turn
	}
	if d.incidents[key] == nil {
		d.incidents[key] = &incident{Defect: defect}
	}
	d.incidents[key].standing++
	return d.incidents[key]
}
