package store

import "context"

// keptAtOnce is how many bytes of new values are collected for one transaction.
// It is small, because the program cannot end until the last of them is written.
const keptAtOnce = 512 << 10

// A keeper writes new rows of the table derived, while its caller goes on.
type keeper struct {
	db    *DB
	rows  []derivedRow
	bytes int // of their values
	// failed ends the keeping, since each further try could wait for the same lock. db.keeping guards it.
	failed bool
}

// add collects a row, if it has a new value.
func (k *keeper) add(ctx context.Context, row derivedRow) {
	if row.encoded == nil {
		return
	}
	k.rows = append(k.rows, row)
	k.bytes += len(row.encoded)
	if k.bytes > keptAtOnce {
		k.flush(ctx)
	}
}

// flush starts to write the collected rows, once those before them are written.
func (k *keeper) flush(ctx context.Context) {
	rows := k.rows
	k.rows = nil
	k.bytes = 0
	if len(rows) == 0 || k.db.isExport || k.db.readOnly {
		return
	}
	k.db.keeping.Lock()
	go func() {
		defer k.db.keeping.Unlock()
		if k.failed {
			return
		}
		err := k.write(context.WithoutCancel(ctx), rows) // the caller may be done with ctx
		k.failed = err != nil
	}()
}

// write tries for the lock only once. It leaves out a row whose run was stored again since it was read.
func (k *keeper) write(ctx context.Context, rows []derivedRow) error {
	const insert = `
		INSERT OR REPLACE INTO derived
		SELECT run, ?, ?, ? FROM ledgers WHERE run = ? AND ` + ledgerState + " = ?"
	begun, err := k.db.sql.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	return k.db.transact(ctx, begun, func(tx *txn) error {
		tx.exec(createDerived)
		for _, row := range rows {
			tx.exec(insert, row.slot, row.key, row.encoded, row.run, row.state)
		}
		return nil
	})
}

// awaitKeeping returns once all that keepers have flushed is written.
func (db *DB) awaitKeeping() {
	db.keeping.Lock()
	defer db.keeping.Unlock()
}
