// Package descriptor defines what the rest of ctxstat asks of a client. Each
// reader fills in one Client, and nothing else knows its folders or its files.
package descriptor

import (
	"path/filepath"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/rolefile"
)

// A Client describes one program that writes logs. A log is found in Homes, told
// by Identify, sorted into a run by Group, and read by Read.
type Client struct {
	ID      transcript.Client
	Name    string   // as its makers write it
	Aliases []string // other words for it on the command line, in lower case
	// TotalsOnly says that its logs give usage for a whole run at best.
	TotalsOnly bool
	// Erases says that it takes responses out of its logs, as at an undo.
	Erases bool
	// TotalsRunOn, if it is set, reports whether a version's totals go on counting from launch to launch.
	TotalsRunOn func(version string) bool

	// Homes returns the folders and archives in which it keeps transcripts, whether or not they exist.
	Homes func(env Env) []string
	// Keeps names all the files and folders in which it keeps anything, with forward slashes. A name
	// counts in any folder, such as the home folder or a project, unless it begins with a $VARIABLE.
	Keeps []string
	// Identify reports whether a record shows its file to be this client's.
	Identify func(record *fastjson.Value) (build.Head, bool)
	// Companions returns where the other files of a transcript's run may be. It is nil if a run is one file.
	Companions func(file build.File) []Place
	// Group sorts transcripts into runs.
	Group func(files []build.File) []RunFiles
	// Read reads one of the runs that Group returned.
	Read func(in build.Input, session string, files []build.File) (*transcript.Run, error)
	// ReadHeadless reads what it printed on standard output, if Identify tells that. It is a run by itself.
	ReadHeadless func(in build.Input, file build.File) (*transcript.Run, error)

	// A client that keeps many runs in one file or folder, which is an archive, has
	// the next three in place of Identify, Companions and Group.

	// IsArchive reports whether a file or folder is one, without opening it.
	IsArchive func(path string) bool
	// IsNamedArchive is asked of a file that a person or a variable names, and may open it.
	IsNamedArchive func(path string) bool
	// List returns the runs in an archive. Read is given one of them as its only file.
	List func(path string) ([]Entry, error)

	Roles rolefile.Format

	// The rest may be left out.

	// Setting says how a user sets an option to a value, or returns "" if that cannot be done.
	Setting func(transcript.Setting) string
	// Nameless are the roles under which it logs subagents that nobody can ask for by name.
	Nameless []string
	// Explorer is its built-in role for searching.
	Explorer string
	// CompactsAt returns the size at which today's version compacts by default, or 0. It is given
	// the size of the window as it was logged, and as the model's maker lists it. Either may be 0.
	CompactsAt func(logged, listed int64) int64
	// ExportColumn returns the column of its usage export that a header names, or "".
	// The header is in lower case, with one space between its words.
	ExportColumn func(header string) transcript.Column
	// Clutter reports whether a file or folder in its homes is known to hold no log.
	Clutter func(name string) bool
	// IsTranscriptName reports whether it would give a transcript this name, less
	// extensions. Such a file is not passed over in silence when it is damaged.
	IsTranscriptName func(stem string) bool
	// IsOwnHead reports whether a transcript's Head is its own, and not that of a
	// run whose records it has copied. Without it, every Head is.
	IsOwnHead func(file build.File) bool
	// RanIn reports whether a transcript's run worked in a folder, for a client
	// whose Heads have no Dir.
	RanIn func(file build.File, dir string) bool
	// Unread returns a warning, with a %d for their number, if a text file in
	// its homes is a transcript in a form that is not read.
	Unread func(path string) (warning transcript.Warning, isUnread bool)
	// WhyNotRead completes "FILE ..." if a text is this client's but is not read. Else it returns "".
	WhyNotRead func(text []byte) string
}

// An Env is what tells where a user's files are.
type Env struct {
	Home   string // empty if there is none
	Getenv func(name string) string
}

// Roots returns the folder that a variable names or, if it is not set, the
// defaults within the home folder.
func (e Env) Roots(variable string, defaults ...string) []string {
	if root := e.Getenv(variable); root != "" {
		return []string{root}
	}
	return e.InHome(defaults...)
}

// InHome returns folders within the home folder, or none if there is no such folder.
func (e Env) InHome(folders ...string) []string {
	if e.Home == "" {
		return nil
	}
	return Below([]string{e.Home}, folders...)
}

// Below returns each of some folders within each root.
func Below(roots []string, folders ...string) []string {
	var all []string
	for _, root := range roots {
		for _, folder := range folders {
			all = append(all, filepath.Join(root, folder))
		}
	}
	return all
}

// A RunFiles is the files of one run.
type RunFiles struct {
	Session string
	Files   []build.File // the main transcript first, if it was found
	// Copies are lesser copies of Files. They are not read, but naming one names the run.
	Copies []build.File
}

// An Entry is a run in an archive.
type Entry struct {
	build.Head
	// Records and Changed stand for a file's size and time: one differs when the run does.
	Records int64
	Changed transcript.Time
}

// A Place is where to look for logs. It need not exist.
type Place struct {
	Path  string
	Reach Reach
	// Prefix is what the names of the logs begin with, if Reach is Folder.
	Prefix string
}

// A Reach says how much of a Place is searched.
type Reach int

// The reaches.
const (
	File   Reach = iota // that one file
	Folder              // the JSONL files directly in it
	Tree                // everything below it
)
