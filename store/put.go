package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Change is what storing a run or a sheet did.
type Change int

// The changes.
const (
	Unchanged Change = iota
	Added
	Updated
	// Skipped is for a run that a person removed, and did not ask for again.
	Skipped
)

// An Import is a run with the files that it was read from. Either may be absent:
// standard input is no file, and some files hold no run.
type Import struct {
	Record *Record
	Files  []File
	// Asked says that a person named this very run, which undoes its removal.
	Asked bool
	// User is whose run it is, if its source says so.
	User string
}

func (im Import) hasRun() bool { return im.Record != nil && im.Record.ledger != nil }

// Put stores imports in one transaction, and returns what it did with each. It
// adds and updates, but never drops: a request stays stored when a later reading
// of the run lacks it. The user of a new run is account.
func (db *DB) Put(ctx context.Context, imports []Import, account string) ([]Change, error) {
	changes := make([]Change, len(imports))
	var d decoder
	err := db.write(ctx, func(tx *txn) error {
		for i, im := range imports {
			if im.hasRun() {
				id := im.Record.ledger.ID
				if im.Asked {
					tx.exec("DELETE FROM removed WHERE run = ?", id)
				}
				changes[i] = putRun(tx, &d, im.Record, nil)
				if changes[i] == Added {
					tx.exec("INSERT OR IGNORE INTO owners VALUES (?, ?, 0)", id, cmp.Or(im.User, account))
				}
			}
			if changes[i] == Skipped {
				continue
			}
			for _, f := range im.Files {
				former := formerRun(tx, f)
				writeFile(tx, f)
				if former != "" {
					retire(tx, former, f.Run)
				}
			}
		}
		return nil
	})
	return changes, err
}

// putRun adds a run with some judgments, or merges it with the stored run of the same id.
// A finding that has a judgment stays, whether that is stored or among those that come with the run.
func putRun(tx *txn, d *decoder, r *Record, judgments []judgment.Judgment) Change {
	id := r.ledger.ID
	if wasRemoved(tx, id) {
		return Skipped
	}
	stored := d.readLedger(tx, id)
	if stored == nil || tx.err != nil {
		writeRun(tx, r)
		writeJudgments(tx, id, judgments)
		return Added
	}

	before, err := Encode(stored)
	if err != nil {
		tx.fail(err)
		return Unchanged
	}
	var here Summary
	readJudgments(tx, withPrefix(id), map[string]*Summary{id: &here})
	// Either copy may be redacted, and then the other knows its real keys.
	keys := ledger.PublicKeys(stored, here.Judgments).Reversed()
	maps.Copy(keys, ledger.PublicKeys(r.ledger, judgments).Reversed())
	for _, j := range here.Judgments {
		if key := keys.Of(j.Key); key != j.Key {
			tx.exec("UPDATE OR REPLACE judgments SET key = ? WHERE run = ? AND key = ?", key, id, j.Key)
		}
	}
	writeJudgments(tx, id, keys.Judgments(judgments))

	ours, theirs := keys.Ledger(stored), keys.Ledger(r.ledger)
	all := keys.Judgments(slices.Concat(judgments, here.Judgments))
	merged, err := Encode(ledger.Merge(ours, theirs).WithJudged(ours.Findings, all).WithJudged(theirs.Findings, all))
	if err != nil {
		tx.fail(err)
		return Unchanged
	}
	if merged.equals(before) {
		return Unchanged
	}
	tx.exec("DELETE FROM request_batches WHERE run = ?", id)
	writeRun(tx, merged)
	return Updated
}

func writeJudgments(tx *txn, id string, judgments []judgment.Judgment) {
	for _, j := range judgments {
		writeJudgment(tx, id, j)
	}
}

// writeRun writes the rows of a run that has no request batches stored.
func writeRun(tx *txn, r *Record) {
	l := r.ledger
	// To replace the row in runs would delete the run's labels and judgments with it.
	tx.exec(`
		INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET
			session = excluded.session, title = excluded.title, project = excluded.project,
			started = excluded.started, ended = excluded.ended, earliest = excluded.earliest,
			delegations = excluded.delegations`,
		l.ID, string(l.Client), l.Session, l.Title, l.Project,
		int64(l.Start), int64(l.End), int64(earliestTime(l)), countDelegations(l))
	tx.exec("INSERT OR REPLACE INTO ledgers VALUES (?, ?, ?, ?)", l.ID, r.claims, r.detail, r.activity)
	for n, b := range r.batches {
		tx.exec("INSERT INTO request_batches VALUES (?, ?, ?, ?)", l.ID, n, b.window, b.requests)
	}
}

// earliestTime returns the start of a run, or the time of an earlier request that it inherited.
func earliestTime(l *ledger.Ledger) transcript.Time {
	earliest := l.Start
	for _, request := range l.Inherited {
		isEarlier := request.Time > 0 && request.Time < earliest
		if earliest == 0 || isEarlier {
			earliest = request.Time
		}
	}
	return earliest
}

func countDelegations(l *ledger.Ledger) int {
	count := 0
	for i := range l.Windows {
		if l.Windows[i].Kind.Delegated() {
			count++
		}
	}
	return count
}

// Remove deletes runs with their labels and judgments, and all but their ids. Imports
// pass over them from then on, unless a person names one of their files.
func (db *DB) Remove(ctx context.Context, ids []string) error {
	err := db.write(ctx, func(tx *txn) error {
		tx.exec("PRAGMA secure_delete = on")
		for _, id := range ids {
			tx.exec("DELETE FROM runs WHERE id = ?", id)
			tx.exec("INSERT OR IGNORE INTO removed VALUES (?)", id)
		}
		// Paths name projects, also those of the files beside a transcript that hold no run.
		tx.exec("DELETE FROM files WHERE run IN (SELECT run FROM removed) OR run = '' AND head != ?", SourceHead)
		return nil
	})
	if err != nil {
		return err
	}
	// Earlier states of a run linger in free pages and in the log, until the file is written afresh.
	err = db.whenUnlocked(ctx, func() error {
		_, err := db.sql.ExecContext(ctx, "VACUUM; PRAGMA wal_checkpoint(truncate)")
		return err
	})
	if err != nil {
		return fmt.Errorf("the runs are removed, but the file may still hold traces of them: %w", db.explain(err))
	}
	return nil
}

// ForgetRemoval lets imports store some runs again.
func (db *DB) ForgetRemoval(ctx context.Context, ids []string) error {
	return db.write(ctx, func(tx *txn) error {
		for _, id := range ids {
			tx.exec("DELETE FROM removed WHERE run = ?", id)
		}
		return nil
	})
}

func wasRemoved(tx *txn, id string) bool {
	var removed bool
	tx.query("SELECT count(*) > 0 FROM removed WHERE run = ?", id).first(&removed)
	return removed
}
