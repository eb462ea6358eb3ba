package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// Export writes a new database at path that holds some runs, with their labels and
// judgments, and some sheets. It replaces an earlier export, but no other file.
// A redactor, unless it is empty, takes out their names and text.
func (db *DB) Export(ctx context.Context, path string, runs []Summary, sheets []Sheet, redactor ledger.Redactor) error {
	if err := checkReplaceable(ctx, path); err != nil {
		return err
	}
	sheets, err := db.sheetsToExport(ctx, sheets)
	if err != nil {
		return err
	}

	// The export is written beside path and then renamed, so that it appears whole or not at all.
	dir, err := os.MkdirTemp(filepath.Dir(path), ".ctxstat-export-")
	if err != nil {
		return textfile.Explain(filepath.Dir(path), err)
	}
	defer os.RemoveAll(dir)
	draft, err := Open(ctx, filepath.Join(dir, "export"))
	if err != nil {
		return err
	}
	_, err = draft.copyFrom(ctx, db, runs, sheets, redactor)
	if err == nil {
		err = draft.markAsExport(ctx)
	}
	if err := errors.Join(draft.explain(err), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.path, path)
}

// Redactor returns the database's own, which is in no export. Since it is kept, a project has
// the same code every month. A database that cannot keep one gives a new one each time.
func (db *DB) Redactor(ctx context.Context) (ledger.Redactor, error) {
	secret := rand.Text()
	if !db.isExport {
		err := db.write(ctx, func(tx *txn) error {
			tx.exec("INSERT OR IGNORE INTO meta VALUES ('secret', ?)", secret)
			return nil
		})
		if err != nil && !CannotWrite(err) {
			return "", err
		}
	}
	err := db.read(ctx, func(tx *txn) error {
		tx.query("SELECT value FROM meta WHERE name = 'secret'").first(&secret)
		return nil
	})
	return ledger.Redactor(secret), err
}

// sheetsToExport returns the chosen sheets with all their copies. It adds the
// removed sheets, so that whoever merges the export removes them too.
func (db *DB) sheetsToExport(ctx context.Context, chosen []Sheet) (sheets []Sheet, err error) {
	err = db.read(ctx, func(tx *txn) error {
		for _, s := range readSheets(tx) {
			if s.removed() || slices.ContainsFunc(chosen, s.SameRows) {
				sheets = append(sheets, s)
			}
		}
		return nil
	})
	return sheets, err
}

// markAsExport notes that the database is an export, and turns off its write-ahead
// log. That makes it a single file, which can be read where it cannot be written.
func (db *DB) markAsExport(ctx context.Context) error {
	db.sql.SetMaxIdleConns(1) // the log cannot be turned off while another connection is open
	_, err := db.sql.ExecContext(ctx, "INSERT INTO meta VALUES ('export', ''); PRAGMA journal_mode = delete")
	return err
}

// checkReplaceable returns an error if an export to path would destroy anything but an earlier export.
func checkReplaceable(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return nil // there is nothing to lose, and writing will say if the path is bad
	}
	refusal := fmt.Errorf("%s exists and is not an earlier export; name another file", path)
	if checkHeader(path) != nil {
		return refusal
	}
	old, err := connect(path, readOnly)
	if err != nil {
		return err
	}
	defer old.Close()
	if old.readMeta(ctx) != nil || !old.isExport {
		return refusal
	}
	return nil
}
