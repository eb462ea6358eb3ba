package build

import (
	"path"
	"regexp"
	"strings"

	"github.com/ctxstat/ctxstat/transcript/internal/shell"
)

// managedWorktree matches a worktree that an app keeps in the home folder, under a
// new id for each task. The groups are the folder of all of them, and the
// repository's name, which comes after the id in one app and before it in another.
var managedWorktree = regexp.MustCompile(`^(.*/\.codex/worktrees)/[^/]+/([^/]+)|^(.*/\.cursor/worktrees)/([^/]+)/`)

// Project returns the folder that stands for a working folder and all worktrees
// like it. "/repo/.worktrees/topic" is in the project "/repo". A managed worktree
// does not say where its repository is, so "~/.codex/worktrees/1a2b/repo" is in
// "~/.codex/worktrees/repo", which has the repository's name.
func Project(dir string) string {
	if dir == "" {
		return ""
	}
	dir = shell.Resolve("", dir)
	if m := managedWorktree.FindStringSubmatch(dir); m != nil {
		return m[1] + m[3] + "/" + m[2] + m[4]
	}
	for _, marker := range []string{"/.claude/worktrees/", "/.worktrees/"} {
		dir, _, _ = strings.Cut(dir, marker)
	}
	return dir
}

// InProjectOf reports whether a run that worked in one folder belongs to the project of another.
func InProjectOf(workedIn, dir string) bool {
	if managedWorktree.MatchString(shell.Resolve("", workedIn)) {
		return path.Base(Project(workedIn)) == path.Base(Project(dir))
	}
	return Project(workedIn) == Project(dir)
}
