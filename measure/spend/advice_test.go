package spend

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ctxstat/ctxstat/measure/advice"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/internal/tallytest"
	"github.com/ctxstat/ctxstat/transcript"
)

// listingRuns returns runs of one user that each write 1,000 tokens for 2 cents.
// Nearly all are a listing, with the skills "used" and "idle" in equal parts.
func listingRuns(n int) (runs []transcript.Tally) {
	for i := range 3 * n { // reviewOf gives every third to one user
		item := tallytest.Item(transcript.Instructions, 1_000)
		if i%3 == 0 {
			item.Entries = []transcript.Entry{
				{Kind: transcript.SkillEntry, Name: "used", Weight: 1},
				{Kind: transcript.SkillEntry, Name: "idle", Weight: 1},
			}
		}
		run := tallytest.Run(fmt.Sprint("run", i), tallytest.Main(tallytest.Request(0, 1_000, 0, item)))
		run.Client = transcript.ClaudeCode
		if i == 0 {
			run.Skills = []string{"used"}
		}
		runs = append(runs, run)
	}
	return runs
}

func TestUnusedListingIsAdvisedOnlyWithEnoughRuns(t *testing.T) {
	isStartUp := func(a advice.Advice) bool { return a.Code == advice.StartUp }
	if few := reviewOf(t, Options{}, listingRuns(2)...).Advise(); slices.ContainsFunc(few.Advice, isStartUp) {
		t.Errorf("two runs give advice: %+v", few.Advice)
	}
	advised := reviewOf(t, Options{}, listingRuns(3)...).Advise()
	i := slices.IndexFunc(advised.Advice, isStartUp)
	if i < 0 {
		t.Fatalf("three runs give no such advice: %+v", advised.Advice)
	}
	checkCost(t, "the idle skill", advised.Advice[i].Saving, 3, false)
	// The cheaper model saves more, but is a risk to quality.
	checkCost(t, "the joint saving", advised.Joint, 3, false)
	const setting = "[{claude-code drop skill [idle] }]"
	if got := fmt.Sprint(advised.Advice[i].Settings); got != setting {
		t.Errorf("got the settings %s", got)
	}
}

func TestChangeTellsNewcomersFromMoreRequests(t *testing.T) {
	run := func(project string, requests ...transcript.Request) transcript.Tally {
		run := tallytest.Run(project, tallytest.Main(requests...))
		run.Project = project
		return run
	}
	change := reviewOf(t, Options{Scope: charge.Scope{Period: november}},
		run("web", spent(10, "10-05 10:00"), spent(10, "11-05 10:00"), spent(10, "11-06 10:00")),
		run("new", spent(90, "11-05 10:00")),
	).Summary().Change
	want := Change{People: 0.9, Requests: 0.1, Came: 1, Project: "new", ProjectChange: 0.9}
	change.ProjectChange = math.Round(100*change.ProjectChange) / 100
	if *change != want {
		t.Errorf("got %+v, want %+v", *change, want)
	}
}
