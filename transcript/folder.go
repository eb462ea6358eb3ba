package transcript

import (
	"regexp"
	"strings"
)

// nestedWorktree matches the part of a path that leads from a repository into a
// worktree inside it, such as "/.worktrees/topic".
var nestedWorktree = regexp.MustCompile(`/(?:\.[a-z]+/worktrees|\.worktrees)/[^/]+`)

// InRepository returns a path as it would be in the repository's own tree:
// "/repo/.worktrees/topic/a.go" is "/repo/a.go".
func InRepository(path string) string {
	if !strings.Contains(path, "worktrees/") {
		return path
	}
	return nestedWorktree.ReplaceAllString(path, "")
}
