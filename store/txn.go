package store

import (
	"context"
	"database/sql"
)

// A txn is a transaction that remembers its first error, after which it does nothing.
type txn struct {
	ctx        context.Context
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

func (db *DB) write(ctx context.Context, change func(*txn) error) error {
	return db.transact(ctx, nil, change)
}

// read runs queries that see one state of the database.
func (db *DB) read(ctx context.Context, query func(*txn) error) error {
	return db.transact(ctx, &sql.TxOptions{ReadOnly: true}, query)
}

func (db *DB) transact(ctx context.Context, options *sql.TxOptions, work func(*txn) error) error {
	tx, err := db.sql.BeginTx(ctx, options)
	if err != nil {
		return db.explain(err)
	}
	t := &txn{ctx: ctx, tx: tx, statements: map[string]*sql.Stmt{}}
	if t.fail(work(t)); t.err == nil {
		return db.explain(tx.Commit())
	}
	_ = tx.Rollback() // SQLite may have rolled back already; the first error is the cause
	return db.explain(t.err)
}

func (t *txn) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *txn) prepare(query string) *sql.Stmt {
	if t.err == nil && t.statements[query] == nil {
		t.statements[query], t.err = t.tx.PrepareContext(t.ctx, query) // closed with the transaction
	}
	return t.statements[query]
}

// Statements are short, so they run without the context, which would cost a
// goroutine each. Cancelling it still ends the transaction.

func (t *txn) exec(query string, args ...any) {
	if statement := t.prepare(query); t.err == nil {
		_, t.err = statement.Exec(args...) //nolint:noctx // see above
	}
}

func (t *txn) row(query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(t.ctx, query, args...)
}

// each runs a query, scans each row into columns, and calls visit.
func (t *txn) each(query string, args, columns []any, visit func()) {
	statement := t.prepare(query)
	if t.err != nil {
		return
	}
	rows, err := statement.Query(args...) //nolint:noctx // see above
	if t.fail(err); err != nil {
		return
	}
	defer rows.Close()
	for t.err == nil && rows.Next() {
		if t.fail(rows.Scan(columns...)); t.err == nil {
			visit()
		}
	}
	t.fail(rows.Err())
}

// list is shorthand for the arguments and columns of each.
func list(values ...any) []any { return values }
