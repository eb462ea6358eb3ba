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

// A Reader turns sources into ledgers, one at a time.
type Reader struct{ runs *load.Reader }

// NewReader returns a Reader.
func NewReader() *Reader { return &Reader{load.NewReader(measure.NewSink())} }

// Read returns the ledger of a source. Citations are also checked against the
// run's project folder, if that exists here.
func (r *Reader) Read(ctx context.Context, source load.Source) (*measure.Ledger, error) {
	run, err := r.runs.Read(ctx, source)
	if err != nil {
		return nil, err
	}
	var tree *review.Tree
	if len(run.Reports) > 0 && filepath.IsAbs(run.Project) {
		if root, err := os.OpenRoot(run.Project); err == nil {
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
		if f.Run != id {
			continue
		}
		if info, err := os.Stat(path); err == nil && (info.Size() != f.Size || info.ModTime().UnixNano() != f.ModTime) {
			changed = append(changed, path)
		}
	}
	// The database is enough on its own, so files that cannot be read now add nothing.
	found, _ := load.Find(changed, nil)
	for _, source := range found.Sources {
		if now, err := r.Read(ctx, source); err == nil && now.ID == id {
			ledger = measure.Merge(ledger, now)
		}
	}
	return ledger, nil
}
