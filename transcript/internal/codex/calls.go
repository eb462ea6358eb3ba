package codex

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// calls is what a thread remembers of its tool calls.
type calls struct {
	// script is the open call of the exec tool, whose JavaScript runs other tools.
	// commands are those written in it, for versions that log no events for them.
	script   string
	commands []string
	running  map[string]bool   // children that have not reported
	roles    map[string]string // asked for, by call id
	reviewer string            // the child that this turn's review ran in
}

var commandLiteral = regexp.MustCompile(`\bcmd"?: *("(?:[^"\\]|\\.)*")`)

func (t *thread) call(item *fastjson.Value, at transcript.Time) {
	call := build.Call{ID: jsonl.String(item, "call_id"), Tool: cmp.Or(t.run.ToolName(item.GetStringBytes("name")), "shell")}
	text := item.GetStringBytes("arguments")
	args, _ := t.inner.ParseBytes(text)
	if text == nil {
		text, args = item.GetStringBytes("input"), item.Get("action")
	}
	switch call.Tool {
	case "shell", "shell_command", "exec_command":
		call.Command, call.Dir = cmp.Or(commandText(args.Get("cmd")), commandText(args.Get("command"))), jsonl.String(args, "workdir")
		t.direct[call.ID] = true
	case "apply_patch":
		call.Effects, t.direct[call.ID] = build.PatchEffects(cmp.Or(jsonl.String(args, "input"), string(text))), true
	case "exec":
		t.script, t.commands = call.ID, nil
		for _, match := range commandLiteral.FindAllSubmatch(text, -1) {
			if command, err := strconv.Unquote(string(match[1])); err == nil {
				t.commands = append(t.commands, command)
			}
		}
	case "request_user_input":
		call.AsksPerson = true
	default:
		t.agentCall(&call, args)
	}
	t.w.Call(t.response(at), call, text, at)
}

// commandText returns a command that is given as a string or as a list of words.
func commandText(v *fastjson.Value) string {
	words := v.GetArray()
	if len(words) == 3 && strings.HasSuffix(jsonl.String(words[0]), "sh") && (jsonl.Is(words[1], "-c") || jsonl.Is(words[1], "-lc")) {
		return jsonl.String(words[2])
	}
	var text strings.Builder
	text.Write(v.GetStringBytes())
	for _, word := range words {
		text.WriteString(" '" + strings.ReplaceAll(jsonl.String(word), "'", `'"'"'`) + "'")
	}
	return text.String()
}

func (t *thread) agentCall(call *build.Call, args *fastjson.Value) {
	var targets []string
	for _, v := range slices.Concat(args.GetArray("targets"), args.GetArray("ids"), []*fastjson.Value{args.Get("target"), args.Get("id")}) {
		if name := jsonl.String(v); name != "" {
			targets = append(targets, name, path.Join(cmp.Or(t.path, "/root"), name))
		}
	}
	switch call.Tool {
	case "spawn_agent":
		call.Kind, call.Agents = transcript.Brief, []string{call.ID}
		if t.roles == nil {
			t.roles, t.running = map[string]string{}, map[string]bool{}
		}
		t.roles[call.ID] = jsonl.String(args, "agent_type")
	case "send_input", "send_message", "followup_task", "resume_agent":
		call.Kind, call.Agents = transcript.Brief, targets
	case "wait_agent", "wait", "close_agent", "interrupt_agent", "list_agents":
		if targets == nil && call.Tool != "wait" {
			targets = slices.Sorted(maps.Keys(t.running))
		}
		call.Kind, call.Agents = transcript.Poll, targets
	}
}

// spawned ties a call to the thread that it started.
func (t *thread) spawned(call, child, agentPath string) {
	if _, ours := t.roles[call]; !ours || child == "" {
		return
	}
	w := t.child(child, cmp.Or(t.roles[call], defaultRole))
	w.CallID, t.running[child] = call, true
	t.run.Alias(call, w)
	t.run.Alias(agentPath, w)
}

func (t *thread) child(id, role string) *build.Window {
	w := t.run.Window(id, transcript.Subagent)
	if w.Role = cmp.Or(w.Role, role); !t.onDisk[id] {
		w.Coverage, w.Parent = transcript.Missing, t.w.ID
	}
	return w
}

var exitCode = regexp.MustCompile(`(?m)^(?:Exit code: |Process exited with code )(-?\d+)`)

