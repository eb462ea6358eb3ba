package profile

import (
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// merged returns a run in which the main agent meets a conflict in two files, after a subagent wrote one file.
func merged(written string, coverage transcript.Coverage) *ledger.Ledger {
	parent, worker := delegated()
	worker.Coverage = coverage
	run := &transcript.Run{Tally: ledgerOf(parent, worker).Tally}
	run.Project = "/work"
	run.Actions = []transcript.Action{
		{Window: worker.ID, Turn: 1, Time: 1, Verb: transcript.Edit, Status: transcript.Done, Path: written},
		{Window: "main", Turn: 1, Time: 2, Verb: transcript.Conflict, Status: transcript.Done, Path: "/work/a.go"},
		{Window: "main", Turn: 1, Time: 2, Verb: transcript.Conflict, Status: transcript.Done, Path: "/work/src/b.go"},
		{Window: "main", Turn: 1, Time: 3, Verb: transcript.Commit, Status: transcript.Done, Path: "/work"},
		{Window: "main", Turn: 1, Time: 4, Verb: transcript.Conflict, Status: transcript.Done, Path: "/work/a.go", Continues: true},
	}
	return ledger.New(run, nil)
}

func TestOneMergeIsOneDefectAndMayBeRoutine(t *testing.T) {
	for _, c := range []struct {
		written  string
		coverage transcript.Coverage
		routine  bool
	}{
		{"/work/c.go", transcript.Whole, true},
		{"/work/c.go", transcript.Partial, false},
		{"/work/.worktrees/x/src/b.go", transcript.Whole, false},
		{"/tmp/tree/src/b.go", transcript.Whole, false},
	} {
		p := judged(merged(c.written, c.coverage))
		if len(p.Defects) != 1 || len(p.Defects[0].Paths) != 2 || p.Defects[0].Routine != c.routine {
			t.Errorf("%+v: got %+v", c, p.Defects)
		}
		if p.DefectCount.Known() != c.routine {
			t.Errorf("%+v: the count is %+v", c, p.DefectCount)
		}
	}
}

func TestJudgmentOfAFileFollowsItIntoItsIncident(t *testing.T) {
	l := merged("/work/c.go", transcript.Whole)
	p := judged(l,
		judgment.Judgment{Subject: judgment.OfDefect, Key: l.Defects[0].Key, Status: judgment.Duplicate},
		judgment.Judgment{Subject: judgment.OfDefect, Key: l.Defects[1].Key, Status: judgment.Accepted})
	checkAmount(t, "defects", p.DefectCount, measure.Amount{Value: 1, Basis: measure.Entered})
	checkWarns(t, p.Warnings)
}

func TestDefectsStayUnknownUntilAPersonIsAsked(t *testing.T) {
	l := reviewed("The total is wrong (a.go:3).")
	l.Windows[1].Coverage = transcript.Missing
	accepted := ruled(l, 0, judgment.Accepted, "here", 1)
	checkAmount(t, "after a finding", judged(l, accepted).DefectCount, measure.Amount{})
	checkAmount(t, "after the answer", judged(l, accepted, judged(l).NoDefects()).DefectCount, measure.Amount{Basis: measure.Entered})
}

func TestUndoingThatWasAskedForIsRoutine(t *testing.T) {
	for ask, want := range map[string]bool{"Revert that change.": true, "Do not revert others' edits.": false, "Go on.": false} {
		defects := []defect.Defect{{Kind: defect.RevertedEdit, By: "b", Turn: 1, VictimTime: 1, Time: 3}}
		defect.MarkRoutine(defects, &transcript.Run{Asks: []transcript.Ask{{Window: "b", Turn: 1, Time: 2, Text: ask}}})
		if defects[0].Routine != want {
			t.Errorf("%q: routine is %v", ask, !want)
		}
	}
}

func TestRefusedDelegationLeavesNoMissingWindow(t *testing.T) {
	parent, _ := delegated()
	waiting := child("call")
	waiting.Coverage = transcript.Missing
	early, whole := ledgerOf(parent, waiting), ledgerOf(parent)
	whole.Bytes++
	if p := bothWays(t, early, whole); len(p.Windows) != 1 {
		t.Errorf("got %d windows", len(p.Windows))
	}
}
