package copilot

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// toolCall translates a call of one of Copilot's tools.
func toolCall(callID, tool string, input *fastjson.Value) build.Call {
	call := build.Call{ID: callID, Tool: tool}
	path := jsonl.String(input, "path")
	switch tool {
	case "task":
		call.Kind = transcript.Assignment
		call.Agents = []string{callID}
	case "write_agent":
		call.Kind = transcript.Assignment
		call.Agents = []string{jsonl.String(input, "agent_id")}
	case "read_agent":
		call.Kind = transcript.Poll
		call.Agents = []string{jsonl.String(input, "agent_id")}
	case "view":
		call.Effects = build.Reading(path, nil)
		if !jsonl.Has(input, "view_range") {
			call.Effects[0].View = &transcript.View{Whole: true}
		}
	case "grep", "rg", "glob":
		call.Effects = build.Searching(path)
	case "edit":
		call.Effects = build.Editing(path, jsonl.String(input, "old_str"), jsonl.String(input, "new_str"))
	case "create":
		call.Effects = build.Writing(path, jsonl.String(input, "file_text"))
	case "apply_patch":
		call.Effects = build.PatchEffects(cmp.Or(jsonl.String(input), jsonl.String(input, "input")))
	case "bash", "powershell":
		call.Command = jsonl.String(input, "command")
		call.PowerShell = tool == "powershell"
	case "web_fetch", "web_search":
		call.Lookup = true
	case "ask_user":
		call.AsksPerson = true
	}
	return call
}

var (
	failedCommand = regexp.MustCompile(`exit code -?[1-9]\d*>\s*$`)
	numberedView  = regexp.MustCompile(`^1\. .*(\n2\. |\n?$)`) // as 1.0.41 writes it
	cutOutput     = regexp.MustCompile(`(?i)output too large|output truncated|file too large`)
)

// resultOf reads the end of a call, which is nil if the log lacks it.
func resultOf(call *build.Call, data *fastjson.Value, at transcript.Time) build.ToolResult {
	result := build.ToolResult{
		CallID: jsonl.String(data, "toolCallId"),
		Text:   data.GetStringBytes("result", "content"),
		Status: transcript.Done,
		Time:   at,
	}
	const tail = 200 // bytes, in which the client's own remarks are
	end := result.Text[max(len(result.Text)-tail, 0):]
	result.Cut = cutOutput.Match(end) || cutOutput.Match(result.Text[:min(len(result.Text), tail)])
	switch {
	case !data.GetBool("success"):
		result.Text = slices.Concat(result.Text, data.GetStringBytes("error", "message"))
		result.Status = transcript.Failed
		if code := jsonl.String(data, "error", "code"); code == "denied" || code == "rejected" {
			result.Status = transcript.Denied
		}
	case call == nil:
	case call.Command != "" && failedCommand.Match(end):
		result.Status = transcript.Failed
	case call.Tool == "view" && numberedView.Match(result.Text):
		call.Effects[0].View = &transcript.View{Layout: transcript.Numbered, Whole: call.Effects[0].View != nil}
		result.Output = build.Renumbered(result.Text)
	}
	return result
}
