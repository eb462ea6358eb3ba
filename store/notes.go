package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Labelling is a change to the labels of a run. A nil field stays as it is.
type Labelling struct {
	Experiment, Task, Arm, User *string
	NeverAccepted               *bool
	// Turns labels only those turns, in place of any label that overlaps them.
	Turns *measure.Turns
	// Clear first removes the labels there are.
	Clear bool
}

// Label changes the labels of stored runs.
func (db *DB) Label(ctx context.Context, ids []string, change Labelling, now transcript.Time) error {
	return db.write(ctx, func(tx *txn) error {
		for _, id := range ids {
			for _, run := range readRuns(tx, id) {
				if change.User != nil && (*change.User != run.User || run.ownedAt == 0) {
					tx.exec("INSERT OR REPLACE INTO owners VALUES (?, ?, ?)", id, *change.User, int64(after(now, run.ownedAt)))
				}
				if labels := change.apply(run.Labels); !slices.Equal(labels, run.Labels) {
					writeLabels(tx, id, labels, after(now, run.labelledAt))
				}
			}
		}
		return nil
	})
}

func (c Labelling) apply(old []experiment.Label) []experiment.Label {
	var labels, kept []experiment.Label
	for _, l := range old {
		switch {
		case c.Turns != nil && !c.Turns.Overlaps(l.Turns):
			kept = append(kept, l)
		case !c.Clear:
			labels = append(labels, l)
		}
	}
	if labels == nil {
		labels = []experiment.Label{{}}
	}
	if c.Turns != nil {
		labels = labels[:1]
	}
	for _, l := range labels {
		set(&l.Experiment, c.Experiment)
		set(&l.Task, c.Task)
		set(&l.Arm, c.Arm)
		set(&l.NeverAccepted, c.NeverAccepted)
		if !c.Clear || l != (experiment.Label{}) {
			set(&l.Turns, c.Turns)
		}
		if l != (experiment.Label{}) {
			kept = append(kept, l)
		}
	}
	slices.SortFunc(kept, func(a, b experiment.Label) int { return cmp.Compare(a.Turns.First, b.Turns.First) })
	return kept
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func writeLabels(tx *txn, id string, labels []experiment.Label, at transcript.Time) {
	tx.exec("DELETE FROM labels WHERE run = ?", id)
	if labels == nil {
		labels = []experiment.Label{{}}
	}
	for _, l := range labels {
		tx.exec("INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			id, l.Turns.First, l.Turns.Last, l.Experiment, l.Task, l.Arm, l.NeverAccepted, int64(at))
	}
}

// Judge records a person's judgments of a stored run. They overrule those that
// were merged in from other databases before.
func (db *DB) Judge(ctx context.Context, id string, judgments []measure.Judgment, judge string, now transcript.Time) error {
	return db.write(ctx, func(tx *txn) error {
		for _, j := range judgments {
			var latest transcript.Time
			tx.each("SELECT coalesce(max(at), 0), count(*) FILTER (WHERE origin != ?) > 0 FROM judgments WHERE run = ? AND subject = ? AND key = ?",
				list(db.origin, id, string(j.Subject), j.Key), list(&latest, &j.Overrules), func() {})
			j.Origin, j.Judge, j.At = db.origin, judge, after(now, latest)
			writeJudgment(tx, id, j)
		}
		return nil
	})
}

// writeJudgment keeps the later of a database's judgments of one thing, and the
// unredacted of two copies.
func writeJudgment(tx *txn, id string, j measure.Judgment) {
	tx.exec(`INSERT INTO judgments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
		(status, text, citation, judge, at, overrules) = (?5, iif(?6 = '', text, ?6), iif(?6 = '', citation, ?7), ?10, ?11, ?12) WHERE ?11 >= at`,
		id, string(j.Subject), j.Key, j.Origin, string(j.Status), j.Text, j.Citation, j.Added, j.Turn, j.Judge, int64(j.At), j.Overrules)
}
