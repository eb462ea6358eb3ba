package ingest

import (
	"context"
	"os"
	"path/filepath"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/store"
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
func (r *Reader) Read(ctx context.Context, source load.Source) (*measure.Ledger, error) {
	if r.runs == nil {
		r.runs = load.NewReader(measure.NewSink())
	}
	run, err := r.runs.Read(ctx, source)
	if err != nil {
		return nil, err
	}
	var tree *review.Tree
	if len(run.Reports) > 0 && filepath.IsAbs(run.Project) {
		root, err := os.OpenRoot(run.Project)
		if err == nil {
			defer root.Close()
			tree = review.NewTree(root.FS(), run.Project)
		}
	}
	return measure.NewLedger(run, tree), nil
}

// Current returns a stored run with whatever its files have gained since, and stores nothing.
func (r *Reader) Current(ctx context.Context, db *store.DB, id string) (*measure.Ledger, error) {
	ledger, err := db.Ledger(ctx, id)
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
			ledger = measure.Merge(ledger, latest)
		}
	}
	return ledger, nil
}

// changedOnDisk reports whether a file still exists, with another size or time than when it was read.
func changedOnDisk(f store.File) bool {
	info, err := os.Stat(f.Path)
	if err != nil {
		return false
	}
	return info.Size() != f.Size || info.ModTime().UnixNano() != f.ModTime
}
