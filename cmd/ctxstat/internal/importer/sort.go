package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// workbookFiles are the extensions of spreadsheets that are not text.
var workbookFiles = []string{".xlsx", ".xls", ".ods", ".numbers"}

// sheetHeader is the first line of a typical results sheet.
const sheetHeader = "task,arm,elapsed,tokens,cost,accepted,rejected,defects"

// sort finds out what an argument is, and adds it to the job's list of that kind.
func (j *importJob) sort(ctx context.Context, arg string) error {
	name, turns, err := session.SplitTurns(arg)
	if err != nil {
		return err
	}
	j.labels.Turns = cmp.Or(turns, j.labels.Turns)
	source, special, err := j.SpecialSource(ctx, name)
	if special {
		j.extra = append(j.extra, source)
		return err
	}
	if _, isEntry := load.Archive(name); isEntry {
		j.paths = append(j.paths, name)
		return nil
	}
	info, err := os.Stat(name)
	if err != nil {
		return textfile.Explain(name, err)
	}
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case info.IsDir():
		j.sortFolder(name)
	case !info.Mode().IsRegular() || extension == ".jsonl" || !store.IsOurs(name) && load.IsArchive(name):
		// A pipe or a client's own file is not opened here.
	case store.IsDatabase(name):
		j.exports = append(j.exports, name)
		return nil
	case slices.Contains(workbookFiles, extension):
		return fmt.Errorf("%s is a workbook; save the results sheet as CSV and import that", name)
	case extension == ".csv" || extension == ".tsv":
		err := j.readTable(ctx, name)
		if errors.Is(err, experiment.ErrNotASheet) {
			return fmt.Errorf("%w; a results sheet begins like: %s", err, sheetHeader)
		}
		return err
	case info.Size() <= textfile.MaxBytes:
		// Only its content tells a sheet from a log or from saved /context output.
		if err := j.readTable(ctx, name); !errors.Is(err, experiment.ErrNotASheet) {
			return err
		}
	}
	j.paths = append(j.paths, name)
	return nil
}

// maxTableBytes limits a CSV file. A usage export of that size has over a million rows.
const maxTableBytes = 128 << 20

// readTable adds a usage export or a results sheet to the job.
func (j *importJob) readTable(ctx context.Context, name string) error {
	text, err := j.ReadText(name, maxTableBytes)
	if err != nil {
		return err
	}
	if report.IsRequestRows(text) {
		return fmt.Errorf("%s has the rows that ctxstat export writes for other tools, which cannot be imported; "+
			"export to a .ctxstat file instead", name)
	}
	if err := j.readUsageExport(text, name); !errors.Is(err, ledger.ErrNoUsageExport) {
		return err
	}
	return j.readSheet(ctx, text, name)
}

// sortFolder adds the exports below a folder to the job. Sheets are only named, since any
// CSV could be one, and a stray one would change a verdict.
func (j *importJob) sortFolder(dir string) {
	var sheets []string
	// What cannot be listed is reported by the search for runs.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" || entry.Name() == "node_modules" {
			return skipFolder(entry)
		}
		path := filepath.Join(dir, name)
		switch strings.ToLower(filepath.Ext(name)) {
		case ".ctxstat", ".db", ".sqlite":
			isExport := store.IsOurs(path) || strings.HasSuffix(name, ".ctxstat") && !entry.IsDir()
			if isExport && !session.SamePath(path, j.DBPath()) {
				j.exports = append(j.exports, path)
			}
		case ".csv", ".tsv":
			sheets = append(sheets, path)
		}
		return nil
	})
	if sheets != nil {
		warning := transcript.Warnf("sheets-passed-over",
			"%d CSV file(s) in %s were not read. A sheet or a usage export has to be named, as in", len(sheets), dir)
		j.Warnings = append(j.Warnings, warning.WithRemedy("import", sheets[0]))
	}
}

func skipFolder(entry fs.DirEntry) error {
	if entry != nil && entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}
