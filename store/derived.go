package store

import (
	"context"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/store/internal/flat"
)

// The table derived is a cache, and no part of the format: it is made when it is
// first needed, is in no export, and can be dropped at any time. A row goes with
// its run's ledger, also when a version that knows nothing of it replaces that.
const createDerived = `
	CREATE TABLE IF NOT EXISTS derived (
		run   TEXT NOT NULL REFERENCES ledgers ON DELETE CASCADE,
		slot  TEXT NOT NULL,
		key   TEXT NOT NULL,
		value BLOB NOT NULL,
		PRIMARY KEY (run, slot)
	) STRICT`

// A derivedRow is a row of that table.
type derivedRow struct {
	run, slot, key string
	state          string // of the ledger
	encoded        []byte // the value, if it is new and is to be kept
}

// A derivation is what was derived from one run.
type derivation[T any] struct {
	derivedRow
	value *T
}

// EachDerived is [Each] for a value that is worth keeping. keyOf gives a run's slot,
// which holds one value, and a key that differs whenever the value could, for any
// reason but a change to the ledger. That includes a change to the program. An empty slot keeps nothing.
//
// Keeping is a favour to the next call. Where the database cannot be written, or is busy, it is left out.
func EachDerived[T any](
	ctx context.Context, db *DB, runs []Summary,
	keyOf func(Summary) (slot, key string), derive func(Summary, *ledger.Ledger) *T, consume func(*T) error,
) error {
	db.awaitKeeping()
	var hasTable bool
	err := db.read(ctx, func(tx *txn) error {
		tx.query("SELECT count(*) > 0 FROM sqlite_schema WHERE name = 'derived'").first(&hasTable)
		return nil
	})
	if err != nil {
		return err
	}
	read := func(tx *txn, d *decoder, run Summary) (result derivation[T], found bool) {
		result.run = run.ID
		result.slot, result.key = keyOf(run)
		if !hasTable || !result.recall(tx) {
			result.derive(tx, d, run, derive)
		}
		return result, result.value != nil
	}
	fresh := keeper{db: db}
	err = eachRun(ctx, db, runs, read, func(result derivation[T]) error {
		if err := consume(result.value); err != nil {
			return err
		}
		fresh.add(ctx, result.derivedRow)
		return nil
	})
	fresh.flush(ctx)
	return err
}

// recall reads the value from the cache, and reports whether it was there.
func (d *derivation[T]) recall(tx *txn) bool {
	var encoded []byte
	row := tx.query("SELECT value FROM derived WHERE run = ? AND slot = ? AND key = ?", d.run, d.slot, d.key)
	value := new(T)
	if row.first(&encoded) && flat.Read(encoded, value) == nil {
		d.value = value
	}
	return d.value != nil
}

func (d *derivation[T]) derive(tx *txn, decoder *decoder, run Summary, derive func(Summary, *ledger.Ledger) *T) {
	l := decoder.readLedger(tx, run.ID)
	if l == nil || tx.err != nil {
		return
	}
	d.value = derive(run, l)
	if d.slot != "" {
		d.encoded = flat.Append(nil, d.value)
		tx.query("SELECT "+ledgerState+" FROM ledgers WHERE run = ?", run.ID).first(&d.state)
	}
}

// ledgerState tells whether another process has stored a run again since it was read.
const ledgerState = "rowid || ' ' || length(claims) || ' ' || substr(detail, 1, 40)"
