package store

import (
	"context"
	"testing"

	"github.com/ctxstat/ctxstat/measure/ledger"
)

// countRequests adds up the requests of all runs through the cache, and counts the ledgers that it had to read.
func countRequests(t *testing.T, db *DB, key string) (requests, read int) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // which must not undo the keeping
	runs, err := db.Runs(ctx, "")
	check(t, err)
	keyOf := func(Summary) (string, string) { return "slot", key }
	derive := func(_ Summary, l *ledger.Ledger) *int {
		read++ // the runs are few, so one worker has them all
		return new(len(l.Windows[0].Requests))
	}
	add := func(n *int) error {
		requests += *n
		return nil
	}
	check(t, EachDerived(ctx, db, runs, keyOf, derive, add))
	return requests, read
}

func TestADerivedValueIsKeptUntilItsRunOrKeyChanges(t *testing.T) {
	db := newDB(t)
	expect := func(key string, wantRequests, wantRead int) {
		t.Helper()
		if requests, read := countRequests(t, db, key); requests != wantRequests || read != wantRead {
			t.Errorf("%d requests from %d ledgers, want %d from %d", requests, read, wantRequests, wantRead)
		}
	}
	mustPut(t, db, smallLedger("aa", 1, 2), Added)
	mustPut(t, db, smallLedger("bb", 3), Added)
	expect("old", 3, 2)
	mustPut(t, db, smallLedger("bb", 3, 4), Updated)
	expect("old", 4, 1)
	expect("old", 4, 0)
	expect("new", 4, 2)

	check(t, db.Close())
	db, err := Open(t.Context(), db.path)
	check(t, err)
	defer db.Close()
	expect("new", 4, 0)
}

func TestKeepingEndsAtTheFirstLock(t *testing.T) {
	db := newDB(t)
	mustPut(t, db, smallLedger("aa", 1), Added)
	row := derivedRow{run: "aa", slot: "slot", key: "key", encoded: []byte{2}}
	check(t, db.sql.QueryRowContext(t.Context(), "SELECT "+ledgerState+" FROM ledgers").Scan(&row.state))
	keep := func(k *keeper) {
		k.add(t.Context(), row)
		k.flush(t.Context())
		db.awaitKeeping()
	}
	isKept := func() bool {
		return db.sql.QueryRowContext(t.Context(), "SELECT run FROM derived").Scan(new(string)) == nil
	}

	lock, err := db.sql.BeginTx(t.Context(), nil)
	check(t, err)
	locked := &keeper{db: db}
	keep(locked)
	check(t, lock.Rollback())
	keep(locked)
	if isKept() {
		t.Error("a keeper tried again after it had waited in vain")
	}
	keep(&keeper{db: db})
	if !isKept() {
		t.Error("the next keeper kept nothing")
	}
}
