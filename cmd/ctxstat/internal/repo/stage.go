package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/review"
)

// A Stage is a scratch repository that borrows the objects of a user's. The
// commits that only trials need are made here, and clones are fetched from here.
type Stage struct {
	source Repo
	bare   Repo
	format string // of object ids
}

// NewStage makes a stage in a new folder, which the caller removes.
func NewStage(ctx context.Context, source Repo, dir string) (*Stage, error) {
	s := &Stage{source: source, bare: Repo{Dir: dir, env: source.env}}
	var err error
	s.format, err = source.git(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return nil, err
	}
	if _, err := source.git(ctx, "init", "--bare", "--template=", "--object-format="+s.format, dir); err != nil {
		return nil, err
	}
	objects, err := s.sourcePath(ctx, "objects")
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, "objects", "info", "alternates"), []byte(objects+"\n"), 0o600); err != nil {
		return nil, err
	}
	return s, s.borrow(ctx, "shallow")
}

// sourcePath returns where the user's repository keeps one of Git's own files.
func (s *Stage) sourcePath(ctx context.Context, name string) (string, error) {
	return s.source.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", name)
}

// borrow copies one of Git's own files to the stage, if the user's repository has it.
func (s *Stage) borrow(ctx context.Context, name string) error {
	path, err := s.sourcePath(ctx, name)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.bare.Dir, name), content, 0o600)
}

// commit makes a commit that depends only on its arguments, so that it has the same id each time.
func (s *Stage) commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	var identity []string
	for _, who := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		identity = append(identity, who+"NAME=Developer", who+"EMAIL=dev@example.invalid", who+"DATE=1767225600 +0000")
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return s.bare.with(identity...).git(ctx, args...)
}

// File returns a file's text at a commit.
func (s *Stage) File(ctx context.Context, commit, path string) (text string, found bool) {
	text, err := s.bare.pipe(ctx, "", "cat-file", "blob", commit+":"+path)
	return text, err == nil
}

// InHistory reports whether a commit, or one before it, has a file.
func (s *Stage) InHistory(ctx context.Context, commit, path string) bool {
	out, _ := s.bare.git(ctx, "rev-list", "-1", commit, "--", path) // a path outside the repository is in no commit
	return out != ""
}

// A State is what a clone starts from.
type State struct {
	Commit string
	// Index and Files are commits that hold uncommitted changes: the staged ones, and all. Both may be empty.
	Index, Files string
}

// WorkingTree returns the user's checkout as it is now, less the files that Git ignores.
func (s *Stage) WorkingTree(ctx context.Context, head string) (State, error) {
	if err := s.borrow(ctx, "index"); err != nil {
		return State{}, err
	}
	// Git reads the user's files, but writes to the stage's index and objects.
	checkout := s.source.with(
		"GIT_INDEX_FILE="+filepath.Join(s.bare.Dir, "index"),
		"GIT_OBJECT_DIRECTORY="+filepath.Join(s.bare.Dir, "objects"))
	commitIndex := func() (string, error) {
		tree, err := checkout.git(ctx, "write-tree")
		if err != nil {
			return "", fmt.Errorf("%w; finish the merge first", err)
		}
		return s.commit(ctx, tree, "Uncommitted changes")
	}
	index, err := commitIndex()
	if err != nil {
		return State{}, err
	}
	if _, err := checkout.git(ctx, "add", "--all"); err != nil {
		return State{}, err
	}
	files, err := commitIndex()
	return State{Commit: head, Index: index, Files: files}, err
}

// Undo returns a change with a bug in it, and the bug's lines. The change is that
// of a commit, together with taking back what an earlier fix did to source files.
// Its history is only a base, so that no log names the fix.
func (s *Stage) Undo(ctx context.Context, commit, fix string) (State, []review.Citation, error) {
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
	return State{Commit: change}, changedLines(diff), err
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
func changedLines(diff string) (places []review.Citation) {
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
			places = append(places, review.Citation{Path: file, Line: max(first, 1), End: first + count - 1})
		}
	}
	return places
}
