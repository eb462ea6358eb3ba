package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// A step is one of the requests of a message.
type step struct {
	number  int             // within its message, from 0
	bill    *fastjson.Value // has its tokens and cost, and is nil if it never finished
	parts   []*fastjson.Value
	at, end transcript.Time
}

// stepsOf divides a message into its requests. Most have one.
func stepsOf(message *fastjson.Value, parts []*fastjson.Value, at transcript.Time) []step {
	steps := []step{{at: at, end: at}}
	for _, part := range parts {
		last := steps[len(steps)-1]
		isFinish := jsonl.Is(part, "step-finish", "type")
		if last.bill != nil && (isFinish || jsonl.Is(part, "step-start", "type")) {
			steps = append(steps, step{number: len(steps), at: last.end, end: last.end}) // a step has no time of its own
		}
		s := &steps[len(steps)-1]
		s.parts = append(s.parts, part)
		s.end = max(s.end, jsonl.Millis(part, "time", "end"), jsonl.Millis(part, "state", "time", "end"))
		if isFinish {
			s.bill = part
		}
	}
	if len(steps) == 1 && !jsonl.Has(steps[0].bill, "tokens") {
		steps[0].bill = message
	}
	steps[len(steps)-1].end = jsonl.Millis(message, "time", "completed")
	return steps
}

// begin adds the request that a step is.
func (r *sessionReader) begin(w *build.Window, message *fastjson.Value, s step) int {
	request := transcript.Request{
		Time:     s.at,
		Model:    cmp.Or(jsonl.String(message, "modelID"), jsonl.String(message, "model", "id")),
		Usage:    r.usageOf(message, s.bill),
		Meter:    transcript.Final,
		Thinking: jsonl.Count(s.bill, "tokens", "reasoning"),
	}
	if request.Usage == (transcript.Usage{}) {
		request.Meter = transcript.Unmetered
	}
	created := jsonl.Millis(message, "time", "created")
	// A fork's copy has only its time and its usage in common with the original.
	// Subagents are never forked, and may start in the same millisecond.
	request.Key = build.Key(string(id)+r.id, int64(created))
	if r.parent == "" {
		request.Key = build.Key(string(id), int64(created), request.Prompt())
	}
	earlierSteps := w.Requests[len(w.Requests)-s.number:]
	if slices.ContainsFunc(earlierSteps, func(q transcript.Request) bool { return q.Key == request.Key }) {
		request.Key = build.Key(string(id), int64(request.Key), int64(s.number)) // only its bits matter
	}
	usd, _ := jsonl.Dollars(s.bill, "cost")
	// Where the output includes the reasoning, the client charges that twice.
	isTooHigh := request.Thinking > 0 && request.Output == jsonl.Count(s.bill, "tokens", "output")
	if usd > 0 && !isTooHigh { // a model without a price gets 0 too
		request.Stated = &transcript.Stated{USD: usd, Known: true}
	}
	index := w.Begin(request)
	if created < r.created {
		w.Inherit(index)
		r.copied.add(spent{Usage: request.Usage, usd: usd})
		return index
	}
	r.own.add(spent{Usage: request.Usage, usd: usd})
	if size := request.Prompt(); size > 0 && w == r.w {
		r.smallest = min(cmp.Or(r.smallest, size), size)
	}
	return index
}

// usageOf reads the tokens in a bill, which is a message or the end of one of its steps.
func (r *sessionReader) usageOf(message, bill *fastjson.Value) transcript.Usage {
	tokens := bill.Get("tokens")
	u := transcript.Usage{
		Input:  jsonl.Count(tokens, "input"),
		Write:  jsonl.Count(tokens, "cache", "write"),
		Read:   jsonl.Count(tokens, "cache", "read"),
		Output: jsonl.Count(tokens, "output"),
	}
	reasoning := jsonl.Count(tokens, "reasoning")

	// Early versions count reasoning within output too, except for Google. A total shows that, if there is one.
	var included bool
	if total := jsonl.Count(tokens, "total"); total > 0 {
		included = total == u.Prompt()+u.Output
	} else {
		isEarly := r.versionIs("0.", "1.0.", "1.1.")
		writtenByVersion2 := jsonl.Has(message, "time", "streamed")
		provider := cmp.Or(jsonl.String(message, "providerID"), jsonl.String(message, "model", "providerID"))
		isGoogle := provider == "google" || provider == "google-vertex"
		included = isEarly && !writtenByVersion2 && !isGoogle && reasoning <= u.Output
	}
	if !included {
		u.Output += reasoning
	}
	return u
}

// versionIs reports whether the version that began the session has one of some prefixes.
func (s session) versionIs(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.version, prefix) })
}

// addRest adds what is only in the session's total: the request that named it, and those that were undone.
func (r *sessionReader) addRest(total transcript.Usage, usd float64) {
	known := r.own
	if r.versionIs("0.", "1.") {
		known.add(r.copied) // such a fork's total includes its copies, also after an upgrade
	}
	rest := transcript.Request{
		Key:    build.Key(r.id + " title"),
		Time:   r.created,
		Usage:  total.Less(known.Usage),
		Meter:  transcript.Lump,
		Stated: &transcript.Stated{USD: max(usd-known.usd, 0), Known: usd > known.usd, AsOf: r.created}, // no model is logged
	}
	if rest.Prompt() == 0 {
		return
	}
	// A title's request reads nothing from the cache, and is smaller than any that describes the tools.
	if rest.Read == 0 && rest.Prompt() < r.smallest {
		rest.Calls = 1
		r.run.SideWindow("title").Begin(rest)
		return
	}
	const role = "undone"
	name := role
	if r.w != r.run.Main {
		name += "-" + r.id
	}
	w := r.run.Window(name, transcript.Side)
	w.Role = role
	w.Parent = r.w.ID
	rest.Time = max(r.latest, r.created) // the prompt that deleted them came after them
	w.Begin(rest)
}
