package finding

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

// gathered reads reports such as "reviewer: text", one after another. Each window is
// asked for a review, but for "explorer", and only "main" reads nothing itself. With
// together, the subagents' reports enter the main window in one request.
func gathered(together bool, reports ...string) (findings, warnings []string) {
	run := &transcript.Run{Asks: []transcript.Ask{{Window: "main", Turn: 1, Text: "Review it."}}}
	run.Windows = []transcript.Window{{ID: "main", Role: "main", Kind: transcript.Main, Coverage: transcript.Whole}}
	var arrivals []transcript.Item
	for i, report := range reports {
		id, text, _ := strings.Cut(report, ": ")
		run.Reports = append(run.Reports, transcript.Report{Window: id, Turn: 1, Time: transcript.Time(i + 1), Text: text})
		if id == "main" {
			continue
		}
		run.Windows = append(run.Windows, transcript.Window{ID: id, Role: id, Parent: "main", Kind: transcript.Subagent})
		brief := map[bool]string{true: "Describe the cart.", false: "Look for bugs."}[id == "explorer"]
		run.Asks = append(run.Asks, transcript.Ask{Window: id, Turn: 1, Text: brief})
		arrivals = append(arrivals, transcript.Item{Agents: []string{id}})
	}
	if together {
		run.Windows[0].Requests = []transcript.Request{{Time: 99, Arrivals: arrivals}}
	}
	g := Gather(run, nil, false)
	for _, f := range g.Findings {
		findings = append(findings, strings.TrimSpace(fmt.Sprint(f.Citations[0], " ", f.Windows(), " ", f.Response)))
	}
	for _, w := range g.Warnings {
		warnings = append(warnings, w.Message)
	}
	return findings, warnings
}

func TestContractAndOutcomes(t *testing.T) {
	const (
		logic = "logic: F1 | high | a.go:10 | Der Rabatt ist zu hoch."
		money = "money: F1 | low | b.go:20 | Cents are lost."
		prose = "## Issues\n\n1. **Too large** (`a.go:11`): it is never divided.\n2. **Odd name** (`c.go:30`): it is unclear."
		list  = `main: {"findings":[{"file":"a.go","line":%d,"summary":"The discount is wrong."%s}]}`
	)
	for name, c := range map[string]struct {
		together bool
		reports  []string
		want     []string
		warning  string
	}{
		"decoration does not matter": {false, []string{
			"logic: - **f1** | High | `a.go:10` | One.\n| F2 | nit | a.go:50 | A | B |\n3. F3|low|a.go:90|Three.",
			"main: * `F1` | **Fixed** | done\n| F2 | WRONG |\nF3 | skipped | later",
		}, []string{"a.go:10 [logic] fixed", "a.go:50 [logic] wrong", "a.go:90 [logic] skipped"}, ""},
		"the latest with the id": {false, []string{logic, money, "main: F1 | accepted | yes"},
			[]string{"a.go:10 [logic]", "b.go:20 [money] accepted"}, ""},
		"ambiguous": {true, []string{logic, money, "main: F1 | accepted | yes"},
			[]string{"a.go:10 [logic]", "b.go:20 [money]"}, "fits several"},
		"by role and by place": {true, []string{logic, money, "main: logic F1 | accepted | yes\nF1 b.go:20 | wrong | no"},
			[]string{"a.go:10 [logic] accepted", "b.go:20 [money] wrong"}, ""},
		"an unknown word": {false, []string{logic, "main: F1 | maybe | who knows"}, []string{"a.go:10 [logic]"}, "is neither"},
		"an unknown id":   {false, []string{logic, "main: F7 | fixed | done"}, []string{"a.go:10 [logic]"}, "fits no finding"},
		"one problem twice": {false, []string{logic, "money: F1 | low | a.go:12 | Other words."},
			[]string{"a.go:10 [logic money]"}, ""},
		"a relay adds nothing": {false, []string{"logic: " + prose, "main: " + prose + "\n3. **More** (`d.go:1`): it fails."},
			[]string{"a.go:11 [logic]", "c.go:30 [logic]"}, ""},
		"nobody asked": {false, []string{"explorer: " + prose}, nil, ""},
		"a list replaces its drafts, and is repeated with outcomes": {false, []string{
			"logic: " + prose, fmt.Sprintf(list, 10, ""), "main: " + prose, fmt.Sprintf(list, 70, `,"outcome":"no_change_needed"`),
		}, []string{"a.go:10 [main logic] skipped"}, ""},
	} {
		findings, warnings := gathered(c.together, c.reports...)
		if !slices.Equal(findings, c.want) {
			t.Errorf("%s: got %q, want %q", name, findings, c.want)
		}
		if got := strings.Join(warnings, "\n"); (got == "") != (c.warning == "") || !strings.Contains(got, c.warning) {
			t.Errorf("%s: the warnings are %q, want %q", name, got, c.warning)
		}
	}
}

func TestOutcomeWordDoesNotSlipThroughTheGate(t *testing.T) {
	if result := Check("F1 | PASS | fine\nF2 | skipped | not run\n", nil, nil); result.Failures == nil {
		t.Error("a skipped criterion passed")
	}
}

func TestWhatAsksForAReview(t *testing.T) {
	for text, want := range map[string]bool{
		"/code-review":                          true,
		"Check this diff for security problems": true,
		"Address the review comments on the PR": false,
		"Explain how the preview works":         false,
	} {
		if isRequestForReview(transcript.Ask{Text: text}) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func FuzzContract(f *testing.F) {
	f.Add("- **F1** | high | `a.go:1` | x | y\nr F1 a.go:1 | wrong |\nNo findings.")
	f.Fuzz(func(t *testing.T, report string) {
		c := readContract(report)
		if read := len(c.findings) + len(c.outcomes); read != len(c.numbers) {
			t.Errorf("%d findings and outcomes on %d lines", read, len(c.numbers))
		}
		gathered(true, "logic: "+report, "main: "+report)
	})
}

func TestNoFindingsMayHaveAnyEmphasis(t *testing.T) {
	for line, want := range map[string]bool{"- **No findings.**": true, "No **F**indings": true, "No findings yet": false} {
		if got := saysNoFindings(line); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
