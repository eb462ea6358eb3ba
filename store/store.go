// Package store keeps the ledgers of runs in one SQLite file, together with what
// people enter about them: users, labels, judgments, and sheets of results.
//
// To store a run, [Encode] its ledger and pass the record to [DB.Put]. To read
// runs, list them with [DB.Runs], then fetch one ledger with [DB.Ledger] or many
// with [Each]. [DB.Export] and [DB.Merge] pool the databases of a team.
//
// A ledger holds counts, and nothing that depends on a price list or a rule: package
// measure works out costs and verdicts from it. The dollars that are stored are a client's
// own figures, those in sheets, and a cache. That cache, the table derived, saves the next
// review from pricing every run again. It is renewed when prices or the program change,
// and can be dropped at any time.
//
// Every change is made in a transaction, so a crash, a full disk or another
// process leaves the file whole. docs/database.md describes the tables.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/ctxstat/ctxstat/transcript/textfile"
)

const (
	// idleConnections is enough for every worker of Each to keep its connection between reads.
	idleConnections = 32

	// cachedPages is the size of a connection's cache. Most pages are read only once,
	// and to get fresh memory for one takes longer than to read it.
	cachedPages = 32
)

// A DB is an open database. It is safe for concurrent use.
type DB struct {
	sql     *sql.DB
	path    string
	address string // the URL by which it was opened
	// origin is a random id that the database got when it was created. It keeps the ids of
	// the judgments that are entered here apart from those of any other database.
	origin string
	// isExport says that the file is an export to which nothing has been added. Reading leaves it as it is.
	isExport bool
	readOnly bool
	// keeping is held while a keeper writes in the background. Other writes, and Close, wait for it.
	keeping sync.Mutex
}

// Open opens a database, and creates or migrates it as needed. A file that is
// not ctxstat's, or is from a newer version, is refused and left untouched.
func Open(ctx context.Context, path string) (*DB, error) {
	if err := createPrivate(path); err != nil {
		return nil, textfile.Explain(path, err)
	}
	return OpenExisting(ctx, path)
}

// createPrivate makes an empty file that only its owner can read, unless the path
// exists. A file that SQLite created would be readable by everyone.
func createPrivate(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// OpenExisting is Open for a file that must exist. If it does not, the error is fs.ErrNotExist.
func OpenExisting(ctx context.Context, path string) (*DB, error) {
	if err := checkHeader(path); err != nil {
		return nil, err
	}
	db, err := connect(path, readWrite)
	if err != nil {
		return nil, err
	}
	err = db.whenUnlocked(ctx, func() error { return db.setUp(ctx) })
	if CannotWrite(err) {
		db.Close()
		if readable, readErr := openToRead(ctx, path); readErr == nil {
			return readable.inTodaysFormat(ctx)
		}
	}
	if err != nil {
		return nil, errors.Join(db.explain(err), db.Close())
	}
	return db, nil
}

// CannotWrite reports whether an error says that a database is read-only, or that its disk is full.
func CannotWrite(err error) bool {
	switch codeOf(err) {
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_FULL, codes.SQLITE_IOERR:
		return true
	}
	return errors.Is(err, ErrReadOnly)
}

// ErrReadOnly is why a change fails, if the database was known not to take any.
var ErrReadOnly = errors.New("it cannot be written, since it is read-only or its disk is full; " +
	"make room, or copy it and name the copy with --db")

// openToRead opens a database without changing it, and so without migrating it.
func openToRead(ctx context.Context, path string) (*DB, error) {
	// Even to read, SQLite makes files beside a database that has a write-ahead log.
	// While that log is not there, the database is whole by itself and needs none.
	if info, err := os.Stat(path + "-wal"); err != nil || info.Size() == 0 {
		return connectToRead(ctx, path, unchanging)
	}
	db, err := connectToRead(ctx, path, readOnly)
	if CannotWrite(err) {
		return connectToRead(ctx, path, withoutRoom)
	}
	return db, err
}

func connectToRead(ctx context.Context, path string, mode accessMode) (*DB, error) {
	db, err := connect(path, mode)
	if err != nil {
		return nil, err
	}
	db.readOnly = true
	if err := db.readMeta(ctx); err != nil {
		return nil, errors.Join(db.explain(err), db.Close())
	}
	return db, nil
}

// ReadOnly reports whether the database was found to lie where it cannot be written.
func (db *DB) ReadOnly() bool { return db.readOnly }

// Close closes the database.
func (db *DB) Close() error {
	db.awaitKeeping()
	return db.sql.Close()
}

// An accessMode is some parameters of SQLite's file URLs.
type accessMode string

const (
	readWrite accessMode = "mode=rw"
	readOnly  accessMode = "mode=ro"
	// withoutRoom keeps the index of the write-ahead log in memory, instead of a file.
	withoutRoom accessMode = "mode=ro&readonly_shm=1"
	// unchanging takes no locks, and does not look at the write-ahead log.
	unchanging accessMode = "mode=ro&immutable=1"
	// inMemory has no file. The connections that give the same path share it.
	inMemory accessMode = "vfs=memdb"
)

// connect returns a database that is neither checked nor set up.
func connect(path string, mode accessMode) (*DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, textfile.Explain(path, err)
	}
	settings := url.Values{
		// A writer takes the lock as it begins. Halfway through, it could not wait for it.
		"_txlock": {"immediate"},
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", lockTry.Milliseconds()),
			"foreign_keys(1)",
			"synchronous(normal)",
			"page_size(16384)",
			fmt.Sprintf("cache_size(%d)", cachedPages),
			// An import then settles each batch while it reads the next, and not all of them as it ends.
			"wal_autocheckpoint(100)",
		},
	}
	// In a URL, any ?, # or % in the path is escaped, and so stays part of it.
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: string(mode) + "&" + settings.Encode(),
	}
	connections, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	connections.SetMaxIdleConns(idleConnections)
	return &DB{sql: connections, path: path, address: address.String()}, nil
}

