package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

func (j *importJob) readSheet(ctx context.Context, name string) error {
	text, err := textfile.Read(name)
	if err != nil {
		return err
	}
	trials, warnings, err := experiment.ParseSheet(text, name)
	if err != nil {
		return err
	}
	if j.labels.Task != nil || j.labels.Arm != nil {
		return usagef("a sheet names its own tasks and arms; leave out --task and --arm")
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	unnamed, err := j.defaultExperiment(ctx, path)
	if err != nil {
		return err
	}
	index := map[string]int{} // in j.sheets, by experiment
	for _, t := range trials {
		if j.labels.Experiment != nil {
			t.Experiment = *j.labels.Experiment
		}
		t.Experiment = cmp.Or(t.Experiment, unnamed)
		key := strings.ToLower(t.Experiment)
		if _, known := index[key]; !known {
			index[key], j.sheets = len(j.sheets), append(j.sheets, store.Sheet{Name: filepath.Base(path), Path: path})
		}
		j.sheets[index[key]].Trials = append(j.sheets[index[key]].Trials, t)
	}
	j.warnings = append(j.warnings, warnings...)
	return nil
}

// defaultExperiment returns the experiment that a sheet was last imported for, or else its file's name.
func (j *importJob) defaultExperiment(ctx context.Context, path string) (string, error) {
	name, latest := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), transcript.Time(0)
	stored, err := j.db.Sheets(ctx)
	for _, s := range stored {
		if s.Path == path && s.At >= latest {
			name, latest = s.Trials[0].Experiment, s.At
		}
	}
	return name, err
}

func (j *importJob) storeSheets(ctx context.Context) error {
	for _, sheet := range j.sheets {
		change, err := j.db.PutSheet(ctx, sheet.Path, sheet.Trials, j.clock())
		if err == nil && change != store.Unchanged {
			err = j.noteOverlap(ctx, sheet)
		}
		if err != nil {
			return err
		}
		outcome := map[store.Change]string{store.Added: "stored", store.Updated: "stored in place of its earlier ones", store.Unchanged: "were stored already"}
		j.rows += len(sheet.Trials)
		j.sentences = append(j.sentences, fmt.Sprintf("%s: %d row(s) %s.", sheet.Name, len(sheet.Trials), outcome[change]),
			"For the verdict:", j.verdictCommand(sheet.Trials[0].Experiment))
	}
	return nil
}

// noteOverlap warns of each sheet that was just stored and may be a corrected copy of another.
func (j *importJob) noteOverlap(ctx context.Context, sheets ...store.Sheet) error {
	stored, err := j.db.Sheets(ctx)
	for _, sheet := range sheets {
		for _, other := range stored {
			if !other.SameRows(sheet) && experiment.Overlap(sheet.Trials, other.Trials) {
				j.warnings = append(j.warnings, transcript.Warnf("sheets-overlap", "The new rows of %s share a task and arm with the stored sheet %s, "+
					"so both count as repeats. If they correct it",
					sheet.Name, sheetName(other)).WithRemedy("runs", "rm", "--sheet", measure.ShortID(other.ID)))
			}
		}
	}
	return err
}

// sheetName returns a sheet's file as a user would type it, or its bare name if it is a teammate's.
func sheetName(s store.Sheet) string { return cmp.Or(fromHere(s.Path), s.Name) }

// chosenSheets returns the stored sheets that pass a filter. Since a sheet has no
// project, user, client or date, a filter on those leaves it out unless its experiment is named.
func (a *app) chosenSheets(ctx context.Context, f *filter) ([]store.Sheet, error) {
	if f.label.Experiment == "" && (f.describe() != nil || !f.period.IsAll()) {
		return nil, nil
	}
	sheets, err := a.db.Sheets(ctx)
	return slices.DeleteFunc(sheets, func(s store.Sheet) bool {
		return !slices.ContainsFunc(s.Trials, func(t experiment.Trial) bool { return f.matches(t.Label) })
	}), err
}

// removeSheet removes the one sheet that passes a filter and has a path or, failing that, a file name or an id.
func (a *app) removeSheet(ctx context.Context, name string, f *filter) (*report.Document, error) {
	if err := a.needDB(ctx); err != nil {
		return nil, err
	}
	stored, err := a.chosenSheets(ctx, f)
	if err != nil {
		return nil, err
	}
	path, _ := filepath.Abs(name) // without a current folder, it is matched by name
	found := slices.DeleteFunc(slices.Clone(stored), func(s store.Sheet) bool { return s.Path == "" || s.Path != path })
	if len(found) == 0 {
		found = slices.DeleteFunc(stored, func(s store.Sheet) bool { return s.Name != name && !strings.HasPrefix(s.ID, name) })
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%s names %d stored sheets; give the id of one, which %s lists", name, len(found), a.suggest("runs"))
	}
	rows := len(found[0].Trials)
	if err := a.db.RemoveSheet(ctx, found[0], a.clock()); err != nil {
		return nil, err
	}
	return report.Done(report.Tally{Rows: rows}, fmt.Sprintf("Removed the %d row(s) of %s.", rows, sheetName(found[0]))), nil
}
