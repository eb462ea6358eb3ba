// Package ingest reads runs from their files into ledgers and stores them: on
// all cores, in batches, and only where a file has changed.
package ingest

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/internal/parallel"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// Options say how to import. The zero Options are valid.
type Options struct {
	// Account is the user of the runs that are new.
	Account string
	// Unasked says that no person named the paths, so that removed runs stay removed.
	Unasked bool
	// Extra are sources that are not paths, such as standard input.
	Extra []load.Source
	// Progress, if set, is told how many of the changed files' bytes are read.
	Progress func(done, total int64)
}

// asksFor reports whether a person named this very source, which undoes the removal of its run.
func (o Options) asksFor(source load.Source) bool { return source.Named && !o.Unasked }

// An Imported says what an import did. After an error it holds what was stored before.
type Imported struct {
	Changes map[string]store.Change // by run id, for every run that was met
	// Empty names the files that were given but have nothing to measure.
	Empty    []string
	Warnings []transcript.Warning
}

// note records what happened to a run. If several sources hold the run, the first
// that added or updated it counts.
func (r *Imported) note(run string, change store.Change) {
	earlier := r.Changes[run]
	if earlier == store.Unchanged || earlier == store.Skipped {
		r.Changes[run] = change
	}
}

// Import stores the runs in some files and folders. A file that has not changed
// since it was read is not opened. If ctx is cancelled, the runs before the first
// unfinished one are still stored.
//
// The tokens of single items are estimated, except in logs without usage.
func Import(ctx context.Context, db *store.DB, paths []string, o Options) (*Imported, error) {
	im := newImporter(db, o)
	sources, err := im.plan(ctx, paths)
	if err != nil {
		return im.result, err
	}
	newJob := func() parallel.Job[load.Source, reading] {
		reader := &Reader{estimates: load.NewReader(ledger.EstimateSize)}
		return func(source load.Source) (reading, error) { return readAndEncode(ctx, reader, source) }
	}
	consume := func(r reading) error {
		im.accept(r)
		if !im.batch.due() {
			return nil
		}
		return im.flush(ctx)
	}
	err = parallel.Ordered(ctx, sources, newJob, consume)
	if err == nil || errors.Is(err, context.Canceled) {
		err = errors.Join(err, im.flush(ctx))
	}
	return im.result, err
}

// An importer is the state of one import. The workers that read the sources do not touch it.
type importer struct {
	db      *store.DB
	options Options
	result  *Imported
	batch   batch

	bytesRead, bytesToRead int64 // of the sources' files, for Progress
}

func newImporter(db *store.DB, o Options) *importer {
	return &importer{
		db:      db,
		options: o,
		result:  &Imported{Changes: map[string]store.Change{}},
		batch:   batch{started: time.Now()},
	}
}

// A reading is a source on its way to the database.
type reading struct {
	source load.Source
	ledger *ledger.Ledger
	record *store.Record // nil if there is nothing to measure
	err    error         // why the source is passed over, while the import goes on
}

// readAndEncode does the part of an import that runs on all cores. It returns an error,
// which ends the import, only if ctx is done or a file that was named cannot be read.
func readAndEncode(ctx context.Context, reader *Reader, source load.Source) (reading, error) {
	ledger, err := reader.Read(ctx, source)
	if err != nil && (source.Named || ctx.Err() != nil) {
		return reading{}, errors.Join(ctx.Err(), err)
	}
	r := reading{source: source, ledger: ledger, err: err}
	if err == nil && !ledger.Empty() {
		r.record, r.err = store.Encode(ledger)
	}
	return r, nil
}

// accept adds a reading to the batch, or notes why it holds nothing to store.
func (im *importer) accept(r reading) {
	im.bytesRead += r.source.Size()
	if im.options.Progress != nil {
		im.options.Progress(im.bytesRead, im.bytesToRead)
	}

	switch {
	case errors.Is(r.err, fs.ErrNotExist):
		// The file was deleted since it was found.
	case r.err != nil:
		im.warn(transcript.Warnf("unreadable", "%v. That run is not counted.", r.err))
	case r.record == nil:
		im.batch.addFiles(r.source.Files)
		if r.source.Named {
			im.result.Empty = append(im.result.Empty, r.source.Name)
		}
	default:
		im.batch.addRun(r, im.options.asksFor(r.source))
		for _, warning := range r.ledger.Warnings {
			if warning.Code == transcript.DamagedLines {
				im.warn(warning)
			}
		}
	}
}

func (im *importer) warn(warning transcript.Warning) {
	im.result.Warnings = append(im.result.Warnings, warning)
}

// flush stores the batch, even if ctx is cancelled, unless it has to wait. It starts a new one.
func (im *importer) flush(ctx context.Context) error {
	full := im.batch
	if len(full.imports) == 0 {
		return nil
	}
	changes, err := im.db.Put(ctx, full.imports, im.options.Account)
	im.batch = batch{started: time.Now()}
	if err != nil {
		return err
	}
	for i, run := range full.runs {
		if run != noRun {
			im.result.note(run, changes[i])
		}
	}
	return nil
}
