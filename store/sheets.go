package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Sheet is the rows that one imported file has of one experiment.
//
// Sheets with the same rows are copies of each other, and count once. They arise
// when teammates import the same file and then pool their databases. A sheet that
// corrects an earlier one counts in its place, whichever file or database either came from.
//
// A sheet that was removed stays stored without rows, so that an older export
// does not bring them back.
type Sheet struct {
	ID, Name string
	Path     string          // absolute; empty if it came from another database
	At       transcript.Time // when it last changed
	Trials   []experiment.Trial
}

func (s Sheet) removed() bool { return s.Trials == nil }

// SameSource reports whether two sheets came from one file on this machine, for one experiment.
func (s Sheet) SameSource(other Sheet) bool {
	return s.Path != "" && s.Path == other.Path && strings.EqualFold(s.Trials[0].Experiment, other.Trials[0].Experiment)
}

// SameRows reports whether two sheets have the same labels and figures, in any order.
func (s Sheet) SameRows(other Sheet) bool {
	return len(s.Trials) == len(other.Trials) && maps.Equal(s.countRows(), other.countRows())
}

// Corrects reports whether a sheet is a later version of another. Of two that changed at once, the longer is.
func (s Sheet) Corrects(other Sheet) bool {
	order := cmp.Or(cmp.Compare(s.At, other.At), cmp.Compare(len(s.Trials), len(other.Trials)), cmp.Compare(s.ID, other.ID))
	return order > 0 && !s.SameRows(other) && experiment.Corrects(s.Trials, other.Trials)
}

// A rowContent is what a row says, wherever it stands in its file.
type rowContent struct {
	label    experiment.Label
	measures experiment.Measures
}

func (s Sheet) countRows() map[rowContent]int {
	counts := map[rowContent]int{}
	for _, t := range s.Trials {
		counts[rowContent{label: t.Label, measures: t.Measures}]++
	}
	return counts
}

// Sheets returns the stored sheets that count. Of several copies it returns
// one, and prefers one that was imported here.
func (db *DB) Sheets(ctx context.Context) (sheets []Sheet, err error) {
	err = db.read(ctx, func(tx *txn) error {
		stored := readSheets(tx)
		for _, s := range stored {
			if s.removed() || slices.ContainsFunc(stored, func(other Sheet) bool { return other.Corrects(s) }) {
				continue
			}
			earlierCopy := slices.IndexFunc(sheets, s.SameRows)
			switch {
			case earlierCopy < 0:
				sheets = append(sheets, s)
			case s.Path != "":
				sheets[earlierCopy] = s
			}
		}
		return nil
	})
	return sheets, err
}

// PutSheet stores the rows that the file at an absolute path has of one experiment,
// in place of those that it had before. There must be at least one row.
//
// If the new rows correct the old ones, by having a task and arm in common with
// them, the copies of the old sheet are removed too.
func (db *DB) PutSheet(
	ctx context.Context, path string, trials []experiment.Trial, now transcript.Time,
) (change Change, err error) {
	if len(trials) == 0 {
		return Unchanged, fmt.Errorf("%s has no rows to store", path)
	}
	sheet := Sheet{
		Name:   filepath.Base(path),
		Path:   path,
		Trials: trials,
	}
	err = db.write(ctx, func(tx *txn) error {
		stored := readSheets(tx)
		// The id is random, since one that was made from the path would give that away in an export.
		old := Sheet{ID: transcript.Digest(rand.Text())}
		latest := transcript.Time(0)
		for _, s := range stored {
			latest = max(latest, s.At)
			if s.SameSource(sheet) {
				old = s
			}
		}
		sheet.ID = old.ID
		sheet.At = stampAfter(latest, now)
		switch {
		case old.SameRows(sheet):
			change = Unchanged
			// Rows that merely moved are stored again, for their line numbers.
			if slices.EqualFunc(old.Trials, trials, samePlace) {
				return nil
			}
		case len(old.Trials) > 0:
			change = Updated
			if experiment.Overlap(old.Trials, trials) {
				removeCopies(tx, old, now)
			}
		case slices.ContainsFunc(stored, sheet.SameRows):
			change = Unchanged // one more copy adds no rows
		case slices.ContainsFunc(stored, sheet.Corrects):
			change = Updated
		default:
			change = Added
		}
		writeSheet(tx, sheet)
		return nil
	})
	return change, err
}

