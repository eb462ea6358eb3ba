package snapshot

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
)

// The samples are constructed. Each has 2,400 + 11,000 + 600 tokens of content.
const (
	grid = `❯ /context
  ⎿  Context usage
     ⛁ ⛁ ⛀ ⛶   Opus 5 (1M context)
     ⛶ ⛶ ⛶ ⛶   claude-opus-5[1m]
     ⛶ ⛶ ⛶ ⛶   14k/400k tokens (4%)
     ⛶ ⛶ ⛶ ⛶   Estimated tokens by category
     ⛶ ⛶ ⛶ ⛶   ⛁ System prompt: 2.4k (0.6%)
     ⛶ ⛶ ⛶ ⛶   ⛁ System tools: 11k (2.8%)
     ⛶ ⛶ ⛶ ⛝   ⛁ Messages: 600 (<0.1%)
               ⛶ Free space: 353k (88.3%)
               ⛝ Autocompact buffer: 33k (8.3%)

     Auto-compact window: 400k tokens
     Custom agents · /agents
     └ skills: 640 tokens
     └ Total: 640 tokens
`
	markdown = `## Context Usage

**Model:** claude-opus-5
**Tokens:** 14k / 1m (1%)

| Category | Tokens | Percentage |
|---|---|---|
| System prompt | 2.4k | 0.2% |
| System tools | 11k | 1.1% |
| System tools (deferred) | 9k | 0.9% |
| Messages | 600 | 0.1% |

### Skills

| Skill | Source | Tokens |
|---|---|---|
| skills | User | ~140 |
`
	rows = "System prompt: 2.4k\nSystem tools: 11k\nMessages: 600\n"
)

var forms = map[string]struct{ text, want string }{
	"grid":     {grid, "claude-opus-5[1m] 14000/400000 14000"},
	"CR":       {strings.ReplaceAll(grid, "\n", "\r"), "claude-opus-5[1m] 14000/400000 14000"},
	"Markdown": {markdown, "claude-opus-5 14000/1000000 14000"},
	"quoted":   {"> " + strings.ReplaceAll(markdown, "\n", "\n> "), "claude-opus-5 14000/1000000 14000"},
	"in JSON":  {strings.ReplaceAll(markdown, "\n", `\n`), "claude-opus-5 14000/1000000 14000"},
	"buffer in the total": {"⛁ ⛁  Context Usage\n⛁ ⛝  a.b-v1:0[1m] • 59k/200k tokens (30%)\n" + rows + "⛝ Reserved: 45.0k tokens (22.5%)\n[autocompact]\n",
		"a.b-v1:0[1m] 59000/200000 14000"},
	"wrapped":          {"System prompt: 2.4k tokens\n(1%)\n⛁ System tools:\n⛶ ⛶  11k tokens (5%)\nMessages: 600 tokens\n", "14000"},
	"colour":           {"\x1b[1mContext Usage\x1b[22m\nm-1[1m]\n\x1b[38;5;2m14k/1m\x1b[1Ctokens\x1b[0m\n" + rows, "m-1[1m] 14000/1000000 14000"},
	"escape byte lost": {"[1mContext Usage[22m\nm-1[1m]\n[38;5;2m14k/1m tokens[0m\n" + rows, "m-1[1m] 14000/1000000 14000"},
	"header only":      {"Context Usage\n-68k/200k tokens (-34%)\n⚠ Context is 94% full\n", "-68000/200000 -68000"},
	"bare ratio":       {"14k/200k tokens", "14000/200000 14000"},
	"retyped":          {"| Was | Tokens |\n| system prompts | 2,4K |\n| System-Tools (12) | 11.000 | big |\n| Messages | 600 |\n| **Summe** | **14k** |\n", "14000/ 14000"},
	"share first":      {"Share;Category;Tokens\n17;System prompt;2 400\n79;System tools;11000\n4;Messages;600\n", "14000"},
	"quoted cells":     {"\"System prompt\",\"2,400\"\n\"System tools\",\"11,000\"\nMessages,600,4.3%\n", "14000"},
	"list":             {"Run: 1\n1. System prompt - 2.4k\n2. System tools = about 11k\n- Messages ６００ tokens\n", "14000"},
	"box":              {"│ System prompt │ 2.4k │ 17% │\n│ System tools │ 11k │ 79% │\n│ Messages │ 600 │ 4% │\n", "14000"},
	"indented":         {"\tSystem prompt: 2.4k\n\tSystem tools: 11k\n\tMCP tools: 9k (deferred)\n\tMessages 600\n", "14000"},
	"status line":      {grid + "Opus | 15k/400k tokens\n", "claude-opus-5[1m] 14000/400000 14000"},
	"prose below":      {rows + "a\nb\nc\nd\nSkills: 500\n", "14000"},
	"printed twice":    {grid + strings.TrimPrefix(grid, "❯ /context"), "claude-opus-5[1m] 14000/400000 14000"},
	"asked twice":      {"/context\nContext Usage\n" + rows + "/context\nContext Usage\n" + rows, "14000; 14000"},
	"no headers":       {rows + strings.Replace(rows, "600", "900", 1), "14000; 14300"},
	"compacted":        {rows + "> /compact\n" + rows, "14000; compacted 14000"},

	"API error":      {"> /context\nError: 400 prompt is too long: 213007 tokens > 200000 maximum\n", ""},
	"another client": {"System/Tools: 13k (7%)\nMessages: 3k (2%)\nFree Space: -118 (-6%)\n", ""},
	"a lone row":     {"Messages: 12\n3/4 tokens were words\n", ""},
}

