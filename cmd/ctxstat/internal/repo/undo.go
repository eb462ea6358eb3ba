package repo

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding"
)

// Undo returns a change with a bug in it, and the bug's lines. The change is that
// of a commit, together with taking back what an earlier fix did to source files.
// Its history is only a base, so that no log names the fix.
func (s *Stage) Undo(ctx context.Context, commit, fix string) (State, []finding.Citation, error) {
	tree, err := s.takeBack(ctx, commit, fix)
	if err != nil {
		return State{}, nil, err
	}
	base, err := s.commit(ctx, commit+"~^{tree}", "Base")
	if err != nil {
		return State{}, nil, err
	}
	change, err := s.commit(ctx, tree, "Change to review", base)
	if err != nil {
		return State{}, nil, err
	}
	diff, err := s.bare.git(ctx, "diff-tree", "-p", "-U0", "--no-prefix", commit, tree)
	if err != nil {
		return State{}, nil, err
	}
	state, err := s.withTree(ctx, State{Commit: change, branch: "refs/heads/main"})
	return state, changedLines(diff), err
}

// takeBack returns the tree of a commit without a fix's changes to source files.
func (s *Stage) takeBack(ctx context.Context, commit, fix string) (string, error) {
	if _, err := s.bare.git(ctx, "merge-base", "--is-ancestor", fix, commit+"~"); err != nil {
		return "", errors.New("the fix must come before the task's commit")
	}
	patch, err := s.sourcePatch(ctx, fix)
	if err != nil {
		return "", err
	}
	index := s.bare.with("GIT_INDEX_FILE=" + filepath.Join(s.bare.Dir, "undo-index"))
	if _, err := index.git(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	if _, err := index.pipe(ctx, patch, "apply", "--reverse", "--cached", "--whitespace=nowarn"); err != nil {
		return "", errors.New("the fix's lines have changed since, so it cannot be taken back; choose an earlier commit")
	}
	return index.git(ctx, "write-tree")
}

// sourcePatch returns what a commit did to source files.
func (s *Stage) sourcePatch(ctx context.Context, commit string) (string, error) {
	names, err := s.bare.git(ctx, "diff-tree", "-r", "-z", "--name-only", commit+"~", commit)
	if err != nil {
		return "", err
	}
	var sources []string
	for _, name := range splitList(names) {
		if kindOf(name) == sourceFile {
			sources = append(sources, name)
		}
	}
	if sources == nil {
		return "", errors.New("the fix changes no source file")
	}
	return s.bare.pipe(ctx, "", append([]string{"diff-tree", "-p", commit + "~", commit, "--"}, sources...)...)
}

// hunkHead matches the start of a file's new side, or of a hunk with its first new line and their number.
var hunkHead = regexp.MustCompile(`(?m)^--- .*\n\+\+\+ (.*)\n@@ \S+ \+(\d+)(?:,(\d+))? @@|^@@ \S+ \+(\d+)(?:,(\d+))? @@`)

// changedLines returns the new side's lines in a diff without context. Where lines
// were only taken out, it returns the two around the gap.
func changedLines(diff string) (places []finding.Citation) {
	var file string
	for _, m := range hunkHead.FindAllStringSubmatch(diff, -1) {
		if m[1] != "" {
			file = strings.TrimSuffix(m[1], "\t") // git ends a name that has a space with a tab
		}
		first, _ := strconv.Atoi(m[2] + m[4])
		count, err := strconv.Atoi(m[3] + m[5])
		switch {
		case err != nil:
			count = 1
		case count == 0:
			count = 2
		}
		if file != "/dev/null" {
			places = append(places, finding.Citation{Path: file, Line: max(first, 1), End: first + count - 1})
		}
	}
	return places
}
