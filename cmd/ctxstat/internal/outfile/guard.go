// Package outfile writes the file that -o names, so that nothing is lost by it.
package outfile

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/client"
	"github.com/ctxstat/ctxstat/transcript/load"
	"github.com/ctxstat/ctxstat/transcript/role"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// sqliteSideFile matches what SQLite adds to a database's name for the files that it keeps beside it.
var sqliteSideFile = regexp.MustCompile(`-(?:wal|shm|journal)$`)

// WhatWouldBeLost says what a file is, if writing it would lose more than an earlier output, and else returns "".
// inputs are the paths that the command reads, and isExport says that it writes a database.
func WhatWouldBeLost(ctx context.Context, s *session.Session, file string, inputs []string, isExport bool) string {
	isFile := func(path string) bool { return session.SamePath(path, file) }
	database := sqliteSideFile.ReplaceAllString(file, "")
	if s.DBPath() != "" && session.SamePath(s.DBPath(), database) {
		return "the database"
	}
	info, err := os.Stat(file)
	switch {
	case database != file && store.IsDatabase(database):
		return "part of a database"
	case err != nil || !info.Mode().IsRegular():
		return ""
	case load.IsClients(file, s.Home(), s.Getenv):
		return "a client's file"
	case info.Size() == 0:
		return ""
	case slices.ContainsFunc(inputs, isFile) || isStdin(s, info):
		return "an input of this command"
	case isExport && store.IsOurs(file):
		return "" // store replaces an earlier export, and no other database
	case store.IsDatabase(file) || isLog(file):
		return "a database or a transcript"
	case isDownload(file):
		return "a file that a client wrote"
	case isRoleFile(s, file):
		return "a role file"
	}
	// A database that cannot be read is for the command itself to report.
	if s.OpenDB(ctx) == nil && s.DB != nil {
		if sources, _ := s.DB.Sources(ctx); slices.ContainsFunc(sources, isFile) {
			return "a file that was imported"
		}
	}
	return ""
}

func isStdin(s *session.Session, info fs.FileInfo) bool {
	file, isFile := s.Stdin.(*os.File)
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
func isRoleFile(s *session.Session, file string) bool {
	path, _ := filepath.Abs(file) // without a current folder it could not be written either
	project := role.EnclosingProject(filepath.Dir(path), s.Home())
	isFile := func(r *role.Role) bool { return session.SamePath(r.File, file) }
	return slices.ContainsFunc(role.Load(project, s.Home(), s.Getenv), isFile)
}
