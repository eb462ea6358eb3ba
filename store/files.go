package store

import (
	"context"

	"github.com/ctxstat/ctxstat/measure/ledger"
)

// A File is a file as it was when it was last read. While its size and time stay
// the same, an import need not open it again.
type File struct {
	Path    string
	Size    int64  // in bytes
	ModTime int64  // in nanoseconds since 1970
	Head    string // package load's note of what the first records say
	Run     string // the id of the run that it holds, or empty if it holds none
}

// Files returns what an import needs to tell which files to read: the files that
// were read before, by path, and the ids of the runs that were removed. It leaves
// out the files that an older [ledger.ReaderVersion] read, so that they are read again.
func (db *DB) Files(ctx context.Context) (files map[string]File, removed map[string]bool, err error) {
	files = map[string]File{}
	removed = map[string]bool{}
	err = db.read(ctx, func(tx *txn) error {
		var f File
		rows := tx.query("SELECT path, size, mod_time, head, run FROM files WHERE reader >= ?", ledger.ReaderVersion)
		for rows.next(&f.Path, &f.Size, &f.ModTime, &f.Head, &f.Run) {
			files[f.Path] = f
		}

		var id string
		rows = tx.query("SELECT run FROM removed")
		for rows.next(&id) {
			removed[id] = true
		}
		return nil
	})
	return files, removed, err
}

func writeFile(tx *txn, f File) {
	tx.exec("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)",
		f.Path, f.Size, f.ModTime, f.Head, ledger.ReaderVersion, f.Run)
}

// formerRun returns the other run that a file was taken to hold when it had the same content, or "".
func formerRun(tx *txn, f File) (id string) {
	tx.query("SELECT run FROM files WHERE path = ? AND size = ? AND mod_time = ? AND run != ?",
		f.Path, f.Size, f.ModTime, f.Run).first(&id)
	return id
}

// retire deletes a run that was none after all, such as a teammate's session that a later import
// finds to be part of its lead's run. That run, the heir, gets its judgments; heir is "" if there is none.
// A run is kept while it has a file, or if deleting it would lose anything that a person entered.
func retire(tx *txn, id, heir string) {
	var needed bool
	tx.query(`
		SELECT EXISTS (SELECT 1 FROM files WHERE run = ?1)
			OR EXISTS (SELECT 1 FROM labels WHERE run = ?1)
			OR ?2 = '' AND EXISTS (SELECT 1 FROM judgments WHERE run = ?1)`, id, heir).first(&needed)
	if needed {
		return
	}
	tx.exec("UPDATE OR IGNORE judgments SET run = ? WHERE run = ? AND subject IN ('finding', 'defect')", heir, id)
	tx.exec("DELETE FROM runs WHERE id = ?", id)
}

// SourceHead is the Head of a File that holds no one run, and whose content was stored all the same.
const SourceHead = "source"

// Sources returns the paths of the files from which anything was stored.
func (db *DB) Sources(ctx context.Context) (paths []string, err error) {
	err = db.read(ctx, func(tx *txn) error {
		var path string
		rows := tx.query(`
			SELECT path FROM files WHERE run != '' OR head = ?
			UNION SELECT path FROM sheets WHERE path != ''`, SourceHead)
		for rows.next(&path) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}
