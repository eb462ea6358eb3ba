package defect

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// MarkRoutine marks those of a run's defects that have nothing to do with delegating. A
// rebase onto a colleague's work can conflict in a file that no subagent had written, and
// an agent that is told to "revert that change" is only doing as it was asked.
func MarkRoutine(defects []Defect, run *transcript.Run) {
	for i := range defects {
		d := &defects[i]
		switch d.Kind {
		case MergeConflict:
			d.Routine = !followsUnseenSubagent(d, run) && !subagentWrote(d, run)
		case RevertedEdit:
			d.Routine = slices.ContainsFunc(run.Asks, d.wasAskedIn)
		}
	}
}

// followsUnseenSubagent reports whether a subagent may have written files before a defect without a log of it.
func followsUnseenSubagent(d *Defect, run *transcript.Run) bool {
	for _, w := range run.Windows {
		if !w.Kind.Delegated() || w.Coverage == transcript.Whole || w.Turn > d.Turn {
			continue
		}
		startedLater := slices.ContainsFunc(run.Asks, func(a transcript.Ask) bool {
			return a.Window == w.ID && a.Time > d.Time
		})
		if !startedLater {
			return true
		}
	}
	return false
}

// subagentWrote reports whether a subagent had changed a defect's file, in any worktree.
func subagentWrote(d *Defect, run *transcript.Run) bool {
	// A worktree can be anywhere, so paths are compared by their part within the
	// repository. Where that is not known, the file's name has to do.
	within, inProject := strings.CutPrefix(transcript.InRepository(d.Path), run.Project+"/")
	if !inProject {
		within = path.Base(d.Path)
	}
	return slices.ContainsFunc(run.Actions, func(a transcript.Action) bool {
		changed := a.Verb.Writes() && a.Status != transcript.Denied && a.Time <= d.Time
		return changed && a.Window != transcript.MainID && strings.HasSuffix("/"+a.Path, "/"+within)
	})
}

var (
	undoWord = regexp.MustCompile(`(?i)\b(?:revert|undo|roll ?back|discard|back out|throw away|git (?:restore|reset))\b`)
	// negation matches the end of the words before one that forbids undoing: "do not revert".
	negation = regexp.MustCompile(`(?i)(?:\b(?:not|never|no|without|avoid)|n['’]t)\b[^.!?\n]*$`)
)

// wasAskedIn reports whether the window that undid a change was told to undo something, in that turn.
func (d *Defect) wasAskedIn(ask transcript.Ask) bool {
	if ask.Turn != d.Turn || ask.Time > d.Time || ask.Time < d.VictimTime {
		return false // an order from before the change cannot be about it
	}
	if ask.Window != d.By && ask.Window != transcript.MainID {
		return false
	}
	return slices.ContainsFunc(undoWord.FindAllStringIndex(ask.Text, -1), func(at []int) bool {
		return !negation.MatchString(ask.Text[:at[0]])
	})
}
