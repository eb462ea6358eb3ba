package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
	"github.com/ctxstat/ctxstat/transcript"
)

// NamedDB returns the database that the user chose, or "" for the default one.
func (s *Session) NamedDB() string { return cmp.Or(s.DBFlag, s.Getenv("CTXSTAT_DB")) }

// Suggest returns the command with some words as shell text that reaches the same database.
func (s *Session) Suggest(words ...string) string {
	return transcript.NewCommand(words...).Line(s.DBFlag)
}

// DBPath returns the database's file, or "" if none is named and there is no home folder.
func (s *Session) DBPath() string {
	if s.NamedDB() != "" || s.dataDir() == "" {
		return s.NamedDB()
	}
	return filepath.Join(s.dataDir(), "ctxstat", "ctxstat.db")
}

// CreateDB opens the database for a command that must write to it, and creates it if need be.
func (s *Session) CreateDB(ctx context.Context) (err error) {
	if s.DBPath() == "" {
		return errors.New("there is no home folder to keep the database in; name one with --db")
	}
	if s.DB == nil {
		s.DB, err = store.Open(ctx, s.DBPath())
	}
	if err == nil && s.DB.ReadOnly() {
		return fmt.Errorf("%s: %w", s.DBPath(), store.ErrReadOnly)
	}
	return err
}

// OpenDB opens the database if there is one, and otherwise leaves s.DB nil.
func (s *Session) OpenDB(ctx context.Context) (err error) {
	if s.DB != nil || s.DBPath() == "" {
		return nil
	}
	s.DB, err = store.OpenExisting(ctx, s.DBPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// needDB opens a database that must exist.
func (s *Session) needDB(ctx context.Context) error {
	if err := s.OpenDB(ctx); err != nil {
		return err
	}
	if s.DB == nil {
		return fmt.Errorf("there is no database at %s; store runs in it with %s",
			cmp.Or(s.DBPath(), "the default place"), s.Suggest("import"))
	}
	return nil
}

// CurrentDB opens the database. The default one first takes in what is new in
// the clients' folders, so that it needs no set-up.
func (s *Session) CurrentDB(ctx context.Context) error {
	if s.NamedDB() != "" {
		return s.needDB(ctx)
	}
	err := s.CreateDB(ctx)
	if info, statErr := os.Stat(s.DBPath()); err != nil && (statErr != nil || info.Size() == 0) {
		return s.useMemory(ctx, err)
	}
	if s.DB == nil {
		return err
	}
	err = s.importNew(ctx)
	if store.CannotWrite(err) {
		return s.useMemory(ctx, err)
	}
	return err
}

// importNew stores what is new in the clients' folders, unless --no-import was given.
func (s *Session) importNew(ctx context.Context) error {
	if s.NoImport {
		return nil
	}
	result, err := s.Ingest(ctx, Existing(s.ClientFolders()), ingest.Options{Unasked: true})
	if err != nil {
		return err
	}
	// Warnings about single runs are stored with them, and shown with them.
	for _, w := range result.Warnings {
		if w.Code != transcript.DamagedLines {
			s.Warnings = append(s.Warnings, w)
		}
	}
	return nil
}

// useMemory goes on with a copy of the database in memory, since the database cannot be made or
// written. So the new runs count all the same.
func (s *Session) useMemory(ctx context.Context, why error) (err error) {
	stored := s.DB
	if stored != nil {
		defer stored.Close()
	}
	s.Warnings = append(s.Warnings, transcript.Warnf("no-database", "New runs are counted, but not archived: %v.", why))
	s.DB, err = store.InMemory(ctx, s.DBPath(), stored, func(db *store.DB) error {
		s.DB = db
		return s.importNew(ctx)
	})
	return err
}

// PeekDB opens the database for a command that can do without. If the default one
// cannot be read, it warns and leaves s.DB nil.
func (s *Session) PeekDB(ctx context.Context) error {
	err := s.OpenDB(ctx)
	if err == nil || s.NamedDB() != "" {
		return err
	}
	warning := transcript.Warnf("no-database", "Stored runs and judgments are left out: %v.", err)
	if !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
	return nil
}

// barBytes is the size of an import from which it shows a progress bar: about half a second.
const barBytes = 100 << 20

// Ingest imports into the open database. Ctrl-C stops it between two batches.
func (s *Session) Ingest(ctx context.Context, paths []string, o ingest.Options) (*ingest.Imported, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	o.Account = s.Account()
	var bar *progressbar.ProgressBar
	if IsTerminal(s.Stderr) {
		o.Progress = func(done, total int64) {
			if bar == nil && total >= barBytes {
				bar = progressbar.NewOptions64(total,
					progressbar.OptionSetWriter(s.Stderr),
					progressbar.OptionSetDescription("Importing"),
					progressbar.OptionShowBytes(true),
					progressbar.OptionSetWidth(30),
					progressbar.OptionThrottle(100*time.Millisecond),
				)
			}
			if bar != nil {
				_ = bar.Set64(done) // a bar that cannot be drawn is no reason to stop
			}
		}
	}
	result, err := ingest.Import(ctx, s.DB, paths, o)
	if bar != nil {
		fmt.Fprint(s.Stderr, "\r\x1b[K") // erases the bar's line
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("interrupted with %d runs stored; the next import carries on from there", len(result.Changes))
	}
	return result, err
}
