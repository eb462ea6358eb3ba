package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// readSheet adds a file's rows to the job, as one sheet for each experiment that they name.
func (j *importJob) readSheet(ctx context.Context, text []byte, name string) error {
	trials, warnings, err := experiment.ParseSheet(text, name)
	if why := client.WhyNotRead(text); errors.Is(err, experiment.ErrNotASheet) && why != "" {
		return fmt.Errorf("%s %s; copy each run's totals into a results sheet (see ctxstat help import)", name, why)
	}
	if err != nil {
		return err
	}
	if j.labels.Task != nil || j.labels.Arm != nil || j.labels.Score != nil {
		return session.Usagef("a sheet names its own tasks, arms and scores; leave out --task, --arm and --score")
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
			index[key] = len(j.sheets)
			j.sheets = append(j.sheets, store.Sheet{Name: filepath.Base(path), Path: path})
		}
		sheet := &j.sheets[index[key]]
		sheet.Trials = append(sheet.Trials, t)
	}
	j.Warnings = append(j.Warnings, warnings...)
	return nil
}

// defaultExperiment returns the experiment that a sheet was last imported for, or else its file's name.
func (j *importJob) defaultExperiment(ctx context.Context, path string) (string, error) {
	stored, err := j.DB.Sheets(ctx)
	if err != nil {
		return "", err
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	var latest transcript.Time
	for _, s := range stored {
		if s.Path == path && s.At >= latest {
			name = s.Trials[0].Experiment
			latest = s.At
		}
	}
	return name, nil
}

func (j *importJob) storeSheets(ctx context.Context) error {
	if err := j.settleOldRows(ctx); err != nil {
		return err
	}
	for _, sheet := range j.sheets {
		change, err := j.DB.PutSheet(ctx, sheet.Path, sheet.Trials, j.Clock())
		if err != nil {
			return err
		}
		if change != store.Unchanged {
			if err := j.noteOverlap(ctx, sheet); err != nil {
				return err
			}
		}
		j.rows += len(sheet.Trials)
		j.sentences = append(j.sentences,
			fmt.Sprintf("%s: %d row(s) %s.", sheet.Name, len(sheet.Trials), describeChange(change)),
			"For the verdict:", j.VerdictCommand(sheet.Trials[0].Experiment))
	}
	return nil
}

// refuseSharedRuns returns an error if a new sheet seems to hold runs of another, and cannot simply replace it.
func (j *importJob) refuseSharedRuns(ctx context.Context) error {
	known, err := j.DB.Sheets(ctx)
	if err != nil || j.repeats {
		return err
	}
	for _, sheet := range j.sheets {
		if slices.ContainsFunc(known, sheet.SameSource) || slices.ContainsFunc(known, sheet.SameRows) {
			continue
		}
		for _, other := range known {
			if experiment.Corrects(sheet.Trials, other.Trials) || !experiment.MayShareRuns(sheet.Trials, other.Trials) {
				continue
			}
			remedy := "import only one of them"
			if other.ID != "" {
				remedy = "first run " + j.Suggest("runs", "rm", "--sheet", profile.ShortID(other.ID))
			}
			return fmt.Errorf("%s has rows with the same figures as %s, and nothing was stored. "+
				"If they are other runs, add --repeats. If it is a corrected copy, %s", sheet.Name, session.SheetName(other), remedy)
		}
		known = append(known, sheet)
	}
	return nil
}

// settleOldRows deals with the stored rows that came from an imported file, under an experiment
// that it no longer names. If the file now has them under another name, that was a correction.
func (j *importJob) settleOldRows(ctx context.Context) error {
	stored, err := j.DB.Sheets(ctx)
	if err != nil {
		return err
	}
	for _, old := range stored {
		name := old.Trials[0].Experiment
		fromItsFile := func(s store.Sheet) bool { return s.Path == old.Path }
		if !slices.ContainsFunc(j.sheets, fromItsFile) || slices.ContainsFunc(j.sheets, old.SameSource) {
			continue
		}
		// With --experiment, the same rows may be meant for two experiments.
		if j.labels.Experiment != nil || !experiment.Resembles(j.gainedRows(old, stored), old.Trials) {
			warning := transcript.Warnf("sheet-old-rows",
				"%d earlier row(s) of %s are still stored, in the experiment %s. To remove them",
				len(old.Trials), old.Name, name)
			j.Warnings = append(j.Warnings, warning.WithRemedy("runs", "rm", "--sheet", profile.ShortID(old.ID)))
			continue
		}
		if err := j.DB.RemoveSheet(ctx, old, j.Clock()); err != nil {
			return err
		}
		j.sentences = append(j.sentences,
			fmt.Sprintf("%s: its %d row(s) are no longer in the experiment %s.", old.Name, len(old.Trials), name))
	}
	return nil
}

// gainedRows returns the rows that are new in the file of an old sheet, as if they were of that sheet's experiment.
func (j *importJob) gainedRows(old store.Sheet, stored []store.Sheet) (gained []experiment.Trial) {
	for _, sheet := range j.sheets {
		if sheet.Path != old.Path {
			continue
		}
		var had []experiment.Trial
		if i := slices.IndexFunc(stored, sheet.SameSource); i >= 0 {
			had = slices.Clone(stored[i].Trials)
		}
		for _, t := range sheet.Trials {
			isRow := func(other experiment.Trial) bool { return other.Label == t.Label && other.Measures == t.Measures }
			if i := slices.IndexFunc(had, isRow); i >= 0 {
				had = slices.Delete(had, i, i+1)
				continue
			}
			t.Experiment = old.Trials[0].Experiment
			gained = append(gained, t)
		}
	}
	return gained
}

// describeChange completes "3 row(s) ..." with what storing them did.
func describeChange(change store.Change) string {
	switch change {
	case store.Added:
		return "stored"
	case store.Updated:
		return "stored in place of its earlier ones"
	default:
		return "were stored already"
	}
}

// noteOverlap warns of each sheet that was just stored and may be a corrected copy of another.
func (j *importJob) noteOverlap(ctx context.Context, sheets ...store.Sheet) error {
	stored, err := j.DB.Sheets(ctx)
	if err != nil {
		return err
	}
	for _, sheet := range sheets {
		if !slices.ContainsFunc(stored, sheet.SameRows) {
			continue // a later version counts in its place
		}
		for _, other := range stored {
			if other.SameRows(sheet) || !experiment.Overlap(sheet.Trials, other.Trials) {
				continue
			}
			warning := transcript.Warnf("sheets-overlap",
				"The new rows of %s share a task and arm with the stored sheet %s, so both count as repeats. "+
					"If they correct it",
				sheet.Name, session.SheetName(other))
			j.Warnings = append(j.Warnings, warning.WithRemedy("runs", "rm", "--sheet", profile.ShortID(other.ID)))
		}
	}
	return nil
}