func samePlace(a, b experiment.Trial) bool { return a.Line == b.Line && a.Label == b.Label }

// RemoveSheet deletes the rows of a sheet, and of its copies.
func (db *DB) RemoveSheet(ctx context.Context, sheet Sheet, now transcript.Time) error {
	return db.write(ctx, func(tx *txn) error {
		removeCopies(tx, sheet, now)
		return nil
	})
}

// removeCopies removes every stored sheet that has the same rows as the given one, or that it corrects.
func removeCopies(tx *txn, sheet Sheet, now transcript.Time) {
	for _, s := range readSheets(tx) {
		if s.SameRows(sheet) || sheet.Corrects(s) {
			writeSheet(tx, Sheet{ID: s.ID, At: stampAfter(s.At, now)})
		}
	}
}

// readSheets returns all stored sheets, with the copies and the removed ones.
func readSheets(tx *txn) []Sheet {
	var sheets []Sheet
	var s Sheet
	rows := tx.query("SELECT id, name, path, at FROM sheets ORDER BY name, id")
	for rows.next(&s.ID, &s.Name, &s.Path, &s.At) {
		sheets = append(sheets, s)
	}
	for i := range sheets {
		sheets[i].Trials = readTrials(tx, sheets[i])
	}
	return sheets
}

func readTrials(tx *txn, s Sheet) []experiment.Trial {
	var trials []experiment.Trial
	t := experiment.Trial{Sheet: s.Name}
	var elapsed, tokens, cost, accepted, rejected, defects, score sql.NullFloat64
	rows := tx.query(`
		SELECT line, experiment, task, arm, never_accepted, elapsed_s, tokens, cost_usd, accepted, rejected, defects, score
		FROM sheet_rows
		WHERE sheet = ?
		ORDER BY line`, s.ID)
	for rows.next(&t.Line, &t.Experiment, &t.Task, &t.Arm, &t.NeverAccepted,
		&elapsed, &tokens, &cost, &accepted, &rejected, &defects, &score) {
		t.Elapsed = fromColumn(elapsed)
		t.Tokens = fromColumn(tokens)
		t.Cost = fromColumn(cost)
		t.Accepted = fromColumn(accepted)
		t.Rejected = fromColumn(rejected)
		t.Defects = fromColumn(defects)
		t.Score = fromColumn(score)
		trials = append(trials, t)
	}
	return trials
}

// writeSheet stores a sheet in place of any with its id.
func writeSheet(tx *txn, s Sheet) {
	tx.exec("DELETE FROM sheets WHERE id = ?", s.ID) // its rows go with it
	tx.exec("INSERT INTO sheets VALUES (?, ?, ?, ?)", s.ID, s.Name, s.Path, int64(s.At))
	for _, t := range s.Trials {
		tx.exec("INSERT INTO sheet_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			s.ID, t.Line, t.Experiment, t.Task, t.Arm, t.NeverAccepted,
			toColumn(t.Elapsed), toColumn(t.Tokens), toColumn(t.Cost),
			toColumn(t.Accepted), toColumn(t.Rejected), toColumn(t.Defects), toColumn(t.Score))
	}
}

// toColumn returns a figure as it is stored: NULL if it is unknown.
func toColumn(a measure.Amount) sql.NullFloat64 {
	return sql.NullFloat64{Float64: a.Value, Valid: a.Known()}
}

// fromColumn is the reverse of toColumn. Every figure in a sheet was entered by a person.
func fromColumn(column sql.NullFloat64) measure.Amount {
	if !column.Valid {
		return measure.Amount{}
	}
	return measure.Amount{Value: column.Float64, Basis: measure.Entered}
}
