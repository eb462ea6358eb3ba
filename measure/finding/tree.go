package finding

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/finding/internal/cite"
)

// A Tree is a working tree that citations are checked against. Nothing outside
// its root is ever read. A nil Tree checks nothing. It keeps what it has read,
// so it serves one goroutine and one moment.
type Tree struct {
	files  fs.FS
	root   string
	byName map[string][]string // the files by base name, listed when first needed
	cache  map[string][]string // the lines of the files read so far
	cached int                 // bytes in cache
}

// NewTree returns the tree whose files are in fsys. root is its absolute path,
// which makes sense of absolute citations. fsys must not follow links out of it.
func NewTree(fsys fs.FS, root string) *Tree {
	return &Tree{
		files: fsys,
		root:  strings.TrimSuffix(strings.ReplaceAll(root, `\`, "/"), "/"),
		cache: map[string][]string{},
	}
}

// The size of the largest file that is read, and of all that are kept, in bytes.
const (
	maxSourceFile = 16 << 20
	maxCached     = 2 * maxSourceFile
)

// relative returns a cited path within the root, or false if it leads outside.
func (t *Tree) relative(name string) (string, bool) {
	name = strings.TrimPrefix(name, t.root+"/")
	return name, fs.ValidPath(name) && !strings.HasPrefix(name, "~") && !strings.Contains(name, ":")
}

// linesOf returns the lines of a regular file that is not too large.
func (t *Tree) linesOf(name string) ([]string, error) {
	if lines, ok := t.cache[name]; ok {
		return lines, nil
	}
	info, err := fs.Stat(t.files, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSourceFile {
		return nil, fs.ErrInvalid
	}
	text, err := fs.ReadFile(t.files, name)
	if err != nil {
		return nil, err
	}
	if t.cached+len(text) > maxCached {
		clear(t.cache)
		t.cached = 0
	}
	t.cached += len(text)
	t.cache[name] = slices.Collect(strings.Lines(string(text)))
	return t.cache[name], nil
}

// read returns the lines of a file that lie around a citation. One that cannot be read has none.
func (t *Tree) read(name string, c Citation) (excerpt, error) {
	lines, err := t.linesOf(name)
	e := excerpt{lines: map[int]string{}, length: len(lines)}
	first, last := c.around()
	for n := first; n <= min(last, len(lines)); n++ {
		e.lines[n] = lines[n-1]
	}
	return e, err
}

// lookup returns the lines around a citation whose path is right as it stands.
func (t *Tree) lookup(c Citation) (excerpt, bool) {
	if t == nil {
		return excerpt{}, false
	}
	name, inside := t.relative(c.Path)
	if !inside {
		return excerpt{}, false
	}
	e, err := t.read(name, c)
	return e, err == nil
}

// confirm checks a citation of some earlier time. The tree may have changed
// since, so it cannot prove the citation false.
func (t *Tree) confirm(c Citation, quotes []string) Citation {
	e, ok := t.lookup(c)
	if !ok {
		return c
	}
	checked := e.check(c, quotes)
	if checked.State == False {
		return c
	}
	return checked
}

// Lines returns up to limit lines that a citation points to, as they are now.
func (t *Tree) Lines(c Citation, limit int) []string {
	e, ok := t.lookup(c)
	if !ok || c.Line < 1 {
		return nil
	}
	last := min(c.last(), e.length)
	var lines []string
	for n := c.Line; n <= last && len(lines) < limit; n++ {
		lines = append(lines, strings.TrimRight(e.lines[n], "\r\n"))
	}
	return lines
}

// verify checks a citation of the tree as it is now.
func (t *Tree) verify(c Citation, quotes []string) Citation {
	if t == nil {
		return c
	}
	name, inside := t.relative(c.Path)
	if !inside {
		return c
	}
	e, err := t.read(name, c)
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return c
	}
	checked := e.check(c, quotes)
	isAbsolute := name != c.Path
	if isAbsolute || !missing && checked.State != False {
		return checked
	}

	// A relative path may be the end of a longer one, and is false only if it is
	// false of every file that it could mean.
	candidates := t.endingWith(name)
	longest := e.length
	for _, file := range candidates {
		e, err := t.read(file, c)
		if err != nil {
			return c
		}
		checked := e.check(c, quotes)
		switch {
		case checked.State == False:
			longest = max(longest, e.length)
		case len(candidates) == 1:
			return checked
		default:
			return c // it may be true, but of which file is not known
		}
	}
	return c.refuted(longest)
}

// endingWith returns the files that a relative path could mean.
func (t *Tree) endingWith(name string) []string {
	if t.byName == nil {
		t.listFiles()
	}
	var matches []string
	for _, file := range t.byName[cite.BaseName(name)] {
		// A diff puts a/ or b/ before its paths.
		if cite.EndsWith(file, name) || name == "a/"+file || name == "b/"+file {
			matches = append(matches, file)
		}
	}
	return matches
}

func (t *Tree) listFiles() {
	t.byName = map[string][]string{}
	// A folder that cannot be listed has no files to offer.
	_ = fs.WalkDir(t.files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		name := cite.BaseName(file)
		t.byName[name] = append(t.byName[name], file)
		return nil
	})
}

// holds reports whether a path lies in the root, and not in a worktree below it.
func (t *Tree) holds(file string) bool {
	return strings.HasPrefix(file, t.root+"/") && !strings.Contains(file[len(t.root):], "worktrees/")
}
