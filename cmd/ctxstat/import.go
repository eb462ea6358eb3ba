package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
	"github.com/ctxstat/ctxstat/transcript/load"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

func importCommand(a *app, flags *pflag.FlagSet) action {
	labels := labelFlags(flags)
	hook := flags.Bool("hook", false, "store the run that a client's hook names on standard input")
	return func(ctx context.Context, args []string) (*report.Document, error) {
		job := importJob{app: a, labels: labels(), changes: map[string]store.Change{}}
		switch {
		case *hook:
			return nil, a.importHook(ctx, job.labels)
		case len(args) == 0 && job.labels != (store.Labelling{User: job.labels.User}):
			return nil, usagef("name the runs that the labels are for")
		case len(args) == 0:
			job.paths = existing(a.clientFolders())
		}
		if err := a.createDB(ctx); err != nil {
			return nil, err
		}
		for _, arg := range args {
			if err := job.sort(ctx, arg); err != nil {
				return nil, err
			}
		}
		if job.labels.Turns != nil && len(args) > 1 {
			return nil, usagef("import one run at a time when naming its turns")
		}
		for _, step := range []func(context.Context) error{job.storeRuns, job.mergeExports, job.storeSheets, job.label} {
			if err := step(ctx); err != nil {
				return nil, err
			}
		}
		return job.summary(args)
	}
}

// An importJob reads and checks what it can before it stores anything.
type importJob struct {
	*app
	labels store.Labelling

	paths, exports []string
	extra          []load.Source
	sheets         []store.Sheet

	changes   map[string]store.Change
	rows      int
	sentences []string
}

// sort finds out what an argument is.
func (j *importJob) sort(ctx context.Context, arg string) error {
	name, turns, err := splitTurns(arg)
	if err != nil {
		return err
	}
	j.labels.Turns = cmp.Or(turns, j.labels.Turns)
	if source, special, err := j.specialSource(ctx, name); special {
		j.extra = append(j.extra, source)
		return err
	}
	info, err := os.Stat(name)
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case err != nil:
		return textfile.Explain(name, err)
	case !info.Mode().IsRegular() || extension == ".jsonl":
	case store.IsDatabase(name):
		j.exports = append(j.exports, name)
		return nil
	case slices.Contains([]string{".xlsx", ".xls", ".ods", ".numbers"}, extension):
		return fmt.Errorf("%s is a workbook; save the results sheet as CSV and import that", name)
	case info.Size() <= textfile.MaxBytes:
		if err := j.readSheet(ctx, name); !errors.Is(err, experiment.ErrNotASheet) {
			return err
		} else if extension == ".csv" || extension == ".tsv" {
			return fmt.Errorf("%w; a results sheet begins like: task,arm,elapsed,tokens,cost,accepted,rejected,defects", err)
		}
	}
	j.paths = append(j.paths, name)
	return nil
}

func (j *importJob) storeRuns(ctx context.Context) error {
	result, err := j.ingest(ctx, j.paths, ingest.Options{Extra: j.extra})
	if j.changes, j.warnings = result.Changes, append(j.warnings, result.Warnings...); err != nil {
		return err
	}
	for _, name := range result.Empty {
		problem := name + " has nothing to store: no response, and no pair of /context snapshots"
		if len(j.changes) == 0 {
			return errors.New(problem + "; give a finished run, or two snapshots as BEFORE,AFTER")
		}
		j.warnings = append(j.warnings, transcript.Warnf("nothing-to-store", "%s.", problem))
	}
	return nil
}

func (j *importJob) mergeExports(ctx context.Context) error {
	for _, path := range j.exports {
		pooled, err := j.db.Merge(ctx, path)
		if err != nil {
			return err
		}
		for _, sheet := range pooled.Sheets {
			j.rows += len(sheet.Trials)
		}
		if err := j.noteOverlap(ctx, pooled.Sheets...); err != nil {
			return err
		}
		for id, change := range pooled.Changes {
			j.changes[id] = cmp.Or(j.changes[id], change)
		}
	}
	if j.exports == nil {
		return nil
	}
	runs, err := j.db.Runs(ctx, "")
	for _, run := range runs {
		if _, merged := j.changes[run.ID]; merged && len(measure.Disputes(run.Judgments)) > 0 {
			j.warnings = append(j.warnings, transcript.Warnf("judgment-conflict",
				"Run %s has %d conflicting judgment(s), which count as unjudged. See and settle them with",
				measure.ShortID(run.ID), len(measure.Disputes(run.Judgments))).WithRemedy("judge", measure.ShortID(run.ID)))
		}
	}
	return err
}

func (j *importJob) label(ctx context.Context) error {
	ids := slices.Sorted(maps.Keys(j.changes))
	if j.labels == (store.Labelling{}) {
		return nil
	}
	return j.labelRuns(ctx, ids, j.labels)
}

func (j *importJob) summary(args []string) (*report.Document, error) {
	tally, skipped := report.Tally{Rows: j.rows}, 0
	for _, id := range slices.Sorted(maps.Keys(j.changes)) {
		count := map[store.Change]*int{store.Added: &tally.Added, store.Updated: &tally.Updated, store.Unchanged: &tally.Unchanged, store.Skipped: &skipped}
		if *count[j.changes[id]]++; j.changes[id] != store.Skipped {
			tally.Runs = append(tally.Runs, id)
		}
	}
	var sentences []string
	if len(args) == 0 {
		sentences = append(sentences, "Searched "+strings.Join(j.clientFolders(), ", ")+".")
	} else if len(j.changes) == 0 && j.sheets == nil && j.exports == nil {
		return nil, fmt.Errorf("%s holds no transcripts; give a folder with the .jsonl files of %s", strings.Join(args, ", "), client.Names("or"))
	}
	if len(j.changes) > 0 || j.sheets == nil {
		sentence := fmt.Sprintf("Runs: %d new, %d updated, %d unchanged.", tally.Added, tally.Updated, tally.Unchanged)
		if len(tally.Runs) == 1 {
			sentence += " Its id is " + measure.ShortID(tally.Runs[0]) + "."
		}
		if j.exports != nil && j.sheets == nil && j.rows > 0 {
			sentence += fmt.Sprintf(" Sheet rows: %d.", j.rows)
		}
		sentences = append(sentences, sentence)
	}
	if skipped > 0 {
		sentences = append(sentences, fmt.Sprintf("%d run(s) that you removed were passed over; import a run's own transcript to bring it back.", skipped))
	}
	return report.Done(tally, append(sentences, j.sentences...)...), nil
}
