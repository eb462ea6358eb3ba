package build

import "testing"

func TestProjectIsOneForAllWorktreesAndSpellings(t *testing.T) {
	for dir, want := range map[string]string{
		"/repo/.claude/worktrees/topic/src": "/repo",
		"/h/.codex/worktrees/1a2b/kiln/src": "/h/.codex/worktrees/kiln",
		"/h/.cursor/worktrees/kiln/xyz":     "/h/.cursor/worktrees/kiln",
		`c:\work\kiln`:                      "C:/work/kiln",
		`\\?\C:\work\kiln`:                  "C:/work/kiln",
	} {
		if got := Project(dir); got != want {
			t.Errorf("Project(%q) = %q, want %q", dir, got, want)
		}
	}
	if !InProjectOf("/h/.codex/worktrees/1a2b/kiln", "/src/kiln") || InProjectOf("/other/kiln", "/src/kiln") {
		t.Error("only a managed worktree belongs to a project by its name")
	}
}
