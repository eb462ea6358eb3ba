package ingest

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// A Reader turns sources into ledgers, one at a time. The zero Reader counts tokens exactly.
type Reader struct {
	counts    *load.Reader // made when first needed
	estimates *load.Reader // if set, it reads the runs that have usage
}

// Read returns the ledger of a source. If the run's project folder exists on this
// machine, the citations in its reports are also checked against the files there.
func (r *Reader) Read(ctx context.Context, source load.Source) (stored *ledger.Ledger, err error) {
	err = r.withRun(ctx, source, func(run *transcript.Run, tree *finding.Tree) {
		stored = ledger.New(run, tree)
		if r.estimates == nil { // a person asked
			stored.Prompts = ledger.FirstWords(run)
		}
	})
	return stored, err
}

// Reports returns what the reports of a source say, with the evidence on each finding.
// With everything, that includes the answers that nobody asked to be reviews.
func (r *Reader) Reports(ctx context.Context, source load.Source, everything bool) (g *finding.Gathered, err error) {
	err = r.withRun(ctx, source, func(run *transcript.Run, tree *finding.Tree) { g = finding.Gather(run, tree, everything) })
	return g, err
}

// withRun reads a run and passes it on, with its working tree if that is needed and at hand.
func (r *Reader) withRun(ctx context.Context, source load.Source, use func(*transcript.Run, *finding.Tree)) error {
	run, err := r.readRun(ctx, source)
	if err != nil {
		return err
	}
	if run.Repository == "" {
		run.Repository = repositoryOf(run.Project)
	}
	var tree *finding.Tree
	if len(run.Reports) > 0 && filepath.IsAbs(run.Project) {
		root, err := os.OpenRoot(run.Project)
		if err == nil {
			defer root.Close()
			tree = finding.NewTree(root.FS(), run.Project)
		}
	}
	use(run, tree)
	return nil
}

// readRun reads a run with estimated sizes if those will do, and otherwise with counted ones.
func (r *Reader) readRun(ctx context.Context, source load.Source) (*transcript.Run, error) {
	if r.estimates != nil {
		run, err := r.estimates.Read(ctx, source)
		if err != nil || !slices.ContainsFunc(run.Windows, lacksUsage) {
			return run, err
		}
	}
	if r.counts == nil {
		r.counts = load.NewReader(ledger.NewSink())
	}
	return r.counts.Read(ctx, source)
}

// lacksUsage reports whether a window has a request that only its text can size.
func lacksUsage(w transcript.Window) bool {
	return slices.ContainsFunc(w.Requests, func(r transcript.Request) bool { return r.Meter == transcript.Unmetered })
}

// SourceOf returns the files from which a run was stored, if they are still there.
func SourceOf(ctx context.Context, db *store.DB, id string) (source load.Source, found bool, err error) {
	files, _, err := db.Files(ctx)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path].Run != id {
			continue
		}
		there, _ := load.Find([]string{path}, nil) // a file that is gone has no sources
		if i := slices.IndexFunc(there.Sources, func(s load.Source) bool { return s.ID() == id }); i >= 0 {
			return there.Sources[i], true, nil
		}
	}
	return source, false, err
}

// Current returns a stored run as its files have it now, with counted sizes in place of the import's
// estimates. What the files no longer hold comes from the database. It stores nothing.
func (r *Reader) Current(ctx context.Context, db *store.DB, id string) (*ledger.Ledger, error) {
	stored, err := db.Ledger(ctx, id)
	if err != nil {
		return nil, err
	}
	files, _, err := db.Files(ctx)
	if err != nil {
		return nil, err
	}
	var paths []string
	for path, f := range files {
		if f.Run == id && exists(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	// The stored run is an answer by itself, so a file that cannot be read now is no error.
	found, _ := load.Find(paths, nil)
	// The source that says most comes last, so that its sizes stay.
	slices.SortStableFunc(found.Sources, func(s, t load.Source) int { return t.Compare(s) })
	for _, source := range found.Sources {
		latest, err := r.Read(ctx, source)
		if err == nil && latest.ID == id {
			stored = ledger.Merge(stored, latest)
			takeSizes(stored, latest)
			stored.Prompts = latest.Prompts
		}
	}
	return stored, ctx.Err()
}

// exists reports whether a file may still be there. Of an entry in an archive, only the archive can tell.
func exists(path string) bool {
	if _, err := os.Stat(path); err == nil {
		return true
	}
	_, isEntry := load.Archive(path)
	return isEntry
}

// takeSizes gives the items of a merged run the sizes that a fresh reading has for them. The merge
// may have preferred the stored reading, as it does when a subagent's file has been deleted.
func takeSizes(merged, fresh *ledger.Ledger) {
	if merged.Headless != fresh.Headless {
		return // a headless log only echoes the transcript
	}
	windows := map[string]*transcript.Window{}
	requests := map[uint64]*transcript.Request{}
	for i := range fresh.Windows {
		w := &fresh.Windows[i]
		windows[w.ID] = w
		for j := range w.Requests {
			requests[w.Requests[j].Key] = &w.Requests[j]
		}
	}
	for i := range merged.Windows {
		w := &merged.Windows[i]
		if counted := windows[w.ID]; counted != nil && counted.Coverage == w.Coverage {
			w.ReportSize = cmp.Or(counted.ReportSize, w.ReportSize)
		}
		for _, request := range w.Requests {
			if counted := requests[request.Key]; counted != nil {
				copySizes(request.Arrivals, counted.Arrivals)
				copySizes(request.Reply, counted.Reply)
			}
		}
	}
}

// copySizes copies the sizes of some items, if both readings have the same items.
func copySizes(to, from []transcript.Item) {
	same := func(a, b transcript.Item) bool { return a.Kind == b.Kind && a.Lines == b.Lines }
	if slices.EqualFunc(to, from, same) {
		for i := range to {
			to[i].Size = from[i].Size
		}
	}
}
