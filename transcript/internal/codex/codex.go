// Package codex reads Codex rollouts and the output of "codex exec --json",
// versions 0.66 to 0.177.3.
//
// Traps:
//   - input_tokens includes both cache classes, and output_tokens the reasoning.
//   - A request may be logged as a usage record, as a running counter, or as both,
//     and the counter is repeated, inherited and restarted.
//   - A forked child's file opens with its parent's history, sometimes with usage.
//   - Each thread has its own file, in the folder of the day on which it began.
//   - Events repeat the conversation, and a review's root repeats its child's events.
package codex

import (
	"cmp"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// Identify reports whether a record shows its file to be Codex's.
func Identify(record *fastjson.Value) (build.Head, bool) {
	head := build.Head{Client: transcript.Codex}
	switch meta := record.Get("payload"); jsonl.String(record, "type") {
	case "thread.started":
		head.Headless, head.Session = true, jsonl.String(record, "thread_id")
	case "session_meta":
		head.Session, head.Dir, head.Start = jsonl.String(meta, "id"), jsonl.String(meta, "cwd"), jsonl.Time(record, "timestamp")
		if head.Child = jsonl.Has(meta, "source", "subagent"); head.Child {
			head.Parent, head.Root = parentOf(meta), jsonl.String(meta, "session_id")
		}
	}
	return head, head.Session != ""
}

func parentOf(meta *fastjson.Value) string {
	return cmp.Or(jsonl.String(meta, "parent_thread_id"), jsonl.String(meta, "source", "subagent", "thread_spawn", "parent_thread_id"))
}

type reader struct {
	run    *build.Run
	onDisk map[string]bool // thread ids that have a file
	inner  fastjson.Parser // for JSON within a string
	buffer []byte
}

// Read reads a run from one rollout per thread. session is the id of the root
// thread, whose file comes first if it still exists.
func Read(in build.Input, session string, files []build.File) (*transcript.Run, error) {
	r := &reader{run: build.New(transcript.Codex, in), onDisk: map[string]bool{}}
	r.run.Session, r.run.Main.Coverage = session, transcript.Missing
	for _, file := range files {
		r.onDisk[file.Session] = true
	}
	for _, file := range files {
		t := thread{reader: r, id: file.Session, w: r.run.Main, request: none, direct: map[string]bool{}, responses: map[string]bool{}}
		if file.Child {
			t.w = r.run.Window(file.Session, transcript.Subagent)
		}
		t.w.Coverage = transcript.Whole
		if err := r.run.Scan(file.Path, t.record); err != nil {
			return nil, err
		}
		t.finish()
	}
	return r.run.Finish(), nil
}

// finish notes what only the end of a thread's file shows.
func (t *thread) finish() {
	if t.id == t.run.Session && t.w.Kind == transcript.Side {
		t.run.Main.Coverage = transcript.Whole // the client's own chore has no parent to miss
	}
	if t.inherited && t.ownFrom == 0 && !t.dated && t.total != (transcript.Usage{}) {
		t.w.Coverage = transcript.Partial
		t.run.Warn("fork-unclear", "Thread %s is a fork whose file does not show where its parent's history ends. "+
			"Its usage is left out, so the run's cost is a floor.", t.id)
	}
}

// none is the index of no request.
const none = -1

// A thread reads one rollout.
type thread struct {
	*reader
	counter
	id        string
	path      string // by which other agents name it
	w         *build.Window
	described bool
	line      int64

	// History is inherited until ownFrom, an ordinal, or else until the first
	// turn that is no older than the thread.
	inherited bool
	ownFrom   int64
	dated     bool // the last turn's id gave its time

	model     string
	speed     transcript.Speed
	request   int             // the one that takes the model's items
	responses map[string]bool // ids of the usage records so far
	calls
	direct map[string]bool // ids of the calls whose own result gives their outcome
	// tagged is the last text that was taken for the client's own.
	tagged string
}

func (t *thread) record(record *fastjson.Value) {
	payload, at, ordinal := record.Get("payload"), jsonl.Time(record, "timestamp"), t.line
	if t.line++; jsonl.Has(record, "ordinal") {
		ordinal = jsonl.Count(record, "ordinal")
	}
	if t.inherited && (t.ownFrom > 0 && ordinal >= t.ownFrom || t.ownFrom == 0 && t.startsOwnTurn(payload)) {
		t.inherited = false
	}
	switch kind := jsonl.String(record, "type"); {
	case kind == "session_meta":
		t.describe(payload)
	case kind == "turn_context":
		t.context(payload)
	case kind == "event_msg":
		t.event(payload, at)
	case t.inherited:
	case kind == "response_item":
		t.item(payload, at)
	case kind == "token_usage_record":
		t.usageRecord(payload, at)
	case kind == "compacted":
		t.compacted(payload)
	}
}

// startsOwnTurn compares the times at the front of two version 7 UUIDs.
func (t *thread) startsOwnTurn(payload *fastjson.Value) bool {
	if !jsonl.Is(payload, "task_started", "type") {
		return false
	}
	started := uuidTime(jsonl.String(payload, "turn_id"))
	t.dated = started > 0
	return started >= uuidTime(t.id)
}

// describe reads the first session_meta. Later ones are repeats or the parent's.
func (t *thread) describe(meta *fastjson.Value) {
	if t.described {
		return
	}
	t.described = true
	w, run := t.w, t.run
	w.SetDir(meta.GetStringBytes("cwd"))
	w.Inherits, t.ownFrom = jsonl.Has(meta, "forked_from_id"), jsonl.Count(meta, "subagent_history_start_ordinal")
	t.inherited = t.ownFrom > 0 || w.Inherits && !jsonl.Has(meta, "history_base") && !jsonl.Has(meta, "subagent_history_start_ordinal")
	run.Project = cmp.Or(run.Project, build.Project(jsonl.String(meta, "cwd")))
	run.Version = cmp.Or(run.Version, jsonl.String(meta, "cli_version"))
	if w == run.Main {
		run.Commit = jsonl.String(meta, "git", "commit_hash")
		return
	}
	w.Parent = parentOf(meta)
	switch source := meta.Get("source", "subagent"); {
	case jsonl.Is(source, reviewRole):
		w.Role = reviewRole
	case jsonl.Has(source, "thread_spawn"):
		spawn := source.Get("thread_spawn")
		w.Role = cmp.Or(jsonl.String(meta, "agent_role"), jsonl.String(meta, "agent_type"),
			jsonl.String(spawn, "agent_role"), jsonl.String(spawn, "agent_type"), w.Role, defaultRole)
		t.path = cmp.Or(jsonl.String(meta, "agent_path"), jsonl.String(spawn, "agent_path"))
		run.Alias(t.path, w)
		if w.Inherits {
			w.Kind = transcript.Fork
		}
	default: // compaction, memory and the like
		w.Kind, w.Role = transcript.Side, cmp.Or(jsonl.String(source), jsonl.String(source, "other"))
	}
}

// The roles of a child that names none, and of "codex review".
const (
	defaultRole = "default"
	reviewRole  = "review"
)

func (t *thread) context(payload *fastjson.Value) {
	t.model = cmp.Or(t.run.Intern(payload.GetStringBytes("model")), t.model)
	t.w.SetDir(payload.GetStringBytes("cwd"))
	if t.w == t.run.Main {
		t.run.Effort = cmp.Or(jsonl.String(payload, "effort"), t.run.Effort)
	} else {
		t.w.ReadOnly = jsonl.Is(payload, "read-only", "sandbox_policy", "type")
	}
}

func (t *thread) event(payload *fastjson.Value, at transcript.Time) {
	switch kind := jsonl.String(payload, "type"); {
	case kind == "token_count":
		t.tokenCount(payload.Get("info"), at)
	case kind == "thread_settings_applied":
		t.speed = speedOf(jsonl.String(payload, "thread_settings", "service_tier"))
	case t.inherited:
	case kind == "task_started":
		t.request, t.reviewer = none, ""
		t.w.Wake(at)
	case kind == "task_complete" || kind == "turn_aborted":
		t.request = none
		t.w.Touch(at)
	case kind == "item_completed" && jsonl.Has(payload, "thread_id") && !jsonl.Is(payload, t.id, "thread_id"):
		t.reviewer = jsonl.String(payload, "thread_id")
	case kind == "user_message":
		t.typed(payload.GetStringBytes("message"), at)
	case kind == "item_completed" && jsonl.Is(payload, "UserMessage", "item", "type"):
		text, _ := jsonl.Content(payload.Get("item", "content"))
		t.typed(text, at)
	case kind == "item_completed":
		t.activity(jsonl.String(payload, "item", "type"), payload.Get("item"), at)
	default:
		t.activity(kind, payload, at)
	}
}

func speedOf(tier string) transcript.Speed {
	switch tier {
	case "", "default", "auto", "standard":
		return ""
	case "priority":
		return transcript.Fast
	}
	return transcript.Speed(tier)
}
