package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// A target is the run, or the turns of one, that an argument names.
type target struct {
	ledger *ledger.Ledger
	turns  measure.Turns
	// name is how to name the run in a suggested command, and given how the user did.
	name, given string
}

var (
	turnSuffix = regexp.MustCompile(`^(.+)@(\d+(?:-\d*)?)$`)
	runID      = regexp.MustCompile(`^[0-9a-f]{1,16}$`)
	loneTotal  = regexp.MustCompile(`^\d[\d.]*[kKmM]?,?$`)
)

// sessionID matches what a client may call a conversation: a UUID or its start, or such an id as "ses_4f2a".
var sessionID = regexp.MustCompile(`^(?:[0-9a-fA-F]{8}-[0-9a-fA-F-]*|[a-z]+_[0-9A-Za-z]{8,})$`)

// isID reports whether an argument names a run by its id or by its client's, and not by a path.
func isID(arg string) bool {
	return (runID.MatchString(arg) || sessionID.MatchString(arg)) && !exists(arg)
}

// shortestSession is the length of the first group of a UUID, as which people shorten one.
const shortestSession = 8

// namesSession reports whether an argument is a client's id for a conversation, or the start of it.
func namesSession(arg, session string) bool {
	return len(arg) >= shortestSession && strings.HasPrefix(strings.ToLower(session), strings.ToLower(arg))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// splitTurns parts "RUN@2-3". The turns are nil if none are named.
func splitTurns(arg string) (string, *measure.Turns, error) {
	m := turnSuffix.FindStringSubmatch(arg)
	if m == nil || exists(arg) {
		return arg, nil, nil
	}
	turns, err := measure.ParseTurns(m[2])
	if err != nil {
		return "", nil, usageError{error: err}
	}
	return m[1], &turns, nil
}

// resolve finds the run that an argument names, without storing it.
func (a *app) resolve(ctx context.Context, arg string) (target, error) {
	name, turns, err := splitTurns(arg)
	if err != nil {
		return target{}, err
	}
	t := target{name: name, given: name}
	if turns != nil {
		t.turns = *turns
	}
	if isID(name) {
		t.ledger, err = a.ledgerByID(ctx, name)
	} else {
		t.ledger, err = a.ledgerOf(ctx, name)
	}
	if err != nil {
		return target{}, err
	}
	return t, checkTurns(name, t.ledger, t.turns)
}

func checkTurns(name string, l *ledger.Ledger, turns measure.Turns) error {
	if n := l.TurnCount(); max(turns.First, turns.Last) > n {
		return fmt.Errorf(
			"%s has %d turn(s), so there is no %s; a turn is one of your prompts with all that followed it",
			name, n, turns)
	}
	return nil
}

func (a *app) runReader() *ingest.Reader {
	if a.reader == nil {
		a.reader = ingest.NewReader()
	}
	return a.reader
}

func (a *app) ledgerOf(ctx context.Context, name string) (*ledger.Ledger, error) {
	source, special, err := a.specialSource(ctx, name)
	if err != nil {
		return nil, err
	}
	if !special {
		source, err = a.sourceAt(name)
		if err != nil {
			return nil, err
		}
	}
	return a.read(ctx, source)
}

// read returns the ledger of a source, and remembers the source.
func (a *app) read(ctx context.Context, source load.Source) (*ledger.Ledger, error) {
	ledger, err := a.runReader().Read(ctx, source)
	if err != nil {
		return nil, err
	}
	if a.sources == nil {
		a.sources = map[string]load.Source{}
	}
	a.sources[ledger.ID] = source
	return ledger, nil
}

// sourceAt returns the one run in a file or folder.
func (a *app) sourceAt(path string) (load.Source, error) {
	found, err := load.Find([]string{path}, nil)
	if err != nil {
		return load.Source{}, err
	}
	a.warnings = append(a.warnings, found.Warnings...)
	sources := found.Sources
	// A transcript says more than the headless log of the same run.
	slices.SortStableFunc(sources, func(s, t load.Source) int {
		return cmp.Or(cmp.Compare(s.ID(), t.ID()), s.Compare(t))
	})
	sources = slices.CompactFunc(sources, func(s, t load.Source) bool { return s.ID() == t.ID() })
	switch len(sources) {
	case 0:
		return load.Source{}, fmt.Errorf("%s holds no transcripts; give a run's .jsonl file", path)
	case 1:
		return sources[0], nil
	}
	return load.Source{}, fmt.Errorf("%s holds %d runs; give the transcript of one, such as %s",
		path, len(sources), sources[0].Name)
}

// specialSource returns the run in an argument that is not a path: standard
// input, two typed totals, or two files of snapshots.
func (a *app) specialSource(ctx context.Context, name string) (source load.Source, special bool, err error) {
	if name == "-" {
		if a.stdinRead {
			return load.Source{}, true, usagef("standard input can be read only once")
		}
		a.stdinRead = true
		source, err = load.FromReader(a.stdin, stdinName)
		return source, true, err
	}
	if exists(name) || !strings.Contains(name, ",") && !loneTotal.MatchString(name) {
		return load.Source{}, false, nil
	}
	source, special, err = load.FromTotals(name)
	if special {
		return source, true, err
	}
	// A file's name can hold a comma too, so try each as the one that parts the two.
	for i, c := range name {
		if c != ',' {
			continue
		}
		before := name[:i]
		after := strings.TrimSpace(name[i+1:])
		if rest, inHome := strings.CutPrefix(after, "~/"); inHome { // a shell expands only a leading ~
			after = filepath.Join(a.home(), rest)
		}
		if exists(before) || exists(after) || before == "-" {
			source, err = a.snapshotPair(ctx, name, before, after)
			return source, true, err
		}
	}
	return load.Source{}, true, fmt.Errorf(
		"%s: %w; give a transcript, BEFORE,AFTER snapshot files, or totals such as 13.4k,15.5k", name, fs.ErrNotExist)
}

// snapshotPair returns a run that is made of the last /context output in each file.
func (a *app) snapshotPair(ctx context.Context, name string, files ...string) (load.Source, error) {
	var pair []transcript.Snapshot
	for _, file := range files {
		l, err := a.ledgerOf(ctx, file)
		if err != nil {
			return load.Source{}, err
		}
		if len(l.Snapshots) == 0 {
			return load.Source{}, fmt.Errorf(
				"%s holds no /context output; give a transcript by itself, without the comma", file)
		}
		pair = append(pair, l.Snapshots[len(l.Snapshots)-1])
	}
	return load.FromSnapshots(name, pair), nil
}

// storedRun returns the one stored run whose id or session has a prefix, or nil.
func (a *app) storedRun(ctx context.Context, prefix string) (*store.Summary, error) {
	if err := a.openDB(ctx); err != nil || a.db == nil {
		return nil, err
	}
	runs, err := a.db.Runs(ctx, prefix)
	if err == nil && len(runs) == 0 {
		runs, err = a.db.Runs(ctx, "")
		runs = slices.DeleteFunc(runs, func(run store.Summary) bool { return !namesSession(prefix, run.Session) })
	}
	switch {
	case err != nil || len(runs) == 0:
		return nil, err
	case len(runs) > 1:
		return nil, fmt.Errorf("%d runs begin with %s; give more of the id (%s lists them)",
			len(runs), prefix, a.suggest("runs"))
	}
	return &runs[0], nil
}

// ledgerByID looks in the database, and then in the clients' folders.
func (a *app) ledgerByID(ctx context.Context, prefix string) (*ledger.Ledger, error) {
	run, err := a.storedRun(ctx, prefix)
	if err != nil {
		return nil, err
	}
	if run != nil {
		return a.runReader().Current(ctx, a.db, run.ID)
	}
	sources, err := a.clientSources()
	if err != nil {
		return nil, err
	}
	sources = slices.DeleteFunc(sources, func(s load.Source) bool {
		return !strings.HasPrefix(s.ID(), prefix) && !namesSession(prefix, s.Session())
	})
	if len(sources) == 0 || sources[0].ID() != sources[len(sources)-1].ID() {
		return nil, fmt.Errorf("%s is neither a file nor the id of one run; %s lists the ids",
			prefix, a.suggest("runs"))
	}
	return a.read(ctx, sources[0])
}

func (a *app) clientSources() ([]load.Source, error) {
	found, err := load.Find(existing(a.clientFolders()), nil)
	return found.Sources, err
}

// profile measures a target with the judgments that the database has for it.
func (a *app) profile(ctx context.Context, t target) (*profile.Profile, error) {
	var run *store.Summary
	err := a.peekDB(ctx)
	if a.db != nil {
		run, err = a.storedRun(ctx, t.ledger.ID)
	}
	if err != nil {
		return nil, err
	}
	if run == nil {
		return a.measure(t, nil), nil
	}
	t.name = profile.ShortID(run.ID)
	if run.Judgments != nil {
		// A finding that was judged stays, even if the transcript no longer gives it.
		stored, err := a.db.Ledger(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		t.ledger = t.ledger.WithJudged(stored.Findings, run.Judgments)
	}
	return a.measure(t, run.Judgments), nil
}

func (a *app) measure(t target, judgments []judgment.Judgment) *profile.Profile {
	options := profile.Options{Prices: a.prices(), Lines: a.lines, Turns: t.turns, Judgments: judgments}
	p := profile.Of(t.ledger, options)
	p.Name = cmp.Or(t.name, p.ShortID()) + t.turns.String()
	return p
}
