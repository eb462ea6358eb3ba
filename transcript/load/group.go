package load

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/cursor"
)

// A Source is the files of one run.
type Source struct {
	Name  string // the main file, for messages
	Files []File // none for a stream or a snapshot
	Start transcript.Time
	// Named says that one of its files was given itself, not just its folder.
	Named bool

	head      build.Head // of the run as a whole
	files     []build.File
	piped     []byte
	snapshots []transcript.Snapshot
}

// ID returns the id of the run, as far as it can be told without reading it.
func (s Source) ID() string { return transcript.RunID(s.head.Client, s.head.Session) }

// Compare orders two sources of one run, the one that says more first.
func (s Source) Compare(t Source) int {
	switch {
	case s.head.Headless == t.head.Headless:
		return cmp.Compare(t.Size(), s.Size())
	case t.head.Headless:
		return -1
	}
	return 1
}

// Size returns the size of the run's files in bytes.
func (s Source) Size() int64 {
	var size int64
	for _, file := range s.Files {
		size += file.Size
	}
	return size
}

// RanIn reports whether the run's main window worked in a folder.
func (s Source) RanIn(dir string) bool {
	if s.head.Client == transcript.Cursor && !s.head.Headless {
		project := hyphenated(cursor.Project(s.Name))
		return project != "" && project == hyphenated(dir)
	}
	return s.head.Dir != "" && build.Project(s.head.Dir) == build.Project(dir)
}

// hyphenated keeps the letters and digits of a path. Which other characters
// Cursor keeps in a project's name is not known.
func hyphenated(path string) string {
	return strings.Trim(notAlphanumeric.ReplaceAllString(path, "-"), "-")
}

const subagentsFolder = "subagents"

var (
	uuid            = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

func stem(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return name
}

// sessionFolder returns the folder whose subagents folder holds a file.
func sessionFolder(path string) (string, bool) {
	const separator = string(filepath.Separator)
	i := strings.LastIndex(path, separator+subagentsFolder+separator)
	if i < 0 {
		return "", false
	}
	return path[:i], true
}

// isChild reports whether a file is a subagent's.
func isChild(file logFile) bool {
	name := stem(file.Path)
	switch file.head.Client {
	case transcript.ClaudeCode:
		_, below := sessionFolder(file.Path)
		return strings.HasPrefix(name, "agent-") && (below || file.head.Child) || file.head.Agent != "" && !uuid.MatchString(name)
	case transcript.Cursor:
		return filepath.Base(filepath.Dir(file.Path)) == subagentsFolder
	default:
		return file.head.Child
	}
}

// family returns the folder and the name that the files of one Claude Code or
// Cursor run share. The name of a file or folder counts for more than the
// session in its first record, which may have been copied from another run.
func family(file logFile) (dir, name string) {
	dir, name = filepath.Dir(file.Path), stem(file.Path)
	if folder, below := sessionFolder(file.Path); below && isChild(file) {
		dir, name = filepath.Dir(folder), filepath.Base(folder)
	} else if file.head.Client == transcript.Cursor && filepath.Base(dir) == name {
		dir = filepath.Dir(dir)
	}
	if file.head.Client == transcript.ClaudeCode && !uuid.MatchString(name) && file.head.Session != "" {
		name = file.head.Session
	}
	return dir, name
}

// group sorts logs into runs, and returns those with a file that was asked for.
func group(files []logFile) []Source {
	type key struct {
		client    transcript.Client
		dir, name string
	}
	var sources []Source
	var threads, mains []logFile
	var order []key
	children := map[key][]logFile{}
	homes := map[key]string{} // by client and name: a folder with that run's main file
	for _, file := range files {
		switch {
		case file.head.Headless:
			sources = appendSource(sources, file.head.Session, []logFile{file})
		case file.head.Client == transcript.Codex:
			threads = append(threads, file)
		case !isChild(file):
			dir, name := family(file)
			mains, homes[key{file.head.Client, "", name}] = append(mains, file), dir
			children[key{file.head.Client, dir, name}] = nil
		}
	}
	for _, file := range files {
		if file.head.Headless || file.head.Client == transcript.Codex || !isChild(file) {
			continue
		}
		if _, copied := homes[key{transcript.Cursor, "", stem(file.Path)}]; copied {
			continue // Cursor's own copy of a conversation that stands by itself
		}
		dir, name := family(file)
		k := key{file.head.Client, dir, name}
		if _, known := children[k]; !known {
			// A run that moved into a worktree leaves its files in two project folders.
			if home, moved := homes[key{k.client, "", name}]; moved {
				k.dir = home
			} else {
				order = append(order, k)
			}
		}
		file.head.Child = true
		children[k] = append(children[k], file)
	}
	for _, main := range mains {
		dir, name := family(main)
		session := name
		if main.head.Child = false; main.head.Client == transcript.Cursor && !uuid.MatchString(name) {
			session += "-" + main.head.Session
		}
		below := children[key{main.head.Client, dir, name}]
		if main.head.Client == transcript.Cursor { // its records have no ids to tell a copy by
			below = largestCopies(below)
		}
		sources = appendSource(sources, session, append([]logFile{main}, below...))
	}
	for _, k := range order {
		sources = appendSource(sources, k.name, children[k])
	}
	return append(sources, groupThreads(threads)...)
}

// groupThreads sorts Codex rollouts by their root thread.
func groupThreads(files []logFile) []Source {
	heads := map[string]build.Head{}
	for _, file := range files {
		heads[file.head.Session] = file.head
	}
	var roots []string
	threads := map[string][]logFile{}
	for _, file := range files {
		root := rootThread(file.head, heads)
		if threads[root] == nil {
			roots = append(roots, root)
		}
		threads[root] = append(threads[root], file)
	}
	var sources []Source
	for _, root := range roots {
		// Thread ids begin with their time, so this puts parents before children.
		slices.SortStableFunc(threads[root], func(a, b logFile) int {
			if a.head.Child != b.head.Child {
				if a.head.Child {
					return 1
				}
				return -1
			}
			return cmp.Compare(a.head.Session, b.head.Session)
		})
		sources = appendSource(sources, root, threads[root])
	}
	return sources
}

func rootThread(head build.Head, heads map[string]build.Head) string {
	for range len(heads) { // a cycle of parents ends here
		parent, found := heads[head.Parent]
		switch {
		case !head.Child:
			return head.Session
		case found:
			head = parent
		case head.Root != "" && head.Root != head.Session:
			return head.Root
		default:
			return cmp.Or(head.Parent, head.Session)
		}
	}
	return head.Session
}

// largestCopies keeps one of the children that have the same name.
func largestCopies(children []logFile) []logFile {
	var kept []logFile
	index := map[string]int{}
	for _, file := range children {
		name := filepath.Base(file.Path)
		i, copied := index[name]
		if !copied {
			index[name], kept = len(kept), append(kept, file)
			continue
		}
		file.named, file.wanted = file.named || kept[i].named, file.wanted || kept[i].wanted
		if kept[i].named, kept[i].wanted = file.named, file.wanted; file.Size > kept[i].Size {
			kept[i] = file
		}
	}
	return kept
}

func appendSource(sources []Source, session string, files []logFile) []Source {
	s := Source{Name: files[0].Path, Start: files[0].head.Start, head: files[0].head}
	s.head.Session = session
	wanted := false
	for _, file := range files {
		s.Files, s.files = append(s.Files, file.File), append(s.files, build.File{Path: file.Path, Head: file.head})
		s.Named, wanted = s.Named || file.named, wanted || file.wanted
	}
	if !wanted {
		return sources
	}
	return append(sources, s)
}
