package load

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
)

// An archive is a file or folder in which a client keeps many runs. Each of them
// counts as a File of its own, so that only those which have changed are read again.
// Its path is the archive's, entryMark and its session: "opencode.db#ses_1".
const entryMark = "#"

// ownerOfArchive returns the client whose archive a file or folder is, or nil.
func ownerOfArchive(path string) *descriptor.Client {
	for _, c := range clients.All() {
		if c.IsArchive != nil && c.IsArchive(path) {
			return c
		}
	}
	return nil
}

// ownerOfNamed is ownerOfArchive for a path that was given itself, and so may have any name.
func ownerOfNamed(path string) *descriptor.Client {
	info, err := os.Stat(path)
	if c := ownerOfArchive(path); c != nil || err != nil || !info.Mode().IsRegular() || mayBeLog(path) {
		return c
	}
	for _, c := range clients.All() {
		if c.IsNamedArchive != nil && c.IsNamedArchive(path) {
			return c
		}
	}
	return nil
}

// IsArchive reports whether a file or folder is one in which a client keeps many runs.
func IsArchive(path string) bool {
	absolute, _ := filepath.Abs(path) // without a current folder, it is none
	return ownerOfNamed(absolute) != nil
}

// Archive returns the file or folder that holds a File, if that is one run among many.
func Archive(path string) (archive string, isEntry bool) {
	i := strings.LastIndex(path, entryMark)
	if i < 0 || ownerOfNamed(path[:i]) == nil {
		return "", false
	}
	return path[:i], true
}

// addArchive adds the runs in an archive or, if only is not empty, the one with that path.
func (f *finder) addArchive(path, only string) error {
	if _, seen := f.seen[realPath(path)+only]; seen {
		return nil
	}
	f.seen[realPath(path)+only] = notLog
	entries, err := ownerOfNamed(path).List(path)
	if err != nil {
		return err
	}
	for _, e := range entries {
		note, _ := json.Marshal(e.Head) // plain data
		file := File{
			Path:    path + entryMark + e.Session,
			Size:    e.Records,
			ModTime: time.UnixMilli(int64(e.Changed)).UnixNano(),
			Head:    string(note),
		}
		if only != "" && only != file.Path {
			continue
		}
		f.Sources = append(f.Sources, Source{
			Name:  file.Path,
			Files: []File{file},
			Start: e.Start,
			Named: only != "",
			head:  e.Head,
			files: []build.File{{Path: path, Head: e.Head}},
		})
		if only != "" {
			return nil
		}
	}
	if only != "" {
		return fmt.Errorf("%s: there is no such run", only)
	}
	return nil
}
