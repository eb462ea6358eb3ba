package repo

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// Clone makes a repository in a folder that holds a state and its history, and
// nothing else: no remote, and no trace of where it came from.
func (s *Stage) Clone(ctx context.Context, state State, dir string) (Repo, error) {
	clone := Repo{Dir: dir, env: s.source.env}
	_, err := s.bare.git(ctx, "init", "--template=", "--initial-branch=main", "--object-format="+s.format, dir)
	if err != nil {
		return clone, err
	}
	wanted := strings.Fields(state.Commit + " " + state.Index + " " + state.Files)
	for _, ref := range state.refs {
		wanted = append(wanted, ref.id+":"+ref.name)
	}
	_, err = clone.pipe(ctx, strings.Join(wanted, "\n")+"\n",
		"fetch", "--stdin", "--no-tags", "--no-write-fetch-head", "--update-shallow", "--update-head-ok", s.bare.Dir)
	if err != nil {
		return clone, err
	}
	if err := clone.all(ctx, state.checkOut()...); err != nil {
		return clone, err
	}
	if err := errors.Join(clone.relink(ctx, state.links), s.fillLargeFiles(ctx, clone)); err != nil {
		return clone, err
	}
	for _, p := range state.parts {
		if _, err := p.stage.Clone(ctx, p.State, filepath.Join(dir, p.path)); err != nil {
			return clone, err
		}
	}
	return clone, os.RemoveAll(filepath.Join(dir, ".git", "logs")) // which name the stage
}

// checkOut returns the git commands that bring a clone with all its objects into the state.
func (s State) checkOut() (commands [][]string) {
	add := func(args ...string) { commands = append(commands, args) }
	if s.branch != "" {
		add("symbolic-ref", "HEAD", s.branch)
	} else {
		add("update-ref", "--no-deref", "HEAD", s.Commit)
	}
	if s.Commit != "" {
		add("reset", "--hard", s.Commit)
	}
	if s.Files != "" {
		add("read-tree", "--reset", "-u", s.Files)
		add("read-tree", s.Index)
	}
	for _, ref := range s.refs {
		if ref.name == s.branch && ref.upstream != "" { // "." is the clone itself
			add("config", "branch."+ref.short+".remote", ".")
			add("config", "branch."+ref.short+".merge", ref.upstream)
		}
	}
	return commands
}

// Hide takes paths, which are relative and have slashes, out of a clone in a way
// that does not show in "git status". Nor does whatever is put there later.
func (r Repo) Hide(ctx context.Context, paths ...string) error {
	// Through a Root, no link in the clone can lead a removal to the user's files.
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	const excludeFile = ".git/info/exclude"
	patterns, _ := root.ReadFile(excludeFile) // there is none at first
	list := []string{"ls-files", "-z", "--"}
	for _, name := range paths {
		if link := outermostLink(root, name); link != name {
			if err := copyInPlace(root, link); err != nil {
				return err
			}
			list = append(list, link)
			patterns = append(patterns, "/"+link+"\n"...)
		}
		list = append(list, name)
		patterns = append(patterns, "/"+name+"\n"...)
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	tracked, err := r.git(ctx, list...)
	if err != nil {
		return err
	}
	if _, err := r.pipe(ctx, tracked, "update-index", "--skip-worktree", "-z", "--stdin"); err != nil {
		return err
	}
	return file{text: string(patterns)}.write(root, excludeFile)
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

// copyInPlace replaces a link to a folder by a copy, from which a file can be taken without touching the folder.
func copyInPlace(root *os.Root, link string) error {
	files := ReadFiles(filepath.Join(root.Name(), link))
	if err := root.Remove(link); err != nil {
		return err
	}
	return writeFiles(root, link, files)
}

// Files are a file, or those of a folder, as they were when they were read. There may be none.
type Files map[string]file

// OneFile returns a file with some text.
func OneFile(text string) Files { return Files{"": {text: text}} }

// Text returns that of one of the files.
func (files Files) Text(name string) string { return files[name].text }

// Digest differs for any other files.
func (files Files) Digest() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, name, files[name].text)
	}
	return transcript.Digest(parts...)
}

// Put makes a path of a clone hold some files, or takes it out if there are
// none. If that changes anything, the path is hidden from "git status".
func (r Repo) Put(ctx context.Context, name string, files Files) error {
	if maps.Equal(files, ReadFiles(filepath.Join(r.Dir, name))) {
		return nil
	}
	if err := r.Hide(ctx, name); err != nil {
		return err
	}
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return writeFiles(root, name, files)
}

func writeFiles(root *os.Root, name string, files Files) error {
	for below, f := range files {
		if err := f.write(root, path.Join(name, below)); err != nil {
			return err
		}
	}
	return nil
}

type file struct {
	text string
	mode fs.FileMode // only whether it can be run
}

func (f file) write(root *os.Root, name string) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	return root.WriteFile(name, []byte(f.text), f.mode|0o600)
}

// ReadFiles returns the files that can be read at or below a path, by their paths from it.
func ReadFiles(at string) Files {
	files := Files{}
	at = resolved(at)
	_ = filepath.WalkDir(at, func(name string, _ fs.DirEntry, _ error) error { // it never fails
		info, err := os.Stat(name)
		if err == nil && info.Mode().IsRegular() {
			text, _ := os.ReadFile(name) //nolint:gosec // the user's own files, whose links are meant to be followed
			files[filepath.ToSlash(name[len(at):])] = file{text: string(text), mode: info.Mode() & 0o100}
		}
		return nil
	})
	return files
}
