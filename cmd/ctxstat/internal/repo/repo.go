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
	r := Repo{Dir: dir, env: append(WithoutRepository(env), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1")}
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

// plainGit are the settings under which git runs no hook of the user's, quotes no path and uses no network.
// Only protocol 2 lets a commit be fetched by its id. The last two let it use a stage, and copy any line ends to it.
var plainGit = []string{
	"core.hooksPath=/dev/null", "core.quotePath=false", "core.fsmonitor=false", "core.splitIndex=false",
	"maintenance.auto=false", "submodule.recurse=false", "fetch.recurseSubmodules=no",
	"protocol.version=2", "protocol.allow=never", "protocol.file.allow=always",
	"safe.bareRepository=all", "core.safecrlf=false",
}

// pipe runs git with some input, and returns its output whole.
func (r Repo) pipe(ctx context.Context, input string, args ...string) (string, error) {
	words := []string{"--literal-pathspecs"}
	for _, setting := range slices.Concat(plainGit, withoutLFS) {
		words = append(words, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(words, args...)...) //nolint:gosec // no shell reads the arguments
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

// MainTree returns the root of the main working tree, which is another if "git worktree" made this one.
func (r Repo) MainTree(ctx context.Context) string {
	common, _ := r.git(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir") // on failure it is empty
	if filepath.Base(common) != ".git" {
		return r.Dir
	}
	return filepath.Dir(filepath.FromSlash(common))
}

// Inside returns a path from a folder, with slashes, if it is that folder or lies below it. Links are followed.
func Inside(dir, path string) (relative string, inside bool) {
	relative, err := filepath.Rel(resolved(dir), resolved(path))
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// resolved returns an absolute path without links, as far as it exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path) // without a current folder, a relative path is nowhere
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

// splitList splits what git prints with -z.
func splitList(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
