package finding

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

func TestRelayedFindingCountsOnce(t *testing.T) {
	const first = "- [P1] The lock is released before the commit, at tx.go:51\n"
	findings := Gather(&transcript.Run{Reports: []transcript.Report{
		{Window: "child", Turn: 1, Text: first + "- [P2] The commit's error is dropped, at tx.go:51"},
		{Window: "main", Turn: 1, Text: "## Issues\n1. db/tx.go:50-52 releases its lock ahead of the commit\n" +
			"2. The lock is released before the commit, at job.go:9"},
		{Window: "main", Turn: 2, Text: first},
	}}, nil, false).Findings
	var got [][]Mention
	for _, f := range findings {
		got = append(got, f.Mentions)
	}
	if want := [][]Mention{{{"child", 1}, {"main", 2}}, {{"child", 1}}, {{"main", 1}}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("mentions %v, want %v", got, want)
	}
}

func TestSame(t *testing.T) {
	lock := NewFinding("The lock is released before the commit")
	if !Same(lock, NewFinding("High: lock released before commit")) || Same(lock, NewFinding("The lock is never taken")) {
		t.Error("rewording and another finding are not told apart")
	}
}

func BenchmarkCollect(b *testing.B) {
	run := &transcript.Run{}
	for i := range 5000 {
		view := &transcript.View{Whole: true, Lines: 10, Text: tenLines}
		run.Actions = append(run.Actions, transcript.Action{Verb: transcript.Read, Path: "/p/a.go", Status: transcript.Done, View: view})
		run.Reports = append(run.Reports, transcript.Report{Turn: i, Text: fmt.Sprintf("- [P1] Fault number %d, at a.go:%[1]d", i)})
	}
	for b.Loop() {
		Gather(run, nil, false)
	}
}
