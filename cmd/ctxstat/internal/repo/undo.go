package repo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/list"
)

// WithBugs returns the change from a base to a commit with some earlier fixes taken back in it, and the lines
// of each one's bug. Its history is only that base, so that no log names a fix. Neither of the two commits
// has what the fixes added to comments, tests and docs, and their changelogs are empty.
func (s *Stage) WithBugs(ctx context.Context, base, commit string, fixes []*Fix) (State, [][]finding.Citation, error) {
	for _, f := range fixes {
		if _, err := s.bare.git(ctx, "merge-base", "--is-ancestor", f.ID, base); err != nil {
			return State{}, nil, fmt.Errorf("the fix %.10s must come before the change under review", f.ID)
		}
	}
	before, err := s.draft(ctx, base, fixes)
	if err != nil {
		return State{}, nil, err
	}
	after, err := s.draft(ctx, commit, fixes)
	if err != nil {
		return State{}, nil, err
	}
	if err := after.takeBack(fixes); err != nil {
		return State{}, nil, err
	}
	before.dropComments(fixes)
	before.hide(fixes)
	after.hide(fixes)

	first, err := s.commitDraft(ctx, before, "Base")
	if err != nil {
		return State{}, nil, err
	}
	second, err := s.commitDraft(ctx, after, "Change to review", first)
	if err != nil {
		return State{}, nil, err
	}
	state, err := s.withTree(ctx, State{Commit: second, branch: "refs/heads/main"})
	return state, list.Map(fixes, after.placesOf), err
}

// Before returns the commit before a fix.
func (s *Stage) Before(ctx context.Context, fix *Fix) (State, error) {
	commit, _ := s.source.Commit(ctx, fix.ID+"~") // every Fix has one
	return s.withTree(ctx, State{Commit: commit, branch: "refs/heads/main"})
}

// WithTestsOf returns the commit before a fix, with the test files as the fix left them.
func (s *Stage) WithTestsOf(ctx context.Context, fix *Fix) (State, error) {
	if fix.TestFiles == nil {
		return State{}, errors.New("the fix came with no file of tests, so nothing would show that it is made")
	}
	changes, err := s.bare.git(ctx, "diff-tree", "-r", "-z", "--no-renames", fix.ID+"~", fix.ID)
	if err != nil {
		return State{}, err
	}
	// This takes in what TestFiles lacks: binary data that the tests read, and the tests that the fix removed.
	var entries strings.Builder
	for change := range slices.Chunk(splitList(changes), 2) {
		about, path := strings.Fields(change[0]), change[1] // ":old-mode mode old-id id status"
		if kindOf(path) == testFile {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", about[1], about[3], path)
		}
	}
	tree, err := s.treeWith(ctx, fix.ID+"~", entries.String())
	if err != nil {
		return State{}, err
	}
	commit, err := s.commit(ctx, tree, "Add tests", fix.ID+"~")
	if err != nil {
		return State{}, err
	}
	return s.withTree(ctx, State{Commit: commit, branch: "refs/heads/main"})
}

// Restore makes some files of a clone what they are at a commit.
func (s *Stage) Restore(ctx context.Context, clone, commit string, paths []string) error {
	files, err := s.lines(ctx, commit, paths)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(clone)
	if err != nil {
		return err
	}
	defer root.Close()
	for path, lines := range files {
		if err := (file{text: strings.Join(lines, "\n")}).write(root, path); err != nil {
			return err
		}
	}
	return nil
}

// LastDiff returns what a commit changed.
func (s *Stage) LastDiff(ctx context.Context, commit string) (string, error) {
	return s.bare.pipe(ctx, "", "diff-tree", "-r", "-p", "-M", commit+"~", commit)
}

// treeWith returns a commit's tree with some entries changed, which are written for "git update-index -z --index-info".
func (s *Stage) treeWith(ctx context.Context, commit, entries string) (string, error) {
	index := s.bare.with("GIT_INDEX_FILE=" + filepath.Join(s.bare.Dir, "undo-index"))
	if _, err := index.git(ctx, "read-tree", commit); err != nil {
		return "", err
	}
	if _, err := index.pipe(ctx, entries, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return index.git(ctx, "write-tree")
}

// draft reads the files of a commit that some fixes touched, or that may tell of them.
func (s *Stage) draft(ctx context.Context, commit string, fixes []*Fix) (*draft, error) {
	listing, err := s.bare.git(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	d := &draft{commit: commit, modes: map[string]string{}, files: map[string][]line{}}
	var paths, texts []string
	for _, entry := range splitList(listing) {
		about, path, _ := strings.Cut(entry, "\t") // "mode type id"
		d.modes[path], _, _ = strings.Cut(about, " ")
		if changelog.MatchString(path) {
			paths = append(paths, path)
		}
	}
	for _, f := range fixes {
		paths = slices.Concat(paths, f.made, list.Map(slices.Concat(f.code, f.others), func(e edit) string { return e.path }))
		texts = slices.Concat(texts, f.tells, f.tests)
	}
	for _, name := range splitList(s.grep(ctx, "-l", commit, texts)) {
		paths = append(paths, strings.TrimPrefix(name, commit+":"))
	}
	isPlainFile := func(path string) bool { return strings.HasPrefix(d.modes[path], "100") }
	files, err := s.lines(ctx, commit, slices.DeleteFunc(paths, func(path string) bool { return !isPlainFile(path) }))
	for path, texts := range files {
		d.files[path] = linesOf(texts, nil)
	}
	return d, err
}

func (s *Stage) commitDraft(ctx context.Context, d *draft, message string, parents ...string) (string, error) {
	var entries strings.Builder
	for _, path := range slices.Sorted(maps.Keys(d.files)) {
		blob, err := s.bare.pipe(ctx, strings.Join(textsOf(d.files[path]), "\n"), "hash-object", "-w", "--stdin")
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", d.modes[path], strings.TrimSpace(blob), path)
	}
	tree, err := s.treeWith(ctx, d.commit, entries.String())
	if err != nil {
		return "", err
	}
	return s.commit(ctx, tree, message, parents...)
}
