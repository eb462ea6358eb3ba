package defect

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// maxHistory is how many of a file's changes are kept besides the latest.
// It keeps the work linear in files that are edited thousands of times.
const maxHistory = 64

// A file is what the detector knows of one path.
type file struct {
	changes []*change // the oldest first
	// lastSeen has, by window, the order of its last read or write of the whole file.
	lastSeen map[string]int
	// created says that the file was made before anyone read it, so git may not track it.
	created bool
	// shared says that someone read or edited it. A file that is only ever overwritten is scratch.
	shared bool
}

// newFile starts the history of a file with the first step that acts on it.
func newFile(first step) *file {
	existed := first.Verb == transcript.Read || first.Verb == transcript.Edit
	return &file{lastSeen: map[string]int{}, created: !existed}
}

func (f *file) add(s step) {
	if len(f.changes) > maxHistory {
		f.changes = f.changes[len(f.changes)-maxHistory:]
	}
	f.changes = append(f.changes, &change{step: s})
}

// notePartialChange updates the earlier changes after a step that changed part of the file.
// The step may bring back the lines of one that was undone, or replace those of one that stood.
func (f *file) notePartialChange(s step) {
	for _, earlier := range f.changes {
		if earlier.incident != nil {
			if earlier.isAddedTo(s.New) {
				earlier.putBack()
			}
			continue
		}
		quoted := earlier.New != "" && strings.Contains(s.Old, earlier.New)
		if quoted && !strings.Contains(s.New, earlier.New) {
			earlier.replaced = true
		}
	}
}

// holdsRestOfPatch reports whether any change still stands that was made in the same tool call as c.
func (f *file) holdsRestOfPatch(c *change) bool {
	return slices.ContainsFunc(f.changes, func(other *change) bool {
		return !other.undone && other.Window == c.Window && other.Time == c.Time
	})
}
