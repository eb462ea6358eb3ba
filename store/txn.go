package store

import (
	"context"
	"database/sql"
	"fmt"
)

// A txn is a transaction that remembers its first error. From then on its
// statements do nothing and its queries have no rows, so the code that uses it
// need not check each one. In the end it is rolled back, and returns that error.
//
// Statements are short, so they run without the context, which would cost a
// goroutine each. Cancelling the context still ends the transaction.
type txn struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt // by their text; closed with the transaction
	err      error
}

// write makes all of a change, or none of it. Cancelling ctx ends a wait for the lock, but not a change that has begun.
func (db *DB) write(ctx context.Context, change func(*txn) error) error {
	if db.readOnly {
		return fmt.Errorf("%s: %w", db.path, ErrReadOnly)
	}
	db.awaitKeeping()
	lasting := context.WithoutCancel(ctx)
	var tx *sql.Tx
	err := db.whenUnlocked(ctx, func() (err error) {
		tx, err = db.sql.BeginTx(lasting, nil)
		return err
	})
	if err != nil {
		return db.explain(err)
	}
	return db.transact(lasting, tx, func(t *txn) error {
		if db.isExport { // it is now someone's database, which no later export may replace
			t.exec("DELETE FROM meta WHERE name = 'export'")
		}
		return change(t)
	})
}

// read runs queries that all see the same state of the database.
func (db *DB) read(ctx context.Context, queries func(*txn) error) error {
	tx, err := db.sql.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return db.explain(err)
	}
	return db.transact(ctx, tx, queries)
}

func (db *DB) transact(ctx context.Context, tx *sql.Tx, work func(*txn) error) error {
	t := &txn{ctx: ctx, tx: tx, prepared: map[string]*sql.Stmt{}}
	t.fail(work(t))
	if t.err != nil {
		_ = tx.Rollback() // SQLite may have rolled back already; the first error is the cause
		return db.explain(t.err)
	}
	return db.explain(tx.Commit())
}

// fail records an error, unless there was one before. A nil error changes nothing.
func (t *txn) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// prepare compiles a statement the first time that the transaction uses it.
func (t *txn) prepare(text string) *sql.Stmt {
	if t.err == nil && t.prepared[text] == nil {
		t.prepared[text], t.err = t.tx.PrepareContext(t.ctx, text)
	}
	return t.prepared[text]
}

// exec runs a statement that has no result.
func (t *txn) exec(text string, args ...any) {
	statement := t.prepare(text)
	if t.err == nil {
		_, t.err = statement.Exec(args...) //nolint:noctx // see txn
	}
}

// query runs a statement that has a result. The caller either takes the first
// row, or reads them all:
//
//	rows := tx.query("SELECT id FROM runs WHERE client = ?", client)
//	for rows.next(&id) {
//		ids = append(ids, id)
//	}
func (t *txn) query(text string, args ...any) cursor {
	result := cursor{tx: t}
	statement := t.prepare(text)
	if t.err == nil {
		result.rows, t.err = statement.Query(args...) //nolint:noctx,rowserrcheck // see txn, and cursor.close
	}
	return result
}

// A cursor steps through the rows of a query. Its errors go to the transaction.
type cursor struct {
	tx   *txn
	rows *sql.Rows // nil if the query did not run
}

// next scans the next row into columns. If there is none, or the transaction has
// failed, it closes the cursor and returns false.
func (c cursor) next(columns ...any) bool {
	if c.tx.err == nil && c.rows.Next() {
		c.tx.fail(c.rows.Scan(columns...))
		if c.tx.err == nil {
			return true
		}
	}
	c.close()
	return false
}

// first scans the first row into columns, reports whether there was one, and closes the cursor.
func (c cursor) first(columns ...any) bool {
	defer c.close()
	return c.next(columns...)
}

func (c cursor) close() {
	if c.rows != nil {
		c.tx.fail(c.rows.Err())
		c.rows.Close()
	}
}
