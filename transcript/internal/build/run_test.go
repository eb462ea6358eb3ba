package build_test

import (
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
)

// Keys are stored. This is the published FNV-1a value of "a".
func TestKeyNeverChanges(t *testing.T) {
	lt.Equal(t, build.Key("a"), 0xaf63dc4c8601ec8c)
	lt.Equal(t, build.Key("a", 1), build.Key("a\x01\x00\x00\x00\x00\x00\x00\x00"))
}

func TestProjectDropsAWorktreeSuffix(t *testing.T) {
	for dir, want := range map[string]string{
		"/repo/.claude/worktrees/agent-1/sub": "/repo",
		"/repo/.worktrees/topic":              "/repo",
		`C:\repo\.claude\worktrees\x`:         "C:/repo",
		"/repo/":                              "/repo",
		"":                                    "",
	} {
		lt.Equal(t, build.Project(dir), want)
	}
}

func TestLongTitleIsCutBetweenRunes(t *testing.T) {
	run := build.New(transcript.Codex, lt.Input(nil))
	run.SetTitle([]byte(strings.Repeat("語", 500)))
	lt.Equal(t, run.Title, strings.Repeat("語", 79)+"…")
}

func TestToolsOfAnMCPServerShareAName(t *testing.T) {
	lt.List(t, []string{build.ToolName([]byte("mcp__docs__search")), build.ToolName([]byte("Read"))}, "mcp:docs", "Read")
}
