// Package build assembles a transcript.Run from what a reader meets, in the
// order of the log. It holds what all clients share: turns, working time, the
// links between windows, and the translation of tool calls into actions.
//
// A reader makes a [Draft] with [New], and tells each [Window] what happened in it:
//
//	w.Prompt(text, false, at)       // a person asks
//	request := w.Begin(billed)      // the model is called,
//	w.Call(request, call, args, at) // and replies with a tool call
//	w.Result(result)                // whose result enters with the next request
//
// Logs may mention a subagent before or after its own records, so windows refer
// to each other by name (see [Draft.Alias]) until [Draft.Finish] links them.
package build

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// Input is what a reader is given.
type Input struct {
	Sink    transcript.Sink
	Scanner *jsonl.Scanner
	// Open opens one of the run's files, decompressed.
	Open func(path string) (io.ReadCloser, error)
	// Peek is Open for a file whose bytes do not count as read.
	Peek func(path string) (io.ReadCloser, error)
}

// A Draft is a transcript.Run under construction.
type Draft struct {
	transcript.Tally
	Main *Window

	in      Input
	windows []*Window // in the order made
	byID    map[string]*Window
	aliases map[string][]*Window // see Alias
	views   recentViews

	commands []string
}

// New starts a run with an empty main window.
func New(client transcript.Client, in Input) *Draft {
	r := &Draft{
		Tally:   transcript.Tally{Client: client},
		in:      in,
		byID:    map[string]*Window{},
		aliases: map[string][]*Window{},
	}
	r.Main = r.Window(transcript.MainID, transcript.Main)
	r.Main.Role = transcript.MainID
	r.Main.Turn = 1
	return r
}

