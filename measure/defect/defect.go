// Package defect finds integration defects and writes by subagents in a run's
// actions. Detectors propose and a person confirms, and a false alarm costs more
// than a miss: each fires only on what the log shows to have happened.
package defect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Kind is a type of integration defect.
type Kind string

// The kinds of defect.
const (
	MergeConflict Kind = "merge_conflict"
	RevertedEdit  Kind = "reverted_edit"
	LostUpdate    Kind = "lost_update"
	Entered       Kind = "entered" // recorded by a person
)

// A Defect is one incident in one file, with its evidence.
type Defect struct {
	Key  string          `json:"key"` // the same at every import
	Kind Kind            `json:"kind"`
	Path string          `json:"path"`
	Turn int             `json:"turn"`
	Time transcript.Time `json:"time"`
	By   string          `json:"by"` // the window that caused it
	Tool string          `json:"tool"`
	// Victim is the window whose change, made at VictimTime, was undone.
	Victim     string          `json:"victim,omitempty"`
	VictimTime transcript.Time `json:"victim_time,omitempty"`
}

// maxHistory is how many of a file's latest changes an action is held against.
// It keeps the work linear in files that are edited thousands of times.
const maxHistory = 64

type change struct {
	*transcript.Action
	order  int
	undone bool
	// defect is the index of the reverted edit that undid it, plus one.
	defect int
}

type file struct {
	changes []*change
	seen    map[string]int // by window: the order of its last read or write
	created bool           // written before anyone read it, so perhaps unknown to git
}

type detector struct {
	files   map[string]*file
	commits map[string]int // by worktree: the order of the last commit or checkout
	defects []Defect
	// standing counts, for each defect, the undone edits that are not yet back.
	standing []int
}

// Detect returns the defects in actions, which are in order of time.
func Detect(actions []transcript.Action) []Defect {
	d := detector{files: map[string]*file{}, commits: map[string]int{}}
	for i := range actions {
		if actions[i].Outcome == transcript.Done {
			d.apply(&change{Action: &actions[i], order: i + 1})
		}
	}
	var defects []Defect
	for i, defect := range d.defects {
		if d.standing[i] > 0 {
			defects = append(defects, defect)
		}
	}
	slices.SortStableFunc(defects, func(a, b Defect) int { return strings.Compare(a.Key, b.Key) })
	return defects
}

func (d *detector) apply(c *change) {
	switch c.Verb {
	case transcript.Conflict:
		d.report(MergeConflict, c, c.Path, nil)
	case transcript.Commit, transcript.Checkout:
		d.commits[worktree(c.Path)] = c.order
	case transcript.Restore:
		d.restore(c)
	case transcript.Read:
		d.file(c).seen[c.Window] = c.order
	case transcript.Arrange:
		delete(d.files, c.Path)
	case transcript.Edit, transcript.Write, transcript.Modify:
		f := d.file(c)
		if c.Verb == transcript.Write {
			d.overwrite(f, c)
		} else if c.Verb == transcript.Edit && d.edit(f, c) {
			return
		}
		f.changes = append(f.changes[max(len(f.changes)-maxHistory, 0):], c)
	case transcript.Search, transcript.Unseen:
	}
}

func (d *detector) file(c *change) *file {
	f := d.files[c.Path]
	if f == nil {
		f = &file{seen: map[string]int{}, created: c.Verb == transcript.Write}
		d.files[c.Path] = f
	}
	return f
}

// edit reports whether c only undoes an earlier edit.
func (d *detector) edit(f *file, c *change) bool {
	for _, earlier := range slices.Backward(f.changes) {
		switch {
		case earlier.Verb != transcript.Edit:
		case earlier.undone && undoes(c.New, c.Old, earlier):
			d.reapplied(earlier)
			return false
		case !earlier.undone && undoes(c.Old, c.New, earlier):
			d.revert(c, earlier)
			return true
		}
	}
	return false
}

