package codex

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// calls is what a thread remembers of its tool calls.
//
// A model runs commands and patches in one of two ways. A direct call runs one,
// and its result says how that ended. A call of the exec tool is a script in
// JavaScript that may run several, and only events say how each ended.
type calls struct {
	direct   map[string]bool // ids of the direct calls
	scriptID string          // of the latest call of exec
	// scriptCommands are those written in that script, for versions that log no events for them.
	scriptCommands []string
}

// call reads a tool call. A function's arguments are JSON within a string, a
// custom tool's input is free text, and the built-in shell's action is an object.
func (t *thread) call(item *fastjson.Value, at transcript.Time) {
	call := build.Call{
		ID:   jsonl.String(item, "call_id"),
		Tool: cmp.Or(build.ToolName(item.GetStringBytes("name")), "shell"),
	}
	text := item.GetStringBytes("arguments")
	args, _ := t.inner.ParseBytes(text) // nil, and so without fields, if it is not JSON
	if text == nil {
		text = item.GetStringBytes("input")
		args = item.Get("action")
	}
	switch call.Tool {
	case "shell", "shell_command", "exec_command":
		call.Command = cmp.Or(commandText(args.Get("cmd")), commandText(args.Get("command")))
		call.Dir = jsonl.String(args, "workdir")
		call.Timeout = commandTimeout(call.Tool, args)
		t.direct[call.ID] = true
	case "apply_patch":
		call.Effects = build.PatchEffects(cmp.Or(jsonl.String(args, "input"), string(text)))
		t.direct[call.ID] = true
	case "exec":
		t.scriptID = call.ID
		t.scriptCommands = commandsIn(text)
	case "request_user_input":
		call.AsksPerson = true
	default:
		t.agentCall(&call, args)
	}
	t.w.Call(t.reply(at), call, text, at)
}

// commandTimeout returns the most milliseconds that a call of a shell tool can take, or 0.
func commandTimeout(tool string, args *fastjson.Value) transcript.Time {
	if tool == "exec_command" { // it returns after so long, and leaves the command running
		return max(transcript.Time(jsonl.Count(args, "yield_time_ms")), build.QuickCall)
	}
	return transcript.Time(jsonl.Count(args, "timeout_ms"))
}

// commandLiteral matches a command in a script, as in {cmd: "go test"}.
var commandLiteral = regexp.MustCompile(`\bcmd"?: *("(?:[^"\\]|\\.)*")`)

// commandsIn returns the commands that a script spells out.
func commandsIn(script []byte) []string {
	var commands []string
	for _, match := range commandLiteral.FindAllSubmatch(script, -1) {
		if command, err := strconv.Unquote(string(match[1])); err == nil {
			commands = append(commands, command)
		}
	}
	return commands
}

// commandText returns, as a shell would take it, a command that is given as a
// string or as a list of words.
func commandText(command *fastjson.Value) string {
	words := command.GetArray()
	if len(words) == 3 {
		// As in ["bash", "-lc", "go test"].
		isShell := strings.HasSuffix(jsonl.String(words[0]), "sh")
		if isShell && (jsonl.Is(words[1], "-c") || jsonl.Is(words[1], "-lc")) {
			return jsonl.String(words[2])
		}
	}
	var text strings.Builder
	text.Write(command.GetStringBytes())
	for _, word := range words {
		text.WriteString(" '" + strings.ReplaceAll(jsonl.String(word), "'", `'"'"'`) + "'")
	}
	return text.String()
}

// result reads the output of a tool call.
func (t *thread) result(item *fastjson.Value, at transcript.Time) {
	result := build.ToolResult{CallID: jsonl.String(item, "call_id"), Status: transcript.Done, Time: at}
	result.Text, result.Opaque = jsonl.Content(item.Get("output"))
	call := t.w.Open(result.CallID)
	switch {
	case call == nil:
		// The log lacks the call, so there is only the text to count.
	case t.direct[call.ID]:
		t.directStatus(&result)
	case call.Tool == "spawn_agent":
		body, _ := t.inner.ParseBytes(result.Text)
		t.spawned(call.ID, jsonl.String(body, "agent_id"), "")
	case call.Kind == transcript.Poll:
		// A wait for several children returns the reports of those that it names.
		for _, name := range call.Agents {
			if bytes.Contains(result.Text, []byte(name)) {
				result.Agents = append(result.Agents, name)
			}
		}
	case call.ID == t.scriptID && jsonl.HasPrefix(result.Text, "Script completed"):
		// Its commands are taken to have run, but what each printed is not known.
		ran := build.ToolResult{Status: transcript.Done, Time: at, Cut: true}
		for _, command := range t.scriptCommands {
			t.w.Step(call.ID, build.Call{Tool: call.Tool, Command: command}, ran)
		}
	}
	t.w.Result(result)
}

var exitCodeLine = regexp.MustCompile(`(?m)^(?:Exit code: |Process exited with code )(-?\d+)`)

// directStatus reads how a direct call ended from the text of its result, which
// has one of these forms:
//
//	Exit code: 0\n…Output:\n…
//	{"output":"…","metadata":{"exit_code":0}}
//	Success. …
func (t *thread) directStatus(result *build.ToolResult) {
	header, output, _ := bytes.Cut(result.Text, []byte("Output:\n"))
	succeeded := jsonl.HasPrefix(result.Text, "Success.")
	if match := exitCodeLine.FindSubmatch(header); match != nil {
		succeeded = string(match[1]) == "0"
	} else if body, err := t.inner.ParseBytes(result.Text); err == nil && jsonl.Has(body, "metadata", "exit_code") {
		succeeded = body.GetInt("metadata", "exit_code") == 0
		output = body.GetStringBytes("output")
	}
	result.Output = output
	result.Cut = isCut(output)
	switch {
	case succeeded:
		result.Status = transcript.Done
	case output == nil && bytes.Contains(header, []byte("rejected")):
		result.Status = transcript.Denied
	default:
		result.Status = transcript.Failed
	}
}

// isCut reports whether the client may have left out part of a command's output.
func isCut(output []byte) bool { return bytes.Contains(output, []byte("truncated")) }
