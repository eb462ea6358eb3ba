// Package importer stores what a person names: transcripts, teammates' exports, results sheets and usage exports.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// Options are the flags of an import.
type Options struct {
	Labels  store.Labelling
	Restore bool // brings back the runs that were removed
	Repeats bool // the sheets hold other runs than the stored ones, however alike
}

// Import stores what the arguments name or, without any, what is in the clients' folders.
func Import(ctx context.Context, s *session.Session, args []string, o Options) (*report.Page, error) {
	job := importJob{Session: s, labels: o.Labels, repeats: o.Repeats, changes: map[string]store.Change{}}
	if len(args) == 0 {
		// Of the labels, only a user can be meant for every run on the machine.
		if job.labels != (store.Labelling{User: job.labels.User}) {
			return nil, session.Usagef("name the runs that the labels are for")
		}
		job.paths = session.Existing(s.ClientFolders())
	}
	if err := s.CreateDB(ctx); err != nil {
		return nil, err
	}
	for _, arg := range args {
		if err := job.sort(ctx, arg); err != nil {
			return nil, err
		}
	}
	if job.labels.Turns != nil && len(args) > 1 {
		return nil, session.Usagef("import one run at a time when naming its turns")
	}
	if err := job.refuseSharedRuns(ctx); err != nil {
		return nil, err
	}
	if err := job.storeRuns(ctx); err != nil {
		return nil, err
	}
	if err := job.mergeExports(ctx); err != nil {
		return nil, err
	}
	if err := job.storeSheets(ctx); err != nil {
		return nil, err
	}
	if o.Restore {
		if err := job.restore(ctx); err != nil {
			return nil, err
		}
	}
	if err := job.label(ctx); err != nil {
		return nil, err
	}
	// After the labels, since each row says whose it is.
	if err := job.storeUsageExports(ctx); err != nil {
		return nil, err
	}
	return job.summary(args)
}

// An importJob reads and checks what it can before it stores anything.
type importJob struct {
	*session.Session
	labels  store.Labelling
	repeats bool

	// What the arguments turned out to be.
	paths        []string      // files and folders to search for runs
	exports      []string      // teammates' databases
	extra        []load.Source // runs that no path names, such as standard input
	sheets       []store.Sheet
	usageExports []usageExport

	// What storing them did.
	changes   map[string]store.Change // by run id
	rows      int                     // of results sheets, given or merged
	sentences []string                // about the sheets, to end the summary with
}

// storeRuns stores the runs. One that is empty is an error only if there is no other.
func (j *importJob) storeRuns(ctx context.Context) error {
	result, err := j.Ingest(ctx, j.paths, ingest.Options{Extra: j.extra})
	j.changes = result.Changes
	j.Warnings = append(j.Warnings, result.Warnings...)
	if err != nil {
		return err
	}
	for _, name := range result.Empty {
		problem := name + " has nothing to store: no response, and no pair of /context snapshots"
		if len(j.changes) == 0 {
			return errors.New(problem + "; give a finished run, or two snapshots as BEFORE,AFTER")
		}
		j.Warnings = append(j.Warnings, transcript.Warnf("nothing-to-store", "%s.", problem))
	}
	return nil
}

func (j *importJob) mergeExports(ctx context.Context) error {
	for _, path := range j.exports {
		pooled, err := j.DB.Merge(ctx, path)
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
			j.note(id, change)
		}
	}
	if j.exports == nil {
		return nil
	}
	return j.noteDisputes(ctx)
}

// note records what happened to a run. One that comes twice counts by the first change to it.
func (j *importJob) note(id string, change store.Change) {
	if j.changes[id] == store.Unchanged {
		j.changes[id] = change
	}
}

// restore stores the runs that were passed over because a person had removed them.
func (j *importJob) restore(ctx context.Context) error {
	var skipped []string
	for id, change := range j.changes {
		if change == store.Skipped {
			skipped = append(skipped, id)
		}
	}
	if skipped == nil {
		return nil
	}
	if err := j.DB.ForgetRemoval(ctx, skipped); err != nil {
		return err
	}
	// The second pass finds all else unchanged, and would repeat the warnings and the rows.
	first := *j
	warnings := j.Warnings
	if err := cmp.Or(j.storeRuns(ctx), j.mergeExports(ctx)); err != nil {
		return err
	}
	for _, id := range skipped {
		first.changes[id] = j.changes[id]
	}
	*j = first
	j.Warnings = warnings
	return nil
}

// noteDisputes warns of each imported run on which people's judgments disagree.
func (j *importJob) noteDisputes(ctx context.Context) error {
	runs, err := j.DB.Runs(ctx, "")
	if err != nil {
		return err
	}
	for _, run := range runs {
		if _, imported := j.changes[run.ID]; !imported {
			continue
		}
		disputes := len(judgment.Disputes(run.Judgments))
		if disputes == 0 {
			continue
		}
		id := profile.ShortID(run.ID)
		warning := transcript.Warnf("judgment-conflict",
			"Run %s has %d conflicting judgment(s), which count as unjudged. See and settle them with", id, disputes)
		j.Warnings = append(j.Warnings, warning.WithRemedy("judge", id))
	}
	return nil
}

// label puts the flags' labels on every run that the arguments held, new or not.
func (j *importJob) label(ctx context.Context) error {
	if j.labels == (store.Labelling{}) {
		return nil
	}
	return j.LabelRuns(ctx, slices.Sorted(maps.Keys(j.changes)), j.labels)
}

// tally counts the runs by their change. Those that a person had removed are counted apart, as skipped.
func (j *importJob) tally() (tally report.Tally, skipped int) {
	tally.Rows = j.rows
	for _, id := range slices.Sorted(maps.Keys(j.changes)) {
		switch j.changes[id] {
		case store.Added:
			tally.Added++
		case store.Updated:
			tally.Updated++
		case store.Unchanged:
			tally.Unchanged++
		case store.Skipped:
			skipped++
			continue
		}
		tally.Runs = append(tally.Runs, id)
	}
	return tally, skipped
}

// summary says what was stored. It fails if there were arguments, and they held nothing.
func (j *importJob) summary(args []string) (*report.Page, error) {
	if len(args) > 0 && len(j.changes) == 0 && j.sheets == nil && j.exports == nil {
		return nil, fmt.Errorf("%s holds no transcripts; give a folder with the logs of %s, or name a CSV file itself",
			strings.Join(args, ", "), client.Names("or"))
	}
	tally, skipped := j.tally()
	var sentences []string
	if len(args) == 0 {
		sentences = append(sentences, "Searched "+strings.Join(j.SearchedFolders(), ", ")+".")
	}
	if len(j.changes) > 0 || j.sheets == nil {
		sentence := fmt.Sprintf("Runs: %d new, %d updated, %d unchanged.", tally.Added, tally.Updated, tally.Unchanged)
		if len(tally.Runs) == 1 {
			sentence += " Its id is " + profile.ShortID(tally.Runs[0]) + "."
		}
		if j.exports != nil && j.sheets == nil && j.rows > 0 {
			sentence += fmt.Sprintf(" Sheet rows: %d.", j.rows)
		}
		sentences = append(sentences, sentence)
	}
	if skipped > 0 {
		sentences = append(sentences, fmt.Sprintf(
			"%d run(s) that you removed were passed over; --restore brings them back.", skipped))
	}
	return report.Done(tally, append(sentences, j.sentences...)...), nil
}
