package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// A recent is a run of this folder that has not been read yet.
type recent struct {
	id    string
	start transcript.Time
	read  func() (*ledger.Ledger, error)
}

// latestRuns returns up to n of runsHere.
func (a *app) latestRuns(ctx context.Context, n int) (targets []target, err error) {
	for t, err := range a.runsHere(ctx) {
		if err != nil {
			return nil, err
		}
		targets = append(targets, t)
		if len(targets) == n {
			break
		}
	}
	return targets, nil
}

// runsHere yields the runs of the current folder or, if that has none, of its
// repository's root, the latest first. It yields an error if there is none.
func (a *app) runsHere(ctx context.Context) iter.Seq2[target, error] {
	return func(yield func(target, error) bool) {
		dir, err := os.Getwd()
		var candidates []recent
		if err == nil {
			candidates, err = a.runsNear(ctx, dir)
		}
		if err != nil {
			yield(target{}, err)
			return
		}
		slices.SortStableFunc(candidates, func(r, s recent) int { return cmp.Compare(s.start, r.start) })
		yielded := map[string]bool{}
		for _, r := range candidates {
			if yielded[r.id] {
				continue
			}
			ledger, err := r.read()
			if err != nil {
				yield(target{}, err)
				return
			}
			main := ledger.Windows[0]
			onlyDelegated := len(ledger.Windows) > 1 && main.Coverage == transcript.Whole
			if len(main.Requests) == 0 && !onlyDelegated {
				continue
			}
			yielded[r.id] = true
			if !yield(target{ledger: ledger, given: profile.ShortID(ledger.ID)}, nil) {
				return
			}
		}
		if len(yielded) == 0 {
			searched := cmp.Or(strings.Join(existing(a.clientFolders()), ", "), "the clients' folders")
			yield(target{}, fmt.Errorf("no run of %s was found in %s; run this in the folder where the agent worked, "+
				"give a transcript's path, or try %s", dir, searched, a.suggest("demo")))
		}
	}
}

// repositoryOf returns the root of the Git repository that a folder is in, or else the folder.
func repositoryOf(dir string) string {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if exists(filepath.Join(at, ".git")) {
			return at
		}
	}
	return dir
}

// runsNear returns the runs of a folder or, if it has none, of its repository's root.
func (a *app) runsNear(ctx context.Context, dir string) ([]recent, error) {
	sources, err := a.clientSources()
	if err != nil {
		return nil, err
	}
	if err := a.peekDB(ctx); err != nil {
		return nil, err
	}
	var stored []store.Summary
	if a.db != nil {
		stored, err = a.db.Runs(ctx, "")
		if err != nil {
			return nil, err
		}
	}
	if runs := a.runsIn(ctx, dir, sources, stored); runs != nil {
		return runs, nil
	}
	return a.runsIn(ctx, repositoryOf(dir), sources, stored), nil
}

// runsIn returns the runs that worked in a folder: those among the clients'
// sources, and the stored ones whose transcripts are not there.
func (a *app) runsIn(ctx context.Context, dir string, sources []load.Source, stored []store.Summary) []recent {
	resolved, _ := filepath.EvalSymlinks(dir) // clients log either form
	var runs []recent
	onDisk := map[string]bool{}
	for _, s := range sources {
		if s.RanIn(dir) || s.RanIn(resolved) {
			onDisk[s.ID()] = true
			modified := transcript.Time(s.Files[0].ModTime / 1e6) // nanoseconds to milliseconds
			runs = append(runs, recent{
				id:    s.ID(),
				start: cmp.Or(s.Start, modified),
				read:  func() (*ledger.Ledger, error) { return a.read(ctx, s) },
			})
		}
	}
	for _, run := range stored {
		if !onDisk[run.ID] && (run.Project == filepath.ToSlash(dir) || run.Project == filepath.ToSlash(resolved)) {
			runs = append(runs, recent{
				id:    run.ID,
				start: run.Start,
				read:  func() (*ledger.Ledger, error) { return a.db.Ledger(ctx, run.ID) },
			})
		}
	}
	return runs
}

// oneRun resolves a command's optional RUN, which by default is the folder's latest.
func (a *app) oneRun(ctx context.Context, args []string) (target, error) {
	if len(args) > 1 {
		return target{}, usagef("%s takes one run, not %d", a.command, len(args))
	}
	if len(args) == 1 {
		return a.resolve(ctx, args[0])
	}
	latest, err := a.latestRuns(ctx, 1)
	if err != nil {
		return target{}, err
	}
	return latest[0], nil
}
