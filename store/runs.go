package store

import (
	"context"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Summary is what a list shows of a stored run, and all that people entered about
// it. Its requests are in its ledger, which takes longer to read.
type Summary struct {
	ID, Title, Project, User string
	Client                   transcript.Client
	Session                  string // the client's own id for it
	Start, End               transcript.Time
	// Earliest is Start, or the time of an earlier request that the run inherited.
	Earliest    transcript.Time
	Delegations int
	Labels      []experiment.Label
	Judgments   []judgment.Judgment

	// When a person last set the user and the labels, or 0 if no one has. Of two
	// databases that are merged, the one with the later time wins.
	userSetAt, labelsSetAt transcript.Time
}

// Runs returns the runs whose ids begin with prefix, the latest first.
func (db *DB) Runs(ctx context.Context, prefix string) (runs []Summary, err error) {
	err = db.read(ctx, func(tx *txn) error {
		runs = readRuns(tx, prefix)
		return nil
	})
	return runs, err
}

// An idRange is the run ids from low up to, but not including, high.
type idRange struct{ low, high string }

// withPrefix returns the range of the ids that begin with prefix. Ids are
// hexadecimal, so those that begin with "3f" lie between "3f" and "3fg".
func withPrefix(prefix string) idRange { return idRange{low: prefix, high: prefix + "g"} }

func readRuns(tx *txn, prefix string) []Summary {
	ids := withPrefix(prefix)
	var runs []Summary
	var r Summary
	rows := tx.query(`
		SELECT id, title, project, client, session, started, ended, earliest, delegations,
			coalesce(user, ''), coalesce(at, 0)
		FROM runs LEFT JOIN owners ON run = id
		WHERE id >= ? AND id < ?
		ORDER BY started DESC, id`, ids.low, ids.high)
	for rows.next(&r.ID, &r.Title, &r.Project, &r.Client, &r.Session, &r.Start, &r.End, &r.Earliest, &r.Delegations,
		&r.User, &r.userSetAt) {
		runs = append(runs, r)
	}

	byID := make(map[string]*Summary, len(runs))
	for i := range runs {
		byID[runs[i].ID] = &runs[i]
	}
	readLabels(tx, ids, byID)
	readJudgments(tx, ids, byID)
	return runs
}

// stampAfter returns the time to store with a change that replaces one made at
// previous. It is the later of the two even if a teammate's clock runs ahead of ours.
func stampAfter(previous, now transcript.Time) transcript.Time { return max(now, previous+1) }

// RunsWithRole returns the ids of the runs that have a window of a role, in any letter case.
func (db *DB) RunsWithRole(ctx context.Context, role string) (ids map[string]bool, err error) {
	ids = map[string]bool{}
	err = db.read(ctx, func(tx *txn) error {
		var id string
		rows := tx.query("SELECT run FROM windows WHERE role = ? COLLATE NOCASE", role)
		for rows.next(&id) {
			ids[id] = true
		}
		return nil
	})
	return ids, err
}

// Checkouts returns the user, folder and repository of each stored run.
func (db *DB) Checkouts(ctx context.Context) (checkouts []spend.Checkout, err error) {
	err = db.read(ctx, func(tx *txn) error {
		var c spend.Checkout
		rows := tx.query(`
			SELECT coalesce(user, ''), project, coalesce(detail ->> 'repository', '')
			FROM runs JOIN ledgers ON ledgers.run = id LEFT JOIN owners ON owners.run = id`)
		for rows.next(&c.User, &c.Folder, &c.Repository) {
			checkouts = append(checkouts, c)
		}
		return nil
	})
	return checkouts, err
}
