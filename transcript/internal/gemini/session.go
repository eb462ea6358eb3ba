package gemini

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

func read(in build.Input, session string, files []build.File) (*transcript.Run, error) {
	run := build.New(id, in)
	run.Session = session
	run.Main.Coverage = transcript.Missing // until its file is read
	project := []byte(projectOf(files[0]))
	run.Main.SetDir(project)
	ends := &endings{told: map[*build.Window]told{}, completed: map[*build.Window]bool{}, calls: map[string]bool{}}
	// Each window is there before the call that names it is read.
	for _, file := range files {
		if isNested(file) {
			run.Window(file.Session, transcript.Subagent)
		}
	}
	var readers []*reader
	for _, file := range files {
		w := run.Main
		switch {
		case isNested(file):
			w = run.Window(file.Session, transcript.Subagent)
		case file.Page && len(readers) > 0 && !readers[0].wasWaitingAt(file.Start):
			// The main conversation goes on in a new file.
		case file.Child:
			w = run.Window(descriptor.Stem(file.Path), transcript.Subagent)
		}
		w.Coverage = transcript.Whole
		w.SetDir(project)
		r := &reader{run: run, w: w, ends: ends, start: file.Start, messages: map[string]int{}, calls: map[string]bool{}}
		if w == run.Main && len(readers) > 0 {
			r = readers[0]
		} else {
			readers = append(readers, r)
		}
		if err := run.Scan(file.Path, r.record); err != nil {
			return nil, err
		}
	}
	tieDelegations(readers)
	ends.markCutShort()
	return run.Finish(), nil
}

// A reader reads one file into its window.
type reader struct {
	run   *build.Draft
	w     *build.Window
	ends  *endings
	start transcript.Time // of the session; what precedes it was copied from another

	messages map[string]int  // those met so far, by id: a reply's request, else noRequest
	calls    map[string]bool // those met so far, by id
	// retelling says that the records are those which a summary kept, and no new content.
	retelling bool
	// delegations are the calls that have not yet named their subagent.
	delegations []delegation

	latest     transcript.Time // of its records and calls
	assignment string          // the first prompt
	lastWords  string
}

// wasWaitingAt reports whether a file that starts at a time can be a subagent's: this
// one goes on after that time, or ends before the answer to a prompt or a delegation.
func (r *reader) wasWaitingAt(at transcript.Time) bool {
	return at <= r.latest || r.w.Prompted() || slices.ContainsFunc(r.delegations, func(d delegation) bool { return d.end == nil })
}

const noRequest = -1

func (r *reader) record(record *fastjson.Value) {
	for _, message := range record.GetArray("messages") {
		r.record(message)
	}
	if jsonl.Has(record, "$patch", "removeIds") {
		r.retelling = false
	}
	if jsonl.Has(record, "$rewindTo") {
		r.w.NextBreak = transcript.Rewind
	}
	at := jsonl.Time(record, "timestamp")
	r.latest = max(r.latest, at)
	switch kind := jsonl.String(record, "type"); {
	case kind == "user":
		r.user(record, at)
	case kind == "gemini":
		r.reply(record, at)
	case jsonl.Has(record, "tokens"):
		r.run.WarnUnknown(fmt.Sprintf("usage in a record of the type %.40q", kind))
	}
}

func (r *reader) user(message *fastjson.Value, at transcript.Time) {
	messageID := jsonl.String(message, "id")
	if _, repeated := r.messages[messageID]; repeated || r.retelling {
		return
	}
	r.messages[messageID] = noRequest
	content := message.Get("content")
	if responses := responsesIn(content); responses != nil {
		// These repeat the results of the calls, unless a call was never written as finished.
		for _, response := range responses {
			r.result(jsonl.String(response, "id"), "success", []*fastjson.Value{response}, at)
		}
		return
	}
	text, opaque := jsonl.Content(content)
	switch {
	case bytes.HasPrefix(text, []byte("<session_context>")):
		r.w.Arrive(transcript.Item{Kind: transcript.System}, text)
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("<state_snapshot>")):
		r.w.Arrive(transcript.Item{Kind: transcript.Summary}, text)
		r.w.NextBreak = transcript.Compaction
		r.retelling = true
		if at >= r.start {
			r.run.LoseCompaction()
		}
	default:
		r.assignment = cmp.Or(r.assignment, string(text))
		r.w.Prompt(text, opaque, at)
	}
}

func (r *reader) reply(message *fastjson.Value, at transcript.Time) {
	tokens := message.Get("tokens")
	isMetered := jsonl.Count(tokens, "input") > 0
	// A message that was only put into the history has neither usage nor a model.
	if !isMetered && (r.retelling || !jsonl.Has(message, "model")) {
		return
	}
	r.retelling = false

	messageID := jsonl.String(message, "id")
	request, repeated := r.messages[messageID]
	switch {
	case repeated && request != noRequest:
	case !isMetered && len(message.GetArray("toolCalls")) > 0 && len(r.w.Requests) > 0 && !r.w.Prompted():
		request = len(r.w.Requests) - 1 // a notice came between that request and its calls
	default:
		request = r.begin(message, at)
		r.messages[messageID] = request
	}
	if isMetered {
		billed := &r.w.Requests[request]
		billed.Meter = transcript.Final
		billed.Read = jsonl.Count(tokens, "cached")
		billed.Input = max(jsonl.Count(tokens, "input")-billed.Read, 0) + jsonl.Count(tokens, "tool")
		billed.Thinking = jsonl.Count(tokens, "thoughts")
		billed.Output = jsonl.Count(tokens, "output") + billed.Thinking
	}
	for _, call := range message.GetArray("toolCalls") {
		r.call(request, call, at)
	}
}

// modelOf returns a message's model under its public name.
func modelOf(message *fastjson.Value) string {
	if model := jsonl.String(message, "model"); model != "gemini-3-flash" {
		return model
	}
	return "gemini-3.5-flash" // to Code Assist. Others mean 3 Flash by that name
}

// begin adds the request of a message that is met for the first time, with its words.
func (r *reader) begin(message *fastjson.Value, at transcript.Time) int {
	request := r.w.Begin(transcript.Request{
		Key:   build.Key(jsonl.String(message, "id"), int64(at)),
		Time:  at,
		Model: modelOf(message),
		Meter: transcript.Unmetered,
	})
	if at > 0 && at < r.start {
		r.w.Inherit(request)
	}
	for _, thought := range message.GetArray("thoughts") {
		r.w.Think(request, thought.GetStringBytes("description"))
	}
	r.lastWords = jsonl.String(message, "content")
	if text := message.GetStringBytes("content"); len(text) > 0 {
		r.w.Say(request, text)
	}
	for _, part := range message.GetArray("content") {
		if text := part.GetStringBytes("text"); len(text) > 0 && !part.GetBool("thought") {
			r.w.Say(request, text)
		}
	}
	return request
}

// responsesIn returns the functionResponse of each part that has one.
func responsesIn(parts *fastjson.Value) (responses []*fastjson.Value) {
	for _, part := range parts.GetArray() {
		if response := part.Get("functionResponse"); response != nil {
			responses = append(responses, response)
		}
	}
	return responses
}
