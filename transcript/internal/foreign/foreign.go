// Package foreign reads another program's SQLite database, without changing it
// and without making its owner wait.
package foreign

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// A DB is one unchanging view of a database.
type DB struct {
	tx  *sql.Tx
	err error
}

// View calls read with a view of a database. It returns the first error of any query.
func View(path string, read func(*DB)) error {
	path, err := filepath.EvalSymlinks(path) // its write-ahead log lies beside the file itself
	if err != nil {
		return err
	}
	// A write-ahead log holds the newest rows, and its readers hold up no writer. Without
	// one the file is all there is, and "immutable" keeps SQLite from locking it or making one.
	mode := "immutable=1"
	if _, err := os.Stat(path + "-wal"); err == nil {
		mode = "mode=ro&_pragma=busy_timeout(2000)"
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: mode}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer pool.Close()
	db := new(DB)
	db.tx, db.err = pool.BeginTx(context.Background(), nil)
	if db.err == nil {
		read(db)
		db.err = errors.Join(db.err, db.tx.Rollback())
	}
	if db.err != nil {
		return fmt.Errorf("%s: %w", path, db.err)
	}
	return nil
}

// Each runs a query, and calls visit after it has read each row into some variables.
// It does nothing once a query has failed.
func (db *DB) Each(query, argument string, into []any, visit func()) {
	if db.err != nil {
		return
	}
	var arguments []any
	if strings.Contains(query, "?") {
		arguments = []any{argument}
	}
	rows, err := db.tx.QueryContext(context.Background(), query, arguments...)
	if err != nil {
		db.err = err
		return
	}
	defer rows.Close()
	for db.err == nil && rows.Next() {
		db.err = rows.Scan(into...)
		if db.err == nil {
			visit()
		}
	}
	db.err = errors.Join(db.err, rows.Err())
}

// Has reports whether the database has a table.
func (db *DB) Has(table string) (found bool) {
	db.Each("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?", table, []any{&found}, func() {})
	return found
}
