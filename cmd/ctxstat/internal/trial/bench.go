// Package trial does the trials of a plan: each in a fresh clone, within a cap on
// money, and stored as soon as it ends. docs/run.md has what it promises.
package trial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// A Bench is the scratch space in which a repository's trials are set up.
type Bench struct {
	Repo  repo.Repo
	Stage *repo.Stage
	Head  string // the repository's commit now

	temp     string // holds the stage and the clones
	stageDir string
}

// NewBench opens the repository that holds a folder. The caller closes the bench.
func NewBench(ctx context.Context, dir string, host launch.Host) (*Bench, error) {
	r, err := repo.Open(ctx, dir, host.Env)
	if err != nil {
		return nil, err
	}
	head, found := r.Commit(ctx, "HEAD")
	if !found {
		return nil, fmt.Errorf("%s has no commit yet; make one first", r.Dir)
	}
	b := &Bench{Repo: r, Head: head}
	if err := b.makeScratch(host); err != nil {
		return nil, err
	}
	b.Stage, err = repo.NewStage(ctx, r, b.stageDir)
	if err != nil {
		b.Close()
	}
	return b, err
}

// makeScratch finds a temporary folder outside the checkout and the home folder,
// since a client reads the instructions of every folder above the one that it works in.
func (b *Bench) makeScratch(host launch.Host) error {
	// On Windows the usual one is in the home folder, and the last is the drive's root.
	for _, dir := range []string{os.TempDir(), "/tmp", "/var/tmp", filepath.VolumeName(os.TempDir()) + `\`} {
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil || !filepath.IsAbs(dir) || isWithin(dir, host.Home) || isWithin(dir, b.Repo.Dir) {
			continue
		}
		b.temp = dir
		b.stageDir, err = os.MkdirTemp(dir, "ctxstat-stage-")
		if err == nil {
			return nil
		}
	}
	return errors.New("there is no temporary folder outside your home folder and the repository; " +
		"name one in TMPDIR, or on Windows in TMP")
}

// isWithin reports whether a path without links is a folder, or lies below it.
func isWithin(path, dir string) bool {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Close removes the stage.
func (b *Bench) Close() { os.RemoveAll(b.stageDir) }

// Within returns a file's path from the repository's root, with slashes, or "" if it lies elsewhere.
func (b *Bench) Within(file string) string {
	absolute, _ := filepath.Abs(file) // if that fails, so does the next
	dir, err := filepath.EvalSymlinks(filepath.Dir(absolute))
	if err != nil || !isWithin(dir, b.Repo.Dir) {
		return ""
	}
	relative, _ := filepath.Rel(b.Repo.Dir, filepath.Join(dir, filepath.Base(absolute)))
	return filepath.ToSlash(relative)
}

// clone makes a clone without any role files, and without a file of the repository if one is named.
func (b *Bench) clone(ctx context.Context, state repo.State, secret string) (repo.Repo, error) {
	dir, err := os.MkdirTemp(b.temp, "ctxstat-trial-")
	if err != nil {
		return repo.Repo{}, err
	}
	hidden := slices.DeleteFunc(append(role.Folders(), secret), func(path string) bool { return path == "" })
	clone, err := b.Stage.Clone(ctx, state, dir, hidden)
	if err != nil {
		remove(dir)
	}
	return clone, err
}

// remove removes a clone, in which a build may have left folders that cannot be written.
func remove(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error { // what is left is only scratch
		if err == nil && entry.IsDir() {
			return os.Chmod(path, 0o700) //nolint:gosec // a folder, and no link
		}
		return err
	})
	os.RemoveAll(dir)
}
