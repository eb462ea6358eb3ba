package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/ctxstat/ctxstat/measure/ledger"
)

// Pooled is what merging another database did.
type Pooled struct {
	Changes map[string]Change // by run id
	Sheets  []Sheet           // those that were new or had changed
}

// Merge adds the runs, labels, judgments and sheets of another ctxstat database,
// which is only read. Merging in any order, any number of times, gives the same result.
func (db *DB) Merge(ctx context.Context, path string) (Pooled, error) {
	if err := checkHeader(path); err != nil {
		return Pooled{}, err
	}
	original, err := openToRead(ctx, path)
	if err != nil {
		return Pooled{}, err
	}
	defer original.Close()

	// A database from an older version has to be migrated, so work on a copy.
	dir, err := os.MkdirTemp("", "ctxstat-merge-")
	if err != nil {
		return Pooled{}, err
	}
	defer os.RemoveAll(dir)
	copyPath := filepath.Join(dir, "copy")
	if _, err := original.sql.ExecContext(ctx, "VACUUM INTO ?", copyPath); err != nil {
		return Pooled{}, original.explain(err)
	}
	from, err := OpenExisting(ctx, copyPath)
	if err != nil {
		return Pooled{}, err
	}
	defer from.Close()

	var runs []Summary
	var sheets []Sheet
	err = from.read(ctx, func(tx *txn) error {
		runs = readRuns(tx, "")
		sheets = readSheets(tx)
		return nil
	})
	if err != nil {
		return Pooled{}, err
	}
	return db.copyFrom(ctx, from, runs, sheets, "")
}

// runsPerCopy is how many runs are copied in one transaction.
const runsPerCopy = 100

// copyFrom merges some runs and sheets of another database into this one. An export
// is such a merge too, into a database that is empty.
func (db *DB) copyFrom(
	ctx context.Context, from *DB, runs []Summary, sheets []Sheet, redactor ledger.Redactor,
) (Pooled, error) {
	pooled := Pooled{Changes: map[string]Change{}}
	var d decoder
	for group := range slices.Chunk(runs, runsPerCopy) {
		err := db.write(ctx, func(tx *txn) error {
			for _, run := range group {
				stored, err := from.ledger(ctx, &d, run.ID)
				if err != nil {
					return err
				}
				if redactor != "" {
					public := ledger.PublicKeys(stored, run.Judgments)
					stored = public.Ledger(redactor.Ledger(stored))
					run.Judgments = public.Judgments(redactor.Judgments(run.Judgments))
				}
				record, err := Encode(stored)
				if err != nil {
					return err
				}
				pooled.Changes[run.ID] = putRun(tx, &d, record, run.Judgments)
				if pooled.Changes[run.ID] != Skipped {
					mergeLabels(tx, run)
				}
			}
			return nil
		})
		if err != nil {
			return pooled, err
		}
	}
	for i := range sheets {
		sheets[i].Name = redactor.Name(sheets[i].Name)
	}
	err := db.write(ctx, func(tx *txn) error {
		pooled.Sheets = mergeSheets(tx, sheets)
		return nil
	})
	return pooled, err
}

// mergeSheets stores the sheets from another database that are new here, or changed
// later than ours, and returns them.
func mergeSheets(tx *txn, sheets []Sheet) []Sheet {
	var written []Sheet
	stored := readSheets(tx)
	for _, theirs := range sheets {
		isAsNew := func(ours Sheet) bool { return ours.ID == theirs.ID && ours.At >= theirs.At }
		if slices.ContainsFunc(stored, isAsNew) {
			continue
		}
		theirs.Path = "" // it names a file on another machine
		writeSheet(tx, theirs)
		written = append(written, theirs)
	}
	return written
}
