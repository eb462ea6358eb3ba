package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Labelling is a change to the labels and the user of a run. A nil field stays
// as it is, so the zero Labelling changes nothing.
type Labelling struct {
	Experiment, Task, Arm, User *string
	NeverAccepted               *bool
	Score                       *measure.Amount // an unknown one takes the score away
	// Turns confines the change to those turns. They get one label, in place of all that overlap them.
	Turns *measure.Turns
	// Clear first removes the labels that the change applies to.
	Clear bool
}

// Label changes the labels of stored runs.
func (db *DB) Label(ctx context.Context, ids []string, change Labelling, now transcript.Time) error {
	return db.LabelEach(ctx, ids, slices.Repeat([]Labelling{change}, len(ids)), now)
}

// LabelEach is Label with a change of its own for each id. It makes all of them or none.
func (db *DB) LabelEach(ctx context.Context, ids []string, changes []Labelling, now transcript.Time) error {
	return db.write(ctx, func(tx *txn) error {
		for i, id := range ids {
			change := changes[i]
			for _, run := range readRuns(tx, id) {
				if change.setsUser(run) {
					at := stampAfter(run.userSetAt, now)
					tx.exec("INSERT OR REPLACE INTO owners VALUES (?, ?, ?)", id, *change.User, int64(at))
				}
				labels := change.apply(run.Labels)
				if !slices.Equal(labels, run.Labels) {
					writeLabels(tx, id, labels, stampAfter(run.labelsSetAt, now))
				}
			}
		}
		return nil
	})
}

// setsUser reports whether the change has a user to store. Naming the account that
// imported the run counts too: in a merge, a user whom a person named wins over an account.
func (c Labelling) setsUser(run Summary) bool {
	if c.User == nil {
		return false
	}
	return *c.User != run.User || run.userSetAt == 0
}

// apply returns a run's labels after the change, in order of turn.
func (c Labelling) apply(old []experiment.Label) []experiment.Label {
	var result, toChange []experiment.Label
	for _, label := range old {
		switch {
		case c.Turns != nil && !c.Turns.Overlaps(label.Turns):
			result = append(result, label)
		case !c.Clear:
			toChange = append(toChange, label)
		}
	}
	if toChange == nil {
		toChange = []experiment.Label{{}}
	}
	if c.Turns != nil {
		toChange = toChange[:1] // the turns' one label starts from the first that it replaces
	}

	for _, label := range toChange {
		setIfGiven(&label.Experiment, c.Experiment)
		setIfGiven(&label.Task, c.Task)
		setIfGiven(&label.Arm, c.Arm)
		setIfGiven(&label.NeverAccepted, c.NeverAccepted)
		setIfGiven(&label.GivenScore, c.Score)
		if c.Clear && isBlank(label) {
			continue // cleared, with nothing in its place
		}
		setIfGiven(&label.Turns, c.Turns)
		if !isBlank(label) {
			result = append(result, label)
		}
	}
	slices.SortFunc(result, func(a, b experiment.Label) int { return cmp.Compare(a.Turns.First, b.Turns.First) })
	return result
}

func setIfGiven[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func isBlank(label experiment.Label) bool { return label == experiment.Label{} }

// writeLabels replaces the labels of a run. In place of none it stores a blank one,
// which records when they were cleared, so that an older export does not bring them back.
func writeLabels(tx *txn, id string, labels []experiment.Label, at transcript.Time) {
	tx.exec("DELETE FROM labels WHERE run = ?", id)
	if labels == nil {
		labels = []experiment.Label{{}}
	}
	for _, l := range labels {
		tx.exec("INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
			id, l.Turns.First, l.Turns.Last, l.Experiment, l.Task, l.Arm, l.NeverAccepted, int64(at), toColumn(l.GivenScore))
	}
}

// readLabels gives the runs in a range of ids their labels.
func readLabels(tx *txn, ids idRange, byID map[string]*Summary) {
	var (
		id    string
		l     experiment.Label
		at    transcript.Time
		score sql.NullFloat64
	)
	rows := tx.query(`
		SELECT run, first_turn, last_turn, experiment, task, arm, never_accepted, at, score
		FROM labels
		WHERE run >= ? AND run < ?
		ORDER BY run, first_turn`, ids.low, ids.high)
	for rows.next(&id, &l.Turns.First, &l.Turns.Last, &l.Experiment, &l.Task, &l.Arm, &l.NeverAccepted, &at, &score) {
		l.GivenScore = fromColumn(score)
		run := byID[id]
		if run == nil {
			continue
		}
		run.labelsSetAt = at
		if !isBlank(l) {
			run.Labels = append(run.Labels, l)
		}
	}
}

// mergeLabels takes over the user and the labels that a run has in another database,
// where they were set later than ours. In a tie, what sorts first wins, so that the
// order of merging does not matter.
func mergeLabels(tx *txn, theirs Summary) {
	tx.exec(`
		INSERT INTO owners VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET user = excluded.user, at = excluded.at
		WHERE excluded.at > at OR (excluded.at = at AND excluded.user < user)`,
		theirs.ID, theirs.User, int64(theirs.userSetAt))
	for _, ours := range readRuns(tx, theirs.ID) {
		if labelsWin(theirs, ours) {
			writeLabels(tx, theirs.ID, theirs.Labels, theirs.labelsSetAt)
		}
	}
}

// labelsWin reports whether the labels of one copy of a run replace those of another.
func labelsWin(theirs, ours Summary) bool {
	if theirs.labelsSetAt != ours.labelsSetAt {
		return theirs.labelsSetAt > ours.labelsSetAt
	}
	return fmt.Sprint(theirs.Labels) < fmt.Sprint(ours.Labels)
}
