package codex

import (
	"bytes"
	"regexp"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/internal/shell"
)

// item reads the payload of a response_item, which is one piece of the conversation.
func (t *thread) item(item *fastjson.Value, at transcript.Time) {
	switch jsonl.String(item, "type") {
	case "message":
		t.message(item, at)
	case "reasoning":
		t.w.Think(t.reply(at), nil) // its text is encrypted
	case "function_call", "custom_tool_call", "local_shell_call":
		t.call(item, at)
	case "function_call_output", "custom_tool_call_output":
		t.result(item, at)
	case "web_search_call":
		request := t.reply(at)
		// The same tool opens pages, which is not billed as a search.
		if action := jsonl.String(item, "action", "type"); action == "search" || action == "" {
			t.w.Requests[request].Searches++
		}
		t.w.Call(request, build.Call{Tool: "web_search"}, nil, at)
		// What it found is not logged, but is part of this very request's prompt.
		found := transcript.Item{Kind: transcript.Result, Tool: "web_search", Hint: true, Opaque: true}
		t.w.Requests[request].Arrivals = append(t.w.Requests[request].Arrivals, found)
	case "agent_message":
		t.agentMessage(item, at)
	case "additional_tools":
		t.w.Arrive(transcript.Item{Kind: transcript.System}, jsonl.AppendText(nil, item.Get("tools")))
	}
}

// message sorts the blocks of a message by who wrote them. The client sends its
// own words both as the developer and as the user.
func (t *thread) message(item *fastjson.Value, at transcript.Time) {
	w := t.w
	role := jsonl.String(item, "role")
	for _, block := range item.GetArray("content") {
		text := block.GetStringBytes("text")
		// A review's findings come twice, as the user and then as the assistant.
		// Anything else starts the next turn, which older versions do not mark.
		if role != "assistant" && !jsonl.HasPrefix(text, "<user_action>") {
			t.reviewer = ""
		}
		followsTools := len(w.Pending) == 1 && w.Pending[0].Kind == transcript.System
		switch {
		case text == nil:
			w.Arrive(transcript.Item{Kind: transcript.Attachment, Label: "image", Opaque: true}, nil)
		case t.reviewer != "":
			w.Arrive(transcript.Item{Kind: transcript.Notice, Agents: []string{t.reviewer}}, text)
		case role == "assistant":
			w.Say(t.reply(at), text)
		case role != "user" && followsTools: // the system prompt
			w.Arrive(transcript.Item{Kind: transcript.System}, text)
		case role != "user" || jsonl.HasPrefix(text, "# AGENTS.md") || jsonl.HasPrefix(text, "<user_instructions>"):
			w.Arrive(instructions(text), text)
		case jsonl.HasPrefix(text, "<subagent_notification>"):
			t.notification(text, at)
		case looksInserted(text):
			w.Arrive(transcript.Item{Kind: transcript.Notice}, text)
			t.lastInserted = string(text)
		default:
			t.prompt(text, at)
		}
	}
}

// prompt adds what a person typed, which ends any response that is under way.
func (t *thread) prompt(text []byte, at transcript.Time) {
	t.request = noRequest
	t.w.Prompt(text, false, at)
}

// clientTag matches the tags that the client uses, such as <environment_context>.
var clientTag = regexp.MustCompile(`^</?[a-z]+(?:_[a-z]+)+>|^</?(?:image|skill)\b`)

// looksInserted reports whether the client, not a person, seems to have sent a
// text as the user. The client wraps all of it in a tag, where a person who uses
// tags writes on after them.
func looksInserted(text []byte) bool {
	return clientTag.Match(text) && bytes.HasSuffix(bytes.TrimSpace(text), []byte(">"))
}

// confirmPrompt reads the event that repeats a person's prompt. If that message
// looked inserted, this proves otherwise, and its notice becomes a prompt.
func (t *thread) confirmPrompt(text []byte, at transcript.Time) {
	if t.lastInserted == "" || string(text) != t.lastInserted {
		return
	}
	last := len(t.w.Pending) - 1
	if last < 0 || t.w.Pending[last].Kind != transcript.Notice {
		return
	}
	t.w.Pending = t.w.Pending[:last]
	t.lastInserted = ""
	t.prompt(text, at)
}

// instructions returns the item for a text of instructions, with the file that it says it is from.
func instructions(text []byte) transcript.Item {
	item := transcript.Item{Kind: transcript.Instructions}
	if rest, found := bytes.CutPrefix(text, []byte("# AGENTS.md instructions for ")); found {
		dir, _, _ := bytes.Cut(rest, []byte("\n"))
		file := shell.Resolve(string(dir), "AGENTS.md")
		item.Entries = []transcript.Entry{{Kind: transcript.FileEntry, Name: file, Weight: len(text)}}
	}
	return item
}
