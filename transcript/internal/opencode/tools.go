package opencode

import (
	"cmp"
	"regexp"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// call adds a tool call to a reply. It returns its result, unless it is still running.
func (r *sessionReader) call(request int, part *fastjson.Value, at transcript.Time) []build.ToolResult {
	state := part.Get("state")
	input := state.Get("input")
	call := toolCall(cmp.Or(jsonl.String(part, "tool"), jsonl.String(part, "name")), input)
	call.ID = cmp.Or(jsonl.String(part, "callID"), jsonl.String(part, "id"))
	result := resultOf(state)
	result.CallID = call.ID
	result.Time = cmp.Or(jsonl.Millis(state, "time", "end"), jsonl.Millis(part, "time", "completed"))
	switch {
	case call.Kind == transcript.Assignment && !r.w.Inherited(request):
		call.Agents = r.delegate(call.ID, state)
	case call.Tool == "read":
		result.Output = build.Renumbered(result.Text)
	case call.Tool == "skill":
		r.w.UseSkill(input.GetStringBytes("name"), at)
	}
	r.w.Replied(cmp.Or(jsonl.Millis(state, "time", "start"), jsonl.Millis(part, "time", "ran")))
	r.w.Call(request, call, jsonl.AppendText(nil, input), at)
	if result.Status == "" {
		return nil
	}
	return []build.ToolResult{result}
}

// delegate ties a call to the session that it started or continued, and returns that one's name.
func (r *sessionReader) delegate(callID string, state *fastjson.Value) []string {
	name := cmp.Or(jsonl.String(state, "metadata", "sessionId"), jsonl.String(state, "metadata", "sessionID"))
	if name == "" {
		return nil // it was refused
	}
	isGone := r.run.Named(name) == nil
	child := r.run.Window(name, transcript.Subagent)
	if isGone {
		child.Coverage = transcript.Missing
		child.Assigned(jsonl.String(state, "input", "prompt"), 0)
	}
	child.CallID = cmp.Or(child.CallID, callID)
	child.Role = cmp.Or(child.Role, jsonl.String(state, "input", "subagent_type"), jsonl.String(state, "input", "agent"))
	return []string{name}
}

var refusal = regexp.MustCompile(`(?i)rejected permission|permission denied by|rule which prevents you`)

// resultOf reads the state of a call. One that has not ended has no Status.
func resultOf(state *fastjson.Value) build.ToolResult {
	result := build.ToolResult{Cut: state.GetBool("metadata", "truncated")}
	result.Text, result.Opaque = jsonl.Content(cmp.Or(state.Get("output"), state.Get("content")))
	result.Opaque = result.Opaque || len(state.GetArray("attachments")) > 0
	switch jsonl.String(state, "status") {
	case "completed":
		result.Status = transcript.Done
		if state.GetInt("metadata", "exit") != 0 {
			result.Status = transcript.Failed
		}
	case "error":
		result.Text = []byte(cmp.Or(jsonl.String(state, "error"), jsonl.String(state, "error", "message")))
		result.Status = transcript.Failed
		if refusal.Match(result.Text) {
			result.Status = transcript.Denied
		}
	}
	return result
}

// toolCall translates a call under the names of either version.
func toolCall(tool string, input *fastjson.Value) build.Call {
	call := build.Call{Tool: tool}
	path := cmp.Or(jsonl.String(input, "filePath"), jsonl.String(input, "path"))
	switch tool {
	case "task", "subagent":
		call.Kind = transcript.Assignment
	case "read":
		whole := !jsonl.Has(input, "offset") && !jsonl.Has(input, "limit")
		call.Effects = build.Reading(path, &transcript.View{Layout: transcript.Numbered, Whole: whole})
	case "grep", "glob", "list":
		call.Effects = build.Searching(path)
	case "edit":
		call.Effects = build.Editing(path, jsonl.String(input, "oldString"), jsonl.String(input, "newString"))
	case "write":
		call.Effects = build.Writing(path, jsonl.String(input, "content"))
	case "apply_patch", "patch":
		call.Effects = build.PatchEffects(jsonl.String(input, "patchText"))
	case "bash", "shell":
		call.Command = jsonl.String(input, "command")
		call.Dir = jsonl.String(input, "workdir")
	case "webfetch", "websearch":
		call.Lookup = true
	case "question":
		call.AsksPerson = true
	}
	return call
}
