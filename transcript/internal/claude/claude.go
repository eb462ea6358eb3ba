// Package claude reads Claude Code's transcripts and headless logs, versions
// 1.0.29 to 2.1.358.
//
// Traps:
//   - A response is one line per content block, each repeating its usage, and the
//     output count may be a placeholder until the last line, or for good.
//   - Resuming, forking and side questions copy earlier records, usage and all.
//   - Subagents carry their parent's session id, and have lived inline, beside the
//     main file and below it.
//   - What a parent is told of a child's tokens describes its last request only.
//   - toolUseResult repeats each result, often at greater length, and never enters
//     the window. Nor do most record types.
//   - parentUuid forks at parallel calls, so records are read in file order.
package claude

import (
	"cmp"
	"hash/maphash"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// Identify reports whether a record shows its file to be Claude Code's.
func Identify(record *fastjson.Value) (build.Head, bool) {
	head := build.Head{Client: transcript.ClaudeCode, Dir: jsonl.String(record, "cwd"), Start: jsonl.Time(record, "timestamp")}
	kind := jsonl.String(record, "type")
	isMessage := (kind == "user" || kind == "assistant") && jsonl.Has(record, "message", "content")
	if jsonl.Has(record, "sessionId") || record.Exists("parentUuid") {
		head.Session = jsonl.String(record, "sessionId")
		if head.Child = record.GetBool("isSidechain"); head.Child {
			head.Agent = jsonl.String(record, "agentId")
		}
		return head, isMessage || kind == "attachment" || kind == "system" && jsonl.Has(record, "content")
	}
	head.Headless, head.Session = true, jsonl.String(record, "session_id")
	return head, kind == "system" && jsonl.Has(record, "tools") ||
		kind == "assistant" && head.Session != "" && jsonl.Has(record, "message", "usage") ||
		kind == "result" && (jsonl.Has(record, "total_cost_usd") || jsonl.Has(record, "num_turns"))
}

type reader struct {
	run  *build.Run
	seed maphash.Seed
	// requests finds a request by its key, in any window.
	requests map[uint64]place
	// records holds, for each uuid, the nearest request among its ancestors and itself.
	records map[uint64]place
	// advised holds, for each pass of an advisor, the response that consulted it.
	advised map[place]place
	agents
	// origins names, for each request of the main window, the session that made it.
	origins     []origin
	userSession string // that the last user record named

	compactions     []place // for each, the request that follows it
	renderedVersion string  // a version that is known to render its attachments
	gridSnapshot    bool    // the last snapshot was a grid, which its Markdown may follow
	compacted       bool    // since the last snapshot
	buffer          []byte
}

// An origin is the session that a response names as its maker, as a fork's
// copies do, and the one that its prompt named, which version 1.0 leaves as it was.
type origin struct{ stated, prompted string }

// A place is a request in a window.
type place struct {
	window  *build.Window
	request int
}

const (
	noRequest      = -1 // the chain reaches its root without one
	unknownRequest = -2 // the chain leaves the file
)

func newReader(in build.Input) *reader {
	return &reader{
		run: build.New(transcript.ClaudeCode, in), seed: maphash.MakeSeed(),
		requests: map[uint64]place{}, records: map[uint64]place{}, advised: map[place]place{}, agents: newAgents(),
	}
}

// Read reads a run from its main transcript, if that still exists, and the
// files of its subagents. session is its id as far as the files' names tell.
func Read(in build.Input, session string, files []build.File) (*transcript.Run, error) {
	r := newReader(in)
	r.run.Session, r.run.Main.Coverage = session, transcript.Missing
	// Side calls come last: they replay other windows, and a request belongs to
	// the first that holds it.
	var conversations, sides []build.File
	for _, file := range files {
		if file.Child {
			r.onDisk[agentID(file)] = true
		}
		if file.Child && sideRole(agentID(file)) != "" {
			sides = append(sides, file)
		} else {
			conversations = append(conversations, file)
		}
	}
	for _, file := range slices.Concat(conversations, sides) {
		read := r.readMain
		if file.Child {
			read = r.readChild
		}
		if err := read(file); err != nil {
			return nil, err
		}
	}
	r.linkAgents()
	r.noteCompactions()
	return r.run.Finish(), nil
}

func (r *reader) readMain(file build.File) error {
	main := r.run.Main
	main.Coverage = transcript.Whole
	named, last := false, r.run.Session
	err := r.run.Scan(file.Path, func(record *fastjson.Value) {
		if id := record.GetStringBytes("sessionId"); id != nil && jsonl.Has(record, "message") {
			last = r.run.Intern(id)
			if named = named || last == r.run.Session; jsonl.Is(record, "user", "type") {
				r.userSession = last
			}
		}
		w := main
		if record.GetBool("isSidechain") {
			w = r.inlineWindow(record)
		}
		if w != nil {
			r.record(w, record)
		}
	})
	if !named {
		r.run.Session = last
	}
	r.markCopies()
	return err
}

// markCopies marks the requests that another session made.
func (r *reader) markCopies() {
	main := r.run.Main
	for i, origin := range r.origins {
		if origin.stated != "" && origin.stated != r.run.Session {
			main.Inherit(i)
		}
		main.Requests[i].Copied = origin.prompted != "" && origin.prompted != r.run.Session
	}
	for pass, response := range r.advised {
		if response.window.Inherited(response.request) {
			pass.window.Inherit(pass.request)
		}
		pass.window.Requests[pass.request].Copied = response.window.Requests[response.request].Copied
	}
}

// record reads one record of a transcript into its window.
func (r *reader) record(w *build.Window, record *fastjson.Value) {
	at := r.ancestor(w, record)
	var id uint64
	if uuid := record.GetStringBytes("uuid"); len(uuid) > 0 {
		id = maphash.Bytes(r.seed, uuid)
	}
	_, copied := r.records[id]
	kind := record.GetStringBytes("type")
	if !copied {
		r.describe(w, record)
	}
	switch {
	case string(kind) == "assistant":
		if p, ok := r.assistant(w, record, at.request, copied); ok {
			at = p
		}
	case copied:
	case string(kind) == "user":
		r.user(w, record)
	case string(kind) == "attachment":
		r.attachment(w, record)
	case string(kind) == "system":
		r.system(w, record)
	case string(kind) == "progress":
		r.progress(record)
	case string(kind) == "ai-title" && jsonl.Has(record, "aiTitle"):
		r.run.SetTitle(record.GetStringBytes("aiTitle"))
	case string(kind) == "cost-state":
		if usd, ok := jsonl.Dollars(record, "totalCostUSD"); ok {
			r.run.ClientUSD = new(usd)
		}
	}
	if id != 0 && !copied {
		r.records[id] = at
	}
}

// ancestor returns the nearest request of w above a record.
func (r *reader) ancestor(w *build.Window, record *fastjson.Value) place {
	parent := record.Get("parentUuid")
	if parent != nil && parent.Type() == fastjson.TypeNull {
		return place{w, noRequest}
	}
	if at, ok := r.records[maphash.Bytes(r.seed, parent.GetStringBytes())]; ok && at.window == w {
		return at
	}
	return place{w, unknownRequest}
}

// describe takes the facts about a window that any record may carry.
func (r *reader) describe(w *build.Window, record *fastjson.Value) {
	w.SetDir(record.GetStringBytes("cwd"))
	if version := record.GetStringBytes("version"); version != nil && (w == r.run.Main || r.run.Version == "") {
		r.run.Version = r.run.Intern(version)
	}
	if w == r.run.Main || len(w.Requests) > 0 {
		return
	}
	if r.run.Main.Coverage == transcript.Missing && r.run.Project == "" {
		r.run.Project = build.Project(jsonl.String(record, "cwd"))
	}
	if w.Role == "" {
		w.Role = jsonl.String(record, "attributionAgent")
	}
	if jsonl.Has(record, "toolLimits", "tools") {
		w.ReadOnly = !canEdit(record.GetArray("toolLimits", "tools"))
	}
}

func (r *reader) system(w *build.Window, record *fastjson.Value) {
	switch jsonl.String(record, "subtype") {
	case "compact_boundary":
		r.compactions = append(r.compactions, place{w, len(w.Requests)})
		r.compacted = r.compacted || w == r.run.Main
		if w.NextBreak = transcript.Compaction; !jsonl.Has(record, "compactMetadata", "preservedMessages") {
			w.Pending = w.Pending[:0]
		}
	case "microcompact_boundary":
		w.NextBreak = transcript.Compaction
	case "local_command":
		r.localCommand(w, record, record.GetStringBytes("content"))
	case "stop_hook_summary", "turn_duration":
		w.Touch(jsonl.Time(record, "timestamp"))
	}
}

// compactionRole names the side window of the requests that write summaries.
const compactionRole = "compaction"

// noteCompactions marks the compactions whose own request is in no file.
func (r *reader) noteCompactions() {
	own := slices.DeleteFunc(r.compactions, func(next place) bool {
		return next.request < len(next.window.Requests) && next.window.Inherited(next.request)
	})
	if len(own) == 0 {
		return
	}
	w := r.run.SideWindow(compactionRole)
	if lost := len(own) - len(w.Requests); lost > 0 {
		if w.Coverage = transcript.Partial; len(w.Requests) == 0 {
			w.Coverage = transcript.Missing
		}
		r.run.Warn("compaction-unlogged", "This client version does not log the request behind a compaction, "+
			"and the run has %d of them. Its cost is a floor.", lost)
	}
}

// agentID returns the id in a child's file name or, if that was changed, in its records.
func agentID(file build.File) string {
	name, _, _ := strings.Cut(filepath.Base(file.Path), ".")
	if id, named := strings.CutPrefix(name, "agent-"); named {
		return id
	}
	return cmp.Or(file.Agent, name)
}
