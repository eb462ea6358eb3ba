package store

import (
	"bytes"
	"context"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Change is what storing a run did.
type Change int

// The changes.
const (
	Unchanged Change = iota
	Added
	Updated
	// Skipped is for a run that a person removed, and did not ask for again.
	Skipped
)

// A File is a file as it was when it was last read.
type File struct {
	Path          string
	Size, ModTime int64
	Head          string
	Run           string // empty if it holds none
}

// An Import is a run with the files that it was read from. Either may be absent.
type Import struct {
	Record *Record
	Files  []File
	// Asked says that a person named this very run, which undoes its removal.
	Asked bool
}

// Put stores imports in one transaction. It adds and updates: a request that
// a source has lost stays stored. A new run belongs to account.
func (db *DB) Put(ctx context.Context, imports []Import, account string) ([]Change, error) {
	changes := make([]Change, len(imports))
	var d decoder
	return changes, db.write(ctx, func(tx *txn) error {
		for i, im := range imports {
			if im.Record != nil {
				changes[i] = put(tx, &d, im.Record, im.Asked)
			}
			if changes[i] == Added {
				tx.exec("INSERT OR IGNORE INTO owners VALUES (?, ?, 0)", im.Record.ledger.ID, account)
			}
			for _, f := range im.Files {
				tx.exec("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", f.Path, f.Size, f.ModTime, f.Head, measure.ReaderVersion, f.Run)
			}
		}
		return nil
	})
}

func put(tx *txn, d *decoder, r *Record, asked bool) Change {
	id, change := r.ledger.ID, Added
	if asked {
		tx.exec("DELETE FROM removed WHERE run = ?", id)
	}
	if tx.each("SELECT run FROM removed WHERE run = ?", list(id), list(&id), func() { change = Skipped }); change == Skipped {
		return change
	}
	if stored := d.ledger(tx, id); stored != nil && tx.err == nil {
		before, err := Encode(stored)
		if tx.fail(err); err != nil {
			return Unchanged
		}
		if r, err = Encode(measure.Merge(stored, r.ledger)); err != nil || r.equals(before) {
			tx.fail(err)
			return Unchanged
		}
		tx.exec("DELETE FROM request_batches WHERE run = ?", id)
		change = Updated
	}
	l := r.ledger
	earliest, delegations := l.Start, 0
	for _, request := range l.Inherited {
		if earliest == 0 || request.Time > 0 && request.Time < earliest {
			earliest = request.Time
		}
	}
	for i := range l.Windows {
		delegations += int(bit(l.Windows[i].Kind.Delegated()))
	}
	tx.exec(`INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
		(session, title, project, started, ended, earliest, delegations) = (?3, ?4, ?5, ?6, ?7, ?8, ?9)`,
		id, string(l.Client), l.Session, l.Title, l.Project, int64(l.Start), int64(l.End), int64(earliest), delegations)
	tx.exec("INSERT OR REPLACE INTO ledgers VALUES (?, ?, ?, ?)", id, r.claims, r.detail, r.activity)
	for n, b := range r.batches {
		tx.exec("INSERT INTO request_batches VALUES (?, ?, ?, ?)", id, n, b.window, b.requests)
	}
	return change
}

func (r *Record) equals(s *Record) bool {
	header := func(l *measure.Ledger) [3]string { return [...]string{l.Session, l.Title, l.Project} }
	return header(r.ledger) == header(s.ledger) && r.detail == s.detail && r.activity == s.activity &&
		bytes.Equal(r.claims, s.claims) && slices.Equal(r.batches, s.batches)
}

// Files returns the files that this version's readers have read, by path, and
// the ids of the runs that were removed.
func (db *DB) Files(ctx context.Context) (files map[string]File, removed map[string]bool, err error) {
	files, removed = map[string]File{}, map[string]bool{}
	return files, removed, db.read(ctx, func(tx *txn) error {
		var f File
		tx.each("SELECT path, size, mod_time, head, run FROM files WHERE reader >= ?", list(measure.ReaderVersion),
			list(&f.Path, &f.Size, &f.ModTime, &f.Head, &f.Run), func() { files[f.Path] = f })
		tx.each("SELECT run FROM removed", nil, list(&f.Run), func() { removed[f.Run] = true })
		return nil
	})
}

// Remove deletes runs with their labels and judgments. Imports pass over them
// from then on, unless a person names one of their files.
func (db *DB) Remove(ctx context.Context, ids []string) error {
	return db.write(ctx, func(tx *txn) error {
		tx.exec("PRAGMA secure_delete = on")
		for _, id := range ids {
			tx.exec("DELETE FROM runs WHERE id = ?", id)
			tx.exec("INSERT OR IGNORE INTO removed VALUES (?)", id)
		}
		return nil
	})
}

// after returns a time that is later than what it replaces, whatever the clocks say.
func after(now, previous transcript.Time) transcript.Time { return max(now, previous+1) }
