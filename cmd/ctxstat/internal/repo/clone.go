package repo

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Clone makes a repository in a new folder that holds a state and its history, and
// nothing else: no remote, no later commit, and no trace of where it came from.
//
// The hidden paths, which are relative and have slashes, are left out of its files
// in a way that does not show in "git status". Nor does whatever is put there later.
func (s *Stage) Clone(ctx context.Context, state State, dir string, hidden []string) (Repo, error) {
	clone := Repo{Dir: dir, env: s.source.env}
	_, err := s.bare.git(ctx, "init", "--template=", "--initial-branch=main", "--object-format="+s.format, dir)
	if err != nil {
		return clone, err
	}
	// Only protocol 2 lets a commit be fetched by its id.
	fetch := []string{"-c", "protocol.version=2", "fetch", "--no-tags", "--no-write-fetch-head", "--update-shallow"}
	fetch = append(fetch, s.bare.Dir, state.Commit)
	commands := [][]string{fetch, {"reset", "--hard", state.Commit}}
	if state.Files != "" {
		commands[0] = append(fetch, state.Index, state.Files)
		commands = append(commands, []string{"read-tree", "--reset", "-u", state.Files}, []string{"read-tree", state.Index})
	}
	if err := clone.all(ctx, commands...); err != nil {
		return clone, err
	}
	return clone, clone.hide(ctx, hidden)
}

func (r Repo) hide(ctx context.Context, paths []string) error {
	// Through a Root, no link in the clone can lead a removal to the user's files.
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	paths = slices.Clone(paths)
	var patterns strings.Builder
	for i := range paths {
		paths[i] = outermostLink(root, paths[i])
		patterns.WriteString("/" + paths[i] + "\n")
		if err := root.RemoveAll(paths[i]); err != nil {
			return err
		}
	}
	tracked, err := r.git(ctx, append([]string{"ls-files", "-z", "--"}, paths...)...)
	if err != nil {
		return err
	}
	if _, err := r.pipe(ctx, tracked, "update-index", "--skip-worktree", "-z", "--stdin"); err != nil {
		return err
	}
	info := filepath.Join(".git", "info")
	if err := root.MkdirAll(info, 0o700); err != nil {
		return err
	}
	return root.WriteFile(filepath.Join(info, "exclude"), []byte(patterns.String()), 0o600)
}

// outermostLink returns the first folder of a path that is a link, or else the path.
func outermostLink(root *os.Root, name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			name = dir
		}
	}
	return name
}
