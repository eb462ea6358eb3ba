package finding

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure/finding/internal/markup"
	"github.com/ctxstat/ctxstat/measure/finding/internal/statement"
)

// A sample is a report of testdata, with the lines on which its findings start.
type sample struct {
	name, text string
	want       []int
}

func samples(tb testing.TB) []sample {
	tb.Helper()
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || files == nil {
		tb.Fatalf("no samples: %v", err)
	}
	var all []sample
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		for _, part := range strings.Split(string(data), "\n-- ")[1:] {
			name, text, _ := strings.Cut(part, " --\n")
			s := sample{name: name, text: strings.ReplaceAll(text, "»", "")}
			for i, line := range strings.Split(text, "\n") {
				if strings.HasPrefix(line, "»") {
					s.want = append(s.want, i+1)
				}
			}
			all = append(all, s)
		}
	}
	return all
}

func linesOf(findings []statement.Statement) []int {
	var lines []int
	for _, f := range findings {
		lines = append(lines, f.Line)
	}
	return lines
}

func TestShapes(t *testing.T) {
	for _, s := range samples(t) {
		for ending, text := range map[string]string{
			"LF":              s.text,
			"CRLF":            strings.ReplaceAll(s.text, "\n", "\r\n"),
			"CR":              strings.ReplaceAll(s.text, "\n", "\r"),
			"no-break spaces": strings.ReplaceAll(s.text, " ", "\u00a0"),
		} {
			if got := linesOf(read(text).findings); !slices.Equal(got, s.want) {
				t.Errorf("%s, with %s: findings on lines %v, want %v", s.name, ending, got, s.want)
			}
		}
	}
}

func TestSeverity(t *testing.T) {
	for report, want := range map[string]string{
		"- [P1] The lock is lost":                                    "p1",
		"- `a.go:3` — high: the lock is lost":                        "high",
		"Review\n\n1. **The lock is lost** (`a.go:3`) — low":         "low",
		"## Minor issues\n- The lock is lost":                        "minor",
		"## Minor issues\n- Nit: the lock is lost":                   "nit",
		"### Issue 1: The lock is lost\n**Severity:** Critical":      "critical",
		"| Issue | Severity |\n|-|-|\n| The lock is lost | Medium |": "medium",
		"## Issues\n- High load loses the lock":                      "",
	} {
		if got := read(report).findings; len(got) != 1 || got[0].Severity != want {
			t.Errorf("%q gives %+v, want one finding that is %q", report, got, want)
		}
	}
}

func TestStructuredFindings(t *testing.T) {
	const lost = `{"summary": "The lock is lost", "file": "a.go", "line": 3}`
	for _, c := range []struct{ name, report, want string }{
		{"a findings tool", `{"findings": [` + lost + `]}`, "1 [a.go:3]"},
		{"a bare list", "[\n" + lost + "\n]", "2 [a.go:3]"},
		{"fenced, in prose", "Here:\n```json\n[" + lost + "]\n```\nThat is all.", "3 [a.go:3]"},
		{"after an example", "Input:\n```\n{\"a\": 1}\n```\n{\"findings\": [" + lost + "]}", "5 [a.go:3]"},
		{"wrapped prose", `{"result": "- [P2] The lock is lost at a.go:3"}`, "1 p2[a.go:3]"},
		{"a code location", `{"findings": [{"title": "The lock is lost", "priority": 1,
			"code_location": {"absolute_file_path": "/p/a.go", "line_range": {"start": 3, "end": 5}}}]}`, "1 p1[/p/a.go:3-5]"},
		{"repeated", `{"findings": [` + lost + `,` + lost + `]}`, "1 [a.go:3]"},
		{"refuted", `{"findings": [{"summary": "The lock is lost", "verdict": "REFUTED"}]}`, ""},
		{"none", `{"findings": []}`, ""},
		{"a verdict", `{"criteria": [{"id": "A1", "verdict": "PASS"}, ` +
			`{"id": "A2", "verdict": "BLOCKED", "evidence": "a.go:3"}]}`, "1 blocked[a.go:3]"},
		{"verdict lines", "A1 | PASS | a.go:1\nA2 | BLOCKED | a.go:3", "2 blocked[a.go:3]"},
	} {
		got := ""
		for _, f := range read(c.report).findings {
			got += fmt.Sprintf("%d %s%v", f.Line, f.Severity, findingOf(f).Citations)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestNewFinding(t *testing.T) {
	f := NewFinding("1. **The `a &gt; b` test** in [a.go](/p/a.go:3)\n```\ncode\n```\nis wrong.")
	if want := "The `a > b` test in a.go is wrong."; f.Text != want || f.Key != NewFinding(strings.ToUpper(want)).Key {
		t.Errorf("got %+v, want the text %q and a key that ignores case", f, want)
	}
	if n := len([]rune(NewFinding(strings.Repeat("é ", statement.MaxText)).Text)); n != statement.MaxText {
		t.Errorf("a long text has %d runes, want %d", n, statement.MaxText)
	}
}

func TestWideTableIsText(t *testing.T) {
	const n = 2000
	report := "## Issues\n" +
		strings.Repeat("|Issue", n) + "|\n" +
		strings.Repeat("|-", n) + "|\n" +
		strings.Repeat("|The lock is lost|\n", n)
	if got := read(report).findings; got != nil {
		t.Errorf("got %d findings", len(got))
	}
}

const plainAnswer = "The loader reads the settings once, at start, and keeps them in memory. " +
	"Each request then takes its own copy, so that 2 requests never share one; the copy is cheap.\n\n" +
	"Ask if you want me to look at the writer too.\n"

func FuzzRead(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.text)
	}
	for _, c := range gateCases {
		f.Add(c.report)
	}
	f.Fuzz(func(t *testing.T, report string) {
		result := Check(report, []string{"AC1"}, treeOf("a.go"))
		for _, f := range result.Findings {
			if f.Line < 1 || f.Line > strings.Count(markup.Tidy(report), "\n")+1 || len([]rune(f.Text)) > statement.MaxText {
				t.Errorf("finding %+v", f)
			}
		}
		if result.Failures == nil && (len(result.Criteria) != 1 || !result.Criteria[0].passes()) {
			t.Errorf("the gate passes %+v", result)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	var reviews strings.Builder
	for _, s := range samples(b)[:10] {
		reviews.WriteString(s.text + "\n\n")
	}
	for name, report := range map[string]string{"plain": strings.Repeat(plainAnswer, 8), "review": reviews.String()} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(report)))
			for b.Loop() {
				read(report)
			}
		})
	}
}
