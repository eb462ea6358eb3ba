package profile

import (
	"strconv"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/transcript"
)

func TestOnlyTheFirstFindingsMatchAndNoNit(t *testing.T) {
	p := &Profile{Tally: &transcript.Tally{}}
	for n := range 7 {
		f := finding.Finding{Key: strconv.Itoa(n + 1), Severity: "high", Citations: []finding.Citation{{Path: "a.go", Line: 100 * (n + 1)}}}
		p.Findings = append(p.Findings, Finding{Finding: f, Window: transcript.MainID})
	}
	p.Findings[0].Severity = "nit"
	at := func(line int) Bug { return Bug{Name: "bug", Places: []finding.Citation{{Path: "a.go", Line: line}}} }
	matched := func(bugs ...Bug) string {
		return strings.Join(list.Map(p.Match(bugs, false, nil), func(j judgment.Judgment) string { return j.Key }), " ")
	}
	if got := matched(at(100), at(600), at(700)); got != "6" {
		t.Errorf("with three bugs: matched %q, want only the sixth finding", got)
	}
	if got := matched(at(100), at(600), at(700), at(900)); got != "6 7" {
		t.Errorf("with four bugs: matched %q, want the sixth and seventh", got)
	}
}
