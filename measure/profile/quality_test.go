package profile

import (
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

const (
	leak  = "must fix, pool.go:12: the connection is never closed when the query fails"
	spell = "nit, pool.go:40: the comment misspells receive"
)

func reviewed(texts ...string) *ledger.Ledger {
	l := ledgerOf(delegated())
	for _, text := range texts {
		f := finding.NewFinding(text)
		f.Key, f.Mentions = transcript.Digest(text), []finding.Mention{{Window: "reviewer", Turn: 1}}
		l.Findings = append(l.Findings, f)
	}
	return l
}

func judged(l *ledger.Ledger, judgments ...judgment.Judgment) *Profile {
	return Of(l, Options{Prices: testPrices, Judgments: judgments})
}

// ruled returns a judgment of the nth finding or defect, made in some database at some time.
func ruled(l *ledger.Ledger, n int, status judgment.Status, origin string, at transcript.Time) judgment.Judgment {
	j := judged(l).Judgeable()[n].Judgment
	j.Status, j.Origin, j.Judge, j.At = status, origin, origin, at
	return j
}

func TestOnlyAPersonAccepts(t *testing.T) {
	l, none := reviewed(leak, spell), reviewed()
	checkAmount(t, "unjudged", judged(l).Accepted, measure.Amount{})
	checkAmount(t, "half judged", judged(l, ruled(l, 0, judgment.Accepted, "a", 1)).Accepted, measure.Amount{Value: 1, Basis: measure.Entered, AtLeast: true})
	checkAmount(t, "judged", judged(l, ruled(l, 0, judgment.Accepted, "a", 1), ruled(l, 1, judgment.Duplicate, "a", 1)).Accepted, measure.Amount{Value: 1, Basis: measure.Entered})
	checkAmount(t, "none found", judged(none).Accepted, measure.Amount{})
	checkAmount(t, "none confirmed", judged(none, judged(none).NoFindings()).Accepted, measure.Amount{Value: 0, Basis: measure.Entered})
	checkAmount(t, "added", judged(none, judgment.Addition(judgment.OfFinding, "it hangs", measure.Turns{}, 1)).Accepted, measure.Amount{Value: 1, Basis: measure.Entered})
}

func TestJudgmentFollowsARewordedFinding(t *testing.T) {
	was := ruled(reviewed(leak), 0, judgment.Accepted, "a", 1)
	p := judged(reviewed(spell, leak+", so the pool runs dry"), was)
	if checkWarns(t, p.Warnings); p.Findings[0].Status != judgment.Unjudged || p.Findings[1].Status != judgment.Accepted {
		t.Errorf("statuses are %s and %s", p.Findings[0].Status, p.Findings[1].Status)
	}
	p = judged(reviewed(spell), was)
	checkWarns(t, p.Warnings, "judgment-unmatched")
	checkAmount(t, "accepted", p.Accepted, measure.Amount{})
}

func TestConflictCountsAsUnjudgedUntilOverruled(t *testing.T) {
	l := reviewed(leak)
	yes, no, last := ruled(l, 0, judgment.Accepted, "a", 1), ruled(l, 0, judgment.Rejected, "b", 2), ruled(l, 0, judgment.Accepted, "c", 3)
	p := judged(l, yes, no)
	if checkWarns(t, p.Warnings, "judgment-conflict"); p.Unjudged != 1 || len(judgment.Disputes([]judgment.Judgment{yes, no})) != 1 {
		t.Errorf("%d unjudged, want the disputed one", p.Unjudged)
	}
	last.Overrules = true
	checkAmount(t, "accepted", judged(l, last, no, yes).Accepted, measure.Amount{Value: 1, Basis: measure.Entered})
}

func TestDefectsCountOnceConfirmed(t *testing.T) {
	l := reviewed()
	checkAmount(t, "none detected", judged(l).DefectCount, measure.Amount{Value: 0, Basis: measure.Reported})
	lacking := *l
	lacking.Windows = append(slices.Clone(l.Windows), transcript.Window{ID: "x", Parent: transcript.MainID, Kind: transcript.Subagent, Coverage: transcript.Missing})
	checkAmount(t, "a subagent's log is missing", judged(&lacking).DefectCount, measure.Amount{})
	l.Defects = []defect.Defect{{Key: "k", Kind: defect.LostUpdate, Turn: 1}}
	checkAmount(t, "proposed", judged(l).DefectCount, measure.Amount{})
	checkAmount(t, "rejected", judged(l, ruled(l, 0, judgment.Rejected, "a", 1)).DefectCount, measure.Amount{Value: 0, Basis: measure.Entered})
	checkAmount(t, "one entered", judged(l, judgment.Addition(judgment.OfDefect, "broke the build", measure.Turns{}, 1)).DefectCount, measure.Amount{Value: 1, Basis: measure.Entered, AtLeast: true})
	l.Defects, l.TotalsOnly = nil, true
	checkAmount(t, "a log without results", judged(l).DefectCount, measure.Amount{})
}

func TestOnlyASuccessfulWriteByAReadOnlyRoleIsAViolation(t *testing.T) {
	l := reviewed()
	l.Windows[1].ReadOnly = true
	l.Writes = []defect.Write{
		{Window: "main", Tool: "Edit", Outcome: transcript.Done, Path: "/a"}, {Window: "reviewer", Tool: "Bash", Outcome: transcript.Done, Path: "/b"},
		{Window: "reviewer", Tool: "Write", Outcome: transcript.Denied, Path: "/c"}, {Window: "reviewer", Tool: "Bash", Outcome: transcript.Done, Unseen: true, Count: 2},
	}
	p := judged(l)
	if len(p.Violations) != 1 || p.Violations[0].Paths[0] != "/b" || len(p.Denied) != 1 || p.Denied[0].Tool != "Write" || p.UnseenCommands != 2 {
		t.Errorf("violations %v, denied %v, unseen %d", p.Violations, p.Denied, p.UnseenCommands)
	}
}
