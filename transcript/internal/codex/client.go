package codex

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
)

// Client describes Codex.
func Client() *descriptor.Client {
	return &descriptor.Client{
		ID:         transcript.Codex,
		Name:       "Codex",
		Homes:      homes,
		Identify:   identify,
		Companions: companions,
		Group:      groupThreads,
		Read: func(in build.Input, session string, files []build.File) (*transcript.Run, error) {
			return readRun(in, session, longestCopies(in, files))
		},
		ReadHeadless: readExec,
		Roles:        roleFormat(),
		Keeps: []string{
			".codex", "$" + homeVariable, "AGENTS.md", "AGENTS.override.md", ".agents", "etc/codex", "CodingAssistant/codex",
		},
		Setting:          setting,
		Nameless:         []string{defaultRole, reviewRole},
		Explorer:         "explorer",
		CompactsAt:       compactsAt,
		IsTranscriptName: func(stem string) bool { return strings.HasPrefix(stem, "rollout-") },
		// After a fork's own first line comes its parent's.
		IsOwnHead: func(file build.File) bool { return strings.Contains(filepath.Base(file.Path), file.Session) },
	}
}

const homeVariable = "CODEX_HOME"

var sessionFolders = []string{"sessions", "archived_sessions"}

func homes(env descriptor.Env) []string {
	xcode := env.InHome("Library/Developer/Xcode/CodingAssistant/codex")
	return descriptor.Below(slices.Concat(env.Roots(homeVariable, ".codex"), xcode), sessionFolders...)
}

// companions returns all the rollouts near one, since only their first records link them.
func companions(file build.File) []descriptor.Place {
	const deepest = 4 // sessions/YYYY/MM/DD
	dir := file.Path
	for range deepest {
		dir = filepath.Dir(dir)
		if !slices.Contains(sessionFolders, filepath.Base(dir)) {
			continue
		}
		var places []descriptor.Place
		for _, folder := range sessionFolders {
			places = append(places, descriptor.Place{Path: filepath.Join(filepath.Dir(dir), folder), Reach: descriptor.Tree})
		}
		return places
	}
	return []descriptor.Place{{Path: filepath.Dir(file.Path), Reach: descriptor.Folder}}
}

// groupThreads sorts rollouts by their root thread.
func groupThreads(files []build.File) []descriptor.RunFiles {
	heads := map[string]build.Head{}
	for _, file := range files {
		heads[file.Session] = file.Head
	}
	var runs []descriptor.RunFiles
	index := map[string]int{} // in runs, by root thread
	for _, file := range files {
		file.Page = file.Page || strings.Contains(filepath.Base(file.Path), file.Session+"_")
		root := rootThread(file.Head, heads)
		if _, known := index[root]; !known {
			index[root] = len(runs)
			runs = append(runs, descriptor.RunFiles{Session: root})
		}
		run := &runs[index[root]]
		run.Files = append(run.Files, file)
	}
	for _, run := range runs {
		slices.SortStableFunc(run.Files, parentsFirst)
	}
	return runs
}

// parentsFirst relies on thread ids beginning with their time.
func parentsFirst(a, b build.File) int {
	switch {
	case a.Child == b.Child:
		return cmp.Or(cmp.Compare(a.Session, b.Session), cmp.Compare(pageStart(a), pageStart(b)))
	case a.Child:
		return 1
	}
	return -1
}

// pageStart tells the pages of a thread apart, and orders them. It is 0 for the first file.
func pageStart(file build.File) transcript.Time {
	if !file.Page {
		return 0
	}
	return file.Start
}

// rootThread follows a thread's parents as far as their files were found.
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

// longestCopies keeps one file per page of a thread. Copies are neighbours.
func longestCopies(in build.Input, files []build.File) []build.File {
	var kept []build.File
	for _, file := range files {
		last := len(kept) - 1
		if last < 0 || kept[last].Session != file.Session || pageStart(kept[last]) != pageStart(file) {
			kept = append(kept, file)
		} else if contentSize(in, file.Path) > contentSize(in, kept[last].Path) {
			kept[last] = file
		}
	}
	return kept
}

// contentSize returns how many bytes can be read from a file, which may be compressed.
func contentSize(in build.Input, path string) int64 {
	file, err := in.Peek(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	size, _ := io.Copy(io.Discard, file) // a damaged copy counts as far as it can be read
	return size
}
