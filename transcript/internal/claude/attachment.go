package claude

import (
	"bytes"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/internal/shell"
)

// unrenderedFields names, for versions that do not log what an attachment
// became, the types that enter the window and the field with their text.
var unrenderedFields = map[string][]string{
	"queued_command": {"prompt"}, "edited_text_file": {"snippet"}, "task_reminder": {"content"}, "diagnostics": {"files"},
	"skill_listing": {"content"}, "agent_listing_delta": {"addedLines"}, "deferred_tools_delta": {"addedLines"},
	"mcp_instructions_delta": {"addedBlocks"}, "file": {"content", "file", "content"}, "total_tokens_reminder": {"text"},
}

// taskReminderWording is the o200k size of the fixed text of a task reminder,
// which is not logged. It matches the median of 174 tokens on current models.
const taskReminderWording = 103

func (r *reader) attachment(w *build.Window, record *fastjson.Value) {
	v := record.Get("attachment")
	item := transcript.Item{Kind: transcript.Notice, Label: r.run.Intern(v.GetStringBytes("type"))}
	text, enters := r.attachmentText(w, record, item.Label)
	if !enters {
		return
	}
	at := jsonl.Time(record, "timestamp")
	switch item.Label {
	case "instructions", "nested_memory", "skill_listing", "agent_listing_delta", "deferred_tools_delta", "mcp_instructions_delta":
		item.Kind = transcript.Instructions
	case "task_reminder":
		if !jsonl.Has(record, "rendered") {
			item.Raw, text = taskReminderWording, append(text, '\n')
		}
	case "queued_command":
		prompt, opaque := jsonl.Content(v.Get("prompt"))
		if item = (transcript.Item{Kind: transcript.Prompt, Opaque: opaque}); bytes.HasPrefix(prompt, []byte("<task-notification>")) {
			item = r.notification(w, prompt, at)
		}
	case "file": // an @path mention
		path, file := shell.Resolve("", jsonl.String(v, "filename")), v.Get("content", "file")
		item = transcript.Item{Kind: transcript.Attachment, Files: []string{path}, Opaque: jsonl.Has(file, "base64")}
		read := transcript.Action{Verb: transcript.Read, Path: path}
		if content := file.GetStringBytes("content"); content != nil && jsonl.Count(file, "startLine") <= 1 {
			read.View = &transcript.View{Layout: transcript.Plain, Whole: !readIsCut(file, content)}
		}
		w.Step("", build.Call{Effects: []transcript.Action{read}},
			build.Result{Text: file.GetStringBytes("content"), Outcome: transcript.Done, Time: at})
	}
	w.Arrive(item, text)
}

// attachmentText returns what an attachment put into the window, if anything.
func (r *reader) attachmentText(w *build.Window, record *fastjson.Value, kind string) (text []byte, enters bool) {
	text = r.buffer[:0]
	defer func() { r.buffer = text }()
	if jsonl.Has(record, "rendered") {
		r.renderedVersion = jsonl.String(record, "version")
		for _, part := range record.GetArray("rendered") {
			content, _ := jsonl.Content(part.Get("content"))
			if jsonl.Is(record, "system", "renderedRole") {
				content = bytes.TrimSuffix(bytes.TrimPrefix(content, []byte("<system-reminder>\n")), []byte("\n</system-reminder>"))
			}
			text = append(text, content...)
		}
		return text, true
	}
	v := record.Get("attachment")
	field, enters := unrenderedFields[kind]
	rewritten := v.GetBool("isInitial") && len(w.Requests) > 0 && w.NextBreak == "" // a listing, on resume
	if !enters || rewritten || r.renderedVersion != "" && jsonl.Is(record, r.renderedVersion, "version") {
		return text, false
	}
	if kind == "queued_command" {
		prompt, _ := jsonl.Content(v.Get(field...)) // it may hold an image
		return append(text, prompt...), true
	}
	return jsonl.AppendText(text, v.Get(field...)), true
}
