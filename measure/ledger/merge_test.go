package ledger

import (
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
)

func TestCheckedCitationOutlivesItsSource(t *testing.T) {
	cited := func(state finding.State) []finding.Finding {
		return []finding.Finding{{Key: "k", Citations: []finding.Citation{{Path: "a.go", Line: 9, State: state}}}}
	}
	if got := mergeFindings(cited(finding.Unchecked), cited(finding.False)); len(got) != 1 || got[0].Citations[0].State != finding.False {
		t.Errorf("got %+v, want the citation to stay false", got)
	}
}

func TestSkillOfASubagentOutlivesItsFile(t *testing.T) {
	first, second := tallytest.Request(0, 100, 1), tallytest.Request(100, 10, 1)
	second.Time = 2
	stored := &Ledger{Tally: tallytest.Run("a", tallytest.Main(first), tallytest.Child("b", first))}
	stored.Skills = []string{"deploy"}
	grown := &Ledger{Tally: tallytest.Run("a", tallytest.Main(first, second))}
	grown.Skills = []string{"lint"}
	if got := Merge(stored, grown).Skills; !slices.Equal(got, []string{"deploy", "lint"}) {
		t.Errorf("got the skills %q", got)
	}
}
