package opencode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

func read(in build.Input, root string, files []build.File) (*transcript.Run, error) {
	run := build.New(id, in)
	run.Session = root
	var hasOriginal bool
	err := view(files[0].Path, func(a archive) {
		hasOriginal = a.hasOriginal(root)
		sessions := newFamily(a.sessions(root)).from(root)
		// Each window is there before the call that names it is read.
		readers := make([]sessionReader, len(sessions))
		for i, s := range sessions {
			readers[i] = sessionReader{run: run, session: s, w: windowOf(run, s)}
		}
		for _, r := range readers {
			a.messages(r.session, r.record)
			if total, usd, kept := a.total(r.session); kept {
				r.addRest(total, usd)
			}
		}
	})
	finished := run.Finish()
	if hasOriginal {
		finished.Inherited = nil // its total pays for them, even for those that it has undone since
	}
	return finished, err
}

func windowOf(run *build.Draft, s session) *build.Window {
	if s.id == run.Session {
		run.Version = s.version
		if major, _, _ := strings.Cut(s.version, "."); len(major) == 1 && major > "2" {
			run.WarnUnknown("the version " + s.version)
		}
		// Until a model has named it, a session is called "New session - <time>".
		if !strings.HasPrefix(s.title, "New session - ") {
			run.SetTitle([]byte(s.title))
		}
		if s.parent == "" {
			run.Alias(s.id, run.Main)
			return run.Main
		}
		run.Main.Coverage = transcript.Missing
		run.Main.SetDir([]byte(s.dir))
	}
	w := run.Window(s.id, transcript.Subagent)
	if parents := run.Named(s.parent); parents != nil {
		w.Parent = parents[0].ID
	}
	return w
}

// A sessionReader reads one session into its window.
type sessionReader struct {
	session
	run *build.Draft
	w   *build.Window

	// own is what the session's own messages have used, and copied what a fork took over.
	own, copied spent
	// smallest is the least prompt of its requests.
	smallest int64
	latest   transcript.Time // of its messages
}

// spent is some usage, with its cost by the client's count.
type spent struct {
	transcript.Usage
	usd float64
}

func (s *spent) add(t spent) {
	s.Usage = s.Add(t.Usage)
	s.usd += t.usd
}

// record reads a message. In version 1 its kind is within it, and its parts are apart.
func (r *sessionReader) record(kind string, data []byte, partsData [][]byte) {
	r.w.SetDir([]byte(r.dir))
	message := r.parse(data)
	if message == nil {
		return
	}
	parts := message.GetArray("content")
	for _, part := range partsData {
		parts = append(parts, r.parse(part))
	}
	at := jsonl.Millis(message, "time", "created")
	r.latest = max(r.latest, at)
	switch kind = cmp.Or(kind, jsonl.String(message, "role")); {
	case kind == "compaction" || kind == "assistant" && message.GetBool("summary"):
		r.compact(message, parts, at)
	case kind == "assistant":
		r.reply(message, parts, at)
	case kind == "user":
		r.prompt(message, parts, at)
	case jsonl.Has(message, "tokens"):
		r.run.WarnUnknown(fmt.Sprintf("a message of the type %.40q", kind))
		r.begin(r.run.SideWindow("other"), message, step{bill: message, at: at})
	default:
		r.w.Arrive(transcript.Item{Kind: transcript.Notice, Label: kind}, message.GetStringBytes("text"))
	}
}

// parse returns nil, with a warning, for what is no JSON.
func (r *sessionReader) parse(data []byte) *fastjson.Value {
	r.run.Bytes += int64(len(data))
	value, err := fastjson.ParseBytes(data)
	if err != nil {
		r.run.Warn(transcript.DamagedLines, "A record of session %s is no JSON, and was skipped.", r.id)
	}
	return value
}

