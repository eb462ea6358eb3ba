// Package transcript is the client-neutral model of what a coding agent logged.
//
// A [Run] is one conversation with everything that it spawned. Each agent in it
// has a context window of its own, a [Window]: one for the main agent, and one
// for each subagent. A window is a list of calls to a model, each a [Request]
// with the tokens billed for it. A request lists, as [Item] values, what entered
// the window before it and what the model replied. An item has a size, but no text.
//
// A turn is one prompt from a person with all the work that it led to. Turns
// count from 1.
//
// Package load reads runs from files, and has an example. Nothing outside its
// readers knows a client's field or tool names.
package transcript

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"
)

// A Client is the program that wrote a log.
type Client string

// Some of the clients whose logs are read. Package client knows them all.
const (
	ClaudeCode Client = "claude-code"
	Codex      Client = "codex"
	Cursor     Client = "cursor"
)

// A Time is in milliseconds since 1970, UTC. Zero means unknown.
type Time int64

// In returns t in a time zone.
func (t Time) In(zone *time.Location) time.Time { return time.UnixMilli(int64(t)).In(zone) }

// A Sink measures each piece of text that a reader meets, and must not keep it.
type Sink func(text []byte) Size

// A Size is the measure of a text, which is kept in place of the text.
type Size struct {
	Raw   int // tokens in the o200k encoding, before any scaling to a model's own
	Lines int
}

// A Run is one conversation with everything that it spawned.
type Run struct {
	Tally
	// Actions, Reports and Asks hold the only text that outlives reading. They are
	// in order of time, and are never stored.
	Actions []Action
	Reports []Report
	Asks    []Ask
	// Commands are the shell commands that were let run. They are not stored either.
	Commands []string
}

// A Tally is the part of a Run that is counts, names and paths.
type Tally struct {
	ID      string `doc:"id"` // see RunID
	Client  Client `doc:"client"`
	Session string // the client's id for the main conversation
	Title   string `doc:"title"`
	Project string `doc:"project"` // the main window's folder, less any worktree suffix
	Version string // of the client
	Effort  string // the main window's reasoning effort, if logged
	Commit  string // checked out at the start, if logged
	// Repository says what the project is a copy of: a remote as [Remote] gives it
	// or, without one, the folder of the main checkout. It is empty if neither is known.
	Repository string
	// Branches are those that were checked out, in order, if they were logged.
	Branches []Branch
	// Payments say who paid, in order, and Limits how full the plan was, as far as either was logged.
	Payments []Payment
	Limits   []Limit
	// Skills are those that an agent or a person called up, sorted.
	Skills []string
	// Headless marks a run known only from a client's standard output.
	Headless bool
	// Totalled says that the requests add up to the client's own total. The run's
	// total is then complete, even if some of its windows are not.
	Totalled bool
	// TotalsOnly says that its client logs usage for a whole run at best, so a response without any is no sign of damage.
	TotalsOnly bool
	// Erases says that its client takes responses out of its log, as at an undo, so an earlier reading may have more.
	Erases bool
	// TotalsRunOn says that its client's totals go on counting from launch to launch, so one holds any that was erased before it.
	TotalsRunOn bool
	// Bytes is the size of the files that were read.
	Bytes int64
	// Start and End are the times of the first and the last request.
	Start Time `doc:"started"`
	End   Time

	Windows []Window // the main window first, then by start
	// Inherited are requests copied from the run that this one forked or resumed.
	// They are not its spend, but count in totals if no other run holds them.
	Inherited []Request
	Snapshots []Snapshot
	// ClientUSD is the client's own figure for the whole run, if it gives one.
	ClientUSD *float64 `doc:"client_cost_usd"`
	Warnings  []Warning
}

// A Branch is a branch that was checked out from a time on.
type Branch struct {
	Name string `json:"name"`
	From Time   `json:"from"`
}

// BranchAt returns the branch that was checked out at a time, or "".
func (t *Tally) BranchAt(at Time) string {
	if t.Branches == nil {
		return ""
	}
	next := sort.Search(len(t.Branches), func(i int) bool { return t.Branches[i].From > at })
	return t.Branches[max(next-1, 0)].Name
}

// remoteAddress matches a URL, or the "user@host:path" of SSH. Its groups are the host and the path.
var remoteAddress = regexp.MustCompile(`^(?:[\w+]+://(?:.*@)?([^/:]+)(?::\d*)?/|(?:[^/]*@)?([^/:]{2,}):)/*([^/].*)$`)

// Remote returns a remote's address without what differs between copies, or could be
// secret: "https://me:token@Host.org/a/b.git" is "host.org/a/b". It returns "" for a local path.
func Remote(address string) string {
	m := remoteAddress.FindStringSubmatch(strings.TrimSpace(address))
	if m == nil || strings.HasPrefix(address, "file:") {
		return ""
	}
	path, _, _ := strings.Cut(m[3], "?")
	return strings.ToLower(m[1]+m[2]) + "/" + strings.TrimSuffix(strings.TrimRight(path, "/"), ".git")
}

// RunID names a run. It is a hash because the clients' own ids share prefixes.
func RunID(client Client, session string) string { return Digest(string(client), session) }

// Digest returns 16 hexadecimal digits that stand for some texts. Digests are
// stored, so this can never change.
func Digest(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// Damaged reports whether the run's totals may lack what skipped lines held.
func (t *Tally) Damaged() bool {
	if t.Totalled {
		return false
	}
	return slices.ContainsFunc(t.Warnings, func(w Warning) bool { return w.Code == DamagedLines })
}

// Validate checks what later stages rely on: the main window comes first, ids
// are unique, parents form a tree, and no count is negative.
func (t *Tally) Validate() error {
	if len(t.Windows) == 0 || t.Windows[0].Kind != Main || t.Windows[0].Parent != "" {
		return fmt.Errorf("run %s has no main window", t.ID)
	}
	parents := make(map[string]string, len(t.Windows))
	for _, w := range t.Windows {
		if _, twice := parents[w.ID]; twice || w.ID == "" {
			return fmt.Errorf("run %s: window id %q is empty or not unique", t.ID, w.ID)
		}
		parents[w.ID] = w.Parent
		for i := range w.Requests {
			u := w.Requests[i].Usage
			if min(u.Input, u.Write, u.Write1h, u.Read, u.Output) < 0 {
				return fmt.Errorf("run %s: window %s has a negative token count", t.ID, w.ID)
			}
		}
	}
	mainID := t.Windows[0].ID
	for _, w := range t.Windows[1:] {
		if !descends(w.ID, mainID, parents) {
			return fmt.Errorf("run %s: window %s does not descend from the main window", t.ID, w.ID)
		}
		parents[w.ID] = mainID // a short cut for the windows below it
	}
	return nil
}

// descends reports whether the chain of parents leads from id to ancestor.
func descends(id, ancestor string, parents map[string]string) bool {
	for steps := 0; id != ancestor; steps++ {
		parent, known := parents[id]
		inCycle := steps > len(parents)
		if !known || inCycle {
			return false
		}
		id = parent
	}
	return true
}
