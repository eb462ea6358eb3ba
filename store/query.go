package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/store/internal/parallel"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Run is a stored run without its ledger, and with all that people said of it.
type Run struct {
	ID, Title, Project, User string
	Client                   transcript.Client
	Start, End               transcript.Time
	// Earliest is Start, or the time of an earlier request that it inherited.
	Earliest    transcript.Time
	Delegations int
	Labels      []experiment.Label
	Judgments   []measure.Judgment

	ownedAt, labelledAt transcript.Time
}

// Runs returns the runs whose ids begin with prefix, the latest first.
func (db *DB) Runs(ctx context.Context, prefix string) (runs []Run, err error) {
	err = db.read(ctx, func(tx *txn) error {
		runs = readRuns(tx, prefix)
		return nil
	})
	return runs, err
}

func readRuns(tx *txn, prefix string) []Run {
	var runs []Run
	var r Run
	index, ids := map[string]int{}, list(prefix, prefix+"g") // ids are hexadecimal
	tx.each(`SELECT id, title, project, coalesce(user, ''), client, started, ended, earliest, delegations, coalesce(at, 0)
		FROM runs LEFT JOIN owners ON run = id WHERE id >= ? AND id < ? ORDER BY started DESC, id`, ids,
		list(&r.ID, &r.Title, &r.Project, &r.User, &r.Client, &r.Start, &r.End, &r.Earliest, &r.Delegations, &r.ownedAt), func() {
			index[r.ID], runs = len(runs), append(runs, r)
		})
	var id string
	var l experiment.Label
	var at transcript.Time
	tx.each(`SELECT run, first_turn, last_turn, experiment, task, arm, never_accepted, at FROM labels WHERE run >= ? AND run < ? ORDER BY 1, 2`, ids,
		list(&id, &l.Turns.First, &l.Turns.Last, &l.Experiment, &l.Task, &l.Arm, &l.NeverAccepted, &at), func() {
			if i, ok := index[id]; ok {
				// An empty label only records when the labels were cleared.
				if runs[i].labelledAt = at; l != (experiment.Label{}) {
					runs[i].Labels = append(runs[i].Labels, l)
				}
			}
		})
	var j measure.Judgment
	tx.each(`SELECT run, subject, key, origin, status, text, citation, added, turn, judge, at, overrules FROM judgments WHERE run >= ? AND run < ?`, ids,
		list(&id, &j.Subject, &j.Key, &j.Origin, &j.Status, &j.Text, &j.Citation, &j.Added, &j.Turn, &j.Judge, &j.At, &j.Overrules), func() {
			if i, ok := index[id]; ok {
				runs[i].Judgments = append(runs[i].Judgments, j)
			}
		})
	return runs
}

// Ledger returns a stored run's ledger.
func (db *DB) Ledger(ctx context.Context, id string) (*measure.Ledger, error) {
	return db.ledger(ctx, new(decoder), id)
}

func (db *DB) ledger(ctx context.Context, d *decoder, id string) (l *measure.Ledger, err error) {
	err = db.read(ctx, func(tx *txn) error {
		if l = d.ledger(tx, id); l == nil {
			return fmt.Errorf("run %s is not stored in %s", id, db.path)
		}
		return nil
	})
	return l, err
}

// runsPerRead is how many runs share a transaction, and so its prepared statements.
const runsPerRead = 8

// Each reads the ledgers of some runs on all cores. It hands each to digest,
// which runs concurrently, and the results to consume in the order of runs.
// Only a few ledgers are in memory at a time. A run that was removed meanwhile is left out.
func Each[T any](ctx context.Context, db *DB, runs []Run, digest func(Run, *measure.Ledger) T, consume func(T) error) error {
	return parallel.Ordered(ctx, slices.Collect(slices.Chunk(runs, runsPerRead)), func() func([]Run) ([]T, error) {
		var d decoder
		return func(runs []Run) (results []T, err error) {
			err = db.read(ctx, func(tx *txn) error {
				for _, run := range runs {
					if l := d.ledger(tx, run.ID); l != nil && tx.err == nil {
						results = append(results, digest(run, l))
					}
				}
				return nil
			})
			return results, err
		}
	}, func(results []T) error {
		for _, result := range results {
			if err := consume(result); err != nil {
				return err
			}
		}
		return nil
	})
}

// Owners finds out which run pays for each request that several hold.
func (db *DB) Owners(ctx context.Context) (owners spend.Owners, err error) {
	err = db.read(ctx, func(tx *txn) (err error) {
		owners, err = spend.FindOwners(func(visit func(string, transcript.Time, []spend.Claim)) error {
			var id string
			var end transcript.Time
			var packed []byte
			var claims []spend.Claim
			tx.each("SELECT run, ended, claims FROM ledgers JOIN runs ON id = run", nil, list(&id, &end, &packed), func() {
				claims = decodeClaims(claims[:0], packed)
				visit(id, end, claims)
			})
			return tx.err
		})
		return err
	})
	return owners, err
}
