// Package ingest reads runs from their files into ledgers and stores them: on
// all cores, in batches, and only where a file has changed.
package ingest

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/internal/parallel"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// Options say how to import.
type Options struct {
	// Account owns the runs that are new.
	Account string
	// Unasked says that no person named the paths, so that removed runs stay removed.
	Unasked bool
	// Extra are sources that are not paths, such as standard input.
	Extra []load.Source
	// Progress, if set, is told how many of the changed files' bytes are read.
	Progress func(done, total int64)
}

// A Result says what an import did. After an error it holds what was stored before.
type Result struct {
	Changes map[string]store.Change // by run id, for every run that was met
	// Empty names the files that were given but have nothing to measure.
	Empty    []string
	Warnings []transcript.Warning
}

// A batch is written when it is this large or this old: seldom enough to be
// cheap, and often enough that an interrupted import loses little.
const (
	batchBytes = 2 << 20
	batchAge   = time.Second
)

// Import stores the runs in some files and folders. A file that has not changed
// since it was read is not opened.
func Import(ctx context.Context, db *store.DB, paths []string, o Options) (*Result, error) {
	result := &Result{Changes: map[string]store.Change{}}
	w := writer{db: db, Options: o, Result: result, since: time.Now()}
	todo, err := w.plan(ctx, paths)
	if err != nil {
		return result, err
	}
	err = parallel.Ordered(ctx, todo, func() func(load.Source) (reading, error) {
		reader := NewReader()
		return func(source load.Source) (reading, error) { return reader.prepare(ctx, source) }
	}, func(r reading) error { return w.take(ctx, r) })
	if err == nil || errors.Is(err, context.Canceled) {
		err = errors.Join(err, w.flush(context.WithoutCancel(ctx)))
	}
	return result, err
}

// Pending returns the sources that an unasked import of some folders would read, and stores nothing.
func Pending(ctx context.Context, db *store.DB, folders []string) ([]load.Source, error) {
	w := writer{db: db, Options: Options{Unasked: true}, Result: &Result{Changes: map[string]store.Change{}}}
	return w.plan(ctx, folders)
}

// plan returns the sources that have to be read, and notes what becomes of the others.
func (w *writer) plan(ctx context.Context, paths []string) ([]load.Source, error) {
	stored, removed, err := w.db.Files(ctx)
	if err != nil {
		return nil, err
	}
	known := make(map[string]load.File, len(stored))
	for path, f := range stored {
		known[path] = load.File{Path: path, Size: f.Size, ModTime: f.ModTime, Head: f.Head}
	}
	found, err := load.Find(paths, known)
	if err != nil {
		return nil, err
	}
	w.Warnings = found.Warnings
	changed := func(f load.File) bool { return known[f.Path] != f }
	var todo []load.Source
	for _, source := range append(found.Sources, w.Extra...) {
		var run string
		if source.Files != nil {
			run = stored[source.Files[0].Path].Run
		}
		switch asked := source.Named && !w.Unasked; {
		case removed[run] && !asked:
			w.note(run, store.Skipped)
		case source.Files == nil || slices.ContainsFunc(source.Files, changed) || asked && (removed[run] || run == ""):
			todo, w.total = append(todo, source), w.total+source.Size()
		case run != "":
			w.note(run, store.Unchanged)
		}
	}
	if others := slices.DeleteFunc(found.Others, func(f load.File) bool { return !changed(f) }); len(others) > 0 {
		w.add(store.Import{Files: storedFiles(others, "")}, "")
	}
	return todo, nil
}

// A reading is a source on its way to the database.
type reading struct {
	source load.Source
	ledger *measure.Ledger
	record *store.Record // nil if there is nothing to measure
	failed error
}

func (r *Reader) prepare(ctx context.Context, source load.Source) (reading, error) {
	ledger, err := r.Read(ctx, source)
	if err != nil && (source.Named || ctx.Err() != nil) {
		return reading{}, errors.Join(ctx.Err(), err)
	}
	out := reading{source: source, ledger: ledger, failed: err}
	if err == nil && !ledger.Empty() {
		out.record, out.failed = store.Encode(ledger)
	}
	return out, nil
}

type writer struct {
	db *store.DB
	Options
	*Result
	done, total int64

	imports []store.Import
	runs    []string // beside imports
	bytes   int
	since   time.Time
}

func (w *writer) take(ctx context.Context, r reading) error {
	if w.done += r.source.Size(); w.Progress != nil {
		w.Progress(w.done, w.total)
	}
	switch {
	case errors.Is(r.failed, fs.ErrNotExist): // deleted since it was found
	case r.failed != nil:
		w.Warnings = append(w.Warnings, transcript.Warnf("unreadable", "%v. That run is not counted.", r.failed))
	case r.record == nil:
		if w.add(store.Import{Files: storedFiles(r.source.Files, "")}, ""); r.source.Named {
			w.Empty = append(w.Empty, r.source.Name)
		}
	default:
		w.bytes += r.record.Size()
		w.add(store.Import{Record: r.record, Files: storedFiles(r.source.Files, r.ledger.ID), Asked: r.source.Named && !w.Unasked}, r.ledger.ID)
		for _, warning := range r.ledger.Warnings {
			if warning.Code == transcript.DamagedLines {
				w.Warnings = append(w.Warnings, warning)
			}
		}
	}
	if w.bytes < batchBytes && time.Since(w.since) < batchAge {
		return nil
	}
	return w.flush(context.WithoutCancel(ctx))
}

func (w *writer) add(im store.Import, run string) {
	w.imports, w.runs = append(w.imports, im), append(w.runs, run)
}

func (w *writer) flush(ctx context.Context) error {
	if len(w.imports) == 0 {
		return nil
	}
	changes, err := w.db.Put(ctx, w.imports, w.Account)
	for i, run := range w.runs {
		if err == nil && run != "" {
			w.note(run, changes[i])
		}
	}
	w.imports, w.runs, w.bytes, w.since = nil, nil, 0, time.Now()
	return err
}

// note keeps the first real change to a run that several sources hold.
func (w *writer) note(run string, change store.Change) {
	if earlier := w.Changes[run]; earlier == store.Unchanged || earlier == store.Skipped {
		w.Changes[run] = change
	}
}

func storedFiles(files []load.File, run string) []store.File {
	stored := make([]store.File, len(files))
	for i, f := range files {
		stored[i] = store.File{Path: f.Path, Size: f.Size, ModTime: f.ModTime, Head: f.Head, Run: run}
	}
	return stored
}
