package store

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/transcript"
)

// Teammates judge findings in their own databases and pool them later, so time alone cannot say
// which of two judgments stands. Instead each judgment is a row that names the rows it overrules:
// those of the same finding that its database held when it was made. If two people judge without
// seeing each other, neither row names the other, and the two are in conflict.
//
// The names are kept in the column origin, as in "9f2c….K3QX7A>1a2b3c4d,5e6f7a8b". First comes the
// database's id, then a random part (since a database can be copied), then seenMark and the marks
// of the overruled rows. A row without seenMark is from an older version, which kept one row for
// each database. If its column overrules is set, it overrules all that are earlier.
const seenMark = ">"

// markOf returns the short name by which a later judgment refers to one.
func markOf(j judgment.Judgment) string {
	return transcript.Digest(j.Origin, strconv.FormatInt(int64(j.At), 10))[:8]
}

// seenBy returns the marks of the judgments that one overrules, and false if it is from an older version.
func seenBy(j judgment.Judgment) (marks []string, named bool) {
	_, list, named := strings.Cut(j.Origin, seenMark)
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }), named
}

// Judge records a person's judgments of a stored run. They overrule those that are stored now.
func (db *DB) Judge(
	ctx context.Context, id string, judgments []judgment.Judgment, judge string, now transcript.Time,
) error {
	return db.write(ctx, func(tx *txn) error {
		for _, j := range judgments {
			var earlier judgment.Judgment
			var latest transcript.Time
			var seen []string
			rows := tx.query("SELECT origin, at FROM judgments WHERE run = ? AND subject = ? AND key = ?",
				id, string(j.Subject), j.Key)
			for rows.next(&earlier.Origin, &earlier.At) {
				seen = append(seen, markOf(earlier))
				latest = max(latest, earlier.At)
			}

			j.Origin = db.origin + "." + rand.Text()[:8] + seenMark + strings.Join(seen, ",")
			j.Judge = judge
			j.At = stampAfter(latest, now)
			writeJudgment(tx, id, j)
		}
		return nil
	})
}

// withdrawOverruled sets each of a run's judgments that another overrules to Unjudged.
func withdrawOverruled(judgments []judgment.Judgment) {
	type thing struct {
		subject   judgment.Subject
		key, mark string
	}
	overruled := map[thing]bool{}
	for i, j := range judgments {
		marks, named := seenBy(j)
		judgments[i].Overrules = j.Overrules && !named
		for _, mark := range marks {
			overruled[thing{j.Subject, j.Key, mark}] = true
		}
	}
	for i, j := range judgments {
		if len(overruled) > 0 && overruled[thing{j.Subject, j.Key, markOf(j)}] {
			judgments[i].Status = judgment.Unjudged
		}
	}
}

// writeJudgment stores a judgment, unless a later one of the same thing is stored
// from the same origin. One without text, as from a redacted export, leaves the
// stored text and citation in place.
func writeJudgment(tx *txn, id string, j judgment.Judgment) {
	marks, _ := seenBy(j) // an older version knows of these only by the column overrules
	tx.exec(`
		INSERT INTO judgments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET
			status    = iif(excluded.at = at, status, excluded.status),
			text      = iif(excluded.text = '', text, excluded.text),
			citation  = iif(excluded.text = '', citation, excluded.citation),
			judge     = excluded.judge,
			at        = excluded.at,
			overrules = excluded.overrules
		WHERE excluded.at >= at`,
		id, string(j.Subject), j.Key, j.Origin, string(j.Status), j.Text, j.Citation,
		j.Added, j.Turn, j.Judge, int64(j.At), j.Overrules || len(marks) > 0)
}

// readJudgments gives the runs in a range of ids their judgments.
func readJudgments(tx *txn, ids idRange, byID map[string]*Summary) {
	var id string
	var j judgment.Judgment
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
	for _, run := range byID {
		withdrawOverruled(run.Judgments)
	}
}