// Scan visits the records of one file, and notes any damage to it.
func (r *Draft) Scan(file string, visit func(record *fastjson.Value)) error {
	content, err := r.in.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	damage, err := r.in.Scanner.Scan(content, file, func(record *fastjson.Value) error {
		visit(record)
		return nil
	})
	name := path.Base(strings.ReplaceAll(file, `\`, "/"))
	r.Warnings = append(r.Warnings, damage.Warnings(name)...)
	return err
}

// Window returns the window with an id, and makes it if it is new. Ids come from
// logs and file names, so one that is empty or the main window's is changed.
func (r *Draft) Window(id string, kind transcript.Kind) *Window {
	if kind != transcript.Main && (id == "" || id == transcript.MainID) {
		id = "agent-" + id
	}
	if w := r.byID[id]; w != nil {
		return w
	}
	w := &Window{
		Window: transcript.Window{ID: id, Kind: kind, Coverage: transcript.Whole},
		run:    r,
		calls:  map[string]*openCall{},
	}
	r.windows = append(r.windows, w)
	r.byID[id] = w
	r.Alias(id, w)
	return w
}

// SideWindow returns the window that collects the side requests of one purpose.
func (r *Draft) SideWindow(role string) *Window {
	w := r.Window(role, transcript.Side)
	w.Role = role
	return w
}

// Windows returns the windows made so far.
func (r *Draft) Windows() []*Window { return r.windows }

// Alias makes name, in the Agents of any item, stand for w. A name can stand for several.
func (r *Draft) Alias(name string, w *Window) {
	if name != "" && !slices.Contains(r.aliases[name], w) {
		r.aliases[name] = append(r.aliases[name], w)
	}
}

// Named returns the windows that a name stands for.
func (r *Draft) Named(name string) []*Window { return r.aliases[name] }

// ToolName returns the name under which a tool is counted. All the tools of an
// MCP server share one: "mcp__docs__search" counts as "mcp:docs".
func ToolName(name []byte) string {
	if rest, ok := bytes.CutPrefix(name, []byte("mcp__")); ok {
		server, _, _ := bytes.Cut(rest, []byte("__"))
		return "mcp:" + string(server)
	}
	return string(name)
}

// Warn adds a warning, unless one with its code is there.
func (r *Draft) Warn(code, format string, args ...any) {
	if !slices.ContainsFunc(r.Warnings, func(w transcript.Warning) bool { return w.Code == code }) {
		r.Warnings = append(r.Warnings, transcript.Warnf(code, format, args...))
	}
}

// WarnUnknown warns of something in a log that its reader does not know, and that may hold usage.
func (r *Draft) WarnUnknown(what string) {
	r.Warn("unknown-shape", "The log has %s, which ctxstat does not know. Its figures may be too low; "+
		"a newer ctxstat may read it.", what)
}

// LoseCompaction notes that a summary was written by requests that are in no log.
func (r *Draft) LoseCompaction() { r.SideWindow(CompactionRole).Coverage = transcript.Missing }

// CompactionRole is that of the side window whose requests write summaries.
const CompactionRole = "compaction"

// NoteSession warns if a headless log goes on with a session other than the run's.
func (r *Draft) NoteSession(id string) {
	if id != "" && r.Session != "" && id != r.Session {
		r.Warn("several-sessions", "The log holds more than one session, and they are measured as one run. "+
			"Write each to a file of its own.")
	}
}

// NoteSkill notes that a skill was used.
func (r *Draft) NoteSkill(name []byte) {
	if i, noted := slices.BinarySearch(r.Skills, string(name)); !noted && len(name) > 0 {
		r.Skills = slices.Insert(r.Skills, i, string(name))
	}
}

// IsNewBranch reports whether a name is that of a branch, and not of the one that is checked out.
func (r *Draft) IsNewBranch(name []byte) bool {
	return len(name) > 0 && (r.Branches == nil || r.Branches[len(r.Branches)-1].Name != string(name))
}

// CheckOut notes that the main window is on a branch from a time on.
func (r *Draft) CheckOut(name []byte, at transcript.Time) {
	if r.IsNewBranch(name) {
		r.Branches = append(r.Branches, transcript.Branch{Name: string(name), From: at})
	}
}

// maxTitle is the length of a title in runes: enough to tell runs apart.
const maxTitle = 80

// SetTitle takes the start of a text as the run's title.
func (r *Draft) SetTitle(text []byte) {
	// A prompt can be huge, so look only at as many bytes as a title can take.
	start := text[:min(len(text), utf8.UTFMax*maxTitle)]
	words := strings.Fields(strings.ToValidUTF8(string(start), ""))
	title := []rune(strings.Join(words, " "))
	if len(title) > maxTitle {
		title = append(title[:maxTitle-1], '…')
	}
	r.Title = string(title)
}

// Key makes a request's key. Keys are stored, so this hash can never change.
func Key(id string, counts ...int64) uint64 {
	data := []byte(id)
	for _, n := range counts {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	h := fnv.New64a()
	h.Write(data)
	return h.Sum64()
}

// Finish links the windows and returns the run.
func (r *Draft) Finish() *transcript.Run {
	r.ID = transcript.RunID(r.Client, r.Session)
	r.Project = cmp.Or(r.Project, Project(r.Main.firstDir))
	r.numberTurns()
	r.link()
	r.Main.settleTime(0)
	run := &transcript.Run{Tally: r.Tally, Commands: r.commands}
	for _, w := range r.windows {
		w.finish(run)
	}
	slices.SortStableFunc(run.Windows[1:], func(a, b transcript.Window) int {
		return cmp.Compare(r.byID[a.ID].start(), r.byID[b.ID].start())
	})
	slices.SortStableFunc(run.Actions, func(a, b transcript.Action) int { return cmp.Compare(a.Time, b.Time) })
	slices.SortStableFunc(run.Reports, func(a, b transcript.Report) int { return cmp.Compare(a.Time, b.Time) })
	slices.SortStableFunc(run.Asks, func(a, b transcript.Ask) int { return cmp.Compare(a.Time, b.Time) })
	return run
}
