package session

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

// LatestRuns returns up to n of RunsHere.
func (s *Session) LatestRuns(ctx context.Context, n int) (targets []Target, err error) {
	for t, err := range s.RunsHere(ctx) {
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

// RunsHere yields the runs of the current folder or, if that has none, of its
// repository's root, the latest first. It yields an error if there is none.
func (s *Session) RunsHere(ctx context.Context) iter.Seq2[Target, error] {
	return func(yield func(Target, error) bool) {
		dir, err := os.Getwd()
		var candidates []recent
		if err == nil {
			candidates, err = s.runsNear(ctx, dir)
		}
		if err != nil {
			yield(Target{}, err)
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
				yield(Target{}, err)
				return
			}
			main := ledger.Windows[0]
			onlyDelegated := len(ledger.Windows) > 1 && main.Coverage == transcript.Whole
			if len(main.Requests) == 0 && !onlyDelegated {
				continue
			}
			yielded[r.id] = true
			if !yield(Target{Ledger: ledger, Given: profile.ShortID(ledger.ID)}, nil) {
				return
			}
		}
		if len(yielded) == 0 {
			searched := cmp.Or(strings.Join(Existing(s.ClientFolders()), ", "), "the clients' folders")
			yield(Target{}, fmt.Errorf("no run of %s was found in %s; run this in the folder where the agent worked, "+
				"give a transcript's path, or try %s", dir, searched, s.Suggest("demo")))
		}
	}
}

// repositoryOf returns the root of the Git repository that a folder is in, or else the folder.
func repositoryOf(dir string) string {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if Exists(filepath.Join(at, ".git")) {
			return at
		}
	}
	return dir
}

// runsNear returns the runs of a folder or, if it has none, of its repository's root.
func (s *Session) runsNear(ctx context.Context, dir string) ([]recent, error) {
	sources, err := s.clientSources()
	if err != nil {
		return nil, err
	}
	if err := s.PeekDB(ctx); err != nil {
		return nil, err
	}
	var stored []store.Summary
	if s.DB != nil {
		stored, err = s.DB.Runs(ctx, "")
		if err != nil {
			return nil, err
		}
	}
	if runs := s.runsIn(ctx, dir, sources, stored); runs != nil {
		return runs, nil
	}
	return s.runsIn(ctx, repositoryOf(dir), sources, stored), nil
}

// runsIn returns the runs that worked in a folder: those among the clients'
// sources, and the stored ones whose transcripts are not there.
func (s *Session) runsIn(ctx context.Context, dir string, sources []load.Source, stored []store.Summary) []recent {
	resolved, _ := filepath.EvalSymlinks(dir) // clients log either form
	var runs []recent
	onDisk := map[string]bool{}
	for _, source := range sources {
		if source.RanIn(dir) || source.RanIn(resolved) {
			onDisk[source.ID()] = true
			modified := transcript.Time(source.Files[0].ModTime / 1e6) // nanoseconds to milliseconds
			runs = append(runs, recent{
				id:    source.ID(),
				start: cmp.Or(source.Start, modified),
				read:  func() (*ledger.Ledger, error) { return s.read(ctx, source) },
			})
		}
	}
	for _, run := range stored {
		if !onDisk[run.ID] && (run.Project == filepath.ToSlash(dir) || run.Project == filepath.ToSlash(resolved)) {
			runs = append(runs, recent{
				id:    run.ID,
				start: run.Start,
				read:  func() (*ledger.Ledger, error) { return s.DB.Ledger(ctx, run.ID) },
			})
		}
	}
	return runs
}

// OneRun resolves a command's optional RUN, which by default is the folder's latest.
func (s *Session) OneRun(ctx context.Context, args []string) (Target, error) {
	if len(args) > 1 {
		return Target{}, Usagef("%s takes one run, not %d", s.Command, len(args))
	}
	if len(args) == 1 {
		return s.Resolve(ctx, args[0])
	}
	latest, err := s.LatestRuns(ctx, 1)
	if err != nil {
		return Target{}, err
	}
	return latest[0], nil
}
