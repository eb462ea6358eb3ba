package ingest

import (
	"context"
	"slices"

	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// plan returns the sources that have to be read, and notes what becomes of the others.
func (im *importer) plan(ctx context.Context, paths []string) ([]load.Source, error) {
	stored, removed, err := im.db.Files(ctx)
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
	im.result.Warnings = found.Warnings
	changed := func(f load.File) bool { return known[f.Path] != f }

	var toRead []load.Source
	for _, source := range append(found.Sources, im.options.Extra...) {
		// A source without files, such as standard input, is new each time.
		run := noRun
		isNewOrChanged := true
		if source.Files != nil {
			run = stored[source.Files[0].Path].Run
			isNewOrChanged = slices.ContainsFunc(source.Files, changed)
		}
		if source.Files != nil && removed[source.ID()] {
			run = source.ID() // nothing is kept of its files
		}
		asked := im.options.asksFor(source)
		isStored := run != noRun && !removed[run]
		switch {
		case removed[run] && !asked:
			im.result.note(run, store.Skipped)
		case isNewOrChanged, asked && !isStored:
			// A person who names a file gets its run back, or is told that it holds none.
			toRead = append(toRead, source)
			im.bytesToRead += source.Size()
		case isStored:
			im.result.note(run, store.Unchanged)
		}
	}

	var notLogs []load.File
	for _, f := range found.Others {
		if changed(f) {
			notLogs = append(notLogs, f)
		}
	}
	if len(notLogs) > 0 {
		im.batch.addFiles(notLogs)
	}
	return toRead, nil
}
