package transcript

import (
	"strconv"
	"strings"
)

// A Verb is what an Action did to its path.
type Verb string

// The things that an agent can do to files.
const (
	Read     Verb = "read"
	Search   Verb = "search"   // saw matching lines of any files
	Glance   Verb = "glance"   // may have been shown some of what is at or below the path
	Edit     Verb = "edit"     // replaced Old by New
	Write    Verb = "write"    // replaced the whole file, by New if Known
	Modify   Verb = "modify"   // changed part of it, putting in New if Known
	Arrange  Verb = "arrange"  // made, moved, copied or removed it, or changed its mode
	Restore  Verb = "restore"  // had git discard uncommitted changes at or below the path
	Commit   Verb = "commit"   // had git commit, stash or stage changes in this folder
	Checkout Verb = "checkout" // had git bring in another revision in this folder
	Worktree Verb = "worktree" // had git make a separate working tree in this folder
	Conflict Verb = "conflict" // git reported a conflict in the file
	Unseen   Verb = "unseen"   // ran a command that may have written anything
)

// Writes reports whether the verb changes files or the repository.
func (v Verb) Writes() bool {
	switch v {
	case Read, Search, Glance, Conflict, Unseen:
		return false
	}
	return true
}

// A CallStatus is how a tool call ended.
type CallStatus string

// The outcomes.
const (
	Done   CallStatus = "done"
	Failed CallStatus = "failed"
	Denied CallStatus = "denied" // by a permission rule, a person or the role's tool list
	// Unlogged is the outcome of every call in a log that holds no results.
	Unlogged CallStatus = "unlogged"
)

// An Action is the effect of a tool call on one path.
type Action struct {
	Window string // the id of the window that made the call
	Turn   int
	Time   Time // when it ended
	Tool   string
	Verb   Verb
	Status CallStatus
	Path   string // absolute where the log allows, with forward slashes
	// Old and New are the text that an Edit took out and put in.
	Old, New string
	// Known says that New holds the text that a Write or Modify put in.
	Known bool
	// Continues marks a Conflict in a later step of a rebase or the like, which "--continue" led to.
	Continues bool
	// View is what a Read or Search showed, if its line numbers are known.
	View *View
}

// A View is file content as an agent saw it.
type View struct {
	Layout Layout
	Whole  bool // it shows all of its file
	Lines  int  // the length of the file, if Whole
	// Text is dropped from the oldest views of a very long run.
	Text string
}

// A Layout is how a View numbers its lines.
type Layout int

// The layouts.
const (
	Plain    Layout = iota // the file from its first line
	Numbered               // "12<tab>text" or "12→text"
	Hits                   // "path:12:text"
)

// A Report is an agent's final answer, as Markdown or JSON.
type Report struct {
	Window string
	Turn   int
	Time   Time
	Text   string
	// Interim marks text that led up to a tool call, and so is no answer. It is kept
	// only if it may hold findings or outcomes by the contract, as in "F1 | wrong | ...".
	Interim bool
}

// An Ask is what an agent was asked to do: the start of a prompt or an assignment, or
// the name of a skill that it used.
type Ask struct {
	Window string
	Turn   int
	Time   Time
	Text   string
}

// CutLineNumber splits a line of a Numbered view into its number and content:
// "  12→return nil" gives 12 and "return nil".
func CutLineNumber(line string) (number int, content string, ok bool) {
	line = strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(line, "0123456789")
	digits := line[:len(line)-len(rest)]
	number, err := strconv.Atoi(digits)
	content, ok = strings.CutPrefix(rest, "\t")
	if !ok {
		content, ok = strings.CutPrefix(rest, "→")
	}
	return number, content, ok && err == nil
}
