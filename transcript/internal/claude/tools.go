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

// canEdit reports whether a role's tool list has a tool that is meant for
// editing. An entry may have a pattern, as in "Edit(docs/**)".
func canEdit(tools []*fastjson.Value) bool {
	for _, tool := range tools {
		name, _, _ := bytes.Cut(tool.GetStringBytes(), []byte("("))
		switch string(name) {
		case "*", "Edit", "MultiEdit", "Write", "NotebookEdit":
			return true
		}
	}
	return false
}

// defaultTimeout is how long a shell command may run unless its call says otherwise, in milliseconds.
const defaultTimeout = 120_000

// toolCall reads a block such as
//
//	{"type":"tool_use","id":"toolu_1","name":"Bash","input":{"command":"go test"}}
func (r *reader) toolCall(w *build.Window, request int, block *fastjson.Value, at transcript.Time) {
	input := block.Get("input")
	call := build.Call{ID: jsonl.String(block, "id"), Tool: build.ToolName(block.GetStringBytes("name"))}
	switch call.Tool {
	case "Agent", "Task", "Workflow": // Task is the older name of Agent
		call.Kind = transcript.Assignment
		call.Agents = []string{call.ID}
		r.addSpawn(w, request, call, input, at)
	case "Skill": // an assignment if the skill forks, and else linking makes it a plain call
		call.Kind = transcript.Assignment
		call.Agents = []string{call.ID}
		call.Label = jsonl.String(input, "skill")
		r.skillCalls[call.ID] = &spawn{place: place{window: w, request: request}, callID: call.ID, prompt: call.Label, at: at}
		w.UseSkill([]byte(call.Label), at)
	case "SendMessage":
		call.Kind = transcript.Assignment
		call.Agents = []string{cmp.Or(jsonl.String(input, "to"), jsonl.String(input, "recipient"))}
		if call.Agents[0] == leadName {
			call.Report = cmp.Or(jsonl.String(input, "message"), jsonl.String(input, "content"))
		}
		if input.Exists("to") {
			// The client adds these to the log. The model did not write them.
			for _, key := range []string{"type", "recipient", "recipient_kind", "content"} {
				input.Del(key)
			}
		}
	case "TaskOutput", "TaskStop":
		call.Kind = transcript.Poll
		call.Agents = []string{jsonl.String(input, "task_id")}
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
	case "Bash", "PowerShell":
		call.Command = jsonl.String(input, "command")
		call.PowerShell = call.Tool == "PowerShell"
		call.Timeout = cmp.Or(transcript.Time(jsonl.Count(input, "timeout")), defaultTimeout)
	default:
		call.Effects = fileEffects(call.Tool, input)
	}
	w.Call(request, call, jsonl.AppendText(nil, input), at)
}

// fileEffects returns what a call of one of the file tools does if it succeeds.
func fileEffects(tool string, input *fastjson.Value) []transcript.Action {
	path := jsonl.String(input, "file_path")
	switch tool {
	case "Read":
		whole := !jsonl.Has(input, "offset") && !jsonl.Has(input, "limit")
		return build.Reading(path, &transcript.View{Layout: transcript.Numbered, Whole: whole})
	case "Grep":
		view := &transcript.View{Layout: transcript.Hits}
		return []transcript.Action{{Verb: transcript.Search, Path: ".", View: view}}
	case "Glob", "LS":
		return build.Searching(".")
	case "Edit":
		return editEffects(path, input)
	case "MultiEdit":
		var effects []transcript.Action
		for _, edit := range input.GetArray("edits") {
			effects = append(effects, editEffects(path, edit)...)
		}
		return effects
	case "Write":
		return build.Writing(path, jsonl.String(input, "content"))
	case "NotebookEdit":
		return []transcript.Action{{Verb: transcript.Modify, Path: jsonl.String(input, "notebook_path")}}
	}
	return nil
}

func editEffects(path string, edit *fastjson.Value) []transcript.Action {
	return build.Editing(path, jsonl.String(edit, "old_string"), jsonl.String(edit, "new_string"))
}

