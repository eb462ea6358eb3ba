package store

import (
	"context"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/transcript"
)

// Judge records a person's judgments of a stored run. They overrule those that
// were merged in from other databases before.
func (db *DB) Judge(
	ctx context.Context, id string, judgments []measure.Judgment, judge string, now transcript.Time,
) error {
	return db.write(ctx, func(tx *txn) error {
		for _, j := range judgments {
			var latest transcript.Time
			var fromElsewhere int
			row := tx.query(`
				SELECT coalesce(max(at), 0), count(*) FILTER (WHERE origin != ?)
				FROM judgments
				WHERE run = ? AND subject = ? AND key = ?`, db.origin, id, string(j.Subject), j.Key)
			row.first(&latest, &fromElsewhere)

			j.Origin = db.origin
			j.Judge = judge
			j.At = stampAfter(latest, now)
			j.Overrules = fromElsewhere > 0
			writeJudgment(tx, id, j)
		}
		return nil
	})
}

// writeJudgment stores a judgment, unless a later one of the same thing is stored
// from the same origin. One without text, as from a redacted export, leaves the
// stored text and citation in place.
func writeJudgment(tx *txn, id string, j measure.Judgment) {
	tx.exec(`
		INSERT INTO judgments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET
			status    = excluded.status,
			text      = iif(excluded.text = '', text, excluded.text),
			citation  = iif(excluded.text = '', citation, excluded.citation),
			judge     = excluded.judge,
			at        = excluded.at,
			overrules = excluded.overrules
		WHERE excluded.at >= at`,
		id, string(j.Subject), j.Key, j.Origin, string(j.Status), j.Text, j.Citation,
		j.Added, j.Turn, j.Judge, int64(j.At), j.Overrules)
}

// readJudgments gives the runs in a range of ids their judgments.
func readJudgments(tx *txn, ids idRange, byID map[string]*Run) {
	var id string
	var j measure.Judgment
	rows := tx.query(`
		SELECT run, subject, key, origin, status, text, citation, added, turn, judge, at, overrules
		FROM judgments
		WHERE run >= ? AND run < ?`, ids.low, ids.high)
	for rows.next(&id, &j.Subject, &j.Key, &j.Origin, &j.Status, &j.Text, &j.Citation,
		&j.Added, &j.Turn, &j.Judge, &j.At, &j.Overrules) {
		if run := byID[id]; run != nil {
			run.Judgments = append(run.Judgments, j)
		}
	}
}