func (t *thread) result(item *fastjson.Value, at transcript.Time) {
	result := build.Result{CallID: jsonl.String(item, "call_id"), Outcome: transcript.Done, Time: at}
	result.Text, result.Opaque = jsonl.Content(item.Get("output"))
	switch call := t.w.Open(result.CallID); {
	case call == nil:
	case t.direct[call.ID]:
		t.outcome(&result)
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
	case call.ID == t.script && bytes.HasPrefix(result.Text, []byte("Script completed")):
		for _, command := range t.commands {
			t.w.Step(call.ID, build.Call{Tool: call.Tool, Command: command}, build.Result{Outcome: transcript.Done, Time: at, Cut: true})
		}
	}
	t.w.Result(result)
}

// outcome reads how a command or patch ended from the text of its result.
func (t *thread) outcome(result *build.Result) {
	header, output, _ := bytes.Cut(result.Text, []byte("Output:\n"))
	succeeded := bytes.HasPrefix(result.Text, []byte("Success."))
	if match := exitCode.FindSubmatch(header); match != nil {
		succeeded = string(match[1]) == "0"
	} else if body, err := t.inner.ParseBytes(result.Text); err == nil && jsonl.Has(body, "metadata", "exit_code") {
		succeeded, output = body.GetInt("metadata", "exit_code") == 0, body.GetStringBytes("output")
	}
	result.Output, result.Cut = output, isCut(output)
	if !succeeded {
		if result.Outcome = transcript.Failed; output == nil && bytes.Contains(header, []byte("rejected")) {
			result.Outcome = transcript.Denied
		}
	}
}

func isCut(output []byte) bool { return bytes.Contains(output, []byte("truncated")) }

// activity reads an event about a command, a patch or a child. Older versions
// give each its own type of event; newer ones a type of item.
func (t *thread) activity(kind string, v *fastjson.Value, at transcript.Time) {
	id := cmp.Or(jsonl.String(v, "call_id"), jsonl.String(v, "event_id"), jsonl.String(v, "id"))
	switch kind {
	case "collab_agent_spawn_end":
		t.spawned(id, jsonl.String(v, "new_thread_id"), "")
	case "sub_agent_activity", "SubAgentActivity":
		if jsonl.Is(v, "started", "kind") {
			t.spawned(id, jsonl.String(v, "agent_thread_id"), jsonl.String(v, "agent_path"))
		}
	case "exited_review_mode", "ExitedReviewMode":
		if t.reviewer == "" && len(t.onDisk) > 1 {
			t.reviewer = reviewRole // its file is there, but nothing names it
		} else if t.reviewer = cmp.Or(t.reviewer, reviewRole); !t.onDisk[t.reviewer] && jsonl.Has(v, "review_output") {
			t.child(t.reviewer, reviewRole).Report(string(v.Get("review_output").MarshalTo(nil)), at)
		}
	case "exec_command_end", "CommandExecution", "patch_apply_end", "FileChange":
		if !t.direct[id] {
			step, result := readStep(v, at)
			t.w.Step(t.script, step, result)
			t.commands = nil
		}
	}
}

// changeEffects returns what a patch did to one file.
func changeEffects(file string, change *fastjson.Value) []transcript.Action {
	diff, movedTo := cmp.Or(jsonl.String(change, "unified_diff"), jsonl.String(change, "diff")), jsonl.String(change, "move_path")
	gone := []transcript.Action{{Verb: transcript.Arrange, Path: file}}
	switch {
	case jsonl.Is(change, "add", "type"):
		return []transcript.Action{{Verb: transcript.Write, Path: file, New: jsonl.String(change, "content"), Known: jsonl.Has(change, "content")}}
	case jsonl.Is(change, "delete", "type"):
		return gone
	case movedTo != "":
		return append(gone, build.DiffEffects(movedTo, diff)...)
	}
	return build.DiffEffects(file, diff)
}

// readStep reads the event of a command or a patch that has ended.
func readStep(v *fastjson.Value, at transcript.Time) (build.Call, build.Result) {
	step := build.Call{Tool: "exec", Command: commandText(v.Get("command")), Dir: strings.TrimPrefix(jsonl.String(v, "cwd"), "file://")}
	change := func(file []byte, c *fastjson.Value) {
		step.Tool = "apply_patch"
		step.Effects = append(step.Effects, changeEffects(string(file), c)...)
	}
	jsonl.Fields(v, change, "changes")
	for _, c := range v.GetArray("changes") {
		change(c.GetStringBytes("path"), c)
	}
	result := build.Result{Text: v.GetStringBytes("aggregated_output"), Outcome: transcript.Failed, Time: at}
	result.Cut = isCut(result.Text)
	if status := jsonl.String(v, "status"); status == "declined" {
		result.Outcome = transcript.Denied
	} else if v.GetInt("exit_code") == 0 && (status == "completed" || status == "" && (v.GetBool("success") || step.Command != "")) {
		result.Outcome = transcript.Done
	}
	return step, result
}
