package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// A Stage is a scratch repository that borrows the objects of a user's. The
// commits that only trials need are made here, and clones are fetched from here.
type Stage struct {
	source Repo
	bare   Repo
	format string // of object ids
	top    string // the root of the outermost checkout, which is another for a submodule
}

// NewStage makes a stage in a new folder, which the caller removes.
func NewStage(ctx context.Context, source Repo, dir string) (*Stage, error) {
	s := &Stage{source: source, bare: Repo{Dir: dir, env: source.env}, top: source.Dir}
	if err := source.checkWhole(ctx); err != nil {
		return nil, err
	}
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

// checkWhole refuses a partial clone that lacks objects. A trial has no remote to fetch
// them from, so "git show" and "git diff" would fail in it.
func (r Repo) checkWhole(ctx context.Context) error {
	if _, err := r.git(ctx, "config", "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`); err != nil {
		return nil //nolint:nilerr // it is no partial clone
	}
	missing, err := r.git(ctx, "rev-list", "--objects", "--all", "--missing=print", "--quiet")
	if err != nil || missing == "" {
		return err
	}
	return fmt.Errorf("%s is a partial clone that lacks %s of its history, which a trial could not fetch; "+
		"get them with: git fetch --refetch --no-filter", r.Dir, english.Plural(strings.Count(missing, "?"), "object", ""))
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
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// Git holds the time of an index against those of the files, to see whether they may have changed.
	copied := filepath.Join(s.bare.Dir, name)
	return errors.Join(os.WriteFile(copied, content, 0o600), os.Chtimes(copied, info.ModTime(), info.ModTime()))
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

// InHistory reports whether a commit, or one before it, has a file of the user's: at its path, or as a copy elsewhere.
func (s *Stage) InHistory(ctx context.Context, commit, file string) bool {
	if path, inside := Inside(s.source.Dir, file); inside {
		if out, _ := s.bare.git(ctx, "rev-list", "-1", "--full-history", commit, "--", path); out != "" {
			return true
		}
	}
	blob, _ := s.bare.git(ctx, "hash-object", resolved(file)) // on failure it is empty, and no object
	if _, err := s.bare.git(ctx, "cat-file", "-e", blob); err != nil {
		return false // which saves a search of the whole history
	}
	out, _ := s.bare.git(ctx, "log", "-1", "--format=%H", "--find-object="+blob, commit)
	return out != ""
}
