package claude_test

import (
	"path"
	"testing"

	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

func TestTheFirstFileThatAPromptMentionsIsAHint(t *testing.T) {
	for prompt, want := range map[string][]string{
		"@a.go is wrong, and so is @b.go":       {"a.go"},
		"see\n@docs/plan.md.":                   {"plan.md"},
		"<args>@a.go</args>":                    {"a.go"},
		"ask me@example.com or @team for @c.go": {"c.go"},
		"no file @ all, nor @":                  nil,
	} {
		run := newLog().prompt(prompt).reply("r1", 100, 10).read(t)
		var got []string
		for _, item := range run.Windows[0].Requests[0].Arrivals {
			if item.Hint {
				got = append(got, path.Base(item.Label))
			}
		}
		lt.List(t, got, want...)
	}
}
