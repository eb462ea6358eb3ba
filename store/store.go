// Package store keeps ledgers, and what people say about them, in one SQLite
// file. It holds no dollars or verdicts, and no formulas.
//
// Every change is one transaction, so a crash, a full disk or another process
// leaves the file whole.
package store

import (
	"bytes"
	"context"
	"database/sql"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// migrations are applied in order of name. Their number is the format version.
// A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

const (
	applicationID = 0x63747873 // "ctxs"
	// lockWait is how long a writer waits for others. Each holds the lock for one batch.
	lockWait = 2 * time.Minute
)

// A DB is an open database. It is safe for concurrent use.
type DB struct {
	sql    *sql.DB
	path   string
	origin string // tells this database's judgments from those merged in
}

// Open opens a database, and creates or migrates it as needed. A file that is
// not ctxstat's, or is from a newer version, is refused and left untouched.
func Open(ctx context.Context, path string) (*DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, textfile.Explain(path, err)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, textfile.Explain(path, err)
	}
	return OpenExisting(ctx, path)
}

// OpenExisting is Open for a file that must exist. If it does not, the error is fs.ErrNotExist.
func OpenExisting(ctx context.Context, path string) (*DB, error) {
	if err := checkHeader(path); err != nil {
		return nil, err
	}
	db, err := connect(path, "rw")
	if err != nil {
		return nil, err
	}
	// Switching to the write-ahead log does not wait for a lock by itself.
	for deadline := time.Now().Add(lockWait); ; time.Sleep(10 * time.Millisecond) {
		if err = db.prepare(ctx); codeOf(err) != codes.SQLITE_BUSY || time.Now().After(deadline) {
			break
		}
	}
	if err != nil {
		return nil, errors.Join(db.explain(err), db.Close())
	}
	return db, nil
}

func connect(path, mode string) (*DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, textfile.Explain(path, err)
	}
	// As a URL, so that ?, # and % in the path stay part of it.
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: url.Values{
		"mode": {mode}, "_txlock": {"immediate"},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), "foreign_keys(1)", "synchronous(normal)", "page_size(16384)"},
	}.Encode()}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	pool.SetMaxIdleConns(32)
	return &DB{sql: pool, path: path}, nil
}

// Close closes the database.
func (db *DB) Close() error { return db.sql.Close() }

func formatVersion() int {
	entries, _ := migrations.ReadDir("migrations") // embedded
	return len(entries)
}

const sqliteMagic = "SQLite format 3\x00"

func readHeader(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, textfile.Explain(path, err)
	}
	defer file.Close()
	const headerSize = 100
	header, err := io.ReadAll(io.LimitReader(file, headerSize))
	if err != nil {
		return nil, textfile.Explain(path, err)
	}
	return header, nil
}

// IsDatabase reports whether a regular file is an SQLite database.
func IsDatabase(path string) bool {
	header, _ := readHeader(path)
	return bytes.HasPrefix(header, []byte(sqliteMagic))
}

// checkHeader looks at the file before SQLite does, since merely opening a
// database can write to it.
func checkHeader(path string) error {
	const versionAt, applicationAt = 60, 68
	header, err := readHeader(path)
	switch {
	case err != nil || len(header) == 0:
		return err
	case len(header) < applicationAt+4 || !bytes.HasPrefix(header, []byte(sqliteMagic)) || binary.BigEndian.Uint32(header[applicationAt:]) != applicationID:
		return fmt.Errorf("%s is not a ctxstat database, and was left as it is; name another file", path)
	}
	return checkVersion(path, int(binary.BigEndian.Uint32(header[versionAt:])))
}

func checkVersion(path string, version int) error {
	if version > formatVersion() {
		return fmt.Errorf("%s is in format %d, from a newer ctxstat than this one (format %d), and was left as it is; upgrade ctxstat",
			path, version, formatVersion())
	}
	return nil
}

func (db *DB) prepare(ctx context.Context) error {
	var version int
	if err := db.sql.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version != formatVersion() {
		// Before the write-ahead log is on, so that the header itself says whose file this is.
		if err := db.write(ctx, db.migrate); err != nil {
			return err
		}
	}
	if _, err := db.sql.ExecContext(ctx, "PRAGMA journal_mode = wal"); err != nil && codeOf(err) != codes.SQLITE_READONLY {
		return err
	}
	return db.sql.QueryRowContext(ctx, "SELECT value FROM meta WHERE name = 'origin'").Scan(&db.origin)
}

func (db *DB) migrate(tx *txn) error {
	var version int
	if err := tx.row("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if err := checkVersion(db.path, version); err != nil {
		return err
	}
	entries, _ := migrations.ReadDir("migrations")
	for _, entry := range entries[max(version, 0):] {
		script, _ := migrations.ReadFile("migrations/" + entry.Name())
		tx.exec(string(script))
	}
	tx.exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, len(entries)))
	return nil
}

func codeOf(err error) int {
	if failure := (*sqlite.Error)(nil); errors.As(err, &failure) {
		return failure.Code() & 0xff
	}
	return 0
}

// explain names the file and the remedy for SQLite's own errors.
func (db *DB) explain(err error) error {
	remedy := "check the file, or name another with --db"
	switch codeOf(err) {
	case 0:
		return err
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		remedy = "the disk may be full. What was stored before is safe; make room and run the command again"
	case codes.SQLITE_BUSY:
		remedy = "another program keeps it locked; try again when that has ended"
	}
	if strings.HasPrefix(err.Error(), db.path) {
		return err
	}
	return fmt.Errorf("%s: %w; %s", db.path, err, remedy)
}
