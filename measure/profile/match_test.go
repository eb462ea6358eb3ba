package profile

import (
	"fmt"
	"testing"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

func TestEachBugAcceptsOneFinding(t *testing.T) {
	for _, c := range []struct {
		cited []string
		bugs  []int // lines of src/a.go
		want  string
	}{
		{[]string{"src/a.go:13", "src/a.go:14"}, []int{10}, "[accepted unjudged]"},
		{[]string{"src/a.go:12", "a.go:10"}, []int{10}, "[duplicate accepted]"},
		{[]string{"/work/src/a.go:10", "test/src/a.go:20"}, []int{10, 20}, "[accepted unjudged]"},
		// The first bug is nearer to line 12, but only it can take line 8.
		{[]string{"src/a.go:8", "src/a.go:12"}, []int{11, 14}, "[accepted accepted]"},
	} {
		l := &ledger.Ledger{Tally: transcript.Tally{Project: "/work", Windows: []transcript.Window{{ID: "main", Kind: transcript.Main}}}}
		for _, place := range c.cited {
			f := finding.NewFinding("It is wrong at " + place)
			f.Mentions = []finding.Mention{{Window: "main", Turn: 1}}
			l.Findings = append(l.Findings, f)
		}
		var bugs []Bug
		for _, line := range c.bugs {
			bugs = append(bugs, Bug{Name: fmt.Sprint(line), Places: []finding.Citation{{Path: "src/a.go", Line: line}}})
		}
		judgments := Of(l, Options{}).Match(bugs, true, nil)
		p := Of(l, Options{Judgments: judgments})
		if got := fmt.Sprint([]judgment.Status{p.Findings[0].Status, p.Findings[1].Status}); got != c.want {
			t.Errorf("%v against %v: got %s, want %s", c.cited, c.bugs, got, c.want)
		}
		if again := p.Match(bugs, true, judgments); len(again) > 0 {
			t.Errorf("matching again changes %v", again)
		}
	}
}
