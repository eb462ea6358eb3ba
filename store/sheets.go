package store

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Sheet is the rows of an imported results sheet.
type Sheet struct {
	ID, Name string
	Path     string          // absolute; empty if it came from another database
	At       transcript.Time // when it last changed
	Trials   []experiment.Trial
}

// Experiments returns the names of the experiments that the sheet has rows of.
func (s Sheet) Experiments() []string {
	var names []string
	for _, t := range s.Trials {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, t.Experiment) }) {
			names = append(names, t.Experiment)
		}
	}
	return names
}

func (s Sheet) sharesExperiment(other Sheet) bool {
	theirs := other.Experiments()
	return slices.ContainsFunc(s.Experiments(), func(name string) bool {
		return slices.ContainsFunc(theirs, func(their string) bool { return strings.EqualFold(name, their) })
	})
}

// SameRows reports whether two sheets have the same labels and figures, in the same order.
func (s Sheet) SameRows(other Sheet) bool {
	return slices.EqualFunc(s.Trials, other.Trials, func(a, b experiment.Trial) bool { return a.Label == b.Label && a.Measures == b.Measures })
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

// PutSheet stores the rows of the sheet at an absolute path, in place of those that
// it had for the same experiment: a file's name may be used again for another.
// Rows that are stored already, under whatever name, are not stored twice.
func (db *DB) PutSheet(ctx context.Context, path string, trials []experiment.Trial, now transcript.Time) (change Change, err error) {
	sheet := Sheet{Name: filepath.Base(path), Path: path, At: now, Trials: trials}
	sheet.ID = transcript.Digest(db.origin, path, strings.ToLower(strings.Join(sheet.Experiments(), "\n")))
	err = db.write(ctx, func(tx *txn) error {
		change = Added
		stored := readSheets(tx)
		isCopy := slices.ContainsFunc(stored, sheet.SameRows)
		if isCopy {
			change = Unchanged
		}
		for _, s := range stored {
			if s.Path == path && s.sharesExperiment(sheet) && !s.SameRows(sheet) {
				change = Updated
				emptySheet(tx, &s, now)
			}
			if s.ID == sheet.ID {
				sheet.At = after(now, s.At)
			}
		}
		if !isCopy || change == Updated {
			writeSheet(tx, sheet)
		}
		return nil
	})
	return change, err
}

// emptySheet removes a sheet's rows. The sheet stays, so that an older export does not bring them back.
func emptySheet(tx *txn, s *Sheet, now transcript.Time) {
	*s = Sheet{ID: s.ID, Name: s.Name, At: after(now, s.At)}
	writeSheet(tx, *s)
}

// RemoveSheet deletes the rows of a sheet, and of its copies.
func (db *DB) RemoveSheet(ctx context.Context, sheet Sheet, now transcript.Time) error {
	return db.write(ctx, func(tx *txn) error {
		for _, s := range readSheets(tx) {
			if s.SameRows(sheet) {
				emptySheet(tx, &s, now)
			}
		}
		return nil
	})
}
