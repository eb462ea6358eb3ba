package session

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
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

// A Target is the run, or the turns of one, that an argument names.
type Target struct {
	Ledger *ledger.Ledger
	turns  measure.Turns
	pays   func(*transcript.Request) bool // if it is stored
	// name is how to name the run in a suggested command, and given how the user did.
	name, Given string
}

var (
	turnSuffix = regexp.MustCompile(`^(.+)@(\d+(?:-\d*)?)$`)
	runID      = regexp.MustCompile(`^[0-9a-f]{1,16}$`)
	// LoneTotal matches one total of /context, such as "13.4k".
	LoneTotal = regexp.MustCompile(`^\d[\d.]*[kKmM]?,?$`)
)

// sessionID matches what a client may call a conversation: a UUID or its start, or such an id as "ses_4f2a".
var sessionID = regexp.MustCompile(`^(?:[0-9a-fA-F]{8}-[0-9a-fA-F-]*|[a-z]+_[0-9A-Za-z]{8,})$`)

// IsID reports whether an argument names a run by its id or by its client's, and not by a path.
func IsID(arg string) bool {
	return (runID.MatchString(arg) || sessionID.MatchString(arg)) && !Exists(arg)
}

// shortestSession is the length of the first group of a UUID, as which people shorten one.
const shortestSession = 8

// namesSession reports whether an argument is a client's id for a conversation, or the start of it.
func namesSession(arg, session string) bool {
	return len(arg) >= shortestSession && strings.HasPrefix(strings.ToLower(session), strings.ToLower(arg))
}

// SplitTurns parts "RUN@2-3". The turns are nil if none are named.
func SplitTurns(arg string) (string, *measure.Turns, error) {
	m := turnSuffix.FindStringSubmatch(arg)
	if m == nil || Exists(arg) {
		return arg, nil, nil
	}
	turns, err := measure.ParseTurns(m[2])
	if err != nil {
		return "", nil, UsageError{error: err}
	}
	return m[1], &turns, nil
}

// Resolve finds the run that an argument names, without storing it.
func (s *Session) Resolve(ctx context.Context, arg string) (Target, error) {
	name, turns, err := SplitTurns(arg)
	if err != nil {
		return Target{}, err
	}
	t := Target{name: name, Given: name}
	if turns != nil {
		t.turns = *turns
	}
	if IsID(name) {
		t.Ledger, err = s.ledgerByID(ctx, name)
	} else {
		t.Ledger, err = s.ledgerOf(ctx, name)
	}
	if err != nil {
		return Target{}, err
	}
	return t, checkTurns(name, t.Ledger, t.turns)
}

func checkTurns(name string, l *ledger.Ledger, turns measure.Turns) error {
	if n := l.TurnCount(); max(turns.First, turns.Last) > n {
		return fmt.Errorf(
			"%s has %d turn(s), so there is no %s; a turn is one of your prompts with all that followed it",
			name, n, turns)
	}
	return nil
}

// RunReader returns the reader of the runs that a person asks about.
func (s *Session) RunReader() *ingest.Reader {
	if s.reader == nil {
		s.reader = new(ingest.Reader)
	}
	return s.reader
}

func (s *Session) ledgerOf(ctx context.Context, name string) (*ledger.Ledger, error) {
	source, special, err := s.SpecialSource(ctx, name)
	if err != nil {
		return nil, err
	}
	if !special {
		source, err = s.sourceAt(name)
		if err != nil {
			return nil, err
		}
	}
	return s.read(ctx, source)
}

// read returns the ledger of a source, and remembers the source.
func (s *Session) read(ctx context.Context, source load.Source) (*ledger.Ledger, error) {
	ledger, err := s.RunReader().Read(ctx, source)
	if err != nil {
		return nil, err
	}
	if s.Sources == nil {
		s.Sources = map[string]load.Source{}
	}
	s.Sources[ledger.ID] = source
	return ledger, nil
}

// sourceAt returns the one run in a file or folder.
func (s *Session) sourceAt(path string) (load.Source, error) {
	found, err := load.Find([]string{path}, nil)
	if err != nil {
		return load.Source{}, err
	}
	s.Warnings = append(s.Warnings, found.Warnings...)
	sources := found.Sources
	// A transcript says more than the headless log of the same run.
	slices.SortStableFunc(sources, func(x, y load.Source) int {
		return cmp.Or(cmp.Compare(x.ID(), y.ID()), x.Compare(y))
	})
	sources = slices.CompactFunc(sources, func(x, y load.Source) bool { return x.ID() == y.ID() })
	switch len(sources) {
	case 0:
		return load.Source{}, fmt.Errorf("%s holds no transcripts; give a run's .jsonl file", path)
	case 1:
		return sources[0], nil
	}
	return load.Source{}, fmt.Errorf("%s holds %d runs; give the transcript of one, such as %s",
		path, len(sources), sources[0].Name)
}

