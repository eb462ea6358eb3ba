package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// Export writes a new database at path that holds some runs and sheets, with
// their labels and judgments. It replaces an earlier export, but no other file.
// redact leaves out titles, paths and the text of findings.
func (db *DB) Export(ctx context.Context, path string, runs []Run, sheets []Sheet, redact bool) error {
	if err := checkReplaceable(ctx, path); err != nil {
		return err
	}
	sheets, err := db.withCopies(ctx, sheets)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), ".ctxstat-export-")
	if err != nil {
		return textfile.Explain(filepath.Dir(path), err)
	}
	defer os.RemoveAll(dir)
	draft := filepath.Join(dir, "export")
	out, err := Open(ctx, draft)
	if err != nil {
		return err
	}
	if _, err = out.copyFrom(ctx, db, runs, sheets, redact); err == nil {
		// Without the write-ahead log it is one file, which can be read where it cannot be written.
		out.sql.SetMaxIdleConns(1)
		_, err = out.sql.ExecContext(ctx, "INSERT INTO meta VALUES ('export', ''); PRAGMA journal_mode = delete")
	}
	if err := errors.Join(out.explain(err), out.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func checkReplaceable(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil // there is nothing to lose, and writing will say if the path is bad
	}
	refusal := fmt.Errorf("%s exists and is not an earlier export; name another file", path)
	if checkHeader(path) != nil {
		return refusal
	}
	old, err := connect(path, "ro")
	if err != nil {
		return err
	}
	defer old.Close()
	var mode string
	if old.sql.QueryRowContext(ctx, "SELECT journal_mode FROM meta, pragma_journal_mode WHERE name = 'export'").Scan(&mode) != nil || mode == "wal" {
		return refusal // it is in use as someone's database
	}
	return nil
}

// Pooled is what merging an export did.
type Pooled struct {
	Changes map[string]Change // by run id
	Sheets  []Sheet           // that were new or had changed
}

// Merge adds the runs, labels, judgments and sheets of another ctxstat
// database, which is only read. Merging in any order, any number of times,
// gives the same result.
func (db *DB) Merge(ctx context.Context, path string) (Pooled, error) {
	if err := checkHeader(path); err != nil {
		return Pooled{}, err
	}
	original, err := connect(path, "ro")
	if err != nil {
		return Pooled{}, err
	}
	defer original.Close()
	dir, err := os.MkdirTemp("", "ctxstat-merge-")
	if err != nil {
		return Pooled{}, err
	}
	defer os.RemoveAll(dir)
	// A copy can be migrated if it is from an older version.
	if _, err := original.sql.ExecContext(ctx, "VACUUM INTO ?", filepath.Join(dir, "copy")); err != nil {
		return Pooled{}, original.explain(err)
	}
	from, err := OpenExisting(ctx, filepath.Join(dir, "copy"))
	if err != nil {
		return Pooled{}, err
	}
	defer from.Close()
	var runs []Run
	var sheets []Sheet
	if err := from.read(ctx, func(tx *txn) error {
		runs, sheets = readRuns(tx, ""), readSheets(tx)
		return nil
	}); err != nil {
		return Pooled{}, err
	}
	return db.copyFrom(ctx, from, runs, sheets, false)
}

// copyBatch is how many runs are copied in one transaction.
const copyBatch = 100

func (db *DB) copyFrom(ctx context.Context, from *DB, runs []Run, sheets []Sheet, redact bool) (Pooled, error) {
	pooled := Pooled{Changes: map[string]Change{}}
	var reading, writing decoder
	for batch := range slices.Chunk(runs, copyBatch) {
		err := db.write(ctx, func(tx *txn) error {
			for _, run := range batch {
				ledger, err := from.ledger(ctx, &reading, run.ID)
				if err != nil {
					return err
				}
				if redact {
					ledger, run.Judgments = ledger.Redact(), redactJudgments(run.Judgments)
				}
				record, err := Encode(ledger)
				if err != nil {
					return err
				}
				if pooled.Changes[run.ID] = put(tx, &writing, record, false); pooled.Changes[run.ID] != Skipped {
					mergeNotes(tx, run)
				}
			}
			return nil
		})
		if err != nil {
			return pooled, err
		}
	}
	return pooled, db.write(ctx, func(tx *txn) error {
		stored := readSheets(tx)
		for _, s := range sheets {
			if !slices.ContainsFunc(stored, func(own Sheet) bool { return own.ID == s.ID && own.At >= s.At }) {
				s.Path = ""
				writeSheet(tx, s)
				pooled.Sheets = append(pooled.Sheets, s)
			}
		}
		return nil
	})
}

func redactJudgments(judgments []measure.Judgment) []measure.Judgment {
	judgments = slices.Clone(judgments)
	for i := range judgments {
		judgments[i].Text, judgments[i].Citation = "", ""
	}
	return judgments
}

// mergeNotes takes over what people said of a run elsewhere. The later label
// wins, and ties go by value, so that the order of merging does not matter.
func mergeNotes(tx *txn, run Run) {
	tx.exec("INSERT INTO owners VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET (user, at) = (?2, ?3) WHERE ?3 > at OR ?3 = at AND ?2 < user",
		run.ID, run.User, int64(run.ownedAt))
	for _, own := range readRuns(tx, run.ID) {
		if run.labelledAt > own.labelledAt || run.labelledAt == own.labelledAt && fmt.Sprint(run.Labels) < fmt.Sprint(own.Labels) {
			writeLabels(tx, run.ID, run.Labels, run.labelledAt)
		}
	}
	for _, j := range run.Judgments {
		writeJudgment(tx, run.ID, j)
	}
}
