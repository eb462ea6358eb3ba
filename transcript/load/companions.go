package load

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// addCompanions adds the files that may belong to the same run as a given one.
func (f *finder) addCompanions(file logFile) {
	if file.head.Headless {
		return
	}
	paths := []string{file.Path}
	if _, err := os.Readlink(file.Path); err == nil {
		paths = append(paths, realPath(file.Path))
	}
	for _, path := range paths {
		if file.Path = path; file.head.Client == transcript.Codex {
			f.addThreads(path)
		} else {
			f.addFamily(file)
		}
	}
}

// addThreads adds the rollouts near one. Only their first records link them.
func (f *finder) addThreads(path string) {
	home, inHome := codexHome(path)
	if !inHome {
		f.tryAll(filepath.Dir(path), "")
		return
	}
	f.walkIfThere(filepath.Join(home, "sessions"))
	f.walkIfThere(filepath.Join(home, "archived_sessions"))
}

// addFamily adds the main transcript and the subagents of a Claude Code or Cursor run.
func (f *finder) addFamily(file logFile) {
	dir, name := family(file)
	for _, dir := range []string{dir, filepath.Dir(file.Path)} {
		f.tryAll(dir, "agent-")
		f.addSession(dir, name)
		f.addSession(dir, stem(file.Path))
	}
	// A run that moved into a worktree leaves its files in two project folders.
	if projects := filepath.Dir(dir); file.head.Client == transcript.ClaudeCode && filepath.Base(projects) == "projects" {
		entries, _ := os.ReadDir(projects) // a folder that cannot be listed has no companions to offer
		for _, entry := range entries {
			f.addSession(filepath.Join(projects, entry.Name()), name)
		}
	}
}

// addSession adds the files that a folder has under a session's name.
func (f *finder) addSession(dir, name string) {
	base := filepath.Join(dir, name)
	for _, main := range []string{base + ".jsonl", filepath.Join(base, name+".jsonl")} {
		if _, err := os.Stat(main); err == nil {
			f.try(main, false)
		}
	}
	f.walkIfThere(filepath.Join(base, subagentsFolder))
}

func (f *finder) walkIfThere(dir string) {
	if isFolder(dir) {
		f.walk(dir, realPath(dir), false)
	}
}

// tryAll adds the logs directly in a folder whose names have a prefix.
func (f *finder) tryAll(dir, prefix string) {
	key := filepath.Join(dir, prefix+"*")
	if _, seen := f.seen[key]; seen {
		return
	}
	f.seen[key] = notLog
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed has no companions to offer
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); strings.HasPrefix(entry.Name(), prefix) && strings.Contains(entry.Name(), ".jsonl") {
			f.try(path, false)
		}
	}
}

// codexHome returns the folder above a rollout that holds Codex's sessions.
func codexHome(path string) (string, bool) {
	const deepest = 4 // sessions/YYYY/MM/DD
	dir := path
	for range deepest {
		dir = filepath.Dir(dir)
		if name := filepath.Base(dir); name == "sessions" || name == "archived_sessions" {
			return filepath.Dir(dir), true
		}
	}
	return "", false
}
