package load

import (
	"cmp"
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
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

// Session returns the client's own id for the run.
func (s Source) Session() string { return s.head.Session }

// Compare orders two sources of one run, the one that says more first: a
// transcript before a headless log, and then the larger.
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
	if s.head.Dir != "" {
		return build.InProjectOf(s.head.Dir, dir)
	}
	c, known := clients.Of(s.head.Client)
	return known && c.RanIn != nil && c.RanIn(build.File{Path: s.Name, Head: s.head}, dir)
}

// group sorts logs into runs, and returns those with a file that was asked for.
func group(files []*logFile) []Source {
	byPath := make(map[string]*logFile, len(files))
	transcripts := map[transcript.Client][]build.File{}
	var runs []descriptor.RunFiles
	for _, file := range files {
		byPath[file.Path] = file
		if file.head.Headless {
			runs = append(runs, descriptor.RunFiles{Session: file.head.Session, Files: []build.File{file.forReader()}})
		} else {
			transcripts[file.head.Client] = append(transcripts[file.head.Client], file.forReader())
		}
	}
	for _, c := range clients.All() {
		if files := transcripts[c.ID]; files != nil {
			runs = append(runs, c.Group(files)...)
		}
	}

	sources := make([]Source, 0, len(runs))
	for _, run := range runs {
		main := run.Files[0]
		s := Source{Name: main.Path, Start: main.Start, head: main.Head, files: run.Files}
		s.head.Session = run.Session
		s.Files = make([]File, len(run.Files))
		for i, file := range run.Files {
			s.Files[i] = byPath[file.Path].File
		}
		wanted := false
		for _, file := range slices.Concat(run.Files, run.Copies) {
			s.Named = s.Named || byPath[file.Path].named
			wanted = wanted || byPath[file.Path].wanted
		}
		if wanted {
			sources = append(sources, s)
		}
	}
	return sources
}
