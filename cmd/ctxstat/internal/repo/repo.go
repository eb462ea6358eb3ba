// Package repo reads a user's Git repository, and makes the clones that trials
// work in. It never writes to that repository: what it must build goes to a [Stage].
package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Repo is a Git repository.
type Repo struct {
	Dir string // its root
	env []string
}

// Open returns the repository that holds a folder. env is the user's environment.
func Open(ctx context.Context, dir string, env []string) (Repo, error) {
	// Without optional locks, even "git status" leaves the index as it is.
	r := Repo{Dir: dir, env: append(WithoutRepository(env), "GIT_OPTIONAL_LOCKS=0")}
	root, err := r.git(ctx, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return r, errors.New("git is not on the PATH; install it")
	}
	if err != nil {
		return r, fmt.Errorf("%s is not in a Git repository, from which the trials would be cloned", dir)
	}
	r.Dir = filepath.FromSlash(root)
	return r, nil
}

// WithoutRepository returns an environment less the variables, as set within a
// Git hook, that would lead git from a clone back to the user's repository.
func WithoutRepository(env []string) []string {
	names := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name)
	})
}

// with returns the repository with more variables for git.
func (r Repo) with(variables ...string) Repo {
	return Repo{Dir: r.Dir, env: slices.Concat(r.env, variables)}
}

// git runs git and returns its output, less the last line's end.
func (r Repo) git(ctx context.Context, args ...string) (string, error) {
	out, err := r.pipe(ctx, "", args...)
	return strings.TrimSuffix(out, "\n"), err
}

// pipe runs git with some input, and returns its output whole.
func (r Repo) pipe(ctx context.Context, input string, args ...string) (string, error) {
	// No hook of the user's runs, and paths are neither quoted nor taken as patterns.
	settings := []string{
		"--literal-pathspecs", "-c", "core.hooksPath=/dev/null", "-c", "core.quotePath=false",
		"-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "maintenance.auto=false",
	}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...) //nolint:gosec // no shell reads the arguments
	var out, messages bytes.Buffer
	cmd.Dir = r.Dir
	cmd.Env = r.env
	cmd.Stdin = strings.NewReader(input)
	cmd.Stdout = &out
	cmd.Stderr = &messages
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(messages.String()), err.Error()))
	}
	return out.String(), err
}

// all runs commands until one fails.
func (r Repo) all(ctx context.Context, commands ...[]string) error {
	for _, args := range commands {
		if _, err := r.git(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// Commit returns the full id of the commit that a name stands for.
func (r Repo) Commit(ctx context.Context, name string) (id string, found bool) {
	id, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return id, err == nil
}

// Changed returns the files that differ from the last commit, untracked ones included.
func (r Repo) Changed(ctx context.Context) ([]string, error) {
	out, err := r.git(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	var paths []string
	for _, entry := range splitList(out) {
		paths = append(paths, entry[len("XY "):])
	}
	return paths, err
}

// splitList splits what git prints with -z.
func splitList(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
