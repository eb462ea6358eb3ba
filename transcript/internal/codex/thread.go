package codex

import (
	"cmp"
	"fmt"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// noRequest stands for the index of a request when no response is under way.
const noRequest = -1

// The roles of a child that names none, and of "codex review".
const (
	defaultRole = "default"
	reviewRole  = "review"
)

// A thread reads one rollout into one window.
type thread struct {
	*reader
	counter
	calls
	children

	w         *build.Window
	id        string
	page      string // tells a later page of the thread from its first file, for which it is empty
	imported  bool   // the turn under way is another client's
	agentPath string // by which other agents name it, such as "/root/tests"
	described bool   // its session_meta has been read
	records   int64  // how many have been met

	// A fork's file opens with history that is its parent's. That ends at the
	// ordinal ownFrom or, if this is 0, at the first turn that is no older than
	// the thread.
	inHistory bool
	ownFrom   int64
	turnDated bool // the latest turn's id gave its time

	model   string
	speed   transcript.Speed
	request int // the one whose response is under way, or noRequest
	// lastInserted is the latest user message that was taken for the client's own.
	lastInserted string
}

// readThread reads one file of a thread, after its earlier pages.
func (r *reader) readThread(file build.File) error {
	t := &thread{
		reader:  r,
		counter: counter{responses: map[string]bool{}, totals: map[transcript.Usage]bool{}},
		calls:   calls{direct: map[string]bool{}},
		w:       r.run.Main,
		id:      file.Session,
		request: noRequest,
	}
	if file.Child {
		t.w = r.run.Window(file.Session, transcript.Subagent)
	}
	if file.Page {
		t.page = fmt.Sprintf(" page %d ", file.Start)
	}
	if before := r.last; before != nil && before.id == t.id {
		t.responses = before.responses
		t.totals = before.totals
		t.children = before.children
		t.agentPath = before.agentPath
		t.model = before.model
		t.speed = before.speed
		t.w.Pending = nil
		t.w.NextBreak = transcript.Rewind
	}
	r.last = t
	t.w.Coverage = transcript.Whole
	if err := r.run.Scan(file.Path, t.record); err != nil {
		return err
	}
	t.finish()
	return nil
}

// finish notes what only the end of a thread's file shows.
func (t *thread) finish() {
	if t.id == t.run.Session && t.w.Kind == transcript.Side {
		// The client started this thread by itself, so no main file is missing.
		t.run.Main.Coverage = transcript.Whole
	}
	historyEndUnknown := t.inHistory && t.ownFrom == 0 && !t.turnDated
	if historyEndUnknown && t.total != (transcript.Usage{}) {
		t.w.Coverage = transcript.Partial
		t.run.Warn("fork-unclear", "Thread %s is a fork whose file does not show where its parent's history ends. "+
			"Its usage is left out, so the run's cost is a lower bound.", t.id)
	}
}

func (t *thread) record(record *fastjson.Value) {
	payload := record.Get("payload")
	at := jsonl.Time(record, "timestamp")
	ordinal := t.records // before 0.147, records are not numbered
	if jsonl.Has(record, "ordinal") {
		ordinal = jsonl.Count(record, "ordinal")
	}
	t.records++
	if t.inHistory {
		t.checkHistoryEnd(ordinal, payload)
	}

	switch kind := jsonl.String(record, "type"); {
	case kind == "session_meta":
		t.describe(payload)
	case kind == "turn_context":
		t.turnContext(payload)
	case kind == "event_msg":
		t.event(payload, at)
	case t.inHistory || t.imported:
		// The rest is counted in the file that it was copied from.
	case kind == "response_item":
		t.item(payload, at)
	case kind == "token_usage_record":
		t.usageRecord(payload, at)
	case kind == "compacted":
		t.compacted(payload)
	}
}

// checkHistoryEnd ends the parent's history if a record is the thread's own. It
// goes by ids, because the timestamps of copied records may have been rewritten.
func (t *thread) checkHistoryEnd(ordinal int64, payload *fastjson.Value) {
	switch {
	case t.ownFrom > 0:
		t.inHistory = ordinal < t.ownFrom
	case jsonl.Is(payload, "task_started", "type"):
		turnStart := uuidTime(jsonl.String(payload, "turn_id"))
		t.turnDated = turnStart > 0
		t.inHistory = turnStart < uuidTime(t.id)
	}
}

// describe reads the first session_meta. Later ones are repeats or the parent's.
func (t *thread) describe(meta *fastjson.Value) {
	if t.described {
		return
	}
	t.described = true
	t.w.SetDir(meta.GetStringBytes("cwd"))
	if t.page != "" && len(t.w.Requests) > 0 {
		return // an earlier page has said it all
	}
	t.w.Inherits = jsonl.Has(meta, "forked_from_id")
	switch {
	case t.page != "":
		t.inHistory = false
	case jsonl.Has(meta, "subagent_history_start_ordinal"):
		t.ownFrom = jsonl.Count(meta, "subagent_history_start_ordinal")
		t.inHistory = t.ownFrom > 0
	default:
		// A fork with a history_base points into its parent's file, and copies nothing.
		t.inHistory = t.w.Inherits && !jsonl.Has(meta, "history_base")
	}

	t.run.Project = cmp.Or(t.run.Project, build.Project(jsonl.String(meta, "cwd")))
	t.run.Version = cmp.Or(t.run.Version, jsonl.String(meta, "cli_version"))
	if t.w == t.run.Main {
		t.run.Commit = jsonl.String(meta, "git", "commit_hash")
		t.run.Repository = transcript.Remote(jsonl.String(meta, "git", "repository_url"))
		t.run.CheckOut(meta.GetStringBytes("git", "branch"), 0)
	} else {
		t.describeChild(meta)
	}
	t.w.Inherits = t.w.Inherits || t.page != ""
}

// describeChild takes a child's kind and role from its source, which is one of
//
//	{"subagent":"review"}
//	{"subagent":{"thread_spawn":{"parent_thread_id":"…","agent_role":"…"}}}
//
// or names work that the client does by itself, such as compaction or memory.
func (t *thread) describeChild(meta *fastjson.Value) {
	w := t.w
	w.Parent = parentOf(meta)
	source := meta.Get("source", "subagent")
	switch {
	case jsonl.Is(source, reviewRole):
		w.Role = reviewRole
	case jsonl.Has(source, "thread_spawn"):
		spawn := source.Get("thread_spawn")
		w.Role = cmp.Or(
			jsonl.String(meta, "agent_role"),
			jsonl.String(meta, "agent_type"),
			jsonl.String(spawn, "agent_role"),
			jsonl.String(spawn, "agent_type"),
			w.Role, // as its parent asked
			defaultRole,
		)
		t.agentPath = cmp.Or(jsonl.String(meta, "agent_path"), jsonl.String(spawn, "agent_path"))
		t.run.Alias(t.agentPath, w)
		if w.Inherits {
			w.Kind = transcript.Fork
		}
	default:
		w.Kind = transcript.Side
		w.Role = cmp.Or(jsonl.String(source), jsonl.String(source, "other"))
	}
}

// turnContext reads the settings that hold from a turn on.
func (t *thread) turnContext(payload *fastjson.Value) {
	t.model = cmp.Or(jsonl.String(payload, "model"), t.model)
	t.w.SetDir(payload.GetStringBytes("cwd"))
	if t.w == t.run.Main {
		t.run.Effort = cmp.Or(jsonl.String(payload, "effort"), t.run.Effort)
	} else {
		t.w.ReadOnly = jsonl.Is(payload, "read-only", "sandbox_policy", "type")
	}
}
