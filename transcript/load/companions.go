package load

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
)

// addCompanions adds the files that may belong to the same run as a given one.
// They are looked for beside it and, if it is a link, beside what it points to.
func (f *finder) addCompanions(file logFile) {
	c, known := clients.Of(file.head.Client)
	if !known || c.Companions == nil || file.head.Headless {
		return
	}
	paths := []string{file.Path}
	if _, err := os.Readlink(file.Path); err == nil {
		paths = append(paths, realPath(file.Path))
	}
	for _, path := range paths {
		file.Path = path
		for _, place := range c.Companions(file.forReader()) {
			f.search(place)
		}
	}
}

func (f *finder) search(place descriptor.Place) {
	switch place.Reach {
	case descriptor.File:
		if _, err := os.Stat(place.Path); err == nil {
			f.try(place.Path, false)
		}
	case descriptor.Folder:
		f.tryAll(place.Path, place.Prefix)
	case descriptor.Tree:
		if isFolder(place.Path) {
			f.walk(place.Path, false)
		}
	}
}

// tryAll adds the logs directly in a folder whose names have a prefix.
func (f *finder) tryAll(dir, prefix string) {
	pattern := filepath.Join(dir, prefix+"*")
	if _, seen := f.seen[pattern]; seen {
		return
	}
	f.seen[pattern] = notLog
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed has no companions to offer
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && strings.Contains(entry.Name(), ".jsonl") {
			f.try(filepath.Join(dir, entry.Name()), false)
		}
	}
}
