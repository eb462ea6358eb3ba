package claude

import (
	"bytes"
	"cmp"
	"html"
	"strconv"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// How the client opens two of the texts that it sends as the user.
const (
	notificationPrefix = "<task-notification>"
	interruptedPrefix  = "[Request interrupted"
)

// The labels of a notification, and of the note that is sent just before one.
const (
	notificationLabel = "task notification"
	companionLabel    = "notification note"
)

// notificationWrapper is the o200k size of the 535 bytes that the client puts
// around a notification without logging them.
const notificationWrapper = 110

// user reads a record of what was sent to the model: a prompt, tool results, or
// the client's own words. Its content is a string or a list of blocks.
func (r *reader) user(w *build.Window, record *fastjson.Value) {
	at := jsonl.Time(record, "timestamp")
	content := record.Get("message", "content")
	if text := content.GetStringBytes(); text != nil {
		r.userText(w, record, text, at)
	}

	blocks := content.GetArray()
	var sawResult, sawText bool
	for _, block := range blocks {
		text := block.GetStringBytes("text")
		switch {
		case jsonl.Is(block, "tool_result", "type"):
			r.toolResult(w, record, block, at)
			sawResult = true
		case text == nil: // a picture or a document
			kind := jsonl.String(block, "type")
			w.Arrive(transcript.Item{Kind: transcript.Attachment, Label: kind, Opaque: true}, nil)
		case sawResult: // the client's remark on a result
			w.Arrive(transcript.Item{Kind: transcript.Notice}, text)
		default:
			r.userText(w, record, text, at)
			sawText = true
		}
	}
	onlyAttachments := len(blocks) > 0 && !sawResult && !sawText
	if onlyAttachments && !record.GetBool("isMeta") {
		w.Prompt(nil, false, at) // a person sent them, so they start a turn
	}
}

// userText sorts the text of user records, most of which no person typed.
func (r *reader) userText(w *build.Window, record *fastjson.Value, text []byte, at transcript.Time) {
	isMeta := record.GetBool("isMeta")
	sender := jsonl.String(record, "origin", "kind")
	switch {
	case record.GetBool("isCompactSummary"):
		w.Arrive(transcript.Item{Kind: transcript.Summary}, text)
	case jsonl.HasPrefix(text, notificationPrefix):
		item := r.notification(w, text, at)
		if sender != "" { // versions that log the sender also add the wrapper
			item.Raw = notificationWrapper
		}
		w.Arrive(item, text)
		if r.ranUnseen(item) {
			w.Awaited(at) // no other record shows that work
		}
		w.Wake(at)
	case isFromTeammate(text):
		r.teamMessages(w, text, at)
	case isLocalOutput(text, isMeta):
		r.localCommand(w, record, text)
	case jsonl.HasPrefix(text, "<bash-"): // a command that a person ran with "!", or its output
		w.Arrive(transcript.Item{Kind: transcript.Attachment, Label: "shell command"}, text)
		w.Unprompt()
	case jsonl.HasPrefix(text, interruptedPrefix):
		w.Arrive(transcript.Item{Kind: transcript.Notice}, text)
		w.Touch(at)
		if w.Kind.Delegated() {
			w.Ending = transcript.Killed
		}
	case record.GetBool("turnCompanion"):
		w.Arrive(transcript.Item{Kind: transcript.Notice, Label: companionLabel}, text)
	case isReminder(text, isMeta):
		w.Arrive(transcript.Item{Kind: transcript.Notice}, text)
	case isMeta && sender != "coordinator": // the coordinator is a parent, prompting its child again
		w.Arrive(transcript.Item{Kind: transcript.Instructions, Label: "skill or command"}, text)
		hintMention(w, text)
		w.Wake(at)
	default:
		r.noteOpeningPrompt(w, text)
		w.Prompt(text, false, at)
		hintMention(w, text)
		if w == r.run.Main {
			r.promptedAt = at
		}
	}
}

// ranUnseen reports whether a notification is from a child that has no file.
func (r *reader) ranUnseen(notification transcript.Item) bool {
	taskID, callID := notification.Agents[0], notification.Agents[1]
	s := cmp.Or(r.spawnByCall[callID], r.spawnByAgent[taskID])
	return s != nil && !s.isWorkflow && !r.onDisk[taskID]
}

// isLocalOutput reports whether a text was printed by one of the client's own commands.
func isLocalOutput(text []byte, isMeta bool) bool {
	if jsonl.HasPrefix(text, "<local-command-stdout>") || jsonl.HasPrefix(text, "<local-command-stderr>") {
		return true
	}
	return isMeta && jsonl.HasPrefix(text, "## Context Usage")
}

// isReminder reports whether a text is only a note from the client or the editor.
func isReminder(text []byte, isMeta bool) bool {
	switch {
	case jsonl.HasPrefix(text, "<ide_"), jsonl.HasPrefix(text, "<local-command-caveat>"):
		return true
	case jsonl.HasPrefix(text, "Caveat:"):
		return isMeta
	case jsonl.HasPrefix(text, "<system-reminder>"):
		// A person's prompt may follow in the same text.
		return bytes.HasSuffix(bytes.TrimSpace(text), []byte("</system-reminder>"))
	}
	return false
}

var endingOfStatus = map[string]transcript.Ending{
	"killed":  transcript.Killed,
	"stopped": transcript.Killed,
	"failed":  transcript.APIError,
}

// notification returns the item for the news that a child or a shell command has
// ended in the background, and keeps the report of a child that has no file.
//
//	<task-notification><task-id>…</task-id><tool-use-id>…</tool-use-id><result>…</result>…
func (r *reader) notification(w *build.Window, text []byte, at transcript.Time) transcript.Item {
	taskID := string(jsonl.Between(text, "task-id")) // for a child, its agent id
	callID := string(jsonl.Between(text, "tool-use-id"))
	item := transcript.Item{Kind: transcript.Notice, Label: notificationLabel, Agents: []string{taskID, callID}}
	if n := len(w.Pending); n > 0 && w.Pending[n-1].Label == companionLabel {
		w.Pending[n-1].Agents = item.Agents
	}
	s := cmp.Or(r.spawnByCall[callID], r.spawnByAgent[taskID])
	if s != nil {
		s.end(endingOfStatus[string(jsonl.Between(text, "status"))], at)
	}
	if s != nil && !r.onDisk[taskID] {
		s.addReport(html.UnescapeString(string(jsonl.Between(text, "result"))), at)
	}
	return item
}

// localCommand reads a command that the client ran by itself, such as /context.
func (r *reader) localCommand(w *build.Window, record *fastjson.Value, text []byte) {
	item := transcript.Item{Kind: transcript.Notice, Label: "local command"}
	if record.GetBool("isDisplayOnly") {
		text = nil // it is shown, as by a plugin, and never sent
	}
	isSnapshot := r.addSnapshot(record.Get("contextUsage"), text)
	if isSnapshot {
		item = transcript.Item{Kind: transcript.ContextPanel}
	} else if w == r.run.Main && r.promptedAt > 0 && w.Prompted() {
		command := typedCommand{
			name:  "command " + strconv.Itoa(len(r.commands)),
			start: r.promptedAt,
			end:   jsonl.Time(record, "timestamp"),
		}
		r.commands = append(r.commands, command)
		item.Agents = []string{command.name}
	}
	if !record.GetBool("isDisplayOnly") {
		w.Arrive(item, text)
	}
	w.Unprompt()
}
