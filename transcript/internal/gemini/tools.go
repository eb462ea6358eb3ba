package gemini

import (
	"bytes"
	"cmp"
	"regexp"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// oldReport matches the result of a subagent before 0.39, whose tool has its role's name.
var oldReport = regexp.MustCompile(`^Subagent '[^']+' finished`)

// call reads a tool call, which may have been met before, in an earlier state.
func (r *reader) call(request int, logged *fastjson.Value, at transcript.Time) {
	callID := jsonl.String(logged, "id")
	status := jsonl.String(logged, "status")
	responses := responsesIn(logged.Get("result"))
	if !r.calls[callID] {
		r.calls[callID] = true
		input := logged.Get("args")
		call := toolCall(jsonl.String(logged, "name"), input)
		call.ID = callID
		r.ends.calls[callID] = true
		if call.Tool == "complete_task" {
			r.ends.completed[r.w] = true
		}
		delegates := call.Tool == "invoke_agent" || oldReport.Match(outputOf(responses))
		if delegates && !r.w.Inherited(request) {
			call.Kind = transcript.Assignment
			call.Agents = []string{callID}
			r.delegations = append(r.delegations, delegation{
				callID: callID,
				role:   cmp.Or(jsonl.String(input, "agent_name"), call.Tool),
				prompt: cmp.Or(jsonl.String(input, "prompt"), jsonl.String(input, "query")),
				from:   at,
			})
		}
		r.w.Call(request, call, jsonl.AppendText(nil, input), at)
	}
	if status == "success" || status == "error" || status == "cancelled" {
		ended := cmp.Or(jsonl.Time(logged, "timestamp"), at)
		r.latest = max(r.latest, ended)
		r.endDelegation(logged, toldBy(logged, outputOf(responses)))
		r.result(callID, status, responses, ended)
	}
}

func outputOf(responses []*fastjson.Value) (text []byte) {
	for _, response := range responses {
		text = append(text, response.GetStringBytes("response", "output")...)
		text = append(text, response.GetStringBytes("response", "error")...)
	}
	return text
}

var (
	failedCommand = regexp.MustCompile(`(?m)^Exit Code: -?[1-9]`)
	refusal       = regexp.MustCompile(`(?i)denied by|execution denied|unauthorized tool`)
	cutFile       = []byte("IMPORTANT: The file content has been truncated")
)

// result ends a call, unless it has ended already.
func (r *reader) result(callID, status string, responses []*fastjson.Value, at transcript.Time) {
	call := r.w.Open(callID)
	if call == nil {
		return
	}
	result := build.ToolResult{CallID: callID, Text: outputOf(responses), Status: transcript.Done, Time: at}
	result.Cut = bytes.Contains(result.Text, cutFile)
	switch {
	case status == "cancelled", status == "error" && refusal.Match(result.Text):
		result.Status = transcript.Denied
	case status == "error", call.Command != "" && failedCommand.Match(result.Text):
		result.Status = transcript.Failed
	case result.Cut && call.Tool == "read_file":
		call.Effects[0].View = nil // the client's words come first, and shift the lines
	}
	r.w.Result(result)
}

// toolCall translates a call of one of Gemini's tools.
func toolCall(tool string, input *fastjson.Value) build.Call {
	call := build.Call{Tool: tool}
	path := cmp.Or(jsonl.String(input, "file_path"), jsonl.String(input, "absolute_path"), jsonl.String(input, "dir_path"))
	switch tool {
	case "complete_task":
		call.Report = cmp.Or(jsonl.String(input, "result"), string(jsonl.AppendText(nil, input)))
	case "read_file":
		call.Effects = build.Reading(path, nil)
		if input.GetObject() != nil && input.GetObject().Len() == 1 { // no range of lines
			call.Effects[0].View = &transcript.View{Whole: true}
		}
	case "grep_search", "search_file_content", "glob", "list_directory", "read_many_files":
		call.Effects = build.Searching(path)
	case "replace":
		call.Effects = build.Editing(path, jsonl.String(input, "old_string"), jsonl.String(input, "new_string"))
	case "write_file":
		call.Effects = build.Writing(path, jsonl.String(input, "content"))
	case "run_shell_command":
		call.Command = jsonl.String(input, "command")
		call.Dir = path
	case "web_fetch", "google_web_search":
		call.Lookup = true
	case "ask_user":
		call.AsksPerson = true
	}
	return call
}