// toolResult reads a tool_result block. Only the block enters the window, but
// its record has details of how the call went.
func (r *reader) toolResult(w *build.Window, record, block *fastjson.Value, at transcript.Time) {
	result := build.ToolResult{CallID: jsonl.String(block, "tool_use_id"), Status: transcript.Done, Time: at}
	result.Text, result.Opaque = jsonl.Content(block.Get("content"))
	if block.GetBool("is_error") {
		result.Status = transcript.Failed
		if isDenial(record, result.Text) {
			result.Status = transcript.Denied
		}
	}
	details := record.Get("toolUseResult")
	if details == nil {
		details = record.Get("tool_use_result") // in a headless log
	}
	if call := w.Open(result.CallID); call != nil {
		switch call.Tool {
		case "Read":
			result.Cut = readIsCut(details.Get("file"), result.Text)
			r.hintNestedInstructions(w, record, call.Effects[0].Path)
		case "TaskOutput":
			r.endPoll(result)
		case "EnterPlanMode":
			w.Hint(transcript.Instructions, "plan_mode")
		case "Bash", "PowerShell":
			result.Cut = bashIsCut(details, result.Text)
		}
	}
	if s := r.skillCalls[result.CallID]; s != nil && isForkedSkill(details, result.Text) {
		r.spawns = append(r.spawns, s)
		r.spawnByCall[s.callID] = s
	}
	delete(r.skillCalls, result.CallID)
	// A fork's file has a result of its own for the call that started it. Only
	// the one in the caller's window ends the spawn.
	if s := r.spawnByCall[result.CallID]; s != nil && s.window == w {
		r.endSpawn(s, details, result)
	}
	w.Result(result)
}

// isForkedSkill reports whether a skill's result is that of a subagent. A child's
// file may have only the text.
func isForkedSkill(details *fastjson.Value, text []byte) bool {
	firstLine, _, _ := bytes.Cut(text, []byte("\n"))
	return jsonl.Is(details, "forked", "status") || bytes.Contains(firstLine, []byte("(forked execution"))
}

// denialPhrases are what a refused call is told, in versions that do not mark it.
var denialPhrases = []string{
	"Permission to use",
	"requested permissions",
	"requires approval",
	"needs approval",
	"doesn't want to proceed",
	"No such tool available",
}

// isDenial reports whether an error means that a call was not allowed to run.
func isDenial(record *fastjson.Value, text []byte) bool {
	if jsonl.Has(record, "toolDenialKind") || jsonl.Is(record, "target_unavailable", "toolCallEnded") {
		return true
	}
	if jsonl.HasPrefix(text, "Exit code") {
		return false // the command ran, whatever it printed
	}
	const openingBytes = 200 // further on, the words are a command's own output
	opening := text[:min(len(text), openingBytes)]
	return slices.ContainsFunc(denialPhrases, func(phrase string) bool {
		return bytes.Contains(opening, []byte(phrase))
	})
}

// A Read stops at 2,000 lines or 25,000 tokens, which can be as little as 48 KB.
const (
	maxReadLines = 2000
	maxReadBytes = 48_000
)

// readIsCut reports whether the text of a read may be less than its whole file.
// Without the details of the file, a text that is near the limits is taken to be.
func readIsCut(file *fastjson.Value, text []byte) bool {
	if jsonl.Has(file, "totalLines") {
		return jsonl.Count(file, "numLines") < jsonl.Count(file, "totalLines") || file.GetBool("truncatedByTokenCap")
	}
	return len(text) >= maxReadBytes || bytes.Count(text, []byte("\n")) >= maxReadLines-1
}

// bashIsCut reports whether the text of a result may not be what the command printed.
func bashIsCut(details *fastjson.Value, text []byte) bool {
	return jsonl.HasPrefix(text, "<persisted-output>") || // the start of an output that went to a file
		bytes.Contains(text, []byte("truncated")) ||
		jsonl.HasPrefix(text, "(Bash completed") || // the client's words for no output
		jsonl.Has(details, "backgroundTaskId")
}
