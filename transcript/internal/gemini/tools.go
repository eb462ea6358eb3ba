package gemini

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// A delegation is a call that starts a subagent.
type delegation struct{ callID, role, prompt string }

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
			})
		}
		r.w.Call(request, call, jsonl.AppendText(nil, input), at)
	}
	if status == "success" || status == "error" || status == "cancelled" {
		r.endDelegation(callID, jsonl.String(logged, "agentId"), status, toldBy(logged, outputOf(responses)))
		r.result(callID, status, responses, cmp.Or(jsonl.Time(logged, "timestamp"), at))
	}
}

// endDelegation ties a finished call, if it was a delegation, to its subagent.
func (r *reader) endDelegation(callID, session, status string, end told) {
	i := slices.IndexFunc(r.delegations, func(d delegation) bool { return d.callID == callID })
	if i < 0 {
		return
	}
	d := r.delegations[i]
	if session == "" && status == "cancelled" {
		return // it may have started all the same; see finish
	}
	r.delegations = slices.Delete(r.delegations, i, i+1)
	if session == "" && status == "error" {
		return // it was refused
	}
	name := cmp.Or(session, callID)
	isGone := r.run.Named(name) == nil
	child := r.run.Window(name, transcript.Subagent)
	r.link(child, d)
	if isGone {
		child.Coverage = transcript.Missing
		child.Assigned(d.prompt, 0)
		child.Report(end.report, 0)
		return
	}
	r.ends.told[child] = end
}

func (r *reader) link(child *build.Window, d delegation) {
	child.CallID = d.callID
	child.Role = d.role
	r.run.Alias(d.callID, child)
}

// finish ties a call that never named its subagent to the one without a call, if there is just one of each.
func (r *reader) finish() {
	unclaimed := slices.DeleteFunc(slices.Clone(r.run.Windows()), func(w *build.Window) bool {
		return w.Kind != transcript.Subagent || w.CallID != "" || w == r.w
	})
	if len(r.delegations) == 1 && len(unclaimed) == 1 {
		r.link(unclaimed[0], r.delegations[0])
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
