package finding

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

func TestSomethingMissingIsAFinding(t *testing.T) {
	report := "## Issues\n\n- No regression test for the fix in `a.py:12`.\n- No security headers are set (`a.py:30`).\n" +
		"- No security issues in `a.py:40`.\n"
	if got := Check(report, nil, nil).Findings; len(got) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestViewOfAWholeFileGoesStale(t *testing.T) {
	read := func(at transcript.Time, text string, lines int) transcript.Action {
		view := &transcript.View{Layout: transcript.Numbered, Text: text, Whole: lines > 0, Lines: lines}
		return transcript.Action{Time: at, Verb: transcript.Read, Status: transcript.Done, Path: "/w/a.go", View: view}
	}
	for name, c := range map[string]struct {
		change func(run *transcript.Run)
		want   State
	}{
		"not by itself":       {func(*transcript.Run) {}, False},
		"after a longer read": {func(r *transcript.Run) { r.Actions = append(r.Actions, read(2, "90\tx\n", 0)) }, Unchecked},
		"after unseen work": {func(r *transcript.Run) {
			r.Windows = []transcript.Window{{ID: "k", Kind: transcript.Subagent, Coverage: transcript.Missing}}
		}, Unchecked},
	} {
		run := &transcript.Run{
			Actions: []transcript.Action{read(1, "1\ta\n2\tb\n", 2)},
			Reports: []transcript.Report{{Window: "k", Time: 3, Text: `{"findings":["It leaks at a.go:50."]}`}},
		}
		c.change(run)
		if got := Gather(run, nil, false).Findings[0].Citations[0].State; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
