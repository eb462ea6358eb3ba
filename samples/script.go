package samples

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/samples/internal/fake"
)

// A script makes up what happens in one of the team's runs. The demo's figures
// depend on the order in which it draws its random numbers.
type script struct {
	*fake.Session
	random *rand.Rand
}

// compactAt is the size in tokens at which a sample's main window is compacted.
const compactAt = 400_000

// A turn is so many steps, and is followed by one of the pauses.
const turnSteps = 20

var pauses = []time.Duration{time.Minute, 3 * time.Minute, 12 * time.Minute, 25 * time.Minute, 90 * time.Minute}

// startTenths says how far into a run each role is started, in tenths of the
// run's steps. Exploring comes early, and reviewing late.
var startTenths = map[string]int{"Explore": 1, "planner": 2, "test-runner": 7, "reviewer": 8}

// play writes the main window: a prompt, the run's steps and delegations, and an answer.
func (s script) play(run teamRun) {
	s.Branch = strings.ToLower(strings.ReplaceAll(run.title, " ", "-"))
	main := s.Main
	main.Prompt(run.title)
	for step := range run.steps {
		for i, role := range run.delegates {
			due := run.steps*startTenths[role]/10 + i
			if step == min(due, run.steps-1) {
				main.Reply(120, "", s.delegate(role))
			}
		}
		if step%turnSteps == turnSteps-1 {
			main.Reply(100, "That part is done.")
			main.Pause(pauses[s.random.IntN(len(pauses))])
			main.Prompt("Go on with the next part.")
		}
		if main.Size() > compactAt {
			main.Compact(s.code(60))
		}
		call := s.read(60)
		if s.random.IntN(3) == 0 {
			call = fake.Edit(s.file(), s.code(2), s.code(9))
		} else if s.random.IntN(4) == 0 {
			call = fake.Bash("make test", s.code(25))
		}
		main.Reply(s.random.Int64N(900), "", call)
	}
	main.Reply(200, "The change is made, and the tests pass.")
}

// delegate returns a call that starts a subagent, which reads some files and reports.
func (s script) delegate(name string) fake.Call {
	role := fake.Role{Name: name, Tools: []string{"Read", "Grep", "Bash"}}
	reads := 4 + s.random.IntN(12)
	report := "The relevant code is in " + s.file() + "."
	switch name {
	case "Explore":
		role.Model = "claude-haiku-5-5"
	case "planner":
		role.Instructions = 17_000
		reads = 2
	case "test-runner":
		role.Model = "claude-sonnet-5-5"
		reads = 3
		report = "All tests pass."
	case "reviewer":
		role.Instructions = 9_000
		report = s.findings()
	}
	return fake.Spawn(role, "Do your part for the current change, and report briefly.", func(w *fake.Window) {
		for range reads {
			w.Reply(s.random.Int64N(500), "", s.read(110))
		}
		w.Reply(300, report)
	})
}

// findings returns a reviewer's report of two or three findings.
func (s script) findings() string {
	problems := []string{"an error is dropped", "the limit is off by one", "no test covers an empty input"}
	var report strings.Builder
	for i, problem := range problems[s.random.IntN(2):] {
		fmt.Fprintf(&report, "F%d | medium | %s:%d | %s.\n", i+1, s.file(), 1+s.random.IntN(9), problem)
	}
	return report.String()
}

// file returns the path of one of the project's files.
func (s script) file() string { return fmt.Sprintf("%s/src/part%02d.py", s.Dir, s.random.IntN(40)) }

// read returns a call that reads a file of about so many lines.
func (s script) read(lines int) fake.Call {
	return fake.Read(s.file(), s.code(10+s.random.IntN(2*lines)))
}

// code returns filler with about as many tokens to a line as source code has.
func (s script) code(lines int) string {
	var text strings.Builder
	for range lines {
		fmt.Fprintf(&text, "    total_%d = ledger.add(row[%d], rate)\n", s.random.IntN(99), s.random.IntN(9))
	}
	return text.String()
}
