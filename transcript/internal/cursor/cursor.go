// Package cursor reads Cursor's JSONL agent transcripts and the stream-json
// output of its command line, as of build 2026.10.01. All that concerns
// subagents is known only from other tools' notes.
//
// Traps:
//   - A transcript has no usage, model, tool results or call ids, and times only
//     its prompts, to the minute. Identical lines are real.
//   - Only its prompt ties a child to its call, and the parent lacks its report.
//   - The stream resembles Claude Code's, and gives usage only for the whole run.
package cursor

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// identify reports whether a record shows its file to be Cursor's.
func identify(record *fastjson.Value) (build.Head, bool) {
	role := jsonl.String(record, "role")
	if (role == "user" || role == "assistant") && !record.Exists("type") {
		// A transcript names no session, so a hash of its first text stands in.
		text, _ := jsonl.Content(record.Get("message", "content"))
		head := build.Head{
			Client:  transcript.Cursor,
			Session: strconv.FormatUint(build.Key(string(text)), 16),
			Start:   promptTime(text),
		}
		return head, jsonl.Has(record, "message", "content")
	}
	head := build.Head{
		Client:   transcript.Cursor,
		Headless: true,
		Session:  jsonl.String(record, "session_id"),
		Dir:      jsonl.String(record, "cwd"),
	}
	return head, head.Session != "" && isStreamEvent(record)
}

// A child is a subagent's transcript, read before its parent's.
type child struct {
	window *build.Window
	report []byte // its last text
}

// A reader reads the transcripts of one run.
type reader struct {
	run      *build.Draft
	children map[string][]child // by first prompt, until a call claims them
}

// readRun reads a run from its main transcript, if that still exists, and its subagents'.
func readRun(in build.Input, session string, files []build.File) (*transcript.Run, error) {
	r := reader{run: build.New(transcript.Cursor, in), children: map[string][]child{}}
	r.run.Session = session
	r.run.Project = projectOf(files[0].Path)
	r.run.Main.Coverage = transcript.Missing // until its file is read

	// Children come first, so that the calls in the main transcript can claim them.
	var children, mains []build.File
	for _, file := range files {
		if file.Child {
			children = append(children, file)
		} else {
			mains = append(mains, file)
		}
	}
	for _, file := range slices.Concat(children, mains) {
		if err := r.read(file); err != nil {
			return nil, err
		}
	}
	r.run.Warn("cursor-transcript", "A Cursor transcript holds no usage, model, tool results or reply times. "+
		"Sizes are estimated from its text alone and are lower bounds; time and cost are unknown. "+
		"To compare those, enter them in a results sheet (ctxstat help import).")
	return r.run.Finish(), nil
}

// read reads one transcript into its window.
func (r *reader) read(file build.File) error {
	w := r.run.Main
	if file.Child {
		w = r.run.Window(strings.TrimSuffix(filepath.Base(file.Path), ".jsonl"), transcript.Subagent)
	}
	w.Coverage = transcript.Whole
	var (
		firstPrompt string
		lastText    []byte
		promptedAt  transcript.Time // of the last prompt that gave a time
	)
	err := r.run.Scan(file.Path, func(record *fastjson.Value) {
		content := record.Get("message", "content")
		text, _ := jsonl.Content(content)
		switch jsonl.String(record, "role") {
		case "user":
			query, inserted := userQuery(text)
			firstPrompt = cmp.Or(firstPrompt, string(query))
			promptedAt = cmp.Or(promptTime(text), promptedAt)
			if w == r.run.Main && r.run.Title == "" {
				r.run.SetTitle(query)
			}
			if inserted && len(w.Requests) > 0 {
				w.Arrive(transcript.Item{Kind: transcript.Notice}, text)
			} else {
				w.Prompt(text, false, 0)
			}
		case "assistant":
			if said := bytes.TrimSpace(unredacted(text)); len(said) > 0 {
				lastText = said
			}
			key := build.Key(r.run.Session+w.ID, int64(len(w.Requests)))
			request := w.Begin(transcript.Request{Key: key, Meter: transcript.Unmetered})
			// Time is set afterwards, so that the prompt's minute is not taken for working time.
			w.Requests[request].Time = promptedAt
			r.reply(w, request, content)
		}
	})
	if file.Child {
		r.children[firstPrompt] = append(r.children[firstPrompt], child{window: w, report: lastText})
	}
	return err
}

