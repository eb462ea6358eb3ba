package store

import (
	"context"
	"crypto/rand"
	"errors"
)

// InMemory returns a stand-in for the database at a path, which cannot be written. It holds what
// is stored, unless stored is nil, and what fill adds to that. After fill it is read-only, so
// that nothing which a person enters can seem to be kept.
func InMemory(ctx context.Context, path string, stored *DB, fill func(*DB) error) (*DB, error) {
	db, err := connect(rand.Text(), inMemory)
	if err != nil {
		return nil, err
	}
	db.path = path
	err = db.sql.PingContext(ctx) // it lasts for as long as a connection is open
	if err == nil && stored != nil {
		_, err = stored.sql.ExecContext(ctx, "VACUUM INTO ?", db.address)
	}
	if err == nil {
		err = db.setUp(ctx)
	}
	if err == nil {
		err = fill(db)
	}
	if err != nil {
		return nil, errors.Join(db.explain(err), db.Close())
	}
	db.readOnly = true
	return db, nil
}