func describe(snapshots []transcript.Snapshot) string {
	var all []string
	for _, s := range snapshots {
		text := s.Model + " "
		if s.Compacted {
			text += "compacted"
		}
		if s.Total != nil {
			text += fmt.Sprint(s.Total.Tokens, "/")
		}
		if s.Window != nil {
			text += fmt.Sprint(s.Window.Tokens)
		}
		all = append(all, strings.TrimSpace(fmt.Sprint(text, " ", s.Used())))
	}
	return strings.Join(all, "; ")
}

func TestForms(t *testing.T) {
	for name, c := range forms {
		if got, err := Read(c.text, "c.txt"); err != nil || describe(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, describe(got), err, c.want)
		}
	}
}

func TestRowsAreClassedByLabel(t *testing.T) {
	s := Parse("⛁ Compact buffer: 3k\n⛁ MCP tools (deferred): 9k\n⛶ Skills: 5\nFree space: 7k\n")[0]
	got := []int64{s.Sum(transcript.Content).Tokens, s.Sum(transcript.Buffer).Tokens, s.Sum(transcript.Uncounted).Tokens}
	if want := []int64{5, 3000, 16000}; !slices.Equal(got, want) {
		t.Errorf("got content, buffer and uncounted of %v, want %v", got, want)
	}
}

func TestRoundingStep(t *testing.T) {
	for other, want := range map[string]int64{"13.4k": 100, "13k": 1000, "13.4k\nSkills: 2.0K": 1000} {
		if got := Parse("Messages: 15k\nSystem tools: " + other)[0].Rows[0].Step; got != want {
			t.Errorf("15k beside %q: got a step of %d, want %d", other, got, want)
		}
	}
}

func TestRowThatWouldBeLeftOutIsAnError(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"System prompt: 2.4k\nSystem tools: 11.3\nMessages: 600\n", `c.txt:2: the row "System tools"`},
		{"System prompt: 2 thousand\nSystem tools: 11k\nMessages: 600\n", `c.txt:1: the row "System prompt"`},
		{"System prompt: n/a\nSystem tools: 11k\nMessages: 600\n", `c.txt:1: the row "System prompt"`},
		{"System prompt: 2.4k\nSystem tools: 11k\nMessages: 4.3%\n", `c.txt:3: the row "Messages"`},
		{"Category,Tokens\nSystem prompt,2,400\nSkills,50\nMessages,600\n", `c.txt:2: the row "System prompt"`},
		{"| | Before | After |\n| Skills | 2k | 2k |\n| Messages | 8 | 3k |", `c.txt:3: the row "Messages"`},
		{"System prompt: 2.4k\nTools: 11k\nMessages: 600\n", `c.txt:2: "Tools" is not a category`},
	} {
		if _, err := Read(c.text, "c.txt"); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestTotals(t *testing.T) {
	for text, want := range map[string][]string{
		"13.4k,15.5k": {"13400/ 13400; 15500/ 15500"}, "13,4k,15,5K": {"13400/ 13400; 15500/ 15500"},
		"13,400, 15,000": {"13400/ 13400; 15000/ 15000"}, "13400,15k": {"13400/ 13400; 15000/ 15000"}, "8,3.7k": {"8/ 8; 3700/ 3700"},
		"120,000,150,000": {"120000/ 120000; 150000/ 150000"},
		"13,400":          nil, "13,4k": nil, "13.0,15.0": nil, "a,b": nil, "-1k,2k": nil,
	} {
		var got []string
		for _, reading := range Totals(text) {
			got = append(got, describe(reading))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range forms {
		f.Add(c.text)
	}
	f.Add("13,400,15.5k")
	f.Fuzz(func(t *testing.T, text string) {
		snapshots, _ := Read(text, "c.txt")
		for _, s := range snapshots {
			labels := map[string]bool{}
			for _, row := range s.Rows {
				labels[row.Label] = true
			}
			if len(labels) != len(s.Rows) || s.Total == nil && len(s.Rows) < 2 {
				t.Fatalf("got %+v", s)
			}
		}
		if !strings.Contains(text, "\r") && len(text) < maxLine {
			if windows := Parse(strings.ReplaceAll(text, "\n", "\r\n")); !reflect.DeepEqual(windows, snapshots) {
				t.Fatalf("CRLF gives %q, LF %q", describe(windows), describe(snapshots))
			}
		}
		for _, pair := range Totals(text) {
			if len(pair) != 2 || pair[0].Used() < 0 || pair[1].Used() < 0 {
				t.Fatalf("got the totals %q", describe(pair))
			}
		}
	})
}
