package claude

import (
	"bytes"
	"cmp"
	"html"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/internal/snapshot"
)

// notificationWrapper is the o200k size of the 535 bytes that the client puts
// around a notification without logging them.
const notificationWrapper = 110

// companionLabel marks the note that is sent just before a notification.
const companionLabel = "notification note"

func (r *reader) user(w *build.Window, record *fastjson.Value) {
	at, content := jsonl.Time(record, "timestamp"), record.Get("message", "content")
	if text := content.GetStringBytes(); text != nil {
		r.userText(w, record, text, at)
	}
	afterResult, wordless := false, len(content.GetArray()) > 0
	for _, block := range content.GetArray() {
		switch text := block.GetStringBytes("text"); {
		case jsonl.Is(block, "tool_result", "type"):
			r.toolResult(w, record, block, at)
			afterResult, wordless = true, false
		case text == nil:
			w.Arrive(transcript.Item{Kind: transcript.Attachment, Label: jsonl.String(block, "type"), Opaque: true}, nil)
		case afterResult:
			w.Arrive(transcript.Item{Kind: transcript.Notice}, text)
		default:
			r.userText(w, record, text, at)
			wordless = false
		}
	}
	if wordless && !record.GetBool("isMeta") {
		w.Prompt(nil, false, at) // a picture or a document by itself
	}
}

// userText sorts the text of user records, most of which no person typed.
func (r *reader) userText(w *build.Window, record *fastjson.Value, text []byte, at transcript.Time) {
	opens := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
	origin := jsonl.String(record, "origin", "kind")
	switch meta := record.GetBool("isMeta"); {
	case record.GetBool("isCompactSummary"):
		w.Arrive(transcript.Item{Kind: transcript.Summary}, text)
	case opens("<task-notification>"):
		item := r.notification(w, text, at)
		if origin != "" {
			item.Raw = notificationWrapper
		}
		w.Arrive(item, text)
		w.Wake(at)
	case opens("<local-command-stdout>") || opens("<local-command-stderr>") || meta && opens("## Context Usage"):
		r.localCommand(w, record, text)
	case opens("<bash-"):
		w.Arrive(transcript.Item{Kind: transcript.Attachment, Label: "shell command"}, text)
		w.Unprompt()
	case opens("[Request interrupted"):
		w.Arrive(transcript.Item{Kind: transcript.Notice}, text)
		w.Touch(at)
	case record.GetBool("turnCompanion"):
		w.Arrive(transcript.Item{Kind: transcript.Notice, Label: companionLabel}, text)
	case opens("<ide_") || opens("<local-command-caveat>") || meta && opens("Caveat:") ||
		opens("<system-reminder>") && bytes.HasSuffix(bytes.TrimSpace(text), []byte("</system-reminder>")):
		w.Arrive(transcript.Item{Kind: transcript.Notice}, text)
	case meta && origin != "coordinator":
		w.Arrive(transcript.Item{Kind: transcript.Instructions, Label: "skill or command"}, text)
		w.Wake(at)
	default:
		r.notePrompt(w, text)
		w.Prompt(text, false, at)
	}
}

// notification returns the item for a <task-notification>, which background
// shell commands send too, and gives its report to a child that has no file.
func (r *reader) notification(w *build.Window, text []byte, at transcript.Time) transcript.Item {
	task, call := string(jsonl.Between(text, "task-id")), string(jsonl.Between(text, "tool-use-id"))
	item := transcript.Item{Kind: transcript.Notice, Label: "task notification", Agents: []string{task, call}}
	if n := len(w.Pending); n > 0 && w.Pending[n-1].Label == companionLabel {
		w.Pending[n-1].Agents = item.Agents
	}
	if s := cmp.Or(r.spawns[call], r.launched[task]); s != nil && !r.onDisk[task] {
		s.reports = append(s.reports, transcript.Report{Text: html.UnescapeString(string(jsonl.Between(text, "result"))), Time: at})
	}
	return item
}

// localCommand reads a command that the client ran by itself, such as /context.
func (r *reader) localCommand(w *build.Window, record *fastjson.Value, text []byte) {
	item := transcript.Item{Kind: transcript.Notice, Label: "local command"}
	if r.snapshot(record.Get("contextUsage"), text) {
		item = transcript.Item{Kind: transcript.ContextPanel}
	}
	if !record.GetBool("isDisplayOnly") {
		w.Arrive(item, text)
	}
	w.Unprompt()
}

// snapshot adds the /context output in a record, and reports whether it has one.
func (r *reader) snapshot(exact *fastjson.Value, text []byte) bool {
	var s transcript.Snapshot
	isExact := jsonl.Has(exact)
	if isExact {
		s = exactSnapshot(exact)
	} else if bytes.Contains(text, []byte("Context Usage")) || bytes.Contains(text, []byte("Context usage")) {
		text = bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("<local-command-stdout>")), []byte("</local-command-stdout>"))
		if found := snapshot.Parse(string(text)); len(found) > 0 {
			s = found[len(found)-1]
		}
	}
	if s.Total == nil && s.Rows == nil {
		return false
	}
	s.Turn, s.Compacted, r.compacted = len(r.run.Main.Requests), r.compacted, false
	isGrid := !isExact && !bytes.HasPrefix(text, []byte("## "))
	if n := len(r.run.Snapshots); r.gridSnapshot && !isGrid && r.run.Snapshots[n-1].Turn == s.Turn {
		s.Compacted = r.run.Snapshots[n-1].Compacted
		r.run.Snapshots = r.run.Snapshots[:n-1] // one snapshot, logged in both forms
	}
	r.run.Snapshots, r.gridSnapshot = append(r.run.Snapshots, s), isGrid
	return true
}

func exactSnapshot(v *fastjson.Value) transcript.Snapshot {
	s := transcript.Snapshot{Model: jsonl.String(v, "model")}
	if jsonl.Has(v, "total_tokens") {
		s.Total = &transcript.Printed{Tokens: v.GetInt64("total_tokens")}
	}
	if jsonl.Has(v, "raw_max_tokens") {
		s.Window = &transcript.Printed{Tokens: jsonl.Count(v, "raw_max_tokens")}
	}
	for _, row := range v.GetArray("categories") {
		s.Rows = append(s.Rows, snapshot.Row(jsonl.String(row, "name"), jsonl.String(row, "kind"), jsonl.Count(row, "tokens")))
	}
	return s
}
