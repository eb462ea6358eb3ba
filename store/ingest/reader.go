package ingest

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// A Reader turns sources into ledgers, one at a time. The zero Reader is ready to use.
type Reader struct {
	runs *load.Reader // made by the first Read
}

// NewReader returns a Reader.
func NewReader() *Reader { return new(Reader) }

// Read returns the ledger of a source. If the run's project folder exists on this
// machine, the citations in its reports are also checked against the files there.
func (r *Reader) Read(ctx context.Context, source load.Source) (stored *ledger.Ledger, err error) {
	err = r.withRun(ctx, source, func(run *transcript.Run, tree *finding.Tree) {
		stored = ledger.New(run, tree)
		stored.Prompts = ledger.FirstWords(run)
	})
	return stored, err
}

// Reports returns what the reports of a source say, with the evidence on each finding.
// With everything, that includes the answers that nobody asked to be reviews.
func (r *Reader) Reports(ctx context.Context, source load.Source, everything bool) (g *finding.Gathered, err error) {
	err = r.withRun(ctx, source, func(run *transcript.Run, tree *finding.Tree) { g = finding.Gather(run, tree, everything) })
	return g, err
}

// withRun reads a run and passes it on, with its working tree if that is needed and at hand.
func (r *Reader) withRun(ctx context.Context, source load.Source, use func(*transcript.Run, *finding.Tree)) error {
	if r.runs == nil {
		r.runs = load.NewReader(ledger.NewSink())
	}
	run, err := r.runs.Read(ctx, source)
	if err != nil {
		return err
	}
	if run.Repository == "" {
		run.Repository = repositoryOf(run.Project)
	}
	var tree *finding.Tree
	if len(run.Reports) > 0 && filepath.IsAbs(run.Project) {
		root, err := os.OpenRoot(run.Project)
		if err == nil {
			defer root.Close()
			tree = finding.NewTree(root.FS(), run.Project)
		}
	}
	use(run, tree)
	return nil
}

// SourceOf returns the files from which a run was stored, if they are still there.
func SourceOf(ctx context.Context, db *store.DB, id string) (source load.Source, found bool, err error) {
	files, _, err := db.Files(ctx)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path].Run != id {
			continue
		}
		there, _ := load.Find([]string{path}, nil) // a file that is gone has no sources
		if i := slices.IndexFunc(there.Sources, func(s load.Source) bool { return s.ID() == id }); i >= 0 {
			return there.Sources[i], true, nil
		}
	}
	return source, false, err
}

// Current returns a stored run with whatever its files have gained since, and stores nothing.
func (r *Reader) Current(ctx context.Context, db *store.DB, id string) (*ledger.Ledger, error) {
	stored, err := db.Ledger(ctx, id)
	if err != nil {
		return nil, err
	}
	files, _, err := db.Files(ctx)
	if err != nil {
		return nil, err
	}
	var changed []string
	for path, f := range files {
		if f.Run == id && changedOnDisk(f) {
			changed = append(changed, path)
		}
	}
	// The stored run is an answer by itself, so a file that cannot be read now is no error.
	found, _ := load.Find(changed, nil)
	for _, source := range found.Sources {
		latest, err := r.Read(ctx, source)
		if err == nil && latest.ID == id {
			stored = ledger.Merge(stored, latest)
		}
	}
	return stored, nil
}

// changedOnDisk reports whether a file still exists, with another size or time than when it was read.
func changedOnDisk(f store.File) bool {
	info, err := os.Stat(f.Path)
	if err != nil {
		_, isEntry := load.Archive(f.Path) // of which only its archive can tell
		return isEntry
	}
	return info.Size() != f.Size || info.ModTime().UnixNano() != f.ModTime
}
