// Package load finds the runs in files and folders, tells their format, and
// reads them.
package load

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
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
	f := finder{surveyor: newSurveyor(known), seen: map[string]int{}}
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
	*surveyor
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
	i, err := f.consider(f.inspect(path), realPath(path), true)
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
	if _, seen := f.seen[resolved]; !seen {
		f.addListed(f.survey(dir), dir, resolved, wanted)
	}
}

func (f *finder) addListed(l *listing, dir, resolved string, wanted bool) {
	if _, seen := f.seen[resolved]; seen {
		return
	}
	f.seen[resolved] = notLog
	f.note(dir, l.err)
	for _, e := range l.entries {
		path, resolvedEntry := dir+string(filepath.Separator)+e.name, resolved+string(filepath.Separator)+e.name
		switch {
		case e.folder != nil:
			f.addListed(e.folder, path, resolvedEntry, wanted)
		case e.file != nil:
			_, err := f.consider(e.file, resolvedEntry, wanted)
			f.note(path, err)
		case e.link && isFolder(path) && mayHoldLogs(e.name):
			f.walk(path, realPath(path), wanted)
		case e.link && mayBeLog(e.name):
			f.try(path, wanted)
		case strings.HasSuffix(e.name, ".txt") && strings.Contains(dir, "agent-transcripts") && !hasNewerForm(path):
			f.oldCursor++
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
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
func (f *finder) try(path string, wanted bool) {
	resolved := realPath(path)
	if _, seen := f.seen[resolved]; !seen {
		_, err := f.consider(f.inspect(path), resolved, wanted)
		f.note(path, err)
	}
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
func (f *finder) consider(file *inspection, resolved string, wanted bool) (int, error) {
	switch i, seen := f.seen[resolved]; {
	case seen:
		return i, nil
	case file == nil:
		return notLog, nil
	case file.err != nil:
		return notLog, file.err
	case file.head.Client == "":
		f.seen[resolved], f.Others = notLog, append(f.Others, file.File)
		return notLog, nil
	}
	file.wanted = wanted
	f.seen[resolved], f.files = len(f.files), append(f.files, file.logFile)
	return len(f.files) - 1, nil
}
