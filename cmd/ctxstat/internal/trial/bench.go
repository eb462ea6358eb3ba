// Package trial does the trials of a plan: each in a fresh clone, within a cap on
// money, and stored as soon as it ends. docs/run.md has what it promises.
package trial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/scratch"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// A Bench is the scratch space in which a repository's trials are set up.
type Bench struct {
	Repo     repo.Repo
	Stage    *repo.Stage
	Head     string // the repository's commit now
	Checkout launch.Checkout

	scratch *scratch.Folder // holds the stage and the clones
}

// NewBench opens the repository that holds a folder. The settings that apply are those from its
// root down to that folder, and down to the current one. The caller closes the bench.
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
	b.Checkout = launch.Checkout{Root: r.Dir, Main: r.MainTree(ctx), Folders: b.foldersDownTo(dir, ".")}
	b.scratch, err = b.newScratch(host)
	if err != nil {
		return nil, err
	}
	b.Stage, err = repo.NewStage(ctx, r, b.stageDir())
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Bench) stageDir() string { return filepath.Join(b.scratch.Dir, "stage") }

func (b *Bench) foldersDownTo(dirs ...string) []string {
	var folders []string
	for _, dir := range dirs {
		for folder := b.Within(dir); folder != "" && folder != "."; folder = path.Dir(folder) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return append([]string{"."}, slices.Compact(folders)...)
}

// newScratch makes a temporary folder outside the checkout and the home folder,
// since a client reads the instructions of every folder above the one that it works in.
func (b *Bench) newScratch(host launch.Host) (*scratch.Folder, error) {
	// On Windows the usual one is in the home folder, and the last is the drive's root.
	for _, dir := range []string{os.TempDir(), "/tmp", "/var/tmp", filepath.VolumeName(os.TempDir()) + `\`} {
		dir, err := filepath.EvalSymlinks(dir)
		if _, inHome := repo.Inside(host.Home, dir); err != nil || !filepath.IsAbs(dir) || inHome || b.Within(dir) != "" {
			continue
		}
		if folder, err := scratch.New(dir, ""); err == nil {
			return folder, nil
		}
	}
	return nil, errors.New("there is no temporary folder outside your home folder and the repository; " +
		"name one in TMPDIR, or on Windows in TMP")
}

// Close removes the stage, and any clone that is not to be kept.
func (b *Bench) Close() { _ = b.scratch.Close() } // it fails only on files that are to be kept

// Within returns a path from the repository's root, with slashes, or "" if it lies elsewhere.
func (b *Bench) Within(name string) string {
	if relative, inside := repo.Inside(b.Repo.Dir, name); inside {
		return relative
	}
	return ""
}

// roleFolders returns the folders from which a client would load roles, from the root.
func (b *Bench) roleFolders() []string { return b.Checkout.InFolders(role.Folders()...) }

// clone makes a clone with the user's settings as they are now, but without the plan or any role file. It returns the
// clone's root. If the clone is to be kept, it lies beside the scratch folder. Otherwise the caller removes it.
func (r *Runner) clone(ctx context.Context, t plan.Trial, keep bool) (string, error) {
	parent := r.Bench.scratch.Dir
	if keep {
		parent = filepath.Dir(parent)
	}
	dir, err := os.MkdirTemp(parent, "ctxstat-trial-")
	if err != nil {
		return "", err
	}
	if err := r.fill(ctx, t, dir); err != nil {
		scratch.Remove(dir)
		return "", err
	}
	return dir, nil
}

func (r *Runner) fill(ctx context.Context, t plan.Trial, dir string) error {
	clone, err := r.Bench.Stage.Clone(ctx, t.Task.Start, dir)
	if err != nil {
		return err
	}
	// The arm's files come first, so that what follows overrules them.
	for _, name := range t.Arm.Paths() {
		if err := clone.Put(ctx, name, t.Arm.Files[name]); err != nil {
			return err
		}
	}
	if t.Task.Diff != "" {
		if err := clone.Put(ctx, plan.DiffFile, repo.OneFile(t.Task.Diff)); err != nil {
			return err
		}
	}
	job := r.Plan.Job(t, r.Client)
	hidden := append(r.Bench.roleFolders(), slices.DeleteFunc(slices.Clone(r.Client.Hidden), job.Replaces)...)
	if r.planPath() != "" {
		hidden = append(hidden, r.planPath())
	}
	if err := clone.Hide(ctx, hidden...); err != nil {
		return err
	}
	inClone := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	lacking := slices.DeleteFunc(slices.Clone(r.Client.Needed), inClone)
	for _, name := range slices.Concat(r.Client.Kept(job), lacking) {
		if err := clone.Put(ctx, name, repo.ReadFiles(filepath.Join(r.Bench.Repo.Dir, name))); err != nil {
			return err
		}
	}
	return os.MkdirAll(filepath.Join(dir, r.Plan.Folder), 0o700) // which Git lacks if it is empty or ignored
}

// planPath returns where the plan lies in the repository, or "".
func (r *Runner) planPath() string {
	if r.Plan.File == "" {
		return ""
	}
	return r.Bench.Within(r.Plan.File)
}

// planFromProject returns the way from the repository's root to the plan, or "".
func (r *Runner) planFromProject() string {
	if r.Plan.File == "" {
		return ""
	}
	relative, _ := repo.Inside(r.Bench.Repo.Dir, r.Plan.File) // it may lie outside
	return relative
}

// dispose removes a clone or, if it is to be kept, notes where it is.
func (r *Runner) dispose(clone string, kept *string) {
	if r.Keep {
		*kept = clone
	} else {
		scratch.Remove(clone)
	}
}
