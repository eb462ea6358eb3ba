package review

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
)

// A Tree is a working tree that citations are checked against. Nothing outside
// its root is ever read. A nil Tree checks nothing. It keeps what it has read,
// so it serves one goroutine and one moment.
type Tree struct {
	files  fs.FS
	root   string
	byName map[string][]string // the files by base name, listed when first needed
	texts  map[string][]string // the lines of the files read so far
	held   int                 // bytes in texts
}

// NewTree returns the tree whose files are in fsys. root is its absolute path,
// which makes sense of absolute citations. fsys must not follow links out of it.
func NewTree(fsys fs.FS, root string) *Tree {
	return &Tree{files: fsys, root: strings.TrimSuffix(strings.ReplaceAll(root, `\`, "/"), "/"), texts: map[string][]string{}}
}

// The size of the largest file that is read, and of all that are kept, in bytes.
const (
	maxSourceFile = 16 << 20
	maxHeld       = 2 * maxSourceFile
)

// relative returns a cited path within the root, or false if it leads outside.
func (t *Tree) relative(name string) (string, bool) {
	name = strings.TrimPrefix(name, t.root+"/")
	return name, fs.ValidPath(name) && !strings.HasPrefix(name, "~") && !strings.Contains(name, ":")
}

func (t *Tree) linesOf(name string) ([]string, error) {
	if lines, held := t.texts[name]; held {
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
	if t.held += len(text); t.held > maxHeld {
		clear(t.texts)
		t.held = len(text)
	}
	t.texts[name] = slices.Collect(strings.Lines(string(text)))
	return t.texts[name], nil
}

// read returns the lines of a file that lie around a citation.
func (t *Tree) read(name string, c Citation) (excerpt, error) {
	lines, err := t.linesOf(name)
	e := excerpt{lines: map[int]string{}, length: len(lines)}
	for n, last := c.around(); n <= min(last, len(lines)); n++ {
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
	if e, ok := t.lookup(c); ok {
		if checked := e.check(c, quotes); checked.State != False {
			return checked
		}
	}
	return c
}

// Lines returns up to limit lines that a citation points to, as they are now.
func (t *Tree) Lines(c Citation, limit int) []string {
	e, _ := t.lookup(c)
	var lines []string
	for n := c.Line; n >= 1 && n <= min(c.last(), e.length) && len(lines) < limit; n++ {
		lines = append(lines, strings.TrimRight(e.lines[n], "\r\n"))
	}
	return lines
}

// verify checks a citation of the tree as it is now. A relative path may be the
// end of a longer one, and is false only if it is false of every file that it could mean.
func (t *Tree) verify(c Citation, quotes []string) Citation {
	if t == nil {
		return c
	}
	name, inside := t.relative(c.Path)
	if !inside {
		return c
	}
	e, err := t.read(name, c)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c
	}
	if checked := e.check(c, quotes); checked.State != False && err == nil || name != c.Path {
		return checked
	}
	matches, longest := t.endingWith(name), e.length
	for _, file := range matches {
		if e, err = t.read(file, c); err != nil {
			return c
		}
		if checked := e.check(c, quotes); checked.State != False && len(matches) == 1 {
			return checked
		} else if checked.State != False {
			return c
		}
		longest = max(longest, e.length)
	}
	return c.refuted(longest)
}

func (t *Tree) endingWith(name string) []string {
	if t.byName == nil {
		t.byName = map[string][]string{}
		// A folder that cannot be listed has no files to offer.
		_ = fs.WalkDir(t.files, ".", func(file string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
				return fs.SkipDir
			}
			t.byName[baseName(file)] = append(t.byName[baseName(file)], file)
			return nil
		})
	}
	var matches []string
	for _, file := range t.byName[baseName(name)] {
		// A diff puts a/ or b/ before its paths.
		if endsWith(file, name) || name == "a/"+file || name == "b/"+file {
			matches = append(matches, file)
		}
	}
	return matches
}

// holds reports whether a path lies in the root, and not in a worktree below it.
func (t *Tree) holds(file string) bool {
	return strings.HasPrefix(file, t.root+"/") && !strings.Contains(file[len(t.root):], "worktrees/")
}
