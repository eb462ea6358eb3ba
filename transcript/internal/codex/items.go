package codex

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// item reads one piece of the conversation.
func (t *thread) item(item *fastjson.Value, at transcript.Time) {
	switch jsonl.String(item, "type") {
	case "message":
		t.message(item, at)
	case "reasoning":
		t.w.Think(t.response(at), nil)
	case "function_call", "custom_tool_call", "local_shell_call":
		t.call(item, at)
	case "function_call_output", "custom_tool_call_output":
		t.result(item, at)
	case "web_search_call":
		request := t.response(at)
		if action := jsonl.String(item, "action", "type"); action == "search" || action == "" {
			t.w.Requests[request].Searches++
		}
		t.w.Call(request, build.Call{Tool: "web_search"}, nil, at)
	case "agent_message":
		t.agentMessage(item, at)
	case "additional_tools":
		t.buffer = jsonl.AppendText(t.buffer[:0], item.Get("tools"))
		t.w.Arrive(transcript.Item{Kind: transcript.System}, t.buffer)
	}
}

var clientTag = regexp.MustCompile(`^</?[a-z]+(?:_[a-z]+)+>|^</?(?:image|skill)\b`)

// inserted reports whether the client, not a person, sent a text as the user. The
// client wraps all of it in a tag, where a person who uses tags writes on after them.
func inserted(text []byte) bool {
	return clientTag.Match(text) && bytes.HasSuffix(bytes.TrimSpace(text), []byte(">"))
}

func (t *thread) message(item *fastjson.Value, at transcript.Time) {
	w, role := t.w, jsonl.String(item, "role")
	for _, block := range item.GetArray("content") {
		text := block.GetStringBytes("text")
		if t.reviewer != "" && role != "assistant" && !bytes.HasPrefix(text, []byte("<user_action>")) {
			t.reviewer = "" // older versions do not mark the start of the next turn
		}
		switch {
		case text == nil:
			w.Arrive(transcript.Item{Kind: transcript.Attachment, Label: "image", Opaque: true}, nil)
		case t.reviewer != "": // the review's result, as the user and then as the assistant
			w.Arrive(transcript.Item{Kind: transcript.Notice, Agents: []string{t.reviewer}}, text)
		case role == "assistant":
			w.Say(t.response(at), text)
		case role != "user" && len(w.Pending) == 1 && w.Pending[0].Kind == transcript.System:
			w.Arrive(transcript.Item{Kind: transcript.System}, text)
		case role != "user" || bytes.HasPrefix(text, []byte("# AGENTS.md")) || bytes.HasPrefix(text, []byte("<user_instructions>")):
			w.Arrive(transcript.Item{Kind: transcript.Instructions}, text)
		case bytes.HasPrefix(text, []byte("<subagent_notification>")):
			t.notification(text, at)
		case inserted(text):
			w.Arrive(transcript.Item{Kind: transcript.Notice}, text)
			t.tagged = string(text)
		default:
			t.request = none
			w.Prompt(text, false, at)
		}
	}
}

// typed takes the client's echo of a prompt as proof that a person wrote what looked inserted.
func (t *thread) typed(text []byte, at transcript.Time) {
	if last := len(t.w.Pending) - 1; last >= 0 && t.w.Pending[last].Kind == transcript.Notice && t.tagged != "" && string(text) == t.tagged {
		t.w.Pending, t.request, t.tagged = t.w.Pending[:last], none, ""
		t.w.Prompt(text, false, at)
	}
}

// notification reads a child's report in multi-agent version 1.
func (t *thread) notification(text []byte, at transcript.Time) {
	body, _ := t.inner.ParseBytes(jsonl.Between(text, "subagent_notification"))
	names := []string{jsonl.String(body, "agent_path"), jsonl.String(body, "agent_id")}
	t.w.Arrive(transcript.Item{Kind: transcript.Notice, Agents: names}, text)
	t.reported(names, jsonl.String(body, "status", "completed"), at)
}

// agentMessage reads a message between agents in multi-agent version 2.
func (t *thread) agentMessage(item *fastjson.Value, at transcript.Time) {
	author := jsonl.String(item, "author")
	text, encrypted := jsonl.Content(item.Get("content"))
	if strings.HasPrefix(jsonl.String(item, "recipient"), author+"/") {
		t.w.Prompt(text, encrypted, at)
		return
	}
	t.w.Arrive(transcript.Item{Kind: transcript.Notice, Opaque: encrypted, Agents: []string{author}}, text)
	if _, report, _ := bytes.Cut(text, []byte("Payload:\n")); bytes.HasPrefix(text, []byte("Message Type: FINAL_ANSWER")) {
		t.reported([]string{author}, string(report), at)
	}
}

// reported notes that a child has finished, and keeps its report if it has no file.
func (t *thread) reported(names []string, report string, at transcript.Time) {
	for _, name := range names {
		for _, child := range t.run.Named(name) {
			if delete(t.running, child.ID); !t.onDisk[child.ID] {
				child.Report(report, at)
			}
		}
	}
}
