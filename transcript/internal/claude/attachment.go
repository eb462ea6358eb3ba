package claude

import (
	"bytes"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/internal/shell"
)

// unrenderedFields is for versions that do not log the text that an attachment
// became. It has the types that enter the window, each with the path to its text.
var unrenderedFields = map[string][]string{
	"agent_listing_delta":     {"addedLines"},
	"deferred_tools_delta":    {"addedLines"},
	"diagnostics":             {"files"},
	"edited_text_file":        {"snippet"},
	"file":                    {"content", "file", "content"},
	"hook_additional_context": {"content"},
	"hook_success":            {"content"},
	"nested_memory":           {"content", "content"},
	"mcp_instructions_delta":  {"addedBlocks"},
	"queued_command":          {"prompt"},
	"skill_listing":           {"content"},
	"task_reminder":           {"content"},
	"total_tokens_reminder":   {"text"},
}

// taskReminderWording is the o200k size of the fixed text of a task reminder,
// which is not logged. It matches the median of 174 tokens on current models.
const taskReminderWording = 103

// attachment reads something that the client adds to the conversation. Newer
// versions log the text that it was sent as, in "rendered":
//
//	{"type":"attachment","attachment":{"type":"skill_listing",…},"rendered":[{"content":"…"}]}
func (r *reader) attachment(w *build.Window, record *fastjson.Value) {
	attachment := record.Get("attachment")
	kind := jsonl.String(attachment, "type")
	text, enters := r.attachmentText(w, record, kind)
	if !enters {
		return
	}
	at := jsonl.Time(record, "timestamp")
	item := transcript.Item{Kind: transcript.Notice, Label: kind}
	switch kind {
	case "instructions", "nested_memory", "skill_listing",
		"agent_listing_delta", "deferred_tools_delta", "mcp_instructions_delta":
		item.Kind = transcript.Instructions
		item.Entries = listedEntries(attachment, kind, len(text))
	case "task_reminder":
		if !jsonl.Has(record, "rendered") {
			item.Raw = taskReminderWording
			text = append(text, '\n') // an item with no text would be dropped
		}
	case "queued_command": // a prompt or a notification that came while the agent was busy
		prompt, opaque := jsonl.Content(attachment.Get("prompt"))
		if jsonl.HasPrefix(prompt, notificationPrefix) {
			item = r.notification(w, prompt, at)
		} else {
			item = transcript.Item{Kind: transcript.Prompt, Opaque: opaque}
		}
	case "file":
		item = mentionedFile(w, attachment, at)
	}
	w.Arrive(item, text)
}

// mentionedFile returns the item for a file that a prompt named as @path, and
// records it as read. Such a file enters the window without a tool call.
func mentionedFile(w *build.Window, attachment *fastjson.Value, at transcript.Time) transcript.Item {
	path := shell.Resolve("", jsonl.String(attachment, "filename"))
	file := attachment.Get("content", "file")
	content := file.GetStringBytes("content")

	step := build.Call{Effects: build.Reading(path, nil)}
	if content != nil && jsonl.Count(file, "startLine") <= 1 {
		step.Effects[0].View = &transcript.View{Layout: transcript.Plain, Whole: !readIsCut(file, content)}
	}
	w.Step("", step, build.ToolResult{Text: content, Status: transcript.Done, Time: at})

	return transcript.Item{Kind: transcript.Attachment, Files: []string{path}, Opaque: jsonl.Has(file, "base64")}
}

// attachmentText returns what an attachment put into the window, if anything.
func (r *reader) attachmentText(w *build.Window, record *fastjson.Value, kind string) (text []byte, enters bool) {
	if jsonl.Has(record, "rendered") {
		r.renderedVersion = jsonl.String(record, "version")
		return renderedText(record), true
	}
	if r.renderedVersion != "" && jsonl.Is(record, r.renderedVersion, "version") {
		return nil, false // this version would have logged the text
	}
	if kind == "plan_mode" { // its wording is the client's own, and is not logged
		w.Hint(transcript.Instructions, kind)
	}
	field, ok := unrenderedFields[kind]
	if !ok {
		return nil, false
	}
	attachment := record.Get("attachment")
	// The output of other hooks is shown only to the person.
	hookEnters := jsonl.Is(attachment, "SessionStart", "hookEvent") || jsonl.Is(attachment, "UserPromptSubmit", "hookEvent")
	if kind == "hook_success" && !hookEnters {
		return nil, false
	}
	if kind == "queued_command" {
		prompt, _ := jsonl.Content(attachment.Get(field...)) // leaves out any image
		return prompt, true
	}
	return jsonl.AppendText(nil, attachment.Get(field...)), true
}

// renderedText returns the text that an attachment was sent as.
func renderedText(record *fastjson.Value) (text []byte) {
	for _, part := range record.GetArray("rendered") {
		content, _ := jsonl.Content(part.Get("content"))
		if jsonl.Is(record, "system", "renderedRole") {
			// A system message is logged with these tags, and sent without them.
			content = bytes.TrimPrefix(content, []byte("<system-reminder>\n"))
			content = bytes.TrimSuffix(content, []byte("\n</system-reminder>"))
		}
		text = append(text, content...)
	}
	return text
}