// userQuery returns the words of a user line, less the client's tags around them,
// and whether the client wrote them too, as it does after a subagent.
func userQuery(text []byte) (query []byte, inserted bool) {
	_, query, tagged := bytes.Cut(text, []byte("<user_query>"))
	if !tagged {
		return bytes.TrimSpace(text), false
	}
	if end := bytes.LastIndex(query, []byte("</user_query>")); end >= 0 {
		query = query[:end]
	}
	// What a person typed starts on a line of its own.
	inserted = len(query) > 0 && query[0] != '\n' && query[0] != '\r'
	return bytes.TrimSpace(query), inserted
}

// unredacted returns a copy of text without the marks that stand for thinking.
func unredacted(text []byte) []byte { return bytes.ReplaceAll(text, []byte("[REDACTED]"), nil) }

// reply adds the content of an assistant's line: a string, or blocks of text and tool calls.
func (r *reader) reply(w *build.Window, request int, content *fastjson.Value) {
	if text := content.GetStringBytes(); text != nil {
		w.Say(request, text)
	}
	for i, block := range content.GetArray() {
		if text := block.GetStringBytes("text"); text != nil {
			w.Say(request, unredacted(text))
			continue
		}
		if !jsonl.Is(block, "tool_use", "type") {
			continue
		}
		// The log has neither the call's id nor its result, so both are made up.
		input := block.Get("input")
		call := toolCall(jsonl.String(block, "name"), input)
		call.ID = w.ID + "-" + strconv.Itoa(request+1) + "-" + strconv.Itoa(i+1)
		result := build.ToolResult{CallID: call.ID, Opaque: true, Status: transcript.Unlogged}
		if call.Kind == transcript.Assignment {
			call.Agents = []string{call.ID}
			result.Text = r.claim(call.ID, input)
		}
		w.Call(request, call, jsonl.AppendText(nil, input), 0)
		w.Result(result)
	}
}

// claim ties a call to the child with its prompt, and returns that child's
// last text: the nearest measure of what came back.
func (r *reader) claim(callID string, input *fastjson.Value) []byte {
	prompt := strings.TrimSpace(jsonl.String(input, "prompt"))
	var c child
	if waiting := r.children[prompt]; len(waiting) > 0 {
		c = waiting[0]
		r.children[prompt] = waiting[1:]
	} else {
		c.window = r.run.Window(callID, transcript.Subagent)
		c.window.Coverage = transcript.Missing
	}
	c.window.Assigned(prompt, 0)
	c.window.CallID = callID
	c.window.Role = jsonl.String(input, "subagent_type")
	c.window.ReadOnly = input.GetBool("readonly")
	r.run.Alias(callID, c.window)
	return c.report
}

// toolCall translates a call of one of Cursor's tools.
func toolCall(tool string, input *fastjson.Value) build.Call {
	call := build.Call{Tool: tool}
	onPath := func(verb transcript.Verb) []transcript.Action {
		return []transcript.Action{{Verb: verb, Path: cmp.Or(jsonl.String(input, "path"), ".")}}
	}
	switch tool {
	case "Subagent", "Task":
		call.Kind = transcript.Assignment
	case "Read", "ReadFile":
		call.Effects = onPath(transcript.Read)
	case "Glob", "Grep":
		call.Effects = onPath(transcript.Search)
	case "Write", "Edit", "StrReplace", "Delete":
		call.Effects = onPath(transcript.Modify)
	case "ApplyPatch":
		call.Effects = build.PatchEffects(jsonl.String(input))
	case "Shell":
		call.Command = jsonl.String(input, "command")
		call.Dir = cmp.Or(jsonl.String(input, "working_directory"), jsonl.String(input, "workingDirectory"))
	}
	return call
}

var timestamp = regexp.MustCompile(`<timestamp>\w+, ([^(<]+) \(UTC(?:([+-]\d+)(?::(\d+))?)?\)`)

// promptTime reads "<timestamp>Tuesday, Dec 1, 2026, 9:05 AM (UTC+5:30)".
func promptTime(text []byte) transcript.Time {
	before, _, _ := bytes.Cut(text, []byte("<user_query>"))
	m := timestamp.FindStringSubmatch(string(before))
	if m == nil {
		return 0
	}
	date, offsetHours, offsetMinutes := m[1], m[2], m[3]
	date = strings.Join(strings.Fields(date), " ") // its spaces may be no-break ones
	local, err := time.Parse("Jan 2, 2006, 3:04 PM", date)
	if err != nil {
		return 0
	}
	offset, _ := time.ParseDuration(cmp.Or(offsetHours, "0") + "h" + cmp.Or(offsetMinutes, "0") + "m")
	return transcript.Time(max(local.Add(-offset).UnixMilli(), 0))
}
