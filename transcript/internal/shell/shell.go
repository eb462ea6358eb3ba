// Package shell reads a shell command for what it does to files, without
// running it. It errs towards saying that it cannot tell:
//
//	cd src && cat a.go    reads src/a.go
//	echo hi > a.txt       writes "hi" to a.txt
//	rm "$file"            may have written anything
//	make                  may have written anything
//
// A log gives only the exit status of the whole command. An effect is therefore
// listed only if it is part of what a successful run does.
package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Script is what a command does if it succeeds.
type Script struct {
	// Program is the first program that does the work, without its arguments.
	Program string
	// Effects have a Verb, a Path and, where the command spells out what it
	// writes, New and Known. A Commit whose Status is Unlogged may have
	// happened, however the command ended.
	Effects []transcript.Action
	// Glances are the files and folders that it may show parts of, besides those that it reads.
	Glances []string
	// Unseen says that part of the command may write in ways not in Effects.
	Unseen bool
	// Merges says that it runs a git command that can report a conflict.
	Merges bool
	// MergeMasked says that it can succeed although that git command fails.
	MergeMasked bool
	// Dir is the folder in which it merges or, failing that, in which it starts.
	Dir string
	// View says how the command's output shows files, if it shows nothing else.
	View *transcript.View
}

// Parse reads a command that was started in dir.
func Parse(command, dir string) Script {
	w := walker{Script: Script{Dir: dir}, startDir: dir, dir: dir, firstCommit: noCommit}
	w.script(command)
	if w.commands != 1 {
		w.View = nil
	}
	if w.searchesConflicts {
		w.Merges = false // a conflict in its output may be a quotation
	}
	// The exit status tells whether git committed only if git ran alone, and in a
	// way that was understood.
	statusTells := w.commands <= 1 && len(w.Effects) > 0
	if w.firstCommit != noCommit && !statusTells {
		commit := transcript.Action{Verb: transcript.Commit, Path: Resolve(dir, "."), Status: transcript.Unlogged}
		w.Effects = slices.Insert(w.Effects, w.firstCommit, commit)
	}
	return w.Script
}

// Resolve returns name as seen from dir, with forward slashes. Logs come from
// any system, so this does not depend on the one that reads them.
func Resolve(dir, name string) string {
	dir = plainWindowsPath(dir)
	name = plainWindowsPath(name)
	if hasDrive(name) || hasDrive(dir) {
		dir = strings.ReplaceAll(dir, `\`, "/")
		name = strings.ReplaceAll(name, `\`, "/")
	}
	if isAbsolute(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// plainWindowsPath gives the spellings of a Windows path one start: `\\?\c:\a` is `C:\a`.
func plainWindowsPath(name string) string {
	if share, ok := strings.CutPrefix(name, `\\?\UNC\`); ok {
		return `\\` + share
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, `\\?\`), "//?/")
	if hasDrive(name) && name[0] >= 'a' {
		return strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}

// isAbsolute reports whether a name means the same in every folder.
func isAbsolute(name string) bool {
	return hasDrive(name) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~")
}

// hasDrive reports whether a name starts like C:\ or C:/.
func hasDrive(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '\\' || name[2] == '/')
}
