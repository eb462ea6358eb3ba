package claude_test

import (
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

// times returns the seconds that a window worked and waited.
func times(w transcript.Window) (worked, waited int) {
	for _, seconds := range lt.Seconds(w) {
		worked += seconds
	}
	for _, wait := range w.Waits {
		waited += int(wait.End-wait.Start) / 1000
	}
	return worked, waited
}

func TestAStretchCountsUpToWhatItCouldHaveTaken(t *testing.T) {
	for name, c := range map[string]struct {
		tool, input string
		work        int // of the 3,000 s that the call takes
	}{
		"a command, by the default timeout": {"Bash", `{"command":"git commit"}`, 120},
		"a command, by its own":             {"Bash", `{"command":"make","timeout":600000}`, 600},
		"a command within its timeout":      {"Bash", `{"command":"make","timeout":3600000}`, 3000},
		"an edit":                           {"Edit", `{"file_path":"a.go"}`, 30},
		"any other call":                    {"WebFetch", `{}`, 900},
		"a question":                        {"AskUserQuestion", `{}`, 0},
		"a subagent without a transcript":   {"Agent", `{"prompt":"look"}`, 900},
	} {
		t.Run(name, func(t *testing.T) {
			log := newLog().prompt("go").reply("r1", 100, 1, call("c1", c.tool, c.input)).wait(2999).result("c1", "ok")
			main := log.reply("r2", 110, 1).read(t).Windows[0]
			worked, waited := times(main)
			lt.Equal(t, [2]int{worked, waited}, [2]int{c.work + 2, 3000 - c.work})
		})
	}
}

func TestParentWorksOnlyWhileItsChildDoes(t *testing.T) {
	kid := child("a1").wait(2).prompt("check it").reply("k1", 50, 1, call("r", "Read", `{"file_path":"a.go"}`)).
		wait(7199).result("r", "ok").reply("k2", 60, 1, text("fine"))
	parent := delegating().wait(7203).result("c1", "fine").reply("r2", 120, 1)
	run := lt.Run(t, lt.Files{mainFile: parent.String(), childFile("a1"): kid.String()})
	worked, waited := times(run.Windows[0])
	lt.Equal(t, [2]int{worked, waited}, [2]int{36, 7170})
}

func TestClockThatStepsBackLosesNoWork(t *testing.T) {
	run := newLog().wait(4000).prompt("go").wait(99).reply("r1", 100, 1, call("c1", "Bash", `{"command":"ls"}`)).
		wait(-3600).result("c1", "ok").wait(49).reply("r2", 110, 1).read(t)
	lt.Equal(t, lt.Seconds(run.Windows[0]), []int{150})
	lt.List(t, lt.Codes(run.Warnings), transcript.ClockJump)
}