// undoes reports whether replacing from by to is the inverse of an edit. Either
// may quote more of the surrounding text than the other.
func undoes(from, to string, edit *change) bool {
	if from == to || from == "" || edit.New == "" {
		return from != to && from == edit.New && to == edit.Old
	}
	return len(from)-len(to) == len(edit.New)-len(edit.Old) &&
		(strings.Replace(from, edit.New, edit.Old, 1) == to || strings.Replace(edit.New, from, to, 1) == edit.Old)
}

func (d *detector) revert(c, earlier *change) {
	if earlier.undone = true; earlier.Window != c.Window {
		earlier.defect = d.report(RevertedEdit, c, earlier.Path, earlier) + 1
	}
}

func (d *detector) reapplied(earlier *change) {
	if earlier.defect > 0 {
		d.standing[earlier.defect-1]--
		earlier.defect = 0
	}
}

// restore follows git discarding uncommitted changes.
func (d *detector) restore(c *change) {
	for path, f := range d.files {
		below := strings.HasPrefix(path, strings.TrimSuffix(c.Path, "/")+"/") && worktree(path) == worktree(c.Path) && !f.created
		if path != c.Path && !below {
			continue
		}
		for _, earlier := range f.changes {
			if !earlier.undone && earlier.order > d.commits[worktree(path)] {
				d.revert(c, earlier)
			}
		}
	}
}

// overwrite follows a write of the whole file.
func (d *detector) overwrite(f *file, c *change) {
	lastSeen, hasSeen := f.seen[c.Window]
	for _, earlier := range f.changes {
		switch {
		case !c.Known:
		case earlier.undone:
			if earlier.Verb == transcript.Edit && !gone(earlier, c.New) {
				d.reapplied(earlier)
			}
		case earlier.Window == c.Window || earlier.order < lastSeen:
		// A file that the writer never read may be scratch, unless someone edited it.
		case (hasSeen || earlier.Verb == transcript.Edit) && gone(earlier, c.New):
			d.report(LostUpdate, c, c.Path, earlier)
		}
	}
	f.changes = slices.DeleteFunc(f.changes, func(earlier *change) bool {
		return earlier.defect == 0 && (earlier.Verb != transcript.Edit || !c.Known || gone(earlier, c.New))
	})
	f.seen[c.Window] = c.order
}

// gone reports whether a file's new content lacks a change.
func gone(c *change, content string) bool {
	if c.Verb != transcript.Edit && !c.Known {
		return true // made without the writer's knowledge, so it cannot be in what was written
	}
	added := false
	for line := range strings.Lines(c.New) {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(c.Old, line) {
			if added = true; !strings.Contains(content, line) {
				return true
			}
		}
	}
	return !added && c.Old != "" && strings.Contains(content, c.Old)
}

// report records a defect once per incident and file, and returns its index.
func (d *detector) report(kind Kind, c *change, path string, victim *change) int {
	for i := len(d.defects) - 1; i >= 0 && d.defects[i].Time == c.Time; i-- {
		if same := d.defects[i]; same.Kind == kind && same.Path == path && same.By == c.Window {
			d.standing[i]++
			return i
		}
	}
	defect := Defect{
		Key:  fmt.Sprintf("%013d-%s-%s", c.Time, kind, transcript.Digest(path)),
		Kind: kind, Path: path, Turn: c.Turn, Time: c.Time, By: c.Window, Tool: c.Tool,
	}
	if victim != nil {
		defect.Victim, defect.VictimTime = victim.Window, victim.Time
	}
	d.defects, d.standing = append(d.defects, defect), append(d.standing, 1)
	return len(d.defects) - 1
}

// worktree returns the worktree that a path lies in, or "" for the main tree.
// Worktrees lie below the main tree, but git there leaves them alone.
func worktree(path string) string {
	for _, marker := range []string{"/worktrees/", "/.worktrees/"} {
		if i := strings.LastIndex(path, marker); i >= 0 {
			name, _, _ := strings.Cut(path[i+len(marker):], "/")
			return path[:i] + marker + name
		}
	}
	return ""
}
