package ledger

import (
	"testing"

	"github.com/ctxstat/ctxstat/measure/finding"
)

func TestCheckedCitationOutlivesItsSource(t *testing.T) {
	cited := func(state finding.State) []finding.Finding {
		return []finding.Finding{{Key: "k", Citations: []finding.Citation{{Path: "a.go", Line: 9, State: state}}}}
	}
	if got := mergeFindings(cited(finding.Unchecked), cited(finding.False)); len(got) != 1 || got[0].Citations[0].State != finding.False {
		t.Errorf("got %+v, want the citation to stay false", got)
	}
}