// SpecialSource returns the run in an argument that is not a path: standard
// input, two typed totals, or two files of snapshots.
func (s *Session) SpecialSource(ctx context.Context, name string) (source load.Source, special bool, err error) {
	if name == "-" {
		if s.stdinRead {
			return load.Source{}, true, Usagef("standard input can be read only once")
		}
		s.stdinRead = true
		source, err = load.FromReader(s.Stdin, stdinName)
		return source, true, err
	}
	if Exists(name) || !strings.Contains(name, ",") && !LoneTotal.MatchString(name) {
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
			after = filepath.Join(s.Home(), rest)
		}
		if Exists(before) || Exists(after) || before == "-" {
			source, err = s.snapshotPair(ctx, name, before, after)
			return source, true, err
		}
	}
	return load.Source{}, true, fmt.Errorf(
		"%s: %w; give a transcript, BEFORE,AFTER snapshot files, or totals such as 13.4k,15.5k", name, fs.ErrNotExist)
}

// snapshotPair returns a run that is made of the last /context output in each file.
func (s *Session) snapshotPair(ctx context.Context, name string, files ...string) (load.Source, error) {
	var pair []transcript.Snapshot
	for _, file := range files {
		l, err := s.ledgerOf(ctx, file)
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

// StoredRun returns the one stored run whose id or session has a prefix, or nil.
func (s *Session) StoredRun(ctx context.Context, prefix string) (*store.Summary, error) {
	if err := s.OpenDB(ctx); err != nil || s.DB == nil {
		return nil, err
	}
	runs, err := s.DB.Runs(ctx, prefix)
	if err == nil && len(runs) == 0 {
		runs, err = s.DB.Runs(ctx, "")
		runs = slices.DeleteFunc(runs, func(run store.Summary) bool { return !namesSession(prefix, run.Session) })
	}
	switch {
	case err != nil || len(runs) == 0:
		return nil, err
	case len(runs) > 1:
		return nil, fmt.Errorf("%d runs begin with %s; give more of the id (%s lists them)",
			len(runs), prefix, s.Suggest("runs"))
	}
	return &runs[0], nil
}

// ledgerByID looks in the database, and then in the clients' folders.
func (s *Session) ledgerByID(ctx context.Context, prefix string) (*ledger.Ledger, error) {
	run, err := s.StoredRun(ctx, prefix)
	if err != nil {
		return nil, err
	}
	if run != nil {
		return s.RunReader().Current(ctx, s.DB, run.ID)
	}
	sources, err := s.clientSources()
	if err != nil {
		return nil, err
	}
	sources = slices.DeleteFunc(sources, func(s load.Source) bool {
		return !strings.HasPrefix(s.ID(), prefix) && !namesSession(prefix, s.Session())
	})
	if len(sources) == 0 || sources[0].ID() != sources[len(sources)-1].ID() {
		return nil, fmt.Errorf("%s is neither a file nor the id of one run; %s lists the ids",
			prefix, s.Suggest("runs"))
	}
	return s.read(ctx, sources[0])
}

func (s *Session) clientSources() ([]load.Source, error) {
	found, err := load.Find(Existing(s.ClientFolders()), nil)
	return found.Sources, err
}

// Profile measures a target with the judgments that the database has for it.
func (s *Session) Profile(ctx context.Context, t Target) (*profile.Profile, error) {
	var run *store.Summary
	err := s.PeekDB(ctx)
	if s.DB != nil {
		run, err = s.StoredRun(ctx, t.Ledger.ID)
	}
	if err != nil {
		return nil, err
	}
	if run == nil {
		return s.Measure(t, nil), nil
	}
	owners, err := s.storedOwners(ctx)
	if err != nil {
		return nil, err
	}
	t.pays = owners.Pays(run.ID)
	t.name = profile.ShortID(run.ID)
	if run.Judgments != nil {
		// A finding that was judged stays, even if the transcript no longer gives it.
		stored, err := s.DB.Ledger(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		t.Ledger = t.Ledger.WithJudged(stored.Findings, run.Judgments)
	}
	return s.Measure(t, run.Judgments), nil
}

// Measure profiles a target at the session's prices.
func (s *Session) Measure(t Target, judgments []judgment.Judgment) *profile.Profile {
	options := profile.Options{Prices: s.Prices(), Lines: s.Lines, Turns: t.turns, Judgments: judgments, Pays: t.pays}
	p := profile.Of(t.Ledger, options)
	p.Name = cmp.Or(t.name, p.ShortID()) + t.turns.String()
	return p
}
