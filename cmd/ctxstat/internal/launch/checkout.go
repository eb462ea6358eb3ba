package launch

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
)

// Settings speak of the checkout, and a call works in a clone. This file carries paths over from one to the other.

// within returns what an absolute pattern covers of the checkout, as patterns from its root.
// For a checkout at /home/me/cart, "/home/*/cart/.env" gives ".env", and "/home/me" gives "**".
func (c Checkout) within(pattern string) (covered []string) {
	root := segments(c.Root)
	parts := segments(pattern)
	covered = remainders(parts, root)
	// The pattern may reach the checkout through a link.
	for i := range parts {
		prefix := strings.Join(strings.Split(filepath.ToSlash(pattern), "/")[:i+1], "/")
		if target, err := filepath.EvalSymlinks(prefix); err == nil && filepath.IsAbs(target) {
			covered = append(covered, remainders(append(segments(target), parts[i+1:]...), root)...)
		}
	}
	slices.Sort(covered)
	return slices.Compact(covered)
}

func segments(name string) []string { return strings.Split(filepath.ToSlash(name), "/") }

// remainders matches the start of a pattern against a folder's path, and returns each way in which it can go on.
func remainders(pattern, dir []string) []string {
	switch {
	case len(pattern) == 0:
		return []string{"**"}
	case len(dir) == 0:
		return []string{strings.Join(pattern, "/")}
	case pattern[0] == "**":
		return append(remainders(pattern[1:], dir), remainders(pattern, dir[1:])...)
	}
	if matches, _ := path.Match(pattern[0], dir[0]); matches || strings.EqualFold(pattern[0], dir[0]) {
		return remainders(pattern[1:], dir[1:])
	}
	return nil
}

// twins returns the patterns that are to a clone what an absolute one is to the checkout.
func (c Checkout) twins(pattern, clone string) (twins []string) {
	for _, rest := range c.within(pattern) {
		twins = append(twins, filepath.ToSlash(clone)+"/"+rest)
	}
	return twins
}

// granted returns the paths that a right to an absolute path stands for in a call: what lies in the
// checkout moves to the clone, and so does a right to a folder above it, which would open the checkout.
func (c Checkout) granted(name, clone string) []string {
	paths := c.twins(name, clone)
	for i := range paths {
		paths[i] = strings.TrimSuffix(paths[i], "/**")
	}
	if paths == nil {
		return []string{name}
	}
	return paths
}

// absolute returns a path of a settings file in full, with slashes. base is what a relative one starts from.
func (h Host) absolute(name, base string) string {
	if rest, inHome := strings.CutPrefix(name, "~"); inHome {
		return filepath.ToSlash(h.Home) + rest
	}
	if filepath.IsAbs(name) || strings.HasPrefix(name, "/") {
		return path.Clean(filepath.ToSlash(name))
	}
	return path.Join(filepath.ToSlash(base), name)
}

// InFolders returns the paths from the root that some names have in each of the checkout's folders.
func (c Checkout) InFolders(names ...string) (paths []string) {
	for _, folder := range c.Folders {
		for _, name := range names {
			paths = append(paths, path.Join(folder, name))
		}
	}
	return paths
}

// serversIn returns MCP servers that are given a clone's folders in place of the checkout's, which they could change.
func (c Checkout) serversIn(servers settings, clone string) settings {
	servers = servers.clone()
	for _, server := range servers.tables() {
		args := server.list("args")
		for i, arg := range args {
			args[i] = c.folderIn(arg, clone)
		}
		if dir, isSet := server["cwd"]; isSet {
			server["cwd"] = c.folderIn(dir, clone)
		}
	}
	return servers
}

// folderIn returns the clone's folder for a value that names one of the checkout, and else the value.
func (c Checkout) folderIn(value any, clone string) any {
	name, _ := value.(string)
	below, inside := repo.Inside(c.Root, name)
	twin := filepath.Join(clone, below)
	if info, err := os.Stat(twin); filepath.IsAbs(name) && inside && err == nil && info.IsDir() {
		return twin
	}
	return value
}
