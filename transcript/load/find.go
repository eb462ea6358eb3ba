// Package load finds the runs in files and folders, tells their format, and
// reads them.
//
// Find looks only at each file's first records, which say whose it is and to
// which run it belongs. A Reader then reads one run at a time.
package load

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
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

// Homes returns the folders and archives in which the clients keep transcripts, whether or
// not they exist. A client's own variable replaces its default.
func Homes(home string, getenv func(string) string) []string {
	var homes []string
	for _, c := range clients.All() {
		homes = append(homes, c.Homes(descriptor.Env{Home: home, Getenv: getenv})...)
	}
	return homes
}

// Find returns the runs in some files and folders. A file brings the rest of
// its run with it, and must be a log or hold /context output; in a folder,
// other files are passed over. A file that is in known with its present size
// and time is not opened.
func Find(paths []string, known map[string]File) (Found, error) {
	f := finder{surveyor: newSurveyor(known), seen: map[string]int{}, unread: map[transcript.Warning]int{}}
	for _, path := range paths {
		if err := f.add(path); err != nil {
			return Found{}, err
		}
	}
	// Last, so that no companion is taken for something that was not asked for.
	// The loop adds files, and does not visit them.
	for _, file := range f.files {
		if file.named || file.partOfRun {
			f.addCompanions(*file)
		}
	}
	byCode := func(a, b transcript.Warning) int { return strings.Compare(a.Code, b.Code) }
	for _, w := range slices.SortedFunc(maps.Keys(f.unread), byCode) {
		f.Warnings = append(f.Warnings, transcript.Warnf(w.Code, w.Message, f.unread[w]))
	}
	found := f.Found // the rest of f is large, and can go
	found.Sources = append(found.Sources, group(f.files)...)
	return found, nil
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

func (l logFile) forReader() build.File { return build.File{Path: l.Path, Size: l.Size, Head: l.head} }

// A finder collects logs, each once however many links lead to it.
type finder struct {
	Found
	*surveyor
	files  []*logFile
	seen   map[string]int             // by real path: a log's index in files, else notLog
	unread map[transcript.Warning]int // how many transcripts each warning is about
}

const notLog = -1

// add adds a path that the user gave.
func (f *finder) add(given string) error {
	path, err := filepath.Abs(given)
	if err != nil {
		return textfile.Explain(given, err)
	}
	if archive, isEntry := Archive(path); isEntry {
		return f.addArchive(archive, path)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return textfile.Explain(given, err)
	case ownerOfNamed(path) != nil:
		// One that cannot be read must not keep the other clients' runs from being found.
		f.noteUnreadable(path, f.addArchive(path, ""))
		return nil
	case info.IsDir():
		f.addFolder(path)
		return nil
	case !info.Mode().IsRegular():
		return f.addPipe(path, given)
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

func (f *finder) addFolder(path string) {
	first := len(f.files)
	f.walk(path, true)
	if first == len(f.files) {
		return
	}
	session, inSession := descriptor.SessionFolder(f.files[first].Path)
	f.files[first].partOfRun = inSession && len(session) <= len(path)
}

// addPipe reads a pipe at once, since it can be read only once.
func (f *finder) addPipe(path, given string) error {
	pipe, err := os.Open(path)
	if err != nil {
		return textfile.Explain(given, err)
	}
	defer pipe.Close()
	source, err := FromReader(pipe, given)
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

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// walk adds the logs below a folder, following links.
func (f *finder) walk(dir string, wanted bool) {
	resolved := realPath(dir)
	if _, seen := f.seen[resolved]; !seen {
		f.addListed(f.survey(dir), dir, resolved, wanted)
	}
}

// addListed adds the logs in a folder's listing. resolved is dir without links.
func (f *finder) addListed(l *listing, dir, resolved string, wanted bool) {
	if _, seen := f.seen[resolved]; seen {
		return
	}
	f.seen[resolved] = notLog
	f.noteUnreadable(dir, l.err)
	for _, e := range l.entries {
		path := within(dir, e.name)
		switch {
		case e.archive:
			f.noteUnreadable(path, f.addArchive(path, ""))
		case e.folder != nil:
			f.addListed(e.folder, path, within(resolved, e.name), wanted)
		case e.file != nil:
			// Unless a link led here, the path is resolved as it is, and needs no second copy.
			resolvedFile := e.file.Path
			if resolved != dir {
				resolvedFile = within(resolved, e.name)
			}
			_, err := f.consider(e.file, resolvedFile, wanted)
			f.noteUnreadable(path, err)
		case e.link && isFolder(path) && mayHoldLogs(e.name):
			f.walk(path, wanted)
		case e.link && mayBeLog(e.name):
			f.try(path, wanted)
		case strings.HasSuffix(e.name, ".txt"):
			f.countUnread(path)
		}
	}
}

// countUnread counts a text file if it is a transcript in a form that is not read.
func (f *finder) countUnread(path string) {
	for _, c := range clients.All() {
		if c.Unread == nil {
			continue
		}
		if warning, isUnread := c.Unread(path); isUnread {
			f.unread[warning]++
		}
	}
}

// try adds a file if it is a log. One that cannot be read costs only a warning.
func (f *finder) try(path string, wanted bool) {
	resolved := realPath(path)
	if _, seen := f.seen[resolved]; !seen {
		_, err := f.consider(f.inspect(path), resolved, wanted)
		f.noteUnreadable(path, err)
	}
}

func (f *finder) noteUnreadable(path string, err error) {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if !strings.HasPrefix(err.Error(), path) {
		err = textfile.Explain(path, err)
	}
	f.Warnings = append(f.Warnings, transcript.Warnf("unreadable", "%v. It is not counted.", err))
}

// consider adds a file if it is a new log. It returns its index among the logs, or notLog.
func (f *finder) consider(file *inspection, resolved string, wanted bool) (int, error) {
	if i, seen := f.seen[resolved]; seen {
		return i, nil
	}
	switch {
	case file == nil:
		return notLog, nil
	case file.err != nil:
		return notLog, file.err
	case file.head.Client == "":
		f.seen[resolved] = notLog
		f.Others = append(f.Others, file.File)
		return notLog, nil
	}
	file.wanted = wanted
	f.seen[resolved] = len(f.files)
	f.files = append(f.files, &file.logFile)
	return f.seen[resolved], nil
}
