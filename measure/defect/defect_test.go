package defect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

// actionsOf reads steps such as "a edit /p/f old new", parted by semicolons and
// a second apart. "_" is empty text, a window that ends in "+" acts in the same
// call as the step before, and a verb may end in ":failed" or another outcome.
func actionsOf(script string) []transcript.Action {
	var actions []transcript.Action
	var now transcript.Time
	for step := range strings.SplitSeq(script, ";") {
		words := strings.Fields(step)
		window, sameCall := strings.CutSuffix(words[0], "+")
		if !sameCall {
			now += 1000
		}
		verb, outcome, other := strings.Cut(words[1], ":")
		if !other {
			outcome = string(transcript.Done)
		}
		a := transcript.Action{
			Window: window, Turn: 1, Time: now, Tool: "T", Verb: transcript.Verb(verb), Status: transcript.CallStatus(outcome), Path: words[2],
		}
		text := strings.NewReplacer("_", "", "/", "\n").Replace
		switch len(words) {
		case 4:
			a.New, a.Known = text(words[3]), true
		case 5:
			a.Old, a.New = text(words[3]), text(words[4])
		}
		actions = append(actions, a)
	}
	return actions
}

func TestDetect(t *testing.T) {
	const conflict, reverted, lost = "merge_conflict /p/f by a", "reverted_edit /p/f by b of a", "lost_update /p/f by b of a"
	for _, c := range []struct{ name, script, want string }{
		{"git reports a conflict", "a conflict /p/f", conflict},
		{"a merge tried twice", "a conflict /p/f; a checkout /p; a conflict /p/f", conflict},
		{"a new conflict after a commit", "a conflict /p/f; a commit /p; a conflict /p/f", conflict + ", " + conflict},
		{"markers that are read", "a read /p/f; a search /p", ""},

		{"the inverse", "a edit /p/f x y; b edit /p/f y x", reverted},
		{"the inverse with more context", "a edit /p/f x yy; b edit /p/f (yy) (x)", reverted},
		{"a common word on another line", "a edit /p/f False True; b edit /p/f safe=True safe=False", ""},
		{"reapplied within a larger edit", "a edit /p/f x y; b restore /p/f; b edit /p/f x/v y/w", ""},
		{"undone, then copied back", "a edit /p/f x y; b edit /p/f y x; b arrange /p/f", ""},
		{"a worktree of any name", "b worktree /p/t; a edit /p/t/f x y; b restore /p", ""},
		{"several edits undone one by one", "a edit /p/f x y; a edit /p/f v w; b edit /p/f y x; b edit /p/f w v", reverted},
		{"a whole patch of insertions", "a edit /p/f _ x; a+ edit /p/f _ y; b edit /p/f x _; b+ edit /p/f y _", reverted},
		{"one line of a larger patch", "a edit /p/f _ import; a+ edit /p/f _ func; b edit /p/f import _", ""},
		{"a further edit", "a edit /p/f x y; b edit /p/f y z", ""},
		{"one's own edit", "a edit /p/f x y; a edit /p/f y x", ""},
		{"a failed inverse", "a edit /p/f x y; b edit:failed /p/f y x", ""},
		{"an edit reapplied", "a edit /p/f x y; b edit /p/f y x; c edit /p/f x y", ""},
		{"another worktree", "a edit /p/.worktrees/w/f x y; b edit /p/f y x; b restore /p", ""},

		{"a restore of the file", "a edit /p/f x y; b restore /p/f", reverted},
		{"a reset above it", "a edit /p/f x y; b restore /p; b restore /p", reverted},
		{"a restore of one's own work", "a edit /p/f x y; a restore /p", ""},
		{"a restore beside it", "a edit /p/f x y; b restore /p/g", ""},
		{"a restore after a commit", "a edit /p/f x y; a commit /p; b restore /p; b restore /p/f", ""},
		{"a restore after what may be a commit", "a edit /p/f x y; a commit:unlogged /p; b restore /p", ""},
		{"a restore after a denied commit", "a edit /p/f x y; a commit:denied /p; b restore /p", reverted},
		{"a reset over a new file", "a write /p/f x; a arrange /p/g; a read /p/g; a edit /p/g x y; b restore /p", ""},
		{"restored, then written again", "a read /p/f; a write /p/f y; b restore /p/f; a write /p/f y", ""},
		{"restored, then copied back", "a edit /p/f x y; b restore /p/f; b unseen /p; b arrange /p/f", ""},
		{"restored, then patched back", "a edit /p/f x y; b restore /p; b modify /p", ""},
		{"a file restored, then the tree patched", "a edit /p/f x y; b restore /p/f; b modify /p", ""},

		{"a stale write", "b read /p/f; a edit /p/f x y; b write /p/f x/z", lost},
		{"a stale write over a deletion", "b read /p/f; a edit /p/f x/y x; b write /p/f x/y/z", lost},
		{"a write without a read", "a edit /p/f x y; b write /p/f z", lost},
		{"read, then rewritten", "a edit /p/f x y; b read /p/f; b write /p/f z", ""},
		{"perhaps read by a script", "a edit /p/f x y; b unseen /p; b write /p/f z", ""},
		{"seen in a diff", "b read /p/f; a edit /p/f x y; b glance /p; b write /p/f z", ""},
		{"another file looked at", "b read /p/f; a edit /p/f x y; b glance /p/g; b write /p/f z", lost},
		{"put back at once", "b read /p/f; a edit /p/f x y; b write /p/f x/z; b edit /p/f x y", ""},
		{"a later state is kept", "b read /p/f; a edit /p/f x y; a edit /p/f y w; b write /p/f w/z", ""},
		{"an appended line is kept", "b read /p/f; a modify /p/f y; b write /p/f x/y", ""},
		{"an appended line is lost", "b read /p/f; a modify /p/f y; b write /p/f x", lost},
		{"the change is kept", "b read /p/f; a edit /p/f x y; b write /p/f y/z", ""},
		{"separate parts", "a read /p/f; b read /p/f; a edit /p/f x y; b edit /p/f v w", ""},
		{"content that is not logged", "b read /p/f; a edit /p/f x y; b write /p/f", ""},
		{"a scratch file used in turn", "b write /tmp/t x; a write /tmp/t y; b write /tmp/t z", ""},
	} {
		var got []string
		for _, d := range Detect(actionsOf(c.script)) {
			got = append(got, strings.TrimSuffix(fmt.Sprintf("%s %s by %s of %s", d.Kind, d.Path, d.By, d.Victim), " of "))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestEvidence(t *testing.T) {
	got := Detect(actionsOf("a edit /p/f x y; b restore /p"))
	want := Defect{
		Key: "0000000002000-reverted_edit-" + transcript.Digest("/p/f"), Kind: RevertedEdit, Path: "/p/f",
		Turn: 1, Time: 2000, By: "b", Tool: "T", Victim: "a", VictimTime: 1000,
	}
	if !slices.Equal(got, []Defect{want}) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOfIncidentsAtOneMomentTheFirstStands(t *testing.T) {
	actions := actionsOf("a conflict /p/f" + strings.Repeat("; a+ commit /p; a+ conflict /p/f", 200))
	for i := range actions {
		actions[i].Turn = i + 1
	}
	if got := Detect(actions); len(got) != 1 || got[0].Turn != 1 {
		t.Errorf("got %+v, want one in turn 1", got)
	}
}

func TestOrderUnknownWithoutTimes(t *testing.T) {
	if got := Detect(actionsOf("a+ edit /p/f x y; b+ restore /p")); got != nil {
		t.Errorf("got %+v, want nothing", got)
	}
}

func TestWrites(t *testing.T) {
	got := Writes(actionsOf("main edit /p/f x y; a read /p/f; a modify /p/f; a modify /p/f; a write:denied /p/g; a commit:unlogged /p; main unseen /p"))
	want := []Write{
		{Window: "a", Turn: 1, Tool: "T", Path: "/p/f", Outcome: transcript.Done, Count: 2},
		{Window: "a", Turn: 1, Tool: "T", Path: "/p/g", Outcome: transcript.Denied, Count: 1},
		{Window: "main", Turn: 1, Tool: "T", Outcome: transcript.Done, Unseen: true, Count: 1},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func BenchmarkDetect(b *testing.B) {
	for name, step := range map[string]string{
		"one file":   "a edit /p/f x# y#; b write /p/f y#",
		"many files": "a edit /p/d/f# x y; b+ restore /p",
		"conflicts":  "a+ edit /p/d/f# x y; a+ conflict /p/f#",
	} {
		steps := make([]string, 50_000)
		for i := range steps {
			steps[i] = strings.ReplaceAll(step, "#", strconv.Itoa(i))
		}
		actions := actionsOf(strings.Join(steps, ";"))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Detect(actions)
			}
		})
	}
}
