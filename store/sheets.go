package store

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Sheet is the rows of an imported results sheet.
type Sheet struct {
	Name   string
	Path   string          // absolute; empty if it came from another database
	At     transcript.Time // when it last changed
	Trials []experiment.Trial

	id string
}

// Sheets returns the stored sheets that have rows.
func (db *DB) Sheets(ctx context.Context) (sheets []Sheet, err error) {
	err = db.read(ctx, func(tx *txn) error {
		sheets = slices.DeleteFunc(readSheets(tx), func(s Sheet) bool { return s.Trials == nil })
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
	tx.each("SELECT id, name, path, at FROM sheets ORDER BY name, id", nil, list(&s.id, &s.Name, &s.Path, &s.At), func() { sheets = append(sheets, s) })
	for i := range sheets {
		t := experiment.Trial{Sheet: sheets[i].Name}
		var v [6]sql.NullFloat64
		tx.each(`SELECT line, experiment, task, arm, never_accepted, elapsed_s, tokens, cost_usd, accepted, rejected, defects
			FROM sheet_rows WHERE sheet = ? ORDER BY line`, list(sheets[i].id),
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
	tx.exec("DELETE FROM sheets WHERE id = ?", s.id)
	tx.exec("INSERT INTO sheets VALUES (?, ?, ?, ?)", s.id, s.Name, s.Path, int64(s.At))
	for _, t := range s.Trials {
		values := list(s.id, t.Line, t.Experiment, t.Task, t.Arm, t.NeverAccepted)
		for _, figure := range figures(&t) {
			values = append(values, sql.NullFloat64{Float64: figure.Value, Valid: figure.Known()})
		}
		tx.exec("INSERT INTO sheet_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values...)
	}
}

// PutSheet stores the rows of the sheet at an absolute path, in place of those
// that it had before. One whose rows are stored already, under whatever name, changes nothing.
func (db *DB) PutSheet(ctx context.Context, path string, trials []experiment.Trial, now transcript.Time) (change Change, err error) {
	sheet := Sheet{id: transcript.Digest(db.origin, path), Name: filepath.Base(path), Path: path, At: now, Trials: slices.Clone(trials)}
	sameRow := func(a, b experiment.Trial) bool { return a.Label == b.Label && a.Measures == b.Measures }
	err = db.write(ctx, func(tx *txn) error {
		change = Added
		for _, stored := range readSheets(tx) {
			if slices.EqualFunc(stored.Trials, trials, sameRow) {
				change = Unchanged
				return nil
			}
			if stored.id == sheet.id {
				change, sheet.At = Updated, after(now, stored.At)
			}
		}
		writeSheet(tx, sheet)
		return nil
	})
	return change, err
}

// RemoveSheets deletes the rows of the sheet at an absolute path or, if none is
// stored, of the sheets with that file name. It returns how many there were.
func (db *DB) RemoveSheets(ctx context.Context, path string, now transcript.Time) (rows int, err error) {
	err = db.write(ctx, func(tx *txn) error {
		sheets := readSheets(tx)
		byPath := slices.ContainsFunc(sheets, func(s Sheet) bool { return s.Path == path })
		for _, s := range sheets {
			if s.Path == path || !byPath && s.Name == filepath.Base(path) {
				// The empty sheet stays, so that an older export does not bring the rows back.
				rows += len(s.Trials)
				writeSheet(tx, Sheet{id: s.id, Name: s.Name, At: after(now, s.At)})
			}
		}
		return nil
	})
	return rows, err
}
