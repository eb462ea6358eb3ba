package profile

import (
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

func TestKeptOutIsIntakeLessBriefAndReturned(t *testing.T) {
	w := profileOf(delegated()).Windows[1]
	checkAmount(t, "start-up", w.StartUp, measure.Amount{Value: 500, Basis: measure.Reported})
	checkAmount(t, "intake", w.Read, measure.Amount{Value: 1500, Basis: measure.Reported})
	checkAmount(t, "brief", w.Instructions, measure.Amount{Value: 40, Basis: measure.Estimated})
	checkAmount(t, "returned", w.Returned, measure.Amount{Value: 60, Basis: measure.Estimated})
	checkAmount(t, "kept out", w.KeptOut, measure.Amount{Value: 1400, Basis: measure.Estimated})
}

func TestFollowUpsAreNotIntake(t *testing.T) {
	parent, reviewer := delegated()
	reviewer.Requests = append(reviewer.Requests, request(2000, 90, 5, item(transcript.Prompt, 30)))
	checkAmount(t, "intake", profileOf(parent, reviewer).Windows[1].Read, measure.Amount{Value: 1500 + 60, Basis: measure.Estimated})
}

func TestRereadCountsWhatTheParentReadAfterwards(t *testing.T) {
	parent, reviewer := delegated()
	parent.Requests = append(parent.Requests, request(1130, 490, 5, readOf("/work/b.go", 480)))
	w := profileOf(parent, reviewer).Windows[1]
	if checkAmount(t, "re-read", w.Reread, measure.Amount{Value: 480, Basis: measure.Estimated}); !slices.Equal(w.SharedFiles, []string{"/work/b.go"}) {
		t.Errorf("shared files are %v", w.SharedFiles)
	}
}

func TestMissingChildLeavesIntakeUnknownAndCostAFloor(t *testing.T) {
	parent, reviewer := delegated()
	reviewer.Requests, reviewer.Coverage = nil, transcript.Missing
	p := profileOf(parent, reviewer)
	checkAmount(t, "returned", p.Windows[1].Returned, measure.Amount{Value: 60, Basis: measure.Estimated})
	checkAmount(t, "intake", p.SubagentsRead, measure.Amount{})
	checkAmount(t, "kept out", p.KeptOut, measure.Amount{})
	checkAmount(t, "cost", p.Cost, measure.Amount{Value: (24_000 + 4_000 + 2_700) * micro, Basis: measure.Reported, AtLeast: true})
	checkWarns(t, p.Warnings, "child-missing")
}

func TestTotalKeptOutIsAFloorWhenOneChildIsMissing(t *testing.T) {
	parent, reviewer := delegated()
	parent.Requests[2].Reply[0] = item(transcript.Assignment, 10, "lost")
	lost := child("lost")
	lost.Coverage = transcript.Missing
	checkAmount(t, "kept out", profileOf(parent, reviewer, lost).KeptOut, measure.Amount{Value: 1400 - 10, Basis: measure.Estimated, AtLeast: true})
}

// In millionths of a dollar, the run had cost 24,000 + 52,000 + 4,000 at the
// return. Inline, its three requests come to 22,000 + 23,000 + 13,000.
func TestInlineReplay(t *testing.T) {
	p := profileOf(delegated())
	in := p.Windows[1].Without
	checkAmount(t, "break-even", in.BreakEven, measure.Amount{Value: 16, Basis: measure.Modelled}) // 22,000 / 1,400, rounded up
	checkAmount(t, "inline cost", p.CostWithoutSubagents(), measure.Amount{Value: (58_000 + 2_700 + 1_400) * micro, Basis: measure.Modelled})
	checkAmount(t, "real cost", p.Cost, measure.Amount{Value: 82_700 * micro, Basis: measure.Reported})
	if *in.Followed != 1 || *in.PaidBack {
		t.Errorf("%d requests followed, paid back %v; want 1 and false", *in.Followed, *in.PaidBack)
	}
}

func TestInlineReplayEdges(t *testing.T) {
	for name, c := range map[string]struct {
		change func(parent, reviewer *transcript.Window)
		holds  func(WithoutSubagent) bool
	}{
		"enough requests pay it back": {
			func(parent, _ *transcript.Window) {
				parent.Requests = append(parent.Requests, slices.Repeat([]transcript.Request{request(1130, 0, 0)}, 15)...)
			},
			func(in WithoutSubagent) bool { return *in.Followed == 16 && *in.PaidBack && in.Extra.Value < 0 },
		},
		"a compaction ends the count": {
			func(parent, _ *transcript.Window) { parent.Requests[2].Break = transcript.Compaction },
			func(in WithoutSubagent) bool { return *in.Followed == 0 && in.BreakEven.Value == 16 },
		},
		"a cheaper child is ahead at once": {
			func(_, reviewer *transcript.Window) {
				for i := range reviewer.Requests {
					reviewer.Requests[i].Model = "cheap"
				}
			},
			func(in WithoutSubagent) bool {
				return in.BreakEven == measure.Amount{Basis: measure.Modelled} && *in.PaidBack
			},
		},
		"nothing kept out never pays": {
			func(_, reviewer *transcript.Window) { reviewer.Requests = reviewer.Requests[:1] },
			func(in WithoutSubagent) bool { return in.Never && !in.BreakEven.Known() && !*in.PaidBack },
		},
		"no room inline has no price": {
			func(parent, _ *transcript.Window) { parent.Limit = 2000 },
			func(in WithoutSubagent) bool { return in.Overflows && !in.Modelled() },
		},
		"an unpriced child is not replayed": {
			func(_, reviewer *transcript.Window) { reviewer.Requests[1].Model = "unheard-of" },
			func(in WithoutSubagent) bool { return in == WithoutSubagent{} },
		},
	} {
		parent, reviewer := delegated()
		c.change(&parent, &reviewer)
		if in := profileOf(parent, reviewer).Windows[1].Without; !c.holds(in) {
			t.Errorf("%s: got %+v", name, in)
		}
	}
}
