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
	err := view(files[0].Path, func(a archive) {
		sessions := newFamily(a.sessions(root)).from(root)
		// Each window is there before the call that names it is read.
		readers := make([]sessionReader, len(sessions))
		for i, s := range sessions {
			readers[i] = sessionReader{run: run, session: s, w: windowOf(run, s)}
		}
		for _, r := range readers {
			a.messages(r.session, r.record)
			if total, usd, kept := a.total(r.session); kept {
				r.addTitle(total, usd)
			}
		}
	})
	return run.Finish(), err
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

	// What the session's own messages have used, and cost by the client's count.
	used transcript.Usage
	usd  float64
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
	switch kind = cmp.Or(kind, jsonl.String(message, "role")); {
	case kind == "compaction" || kind == "assistant" && message.GetBool("summary"):
		r.compact(message, parts, at)
	case kind == "assistant":
		r.reply(message, parts, at)
	case kind == "user":
		r.prompt(message, parts, at)
	case jsonl.Has(message, "tokens"):
		r.run.WarnUnknown(fmt.Sprintf("a message of the type %.40q", kind))
		r.begin(r.run.SideWindow("other"), message, at)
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
		case jsonl.Is(part, "file", "type"):
			opaque = opaque || !strings.HasPrefix(jsonl.String(part, "mime"), "text/")
		}
	}
	if len(typed) > 0 || opaque {
		r.w.Prompt(typed, opaque, at)
	}
}

func (r *sessionReader) reply(message *fastjson.Value, parts []*fastjson.Value, at transcript.Time) {
	if r.w.Kind == transcript.Subagent {
		r.w.Role = cmp.Or(jsonl.String(message, "agent"), jsonl.String(message, "mode"), r.w.Role)
	}
	if jsonl.Has(message, "error") && r.usageOf(message) == (transcript.Usage{}) && parts == nil {
		return // the model was never reached
	}
	request := r.begin(r.w, message, at)
	var results []build.ToolResult
	for _, part := range parts {
		switch jsonl.String(part, "type") {
		case "text":
			r.w.Say(request, part.GetStringBytes("text"))
		case "reasoning":
			r.w.Think(request, part.GetStringBytes("text"))
		case "tool":
			results = append(results, r.call(request, part, at)...)
		}
	}
	// A message is complete only when its tools have ended, so their results come first.
	completed := jsonl.Millis(message, "time", "completed")
	slices.SortStableFunc(results, func(a, b build.ToolResult) int { return cmp.Compare(a.Time, b.Time) })
	if results == nil {
		r.w.Replied(completed)
	}
	for _, result := range results {
		r.w.Result(result)
	}
}

// compact reads the request that wrote a summary, which is billed even if it failed.
func (r *sessionReader) compact(message *fastjson.Value, parts []*fastjson.Value, at transcript.Time) {
	r.begin(r.run.SideWindow(build.CompactionRole), message, at)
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

// begin adds the request that a message is.
func (r *sessionReader) begin(w *build.Window, message *fastjson.Value, at transcript.Time) int {
	request := transcript.Request{
		Time:     at,
		Model:    cmp.Or(jsonl.String(message, "modelID"), jsonl.String(message, "model", "id")),
		Usage:    r.usageOf(message),
		Meter:    transcript.Final,
		Thinking: jsonl.Count(message, "tokens", "reasoning"),
	}
	if request.Usage == (transcript.Usage{}) {
		request.Meter = transcript.Unmetered
	}
	// A fork's copy has only its time and its usage in common with the original.
	// Subagents are never forked, and may start in the same millisecond.
	request.Key = build.Key(string(id)+r.id, int64(at))
	if r.parent == "" {
		request.Key = build.Key(string(id), int64(at), request.Prompt())
	}
	index := w.Begin(request)
	if at < r.created {
		w.Inherit(index)
		return index
	}
	usd, _ := jsonl.Dollars(message, "cost")
	r.usd += usd
	r.used = r.used.Add(request.Usage)
	return index
}

func (r *sessionReader) usageOf(message *fastjson.Value) transcript.Usage {
	tokens := message.Get("tokens")
	u := transcript.Usage{
		Input:  jsonl.Count(tokens, "input"),
		Write:  jsonl.Count(tokens, "cache", "write"),
		Read:   jsonl.Count(tokens, "cache", "read"),
		Output: jsonl.Count(tokens, "output"),
	}
	reasoning := jsonl.Count(tokens, "reasoning")

	// Early versions count reasoning within output too. A total shows that, if there is one.
	var included bool
	if total := jsonl.Count(tokens, "total"); total > 0 {
		included = total == u.Prompt()+u.Output
	} else {
		isEarly := strings.HasPrefix(r.version, "0.") || strings.HasPrefix(r.version, "1.0.") ||
			strings.HasPrefix(r.version, "1.1.")
		writtenByVersion2 := jsonl.Has(message, "time", "streamed")
		included = isEarly && !writtenByVersion2 && reasoning <= u.Output
	}
	if !included {
		u.Output += reasoning
	}
	return u
}

// addTitle adds the request that named the session, which is only in the session's total.
func (r *sessionReader) addTitle(total transcript.Usage, usd float64) {
	rest := total.Less(r.used)
	switch {
	case rest.Prompt() == 0:
	case rest.Read > 0:
		// A title reads nothing from the cache. These are messages that were taken back.
		r.run.SideWindow("reverted").Coverage = transcript.Missing
	default:
		r.run.SideWindow("title").Begin(transcript.Request{
			Key:    build.Key(r.id + " title"),
			Time:   r.created,
			Usage:  rest,
			Meter:  transcript.Lump,
			Calls:  1,
			Stated: &transcript.Stated{USD: max(usd-r.usd, 0), Known: usd > r.usd, AsOf: r.created}, // its model is not logged
		})
	}
}