// setUp brings the file to the current format, turns on the write-ahead log, and reads the origin.
func (db *DB) setUp(ctx context.Context) error {
	var version int
	if err := db.sql.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	// Migrate first. With the write-ahead log on, a new file's application id would
	// go to the log, and checkHeader would not find it in the file itself.
	if version != formatVersion() {
		if err := db.write(ctx, db.migrate); err != nil {
			return err
		}
	}
	if err := db.readMeta(ctx); err != nil || db.isExport {
		return err
	}
	_, err := db.sql.ExecContext(ctx, "PRAGMA journal_mode = wal")
	return err
}

func (db *DB) readMeta(ctx context.Context) error {
	// An export whose write-ahead log is on has since been used as a database, by an older version.
	row := db.sql.QueryRowContext(ctx, `
		SELECT value, EXISTS (SELECT 1 FROM meta, pragma_journal_mode WHERE name = 'export' AND journal_mode != 'wal')
		FROM meta WHERE name = 'origin'`)
	return row.Scan(&db.origin, &db.isExport)
}

// codeOf returns the primary result code of an error from SQLite, and SQLITE_OK for any other error.
func codeOf(err error) int {
	const primaryBits = 0xff // the higher bits of a code only add detail
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & primaryBits
	}
	return codes.SQLITE_OK
}

// explain adds the file's name and a remedy to an error from SQLite. Other errors stay as they are.
func (db *DB) explain(err error) error {
	var remedy string
	switch codeOf(err) {
	case codes.SQLITE_OK:
		return err
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		remedy = "the disk may be full. What was stored before is safe; make room and run the command again"
	case codes.SQLITE_READONLY:
		remedy = "it can only be read where it lies; copy it, and name the copy with --db"
	case codes.SQLITE_BUSY:
		remedy = "another program keeps it locked; try again when that has ended"
	default:
		remedy = "check the file, or name another with --db"
	}
	if strings.HasPrefix(err.Error(), db.path) {
		return err // explained already
	}
	return fmt.Errorf("%s: %w; %s", db.path, err, remedy)
}
