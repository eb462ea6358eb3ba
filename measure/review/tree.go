package review

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

// A Tree is a working tree that citations are checked against. Nothing outside
// its root is ever read. A nil Tree checks nothing.
type Tree struct {
	files  fs.FS
	root   string
	byName map[string][]string // the files by base name, listed when first needed
}

// NewTree returns the tree whose files are in fsys. root is its absolute path,
// which makes sense of absolute citations. fsys must not follow links out of it.
func NewTree(fsys fs.FS, root string) *Tree {
	return &Tree{files: fsys, root: strings.TrimSuffix(strings.ReplaceAll(root, `\`, "/"), "/")}
}

// maxSourceFile is the size of the largest file that is read, in bytes.
const maxSourceFile = 16 << 20

// relative returns a cited path within the root, or false if it leads outside.
func (t *Tree) relative(name string) (string, bool) {
	name = strings.TrimPrefix(name, t.root+"/")
	return name, fs.ValidPath(name) && !strings.HasPrefix(name, "~") && !strings.Contains(name, ":")
}

func (t *Tree) read(name string, c Citation) (excerpt, error) {
	info, err := fs.Stat(t.files, name)
	if err != nil {
		return excerpt{}, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSourceFile {
		return excerpt{}, fs.ErrInvalid
	}
	text, err := fs.ReadFile(t.files, name)
	return excerptOf(string(text), c), err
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

// verify checks a citation of the tree as it is now. A path that is not at the
// root may be the end of a longer one.
func (t *Tree) verify(c Citation, quotes []string) Citation {
	name, inside := t.relative(c.Path)
	if !inside {
		return c
	}
	e, err := t.read(name, c)
	if errors.Is(err, fs.ErrNotExist) {
		switch matches := t.endingWith(name); {
		case len(matches) == 0:
			c.State = False
			return c
		case len(matches) == 1:
			e, err = t.read(matches[0], c)
		}
	}
	if err != nil {
		return c
	}
	return e.check(c, quotes)
}

func (t *Tree) endingWith(name string) []string {
	if t.byName == nil {
		t.byName = map[string][]string{}
		// A folder that cannot be listed has no files to offer.
		_ = fs.WalkDir(t.files, ".", func(file string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
				return fs.SkipDir
			}
			t.byName[entry.Name()] = append(t.byName[entry.Name()], file)
			return nil
		})
	}
	var matches []string
	for _, file := range t.byName[path.Base(name)] {
		// A diff puts a/ or b/ before its paths.
		if endsWith(file, name) || name == "a/"+file || name == "b/"+file {
			matches = append(matches, file)
		}
	}
	return matches
}
