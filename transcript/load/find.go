// Package load finds the runs in files and folders, tells their format, and
// reads them.
package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// A File is a file that may be a log, as it was when found.
type File struct {
	Path    string // absolute
	Size    int64
	ModTime int64 // nanoseconds since 1970
	// Head is an opaque note of what the file's first records say.
	Head string
}

// Found is the result of a search.
type Found struct {
	Sources []Source
	// Others are the files that were opened and turned out not to be logs.
	Others   []File
	Warnings []transcript.Warning
}

// Homes returns the folders in which the clients keep transcripts, whether or
// not they exist. A client's own variable replaces its default.
func Homes(home string, getenv func(string) string) []string {
	var homes []string
	add := func(variable string, defaults []string, below ...string) {
		roots := []string{getenv(variable)}
		if roots[0] == "" {
			if roots = nil; home != "" {
				for _, dir := range defaults {
					roots = append(roots, filepath.Join(home, dir))
				}
			}
		}
		for _, root := range roots {
			for _, dir := range below {
				homes = append(homes, filepath.Join(root, dir))
			}
		}
	}
	add("CLAUDE_CONFIG_DIR", []string{".claude", ".config/claude"}, "projects")
	add("CODEX_HOME", []string{".codex"}, "sessions", "archived_sessions")
	add("CURSOR_DATA_DIR", []string{".cursor"}, "projects")
	return homes
}

// Find returns the runs in some files and folders. A file brings the rest of
// its run with it, and must be a log or hold /context output; in a folder,
// other files are passed over. A file that is in known with its present size
// and time is not opened.
func Find(paths []string, known map[string]File) (Found, error) {
	f := finder{known: known, seen: map[string]int{}}
	for _, path := range paths {
		if err := f.add(path); err != nil {
			return Found{}, err
		}
	}
	// Last, so that no companion is taken for something that was not asked for.
	for _, file := range slices.Clone(f.files) {
		if file.named {
			f.addCompanions(file)
		}
	}
	if f.oldCursor > 0 {
		f.Warnings = append(f.Warnings, transcript.Warnf("cursor-txt", "%d Cursor transcript(s) in the older .txt form were not read.", f.oldCursor))
	}
	f.Sources = append(f.Sources, group(f.files)...)
	return f.Found, nil
}

// A logFile is a file that a client wrote.
type logFile struct {
	File
	head   build.Head
	wanted bool // lies in a folder that was given, or was given itself
	named  bool // was given itself
}

type finder struct {
	Found
	known     map[string]File
	scanner   jsonl.Scanner
	files     []logFile
	seen      map[string]int // by real path: a log's index in files, else notLog
	oldCursor int
}

const notLog = -1

func (f *finder) add(given string) error {
	path, err := filepath.Abs(given)
	if err != nil {
		return textfile.Explain(given, err)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return textfile.Explain(given, err)
	case info.IsDir():
		f.walk(path, realPath(path), true)
		return nil
	case !info.Mode().IsRegular(): // a pipe can be read only once
		pipe, err := os.Open(path)
		if err != nil {
			return textfile.Explain(given, err)
		}
		defer pipe.Close()
		source, err := FromReader(pipe, given)
		f.Sources = append(f.Sources, source)
		return err
	}
	i, err := f.consider(path, realPath(path), info, true)
	if err != nil {
		return err
	}
	if i != notLog {
		f.files[i].named = true
		return nil
	}
	source, err := snapshotFile(given)
	f.Sources = append(f.Sources, source)
	return err
}

// realPath resolves links as far as it can.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// walk adds the logs below a folder, following links.
func (f *finder) walk(dir, resolved string, wanted bool) {
	if _, seen := f.seen[resolved]; seen {
		return
	}
	f.seen[resolved] = notLog
	entries, err := os.ReadDir(dir)
	f.note(dir, err)
	for _, entry := range entries {
		name := entry.Name()
		path, resolvedEntry := dir+string(filepath.Separator)+name, resolved+string(filepath.Separator)+name
		isDir := entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(path)
			isDir, resolvedEntry = err == nil && info.IsDir(), realPath(path)
		}
		switch {
		case isDir && name != ".git" && name != "node_modules" && name != "tool-results":
			f.walk(path, resolvedEntry, wanted)
		case mayBeLog(name):
			f.try(path, resolvedEntry, wanted)
		case strings.HasSuffix(name, ".txt") && strings.Contains(dir, "agent-transcripts"):
			f.oldCursor++
		}
	}
}

func mayBeLog(name string) bool {
	return slices.Contains([]string{".jsonl", ".json", ".ndjson", ".zst", ".record"}, strings.ToLower(filepath.Ext(name))) &&
		!strings.HasSuffix(name, ".meta.json")
}

// try adds a file if it is a log. One that cannot be read costs only a warning.
func (f *finder) try(path, resolved string, wanted bool) {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		_, err = f.consider(path, resolved, info, wanted)
	}
	f.note(path, err)
}

func (f *finder) note(path string, err error) {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if !strings.HasPrefix(err.Error(), path) {
		err = textfile.Explain(path, err)
	}
	f.Warnings = append(f.Warnings, transcript.Warnf("unreadable", "%v. It is not counted.", err))
}

// consider returns the index of a file among the logs, or notLog.
func (f *finder) consider(path, resolved string, info fs.FileInfo, wanted bool) (int, error) {
	if i, seen := f.seen[resolved]; seen {
		return i, nil
	}
	file := logFile{File: File{Path: path, Size: info.Size(), ModTime: info.ModTime().UnixNano()}, wanted: wanted}
	known := f.known[path]
	if file.Head = known.Head; known != file.File || json.Unmarshal([]byte(file.Head), &file.head) != nil {
		var err error
		if file.head, err = sniffFile(&f.scanner, path); err != nil {
			return notLog, err
		}
		note, err := json.Marshal(file.head)
		if err != nil {
			return notLog, fmt.Errorf("%s: %w", path, err)
		}
		file.Head = string(note)
	}
	if file.head.Client == "" {
		f.seen[resolved], f.Others = notLog, append(f.Others, file.File)
		return notLog, nil
	}
	f.seen[resolved], f.files = len(f.files), append(f.files, file)
	return len(f.files) - 1, nil
}

// addCompanions adds the files that may belong to the same run as a given one.
func (f *finder) addCompanions(file logFile) {
	if file.head.Headless {
		return
	}
	dir, name := family(file)
	if file.head.Client == transcript.Codex {
		home, inHome := codexHome(file.Path)
		if !inHome {
			f.tryAll(dir, "")
			return
		}
		for _, sub := range []string{"sessions", "archived_sessions"} {
			f.walk(filepath.Join(home, sub), realPath(filepath.Join(home, sub)), false)
		}
		return
	}
	f.tryAll(dir, "agent-")
	for _, name := range []string{name, stem(file.Path)} {
		base := filepath.Join(dir, name)
		for _, main := range []string{base + ".jsonl", filepath.Join(base, name+".jsonl")} {
			f.try(main, realPath(main), false)
		}
		children := filepath.Join(base, subagentsFolder)
		if info, err := os.Stat(children); err == nil && info.IsDir() {
			f.walk(children, realPath(children), false)
		}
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
			f.try(path, realPath(path), false)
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
