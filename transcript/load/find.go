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
		if file.named || file.partOfRun {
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
	// partOfRun says that the folder given is a session's own, or lies within one.
	partOfRun bool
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
		first := len(f.files)
		if f.walk(path, realPath(path), true); first < len(f.files) {
			session, below := sessionFolder(f.files[first].Path)
			f.files[first].partOfRun = below && len(session) <= len(path)
		}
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
		case strings.HasSuffix(name, ".txt") && strings.Contains(dir, "agent-transcripts") && !hasNewerForm(path):
			f.oldCursor++
		}
	}
}

func mayBeLog(name string) bool {
	extension := strings.ToLower(filepath.Ext(strings.TrimSuffix(name, ".zst")))
	return slices.Contains([]string{".jsonl", ".json", ".ndjson", ".record"}, extension) && !strings.HasSuffix(name, ".meta.json")
}

// hasNewerForm reports whether a Cursor transcript in the .txt form is also there as JSONL.
func hasNewerForm(path string) bool {
	base := strings.TrimSuffix(path, ".txt")
	return slices.ContainsFunc([]string{base, filepath.Join(base, filepath.Base(base))}, func(base string) bool {
		_, err := os.Stat(base + ".jsonl")
		return err == nil
	})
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
