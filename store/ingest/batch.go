package ingest

import (
	"time"

	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// A batch is stored when it is this large or this old: seldom enough to be
// cheap, and often enough that an interrupted import loses little.
const (
	batchBytes = 2 << 20
	batchAge   = time.Second
)

// noRun is the run id of a file that holds none, or that was never read.
const noRun = ""

// A batch is what waits to be stored in one transaction.
type batch struct {
	imports []store.Import
	runs    []string // runs[i] is the id of the run in imports[i]
	bytes   int      // of the records
	started time.Time
}

// due reports whether it is time to store the batch.
func (b *batch) due() bool { return b.bytes >= batchBytes || time.Since(b.started) >= batchAge }

// addRun adds a run with its files.
func (b *batch) addRun(r reading, asked bool) {
	b.imports = append(b.imports, store.Import{
		Record: r.record,
		Files:  storedFiles(r.source.Files, r.ledger.ID),
		Asked:  asked,
	})
	b.runs = append(b.runs, r.ledger.ID)
	b.bytes += r.record.Size()
}

// addFiles adds files that hold no run, so that the next import need not open them.
func (b *batch) addFiles(files []load.File) {
	b.imports = append(b.imports, store.Import{Files: storedFiles(files, noRun)})
	b.runs = append(b.runs, noRun)
}

func storedFiles(files []load.File, run string) []store.File {
	stored := make([]store.File, len(files))
	for i, f := range files {
		stored[i] = store.File{Path: f.Path, Size: f.Size, ModTime: f.ModTime, Head: f.Head, Run: run}
	}
	return stored
}
