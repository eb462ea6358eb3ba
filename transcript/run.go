// Package transcript is the client-neutral model of what a coding agent logged:
// a Run of Windows, each a list of Requests with the Items that entered it.
// Nothing outside the readers knows a client's field or tool names.
package transcript

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Client is the program that wrote a log.
type Client string

// The clients whose logs are read.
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

// A Size is what is left of a text once it is measured.
type Size struct {
	Raw   int // o200k tokens
	Lines int
}

// A Run is one conversation with everything that it spawned.
type Run struct {
	Tally
	// Actions and Reports hold the only text that outlives reading. They are in
	// order of time, and are never stored.
	Actions []Action
	Reports []Report
}

// A Tally is the part of a Run that is counts, names and paths.
type Tally struct {
	ID      string // see RunID
	Client  Client
	Session string // the client's id for the main conversation
	Title   string
	Project string // the main window's folder, less any worktree suffix
	Version string // of the client
	Effort  string // the main window's reasoning effort, if logged
	Commit  string // checked out at the start, if logged
	// Headless marks a run known only from a client's standard output.
	Headless bool
	// Totalled says that the requests add up to the client's own total, so that
	// gaps in single windows leave nothing out of the run's.
	Totalled bool
	// Bytes is the size of the files that were read.
	Bytes      int64
	Start, End Time

	Windows []Window // the main window first, then by start
	// Inherited are requests copied from the run that this one forked or resumed.
	// They are not its spend, but count in totals if no other run holds them.
	Inherited []Request
	Snapshots []Snapshot
	// ClientUSD is the client's own figure for the whole run, if it gives one.
	ClientUSD *float64
	Warnings  []Warning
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
	return !t.Totalled && slices.ContainsFunc(t.Warnings, func(w Warning) bool { return w.Code == DamagedLines })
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
			if u := w.Requests[i].Usage; min(u.Input, u.Write, u.Write1h, u.Read, u.Output) < 0 {
				return fmt.Errorf("run %s: window %s has a negative token count", t.ID, w.ID)
			}
		}
	}
	for _, w := range t.Windows[1:] {
		for id, depth := w.ID, 0; id != t.Windows[0].ID; depth++ {
			var known bool
			if id, known = parents[id]; !known || depth > len(parents) {
				return fmt.Errorf("run %s: window %s does not descend from the main window", t.ID, w.ID)
			}
		}
		parents[w.ID] = t.Windows[0].ID // a short cut for the windows below it
	}
	return nil
}
