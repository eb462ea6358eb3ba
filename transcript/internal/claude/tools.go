package claude

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// canEdit reports whether a role's tool list has a tool that is meant for editing.
func canEdit(tools []*fastjson.Value) bool {
	return slices.ContainsFunc(tools, func(tool *fastjson.Value) bool {
		name, _, _ := bytes.Cut(tool.GetStringBytes(), []byte("("))
		return slices.Contains([]string{"*", "Edit", "MultiEdit", "Write", "NotebookEdit"}, string(name))
	})
}

func (r *reader) toolCall(w *build.Window, request int, block *fastjson.Value, at transcript.Time) {
	input := block.Get("input")
	call := build.Call{ID: jsonl.String(block, "id"), Tool: r.run.ToolName(block.GetStringBytes("name"))}
	switch call.Tool {
	case "Agent", "Task", "Workflow":
		call.Kind, call.Agents = transcript.Brief, []string{call.ID}
		r.addSpawn(w, request, call, input)
	case "SendMessage":
		call.Kind, call.Agents = transcript.Brief, []string{cmp.Or(jsonl.String(input, "to"), jsonl.String(input, "recipient"))}
		if input.Exists("to") {
			for _, key := range []string{"type", "recipient", "recipient_kind", "content"} {
				input.Del(key) // added on disk only
			}
		}
	case "TaskOutput", "TaskStop":
		call.Kind, call.Agents = transcript.Poll, []string{jsonl.String(input, "task_id")}
	case "AskUserQuestion", "ExitPlanMode":
		call.AsksPerson = true
	case "ReportFindings", "StructuredOutput":
		if input != nil {
			call.Report = string(input.MarshalTo(nil))
		}
	case "SubagentHandback":
		call.Report = jsonl.String(input, "message")
	case "WebFetch", "WebSearch":
		call.Lookup = true
	case "Bash":
		call.Command = jsonl.String(input, "command")
	default:
		call.Effects = fileEffects(call.Tool, input)
	}
	r.buffer = jsonl.AppendText(r.buffer[:0], input)
	w.Call(request, call, r.buffer, at)
}

func fileEffects(tool string, input *fastjson.Value) []transcript.Action {
	path := jsonl.String(input, "file_path")
	edit := func(v *fastjson.Value) transcript.Action {
		return transcript.Action{Verb: transcript.Edit, Path: path, Old: jsonl.String(v, "old_string"), New: jsonl.String(v, "new_string")}
	}
	switch tool {
	case "Read":
		whole := !jsonl.Has(input, "offset") && !jsonl.Has(input, "limit")
		return []transcript.Action{{Verb: transcript.Read, Path: path, View: &transcript.View{Layout: transcript.Numbered, Whole: whole}}}
	case "Grep":
		return []transcript.Action{{Verb: transcript.Search, Path: ".", View: &transcript.View{Layout: transcript.Hits}}}
	case "Glob", "LS":
		return []transcript.Action{{Verb: transcript.Search, Path: "."}}
	case "Edit":
		return []transcript.Action{edit(input)}
	case "MultiEdit":
		var effects []transcript.Action
		for _, v := range input.GetArray("edits") {
			effects = append(effects, edit(v))
		}
		return effects
	case "Write":
		return []transcript.Action{{Verb: transcript.Write, Path: path, New: jsonl.String(input, "content"), Known: true}}
	case "NotebookEdit":
		return []transcript.Action{{Verb: transcript.Modify, Path: jsonl.String(input, "notebook_path")}}
	}
	return nil
}

func (r *reader) toolResult(w *build.Window, record, block *fastjson.Value, at transcript.Time) {
	result := build.Result{CallID: jsonl.String(block, "tool_use_id"), Outcome: transcript.Done, Time: at}
	result.Text, result.Opaque = jsonl.Content(block.Get("content"))
	if block.GetBool("is_error") {
		result.Outcome = failure(record, result.Text)
	}
	details := record.Get("toolUseResult")
	if details == nil {
		details = record.Get("tool_use_result")
	}
	if call := w.Open(result.CallID); call != nil {
		switch call.Tool {
		case "Read":
			result.Cut = readIsCut(details.Get("file"), result.Text)
		case "Bash":
			result.Cut = bytes.HasPrefix(result.Text, []byte("<persisted-output>")) || bytes.Contains(result.Text, []byte("truncated")) ||
				bytes.HasPrefix(result.Text, []byte("(Bash completed")) || jsonl.Has(details, "backgroundTaskId")
		}
	}
	// A fork's file has a result of its own for the call that started it.
	if s := r.spawns[result.CallID]; s != nil && s.window == w {
		r.endSpawn(s, details, result)
	}
	w.Result(result)
}

// denials are what a refused call is told, in versions that do not mark it.
var denials = []string{
	"Permission to use", "requested permissions", "requires approval", "needs approval", "doesn't want to proceed", "No such tool available",
}

func failure(record *fastjson.Value, text []byte) transcript.Outcome {
	const opening = 200 // bytes; further on, the words are a command's own output
	text = text[:min(len(text), opening)]
	if jsonl.Has(record, "toolDenialKind") || jsonl.Is(record, "target_unavailable", "toolCallEnded") ||
		!bytes.HasPrefix(text, []byte("Exit code")) && slices.ContainsFunc(denials, func(s string) bool { return bytes.Contains(text, []byte(s)) }) {
		return transcript.Denied
	}
	return transcript.Failed
}

// A Read stops at 2,000 lines or 25,000 tokens, which can be as little as 48 KB.
const (
	maxReadLines = 2000
	maxReadBytes = 48_000
)

func readIsCut(file *fastjson.Value, text []byte) bool {
	if jsonl.Has(file, "totalLines") {
		return jsonl.Count(file, "numLines") < jsonl.Count(file, "totalLines") || file.GetBool("truncatedByTokenCap")
	}
	return len(text) >= maxReadBytes || bytes.Count(text, []byte("\n")) >= maxReadLines-1
}
