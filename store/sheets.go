package store

import (
	"context"
	"database/sql"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Sheet is the rows that an imported file has of one experiment. One without
// rows was removed, and stays so that an older export does not bring them back.
type Sheet struct {
	ID, Name string
	Path     string          // absolute; empty if it came from another database
	At       transcript.Time // when it last changed
	Trials   []experiment.Trial
}

// SameRows reports whether two sheets have the same labels and figures, in any order.
func (s Sheet) SameRows(other Sheet) bool {
	type row struct {
		experiment.Label
		experiment.Measures
	}
	count := func(trials []experiment.Trial) map[row]int {
		rows := map[row]int{}
		for _, t := range trials {
			rows[row{t.Label, t.Measures}]++
		}
		return rows
	}
	return len(s.Trials) == len(other.Trials) && maps.Equal(count(s.Trials), count(other.Trials))
}

// Sheets returns the stored sheets that have rows. Of several with the same rows,
// as when teammates import one file and then pool, it returns one: ours, if there is one.
func (db *DB) Sheets(ctx context.Context) (sheets []Sheet, err error) {
	err = db.read(ctx, func(tx *txn) error {
		for _, s := range readSheets(tx) {
			if i := slices.IndexFunc(sheets, s.SameRows); i < 0 && s.Trials != nil {
				sheets = append(sheets, s)
			} else if i >= 0 && s.Path != "" {
				sheets[i] = s
			}
		}
		return nil
	})
	return sheets, err
}

func figures(t *experiment.Trial) []*measure.Amount {
	return []*measure.Amount{&t.Elapsed, &t.Tokens, &t.Cost, &t.Accepted, &t.Rejected, &t.Defects}
}

func readSheets(tx *txn) []Sheet {
	var sheets []Sheet
	var s Sheet
	tx.each("SELECT id, name, path, at FROM sheets ORDER BY name, id", nil, list(&s.ID, &s.Name, &s.Path, &s.At), func() { sheets = append(sheets, s) })
	for i := range sheets {
		t := experiment.Trial{Sheet: sheets[i].Name}
		var v [6]sql.NullFloat64
		tx.each(`SELECT line, experiment, task, arm, never_accepted, elapsed_s, tokens, cost_usd, accepted, rejected, defects
			FROM sheet_rows WHERE sheet = ? ORDER BY line`, list(sheets[i].ID),
			list(&t.Line, &t.Experiment, &t.Task, &t.Arm, &t.NeverAccepted, &v[0], &v[1], &v[2], &v[3], &v[4], &v[5]), func() {
				for n, figure := range figures(&t) {
					if *figure = (measure.Amount{}); v[n].Valid {
						*figure = measure.Amount{Value: v[n].Float64, Basis: measure.Entered}
					}
				}
				sheets[i].Trials = append(sheets[i].Trials, t)
			})
	}
	return sheets
}

func writeSheet(tx *txn, s Sheet) {
	tx.exec("DELETE FROM sheets WHERE id = ?", s.ID)
	tx.exec("INSERT INTO sheets VALUES (?, ?, ?, ?)", s.ID, s.Name, s.Path, int64(s.At))
	for _, t := range s.Trials {
		values := list(s.ID, t.Line, t.Experiment, t.Task, t.Arm, t.NeverAccepted)
		for _, figure := range figures(&t) {
			values = append(values, sql.NullFloat64{Float64: figure.Value, Valid: figure.Known()})
		}
		tx.exec("INSERT INTO sheet_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values...)
	}
}

// PutSheet stores the rows that the file at an absolute path has of one experiment, in
// place of those that it had. Where they correct those, they replace their copies too.
func (db *DB) PutSheet(ctx context.Context, path string, trials []experiment.Trial, now transcript.Time) (change Change, err error) {
	sheet := Sheet{ID: transcript.Digest(db.origin, path, strings.ToLower(trials[0].Experiment)), Name: filepath.Base(path), Path: path, Trials: trials}
	err = db.write(ctx, func(tx *txn) error {
		var old Sheet
		stored := readSheets(tx)
		if i := slices.IndexFunc(stored, func(s Sheet) bool { return s.ID == sheet.ID }); i >= 0 {
			old = stored[i]
		}
		switch {
		case old.SameRows(sheet):
			change = Unchanged
			if slices.EqualFunc(old.Trials, trials, func(a, b experiment.Trial) bool { return a.Line == b.Line && a.Label == b.Label }) {
				return nil
			}
		case old.Trials != nil:
			if change = Updated; experiment.Overlap(old.Trials, trials) {
				removeCopies(tx, old, now)
			}
		case slices.ContainsFunc(stored, sheet.SameRows):
			change = Unchanged
		default:
			change = Added
		}
		sheet.At = after(now, old.At)
		writeSheet(tx, sheet)
		return nil
	})
	return change, err
}

// RemoveSheet deletes the rows of a sheet, and of its copies.
func (db *DB) RemoveSheet(ctx context.Context, sheet Sheet, now transcript.Time) error {
	return db.write(ctx, func(tx *txn) error {
		removeCopies(tx, sheet, now)
		return nil
	})
}

func removeCopies(tx *txn, of Sheet, now transcript.Time) {
	for _, s := range readSheets(tx) {
		if s.SameRows(of) {
			writeSheet(tx, Sheet{ID: s.ID, At: after(now, s.At)})
		}
	}
}

// withCopies returns the stored sheets that have the rows of some sheets, or that were removed.
func (db *DB) withCopies(ctx context.Context, chosen []Sheet) (sheets []Sheet, err error) {
	err = db.read(ctx, func(tx *txn) error {
		sheets = slices.DeleteFunc(readSheets(tx), func(s Sheet) bool { return s.Trials != nil && !slices.ContainsFunc(chosen, s.SameRows) })
		return nil
	})
	return sheets, err
}
