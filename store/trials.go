package store

import "context"

// SetAside returns the runs that "ctxstat run" took out of an experiment since its plan had changed, the oldest first.
func (db *DB) SetAside(ctx context.Context, experiment string) (ids []string, err error) {
	err = db.read(ctx, func(tx *txn) error {
		var id string
		rows := tx.query(`
			SELECT id FROM labels JOIN ledgers USING (run) JOIN runs ON id = run
			WHERE experiment = '' AND detail ->> '$.trial.aside.experiment' = ? COLLATE NOCASE
			ORDER BY started, id`, experiment)
		for rows.next(&id) {
			ids = append(ids, id)
		}
		return nil
	})
	return ids, err
}

// Path returns the database's file.
func (db *DB) Path() string { return db.path }
