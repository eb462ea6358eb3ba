package load

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
)

// IsClients reports whether a file is one that a client keeps or reads: a log, a side file,
// a setting, a login or an instruction. It goes by where the file lies, under any of its names.
func IsClients(file, home string, getenv func(string) string) bool {
	places := clientPlaces(descriptor.Env{Home: home, Getenv: getenv})
	path, _ := filepath.Abs(file) // without a current folder, only its own name tells
	target, _ := filepath.EvalSymlinks(path)
	isSideFile := func(c *descriptor.Client) bool { return c.Clutter != nil && c.Clutter(filepath.Base(file)) }
	return places.hold(path) || places.hold(target) || slices.ContainsFunc(clients.All(), isSideFile)
}

// places are the files and folders of all clients.
type places struct {
	names []string      // which count in any folder
	found []fs.FileInfo // the user's own, wherever links lead
}

func clientPlaces(env descriptor.Env) places {
	var p places
	paths := Homes(env.Home, env.Getenv)
	for _, c := range clients.All() {
		for _, name := range c.Keeps {
			if rest, hasVariable := strings.CutPrefix(name, "$"); hasVariable {
				variable, below, _ := strings.Cut(rest, "/")
				paths = append(paths, descriptor.Below(env.Roots(variable), below)...)
			} else {
				p.names = append(p.names, name)
				paths = append(paths, env.InHome(name)...)
			}
		}
	}
	for _, path := range paths {
		p.add(path)
		// Settings are often links into a repository of dotfiles.
		entries, _ := os.ReadDir(path) // a file has none
		for _, entry := range entries {
			if entry.Type() == fs.ModeSymlink {
				p.add(filepath.Join(path, entry.Name()))
			}
		}
	}
	return p
}

func (p *places) add(path string) {
	if info, err := os.Stat(path); err == nil {
		p.found = append(p.found, info)
	}
}

// hold reports whether a path is one of the places, or lies in one.
func (p *places) hold(path string) bool {
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		// Clients put checkouts in their own folders, but what is in those is the user's.
		if name := filepath.Base(at); name == "worktrees" || name == "worktree" {
			return false
		}
		info, err := os.Stat(at)
		isFound := func(place fs.FileInfo) bool { return err == nil && os.SameFile(place, info) }
		isNamed := func(name string) bool { return strings.HasSuffix(filepath.ToSlash(at), "/"+name) }
		if slices.ContainsFunc(p.found, isFound) || slices.ContainsFunc(p.names, isNamed) || ownerOfArchive(at) != nil {
			return true
		}
	}
	return false
}
