package load

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// A surveyor lists folders and tells what their files are, on all cores. Whatever
// depends on order is left to the finder: following links, and taking each file only once.
type surveyor struct {
	known    map[string]File
	scanners sync.Pool
	spare    chan struct{} // has room for each idle core
	running  sync.WaitGroup
}

func newSurveyor(known map[string]File) *surveyor {
	return &surveyor{
		known:    known,
		scanners: sync.Pool{New: func() any { return new(jsonl.Scanner) }},
		spare:    make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
}

// A listing is what may matter in a folder, in order of name.
type listing struct {
	entries []entry
	err     error
}

// An entry is a folder, a file that was inspected, or else a link, an archive or a text file.
type entry struct {
	name    string
	folder  *listing
	file    *inspection
	link    bool
	archive bool
}

// An inspection is what a file turned out to be. Its Client is empty if it is no log.
type inspection struct {
	logFile
	err error
}

func (s *surveyor) survey(dir string) *listing {
	var l listing
	s.list(&l, dir)
	s.running.Wait()
	return &l
}

func (s *surveyor) list(l *listing, dir string) {
	entries, err := os.ReadDir(dir)
	l.err = err
	for _, found := range entries {
		e := entry{name: found.Name(), link: found.Type()&fs.ModeSymlink != 0}
		switch {
		case ownerOfArchive(within(dir, e.name)) != nil:
			e.archive = true
		case found.IsDir() && mayHoldLogs(e.name):
			e.folder = new(listing)
			s.listSoon(e.folder, within(dir, e.name))
		case found.Type().IsRegular() && mayBeLog(e.name):
			e.file = s.inspect(within(dir, e.name))
		case !e.link && !strings.HasSuffix(e.name, ".txt"):
			continue
		}
		l.entries = append(l.entries, e)
	}
}

// listSoon lists a folder on an idle core or, if there is none, at once.
func (s *surveyor) listSoon(l *listing, dir string) {
	select {
	case s.spare <- struct{}{}:
		s.running.Go(func() {
			s.list(l, dir)
			<-s.spare
		})
	default:
		s.list(l, dir)
	}
}

// within is filepath.Join for a clean folder and one name, without the cost of cleaning them.
func within(dir, name string) string { return dir + string(filepath.Separator) + name }

func mayHoldLogs(folder string) bool {
	return folder != ".git" && folder != "node_modules" && !isClutter(folder)
}

var logExtensions = []string{".jsonl", ".json", ".ndjson", ".record"}

func mayBeLog(name string) bool {
	extension := strings.ToLower(filepath.Ext(strings.TrimSuffix(name, ".zst")))
	return slices.Contains(logExtensions, extension) && !isClutter(name)
}

func isClutter(name string) bool {
	return slices.ContainsFunc(clients.All(), func(c *descriptor.Client) bool {
		return c.Clutter != nil && c.Clutter(name)
	})
}

// inspect opens a file only if it is not known as it is now. It returns nil for what is no regular file.
func (s *surveyor) inspect(path string) *inspection {
	info, err := os.Stat(path)
	if err != nil {
		return &inspection{logFile: logFile{File: File{Path: path}}, err: err}
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	known := s.known[path]
	if known.Path == path {
		path = known.Path // the same text, so that the two share its memory
	}
	in := new(inspection)
	in.File = File{Path: path, Size: info.Size(), ModTime: info.ModTime().UnixNano(), Head: known.Head}
	if known == in.File && json.Unmarshal([]byte(in.Head), &in.head) == nil {
		return in
	}
	scanner := s.scanners.Get().(*jsonl.Scanner)
	defer s.scanners.Put(scanner)
	in.head, in.err = sniffFile(scanner, path)
	note, _ := json.Marshal(in.head) // plain data
	in.Head = string(note)
	return in
}
