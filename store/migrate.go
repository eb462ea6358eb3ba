package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
)

// migrations are the scripts that build the tables, in order of name. A database
// is in format n when the first n have run, and keeps n as its user_version. A
// script that was released is never edited.
//
// A new field of a ledger needs no migration: see record.go.
//
//go:embed migrations/*.sql
var migrations embed.FS

func migrationFiles() []fs.DirEntry {
	files, _ := migrations.ReadDir("migrations") // an embedded folder can always be read
	return files
}

// formatVersion returns the format that this version of ctxstat writes.
func formatVersion() int { return len(migrationFiles()) }

// checkVersion refuses a format that is newer than formatVersion.
func checkVersion(path string, version int) error {
	if version <= formatVersion() {
		return nil
	}
	return fmt.Errorf("%s is in format %d, from a newer ctxstat than this one (format %d), "+
		"and was left as it is; upgrade ctxstat", path, version, formatVersion())
}

// migrate runs the scripts that the database has not had yet.
func (db *DB) migrate(tx *txn) error {
	// Another process may have migrated the file while this one waited for the lock.
	var version int
	tx.query("PRAGMA user_version").first(&version)
	if err := checkVersion(db.path, version); err != nil {
		return err
	}
	for _, file := range migrationFiles()[max(version, 0):] {
		script, err := migrations.ReadFile("migrations/" + file.Name())
		if err != nil {
			return err
		}
		tx.exec(string(script))
	}
	tx.exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, formatVersion()))
	return nil
}

// inTodaysFormat returns a database that cannot be written as it is or, if its format is older, a migrated copy in memory.
func (db *DB) inTodaysFormat(ctx context.Context) (*DB, error) {
	var version int
	if err := db.sql.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err == nil && version == formatVersion() {
		return db, nil
	}
	defer db.Close()
	return InMemory(ctx, db.path, db, func(*DB) error { return nil })
}
