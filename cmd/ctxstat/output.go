package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/client"
	"github.com/ctxstat/ctxstat/transcript/load"
	"github.com/ctxstat/ctxstat/transcript/role"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// inputFlags are the flags of any command whose value can be a file that it reads.
var inputFlags = []string{"prices", "groups", "spec", "sheet", "role"}

// sqliteSideFile matches what SQLite adds to a database's name for the files that it keeps beside it.
var sqliteSideFile = regexp.MustCompile(`-(?:wal|shm|journal)$`)

// checkOutput refuses a file whose loss would be more than that of an earlier output.
// args are the command's arguments, which may name inputs.
func (a *app) checkOutput(ctx context.Context, file string, args []string) error {
	if file == "" || file == "-" {
		return nil
	}
	what := a.whatWouldBeLost(ctx, file, args)
	if what == "" {
		return nil
	}
	return usagef("writing %s would overwrite %s; name another file", file, what)
}

func (a *app) whatWouldBeLost(ctx context.Context, file string, args []string) string {
	isFile := func(path string) bool { return samePath(path, file) }
	database := sqliteSideFile.ReplaceAllString(file, "")
	if a.dbPath() != "" && samePath(a.dbPath(), database) {
		return "the database"
	}
	info, err := os.Stat(file)
	switch {
	case database != file && store.IsDatabase(database):
		return "part of a database"
	case err != nil || !info.Mode().IsRegular():
		return ""
	case load.IsClients(file, a.home(), a.getenv):
		return "a client's file"
	case info.Size() == 0:
		return ""
	case slices.ContainsFunc(a.inputs(args), isFile) || a.isStdin(info):
		return "an input of this command"
	case a.command == "export" && a.format != doc.CSV && store.IsOurs(file):
		return "" // store replaces an earlier export, and no other database
	case store.IsDatabase(file) || isLog(file):
		return "a database or a transcript"
	case isDownload(file):
		return "a file that a client wrote"
	case a.isRoleFile(file):
		return "a role file"
	}
	// A database that cannot be read is for the command itself to report.
	if a.openDB(ctx) == nil && a.db != nil {
		if sources, _ := a.db.Sources(ctx); slices.ContainsFunc(sources, isFile) {
			return "a file that was imported"
		}
	}
	return ""
}

// inputs returns all that the arguments and flags could mean as a path.
func (a *app) inputs(args []string) (paths []string) {
	for _, arg := range args {
		name, _, _ := splitTurns(arg) // malformed turns are for the command to report
		paths = append(paths, name)
		paths = append(paths, strings.Split(name, ",")...)
	}
	for _, name := range inputFlags {
		if flag := a.flags.Lookup(name); flag != nil {
			paths = append(paths, flag.Value.String())
		}
	}
	return paths
}

func (a *app) isStdin(info fs.FileInfo) bool {
	file, isFile := a.stdin.(*os.File)
	if !isFile {
		return false
	}
	stdin, err := file.Stat()
	return err == nil && os.SameFile(stdin, info)
}

func isLog(file string) bool {
	found, _ := load.Find([]string{file}, nil) // it fails on most files that are none
	hasFiles := func(s load.Source) bool { return s.Files != nil }
	return strings.Contains(filepath.Base(file), ".jsonl") || slices.ContainsFunc(found.Sources, hasFiles)
}

// isDownload tells such a file as a usage export, which may be yet to be imported.
func isDownload(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	const firstLines = 1 << 10                                                  // in bytes
	text, _ := io.ReadAll(io.LimitReader(textfile.NewReader(file), firstLines)) // what cannot be read is none
	return client.WhyNotRead(text) != ""
}

// isRoleFile tells a role that a client's settings declare, which may lie anywhere.
func (a *app) isRoleFile(file string) bool {
	path, _ := filepath.Abs(file) // without a current folder it could not be written either
	project := role.EnclosingProject(filepath.Dir(path), a.home())
	isFile := func(r *role.Role) bool { return samePath(r.File, file) }
	return slices.ContainsFunc(role.Load(project, a.home(), a.getenv), isFile)
}

// writeWhole makes a file with what write writes. The file is whole, or else as it was before.
func writeWhole(name string, write func(io.Writer) error) error {
	path := name
	if target, err := filepath.EvalSymlinks(name); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil {
		// Opening it also shows whether it may be replaced.
		existing, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return explainWrite(name, err)
		}
		if !old.Mode().IsRegular() { // a device or a pipe has no draft
			return explainWrite(name, cmp.Or(write(existing), existing.Close()))
		}
		_ = existing.Close() // nothing was written
	}

	const forSharing = 0o666 // the umask applies
	draftPath := filepath.Join(filepath.Dir(path), ".ctxstat-"+rand.Text())
	draft, err := os.OpenFile(draftPath, os.O_CREATE|os.O_EXCL|os.O_WRONLY, forSharing)
	if err != nil {
		return explainWrite(name, err)
	}
	defer os.Remove(draftPath)
	if old != nil {
		_ = draft.Chmod(old.Mode()) // not every file system has modes
	}
	if err := cmp.Or(write(draft), draft.Sync(), draft.Close()); err != nil {
		return explainWrite(name, err)
	}
	return explainWrite(name, os.Rename(draftPath, path))
}

// explainWrite words a failure to write a file, where what does not exist is its folder.
func explainWrite(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: there is no folder %s; create it first", name, filepath.Dir(name))
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("interrupted; %s is as it was", name)
	}
	return textfile.Explain(name, err)
}
