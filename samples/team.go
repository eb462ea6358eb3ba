package samples

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/samples/internal/fake"
)

// UnpackTeam writes a transcript for each run in team/runs.csv, into a folder
// per user below dir. They are built here because they come to many megabytes.
// It returns the users, and the transcripts whose findings the team has judged.
func UnpackTeam(dir string) (users, judged []string, err error) {
	plan, err := files.Open("team/runs.csv")
	if err != nil {
		return nil, nil, err
	}
	defer plan.Close()
	rows, err := csv.NewReader(plan).ReadAll()
	if err != nil {
		return nil, nil, err
	}
	for i, row := range rows[1:] {
		start, err := time.Parse("2006-01-02T15:04", row[0])
		if err != nil {
			return nil, nil, err
		}
		steps, err := strconv.Atoi(row[5])
		if err != nil {
			return nil, nil, err
		}
		s := script{fake.New(strings.Join(row, ","), "/work/"+row[2], row[3], start), rand.New(rand.NewPCG(1, uint64(i)))}
		s.conduct(row[4], steps, strings.Fields(row[6]))
		path, err := s.Write(filepath.Join(dir, row[1]))
		if err != nil {
			return nil, nil, err
		}
		if !slices.Contains(users, row[1]) {
			users = append(users, row[1])
		}
		if start.Month() == time.November && start.Day() < 10 && strings.Contains(row[6], "reviewer") {
			judged = append(judged, path)
		}
	}
	return users, judged, nil
}

type script struct {
	*fake.Session
	random *rand.Rand
}

// compactAt is the size at which a sample's main window is compacted.
const compactAt = 130_000

func (s script) conduct(title string, steps int, roles []string) {
	main := s.Main
	main.Prompt(title)
	for step := range steps {
		for n, role := range roles {
			// Exploring comes early in a run, and reviewing late.
			if at := map[string]int{"Explore": 1, "planner": 2, "test-runner": 7, "reviewer": 8}[role]; step == min(steps*at/10+n, steps-1) {
				main.Reply(120, "", s.delegate(role))
			}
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

func (s script) delegate(name string) fake.Call {
	role, reads, report := fake.Role{Name: name, Tools: []string{"Read", "Grep", "Bash"}}, 4+s.random.IntN(12), "The relevant code is in "+s.file()+"."
	switch name {
	case "Explore":
		role.Model = "claude-haiku-5-5"
	case "planner":
		role.Instructions, reads = 17_000, 2
	case "test-runner":
		role.Model, reads, report = "claude-sonnet-5-5", 3, "All tests pass."
	case "reviewer":
		role.Instructions, report = 9_000, ""
		for _, problem := range []string{"an error is dropped", "the limit is off by one", "no test covers an empty input"}[s.random.IntN(2):] {
			report += fmt.Sprintf("- should fix, %s:%d: %s.\n", s.file(), 1+s.random.IntN(9), problem)
		}
	}
	return fake.Spawn(role, "Do your part for the current change, and report briefly.", func(w *fake.Window) {
		for range reads {
			w.Reply(s.random.Int64N(500), "", s.read(110))
		}
		w.Reply(300, report)
	})
}

func (s script) file() string { return fmt.Sprintf("%s/src/part%02d.py", s.Dir, s.random.IntN(40)) }

func (s script) read(lines int) fake.Call {
	return fake.Read(s.file(), s.code(10+s.random.IntN(2*lines)))
}

// code returns filler that weighs as much as source code.
func (s script) code(lines int) string {
	var text strings.Builder
	for range lines {
		fmt.Fprintf(&text, "    total_%d = ledger.add(row[%d], rate)\n", s.random.IntN(99), s.random.IntN(9))
	}
	return text.String()
}
