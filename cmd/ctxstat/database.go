package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"os/user"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/ctxstat/ctxstat/measure/token"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

func (s system) home() string {
	if s.goos == "windows" {
		return s.getenv("USERPROFILE")
	}
	return s.getenv("HOME")
}

// dataDir returns where the system keeps a user's application data, or "".
func (s system) dataDir() string {
	variable := "XDG_DATA_HOME"
	below := ".local/share" // the home folder, if the variable is not set
	switch s.goos {
	case "windows":
		variable = "LOCALAPPDATA"
		below = "AppData/Local"
	case "darwin":
		below = "Library/Application Support"
	}
	if dir := s.getenv(variable); dir != "" || s.home() == "" {
		return dir
	}
	return filepath.Join(s.home(), below)
}

// account returns the name of whoever runs the program.
func (s system) account() string {
	if name := cmp.Or(s.getenv("USER"), s.getenv("USERNAME"), s.getenv("LOGNAME")); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "unknown"
}

func (s system) clock() transcript.Time { return transcript.Time(s.now().UnixMilli()) }

// clientFolders returns the folders in which the clients would keep transcripts.
func (s system) clientFolders() []string { return load.Homes(s.home(), s.getenv) }

// searchedFolders returns the clients' folders for a message: those that exist or, if none does, all.
func (s system) searchedFolders() []string {
	if found := existing(s.clientFolders()); len(found) > 0 {
		return found
	}
	return s.clientFolders()
}

// existing returns those of the paths that exist. It overwrites its argument.
func existing(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return !exists(path) })
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// namedDB returns the database that the user chose, or "" for the default one.
func (a *app) namedDB() string { return cmp.Or(a.dbFlag, a.getenv("CTXSTAT_DB")) }

// suggest returns the command with some words as shell text that reaches the same database.
func (a *app) suggest(words ...string) string { return transcript.NewCommand(words...).Line(a.dbFlag) }

// dbPath returns the database's file, or "" if none is named and there is no home folder.
func (a *app) dbPath() string {
	if a.namedDB() != "" || a.dataDir() == "" {
		return a.namedDB()
	}
	return filepath.Join(a.dataDir(), "ctxstat", "ctxstat.db")
}

// createDB opens the database for a command that must write to it, and creates it if need be.
func (a *app) createDB(ctx context.Context) (err error) {
	if a.dbPath() == "" {
		return errors.New("there is no home folder to keep the database in; name one with --db")
	}
	if a.db == nil {
		a.db, err = store.Open(ctx, a.dbPath())
	}
	if err == nil && a.db.ReadOnly() {
		return fmt.Errorf("%s: %w", a.dbPath(), store.ErrReadOnly)
	}
	return err
}

// openDB opens the database if there is one, and otherwise leaves a.db nil.
func (a *app) openDB(ctx context.Context) (err error) {
	if a.db != nil || a.dbPath() == "" {
		return nil
	}
	a.db, err = store.OpenExisting(ctx, a.dbPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// needDB opens a database that must exist.
func (a *app) needDB(ctx context.Context) error {
	if err := a.openDB(ctx); err != nil {
		return err
	}
	if a.db == nil {
		return fmt.Errorf("there is no database at %s; store runs in it with %s",
			cmp.Or(a.dbPath(), "the default place"), a.suggest("import"))
	}
	return nil
}

// currentDB opens the database. The default one first takes in what is new in
// the clients' folders, so that it needs no set-up.
func (a *app) currentDB(ctx context.Context) error {
	if a.namedDB() != "" {
		return a.needDB(ctx)
	}
	if !a.noImport && !exists(a.dbPath()) {
		token.Preload() // every transcript is about to be read
	}
	err := a.createDB(ctx)
	if info, statErr := os.Stat(a.dbPath()); err != nil && (statErr != nil || info.Size() == 0) {
		return a.useMemory(ctx, err)
	}
	if a.db == nil {
		return err
	}
	err = a.importNew(ctx)
	if store.CannotWrite(err) {
		return a.useMemory(ctx, err)
	}
	return err
}

// importNew stores what is new in the clients' folders, unless --no-import was given.
func (a *app) importNew(ctx context.Context) error {
	if a.noImport {
		return nil
	}
	result, err := a.ingest(ctx, existing(a.clientFolders()), ingest.Options{Unasked: true})
	if err != nil {
		return err
	}
	// Warnings about single runs are stored with them, and shown with them.
	for _, w := range result.Warnings {
		if w.Code != transcript.DamagedLines {
			a.warnings = append(a.warnings, w)
		}
	}
	return nil
}

// useMemory goes on with a copy of the database in memory, since the database cannot be made or
// written. So the new runs count all the same.
func (a *app) useMemory(ctx context.Context, why error) (err error) {
	stored := a.db
	if stored != nil {
		defer stored.Close()
	}
	a.warnings = append(a.warnings, transcript.Warnf("no-database", "New runs are counted, but not archived: %v.", why))
	a.db, err = store.InMemory(ctx, a.dbPath(), stored, func(db *store.DB) error {
		a.db = db
		return a.importNew(ctx)
	})
	return err
}

// peekDB opens the database for a command that can do without. If the default one
// cannot be read, it warns and leaves a.db nil.
func (a *app) peekDB(ctx context.Context) error {
	err := a.openDB(ctx)
	if err == nil || a.namedDB() != "" {
		return err
	}
	warning := transcript.Warnf("no-database", "Stored runs and judgments are left out: %v.", err)
	if !slices.Contains(a.warnings, warning) {
		a.warnings = append(a.warnings, warning)
	}
	return nil
}

// barBytes is the size of an import from which it shows a progress bar: about half a second.
const barBytes = 100 << 20

// ingest imports into the open database. Ctrl-C stops it between two batches.
func (a *app) ingest(ctx context.Context, paths []string, o ingest.Options) (*ingest.Imported, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	o.Account = a.account()
	var bar *progressbar.ProgressBar
	if isTerminal(a.stderr) {
		o.Progress = func(done, total int64) {
			if bar == nil && total >= barBytes {
				bar = progressbar.NewOptions64(total,
					progressbar.OptionSetWriter(a.stderr),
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
	result, err := ingest.Import(ctx, a.db, paths, o)
	if bar != nil {
		fmt.Fprint(a.stderr, "\r\x1b[K") // erases the bar's line
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("interrupted with %d runs stored; the next import carries on from there", len(result.Changes))
	}
	return result, err
}
