package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/store/internal/parallel"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// Ledger returns the ledger of the stored run with the given id.
func (db *DB) Ledger(ctx context.Context, id string) (*ledger.Ledger, error) {
	return db.ledger(ctx, new(decoder), id)
}

// ledger is Ledger for a caller that reads many, and so keeps a decoder.
func (db *DB) ledger(ctx context.Context, d *decoder, id string) (l *ledger.Ledger, err error) {
	err = db.read(ctx, func(tx *txn) error {
		l = d.readLedger(tx, id)
		if l == nil {
			return fmt.Errorf("run %s is not stored in %s", id, db.path)
		}
		return nil
	})
	return l, err
}

// runsPerRead is how many runs share a transaction, and so its prepared statements.
const runsPerRead = 8

// Each reads the ledgers of some runs on all cores, with only a few in memory at a time.
//
// It passes each ledger to digest, which reduces it to what the caller needs and
// must be safe for concurrent use. It passes the results to consume one by one,
// in the order of runs, and stops at the first error. A run that was removed
// meanwhile is left out.
func Each[T any](
	ctx context.Context, db *DB, runs []Summary, digest func(Summary, *ledger.Ledger) T, consume func(T) error,
) error {
	read := func(tx *txn, d *decoder, run Summary) (result T, found bool) {
		l := d.readLedger(tx, run.ID)
		if l == nil || tx.err != nil {
			return result, false
		}
		return digest(run, l), true
	}
	return eachRun(ctx, db, runs, read, consume)
}

// eachRun calls read for each run on all cores, and consume with what was found, in the order of runs.
func eachRun[T any](
	ctx context.Context, db *DB, runs []Summary, read func(*txn, *decoder, Summary) (T, bool), consume func(T) error,
) error {
	newJob := func() parallel.Job[[]Summary, []T] {
		var d decoder
		return func(group []Summary) (results []T, err error) {
			err = db.read(ctx, func(tx *txn) error {
				for _, run := range group {
					if result, found := read(tx, &d, run); found {
						results = append(results, result)
					}
				}
				return nil
			})
			return results, err
		}
	}
	consumeAll := func(results []T) error {
		for _, result := range results {
			if err := consume(result); err != nil {
				return err
			}
		}
		return nil
	}
	groups := slices.Collect(slices.Chunk(runs, runsPerRead))
	return parallel.Ordered(ctx, groups, newJob, consumeAll)
}

// readLedger puts a ledger together from its rows, which record.go describes. It
// returns nil if no run has that id. A damaged run fails the transaction.
func (d *decoder) readLedger(tx *txn, id string) *ledger.Ledger {
	l := &ledger.Ledger{Tally: transcript.Tally{ID: id}}
	var detailJSON []byte
	var activity string
	row := tx.query(`
		SELECT client, session, title, project, started, ended, detail, activity
		FROM runs JOIN ledgers ON run = id
		WHERE id = ?`, id)
	if !row.first(&l.Client, &l.Session, &l.Title, &l.Project, &l.Start, &l.End, &detailJSON, &activity) {
		return nil
	}
	check := func(err error) {
		if err != nil {
			tx.fail(fmt.Errorf("stored run %s is damaged: %w; remove it with ctxstat runs rm", id, err))
		}
	}

	// The detail lists the windows, to which the other parts refer.
	check(decodeDetail(l, detailJSON))
	client.SetTraits(&l.Tally)
	c := newReader(activity)
	codeActivity(c, l)
	check(c.in.err)

	requestsOf := map[string]*[]transcript.Request{noWindow: &l.Inherited}
	for i := range l.Windows {
		requestsOf[l.Windows[i].ID] = &l.Windows[i].Requests
	}
	var b batch
	rows := tx.query("SELECT window_id, requests FROM request_batches WHERE run = ? ORDER BY n", id)
	for rows.next(&b.window, &b.requests) {
		if requests := requestsOf[b.window]; requests != nil {
			check(d.decodeRequests(requests, b.requests))
		}
	}

	check(l.Validate())
	return l
}