func (r *sessionReader) prompt(message *fastjson.Value, parts []*fastjson.Value, at transcript.Time) {
	typed := slices.Clone(message.GetStringBytes("text"))
	opaque := len(message.GetArray("files")) > 0
	for _, part := range parts {
		switch {
		case part.GetBool("synthetic"): // the client's own words, or a file that was mentioned
			r.w.Arrive(transcript.Item{Kind: transcript.Attachment}, part.GetStringBytes("text"))
		case jsonl.Is(part, "text", "type"):
			typed = append(typed, part.GetStringBytes("text")...)
		case jsonl.Is(part, "subtask", "type"): // a command that a subagent carries out
			typed = append(typed, cmp.Or(jsonl.String(part, "prompt"), "/"+jsonl.String(part, "command"))...)
		case jsonl.Is(part, "file", "type"):
			opaque = opaque || !strings.HasPrefix(jsonl.String(part, "mime"), "text/")
		}
	}
	if len(typed) > 0 || opaque {
		r.w.Prompt(typed, opaque, at)
	}
}

func (r *sessionReader) reply(message *fastjson.Value, parts []*fastjson.Value, at transcript.Time) {
	isFree := r.usageOf(message, message) == (transcript.Usage{})
	if isFree && isTypedCall(parts) {
		r.typedCall(message, parts, at)
		return
	}
	if r.w.Kind == transcript.Subagent {
		r.w.Role = cmp.Or(jsonl.String(message, "agent"), jsonl.String(message, "mode"), r.w.Role)
	}
	if jsonl.Has(message, "error") && isFree && parts == nil {
		return // the model was never reached
	}
	for _, s := range stepsOf(message, parts, at) {
		r.answer(message, s)
	}
}

// isTypedCall reports whether the parts of a message without usage are the client's own call, for
// a command that a person typed. A model's reply would begin with a step-start.
func isTypedCall(parts []*fastjson.Value) bool {
	if len(parts) != 1 {
		return false
	}
	tool := cmp.Or(jsonl.String(parts[0], "tool"), jsonl.String(parts[0], "name"))
	return tool == "task" || tool == "bash"
}

// typedCall reads a call that no model made. A call needs a request, so one is begun and taken back.
func (r *sessionReader) typedCall(message *fastjson.Value, parts []*fastjson.Value, at transcript.Time) {
	if !r.w.Prompted() {
		r.w.Wake(at)
	}
	request := r.answer(message, step{bill: message, parts: parts, at: at})
	r.w.Pending = slices.Concat(r.w.Requests[request].Arrivals, r.w.Pending)
	r.w.NextBreak = r.w.Requests[request].Break
	r.w.Drop()
}

// answer adds a step's request with its reply, and returns its index.
func (r *sessionReader) answer(message *fastjson.Value, s step) int {
	request := r.begin(r.w, message, s)
	var results []build.ToolResult
	for _, part := range s.parts {
		switch jsonl.String(part, "type") {
		case "text":
			r.w.Say(request, part.GetStringBytes("text"))
		case "reasoning":
			r.w.Think(request, part.GetStringBytes("text"))
		case "tool":
			results = append(results, r.call(request, part, s.at)...)
		}
	}
	// A message is complete only when its tools have ended, so their results come first.
	slices.SortStableFunc(results, func(a, b build.ToolResult) int { return cmp.Compare(a.Time, b.Time) })
	if results == nil {
		r.w.Replied(s.end)
	}
	for _, result := range results {
		r.w.Result(result)
	}
	return request
}

// compact reads the request that wrote a summary, which is billed even if it failed.
func (r *sessionReader) compact(message *fastjson.Value, parts []*fastjson.Value, at transcript.Time) {
	for _, s := range stepsOf(message, parts, at) {
		r.begin(r.run.SideWindow(build.CompactionRole), message, s)
	}
	summary := slices.Clone(message.GetStringBytes("summary"))
	for _, part := range parts {
		if jsonl.Is(part, "text", "type") {
			summary = append(summary, part.GetStringBytes("text")...)
		}
	}
	if len(summary) > 0 {
		r.w.NextBreak = transcript.Compaction
		r.w.Arrive(transcript.Item{Kind: transcript.Summary}, summary)
	}
}
