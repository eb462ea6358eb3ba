package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// importedTurnPrefix begins the id of a turn that was copied from another client, and called no model.
const importedTurnPrefix = "external-import-turn-"

// event reads the payload of an event_msg. Events never enter the window, but
// tell what its items do not: usage, the ends of turns, and how calls went.
func (t *thread) event(payload *fastjson.Value, at transcript.Time) {
	switch kind := jsonl.String(payload, "type"); {
	case kind == "token_count":
		t.tokenCount(payload.Get("info"), at)
		t.rateLimits(payload.Get("rate_limits"))
	case kind == "thread_settings_applied":
		t.speed = speedOf(jsonl.String(payload, "thread_settings", "service_tier"))
	case t.inHistory:
		// Only the counter and the settings carry over from the parent.
	case kind == "task_started" && strings.HasPrefix(jsonl.String(payload, "turn_id"), importedTurnPrefix):
		t.imported = true
		t.w.Inherits = t.w.Inherits || len(t.w.Requests) == 0
	case t.imported && kind != "task_started":
		t.imported = kind != "task_complete"
	case kind == "task_started":
		t.imported = false
		t.w.Ending = ""
		t.request = noRequest
		t.reviewer = ""
		t.midTurn[t.id] = at
		t.w.Wake(at)
	case kind == "task_complete" || kind == "turn_aborted":
		delete(t.midTurn, t.id)
		t.request = noRequest
		t.w.Touch(at)
		if kind == "turn_aborted" && t.w.Kind.Delegated() {
			t.w.Ending = transcript.Killed
		}
		if jsonl.Is(payload, "usage_limit_exceeded", "error", "codex_error_info") {
			t.run.NoteLimit(transcript.Limit{Stopped: at})
		}
		if payload.Get("error", "message") != nil && t.w.Kind.Delegated() {
			t.w.Ending = transcript.APIError
		}
	case kind == "error" && t.w.Kind.Delegated():
		t.w.Ending = transcript.APIError
	case kind == "user_message":
		t.confirmPrompt(payload.GetStringBytes("message"), at)
	case kind == "item_completed":
		t.itemCompleted(payload, at)
	default:
		t.activity(kind, payload, at)
	}
}

// speedOf returns the speed of a service tier.
func speedOf(tier string) transcript.Speed {
	switch tier {
	case "", "default", "auto", "standard":
		return ""
	case "priority":
		return transcript.Fast
	}
	return transcript.Speed(tier)
}

// itemCompleted reads the form that newer versions give to most events:
//
//	{"type":"item_completed","thread_id":"…","item":{"type":"CommandExecution",…}}
func (t *thread) itemCompleted(payload *fastjson.Value, at transcript.Time) {
	if jsonl.Has(payload, "thread_id") && !jsonl.Is(payload, t.id, "thread_id") {
		// A review's root repeats its child's events, and names it nowhere else.
		t.reviewer = jsonl.String(payload, "thread_id")
		return
	}
	item := payload.Get("item")
	if jsonl.Is(item, "UserMessage", "type") {
		text, _ := jsonl.Content(item.Get("content"))
		t.confirmPrompt(text, at)
		return
	}
	t.activity(jsonl.String(item, "type"), item, at)
}

// activity reads an event about a command, a patch or a child. Older versions
// give each its own type of event; newer ones a type of item.
func (t *thread) activity(kind string, event *fastjson.Value, at transcript.Time) {
	callID := cmp.Or(jsonl.String(event, "call_id"), jsonl.String(event, "event_id"), jsonl.String(event, "id"))
	switch kind {
	case "collab_agent_spawn_end":
		t.spawned(callID, jsonl.String(event, "new_thread_id"), "")
	case "sub_agent_activity", "SubAgentActivity":
		if jsonl.Is(event, "started", "kind") {
			t.spawned(callID, jsonl.String(event, "agent_thread_id"), jsonl.String(event, "agent_path"))
		}
	case "exited_review_mode", "ExitedReviewMode":
		t.reviewEnded(event, at)
	case "exec_command_end", "CommandExecution", "patch_apply_end", "FileChange":
		if !t.direct[callID] {
			step, result := readStep(event, at)
			t.w.Step(t.scriptID, step, result)
			t.scriptCommands = nil // the events say what really ran
		}
	}
}

// readStep reads the event of a command or a patch that has ended.
func readStep(event *fastjson.Value, at transcript.Time) (build.Call, build.ToolResult) {
	step := build.Call{
		Tool:    "exec",
		Command: commandText(event.Get("command")),
		Dir:     strings.TrimPrefix(jsonl.String(event, "cwd"), "file://"),
	}
	addChange := func(file []byte, change *fastjson.Value) {
		step.Tool = "apply_patch"
		step.Effects = append(step.Effects, changeEffects(string(file), change)...)
	}
	// A rollout has a patch's changes by path, and a headless log has them in a list.
	jsonl.Fields(event, addChange, "changes")
	for _, change := range event.GetArray("changes") {
		addChange(change.GetStringBytes("path"), change)
	}

	output := event.GetStringBytes("aggregated_output")
	return step, build.ToolResult{
		Text:   output,
		Status: stepStatus(event, step.Command != ""),
		Time:   at,
		Cut:    isCut(output),
	}
}

// stepStatus returns how a command or a patch ended, by its event.
func stepStatus(event *fastjson.Value, isCommand bool) transcript.CallStatus {
	status := jsonl.String(event, "status")
	switch {
	case status == "declined":
		return transcript.Denied
	case event.GetInt("exit_code") != 0:
		return transcript.Failed
	case status == "completed":
		return transcript.Done
	case status == "" && (isCommand || event.GetBool("success")): // older versions give no status
		return transcript.Done
	}
	return transcript.Failed
}

// changeEffects returns what a patch did to one file.
func changeEffects(file string, change *fastjson.Value) []transcript.Action {
	diff := cmp.Or(jsonl.String(change, "unified_diff"), jsonl.String(change, "diff"))
	movedTo := jsonl.String(change, "move_path")
	removal := transcript.Action{Verb: transcript.Arrange, Path: file}
	switch {
	case jsonl.Is(change, "add", "type"):
		effects := build.Writing(file, jsonl.String(change, "content"))
		effects[0].Known = jsonl.Has(change, "content")
		return effects
	case jsonl.Is(change, "delete", "type"):
		return []transcript.Action{removal}
	case movedTo != "":
		return slices.Insert(build.DiffEffects(movedTo, diff), 0, removal)
	}
	return build.DiffEffects(file, diff)
}
