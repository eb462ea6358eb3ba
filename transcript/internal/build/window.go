package build

import (
	"bytes"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Window is a transcript.Window under construction. Its requests are named
// by their index in Requests.
type Window struct {
	transcript.Window
	// Pending are the items that will enter with the next request.
	Pending []transcript.Item
	// NextBreak is given to the next request.
	NextBreak transcript.Break

	run           *Run
	dir, firstDir string
	notes         []requestNote // beside Requests
	calls         map[string]*openCall
	actions       []placed[transcript.Action]
	reports       []placed[transcript.Report]
	spans         []placed[transcript.Span]
	answer        placed[[]byte] // the reply's text since its last tool call

	woken, prompted bool // since the last request; prompted means by a person
	wokenAt         transcript.Time
	resting         bool            // no span is open
	spawnedAt       transcript.Time // by the parent's clock
	briefs          []placed[*Window]
	isParent        bool
}

// A placed value belongs to a request, whose turn is known only at the end.
type placed[T any] struct {
	request int
	value   T
}

type requestNote struct{ opensTurn, inherited bool }

// SetDir records the window's working folder.
func (w *Window) SetDir(dir []byte) {
	if len(dir) > 0 && w.dir != string(dir) {
		if w.dir = string(dir); w.firstDir == "" {
			w.firstDir = w.dir
		}
	}
}

// Arrive adds an item that enters the window from outside the model.
func (w *Window) Arrive(item transcript.Item, text []byte) {
	if len(text) > 0 || item.Opaque || item.Kind == transcript.Result {
		size := w.run.in.Sink(text)
		item.Raw, item.Lines = item.Raw+size.Raw, size.Lines
		w.Pending = append(w.Pending, item)
	}
}

// Prompt adds a message from a person or, in a subagent, from its parent.
func (w *Window) Prompt(text []byte, opaque bool, at transcript.Time) {
	w.Arrive(transcript.Item{Kind: transcript.Prompt, Opaque: opaque}, text)
	w.Wake(at)
	w.prompted = true
	if w.Kind == transcript.Main && w.run.Title == "" && !bytes.HasPrefix(text, []byte("<")) {
		w.run.SetTitle(text)
	}
}

// Wake notes that work starts at a time, if a request follows.
func (w *Window) Wake(at transcript.Time) { w.woken, w.wokenAt = true, at }

// Unprompt withdraws the last prompt as a start of work: it was a local command.
func (w *Window) Unprompt() {
	w.woken, w.prompted, w.resting = false, false, true
	if w.Kind == transcript.Main && len(w.Requests) == 0 && strings.HasPrefix(w.run.Title, "/") {
		w.run.Title = ""
	}
}

// Touch notes that the agent was still working at a time.
func (w *Window) Touch(at transcript.Time) {
	if n := len(w.spans); n > 0 && !w.woken && !w.resting {
		w.spans[n-1].value.End = max(w.spans[n-1].value.End, at)
	}
}

// AddSpan records working time that a log gives as a duration.
func (w *Window) AddSpan(start, duration transcript.Time) {
	w.spans = append(w.spans, placed[transcript.Span]{len(w.Requests) - 1, transcript.Span{Start: start, End: start + duration}})
}

// Begin adds a request, with the pending items as its arrivals.
func (w *Window) Begin(request transcript.Request) int {
	w.endAnswer()
	i := len(w.Requests)
	if request.Meter != transcript.Lump {
		request.Arrivals, w.Pending = slices.Clone(w.Pending), w.Pending[:0]
		request.Break, w.NextBreak = w.NextBreak, ""
	}
	w.Requests = append(w.Requests, request)
	w.notes = append(w.notes, requestNote{opensTurn: w.prompted})
	start := request.Time
	if w.woken && w.wokenAt > 0 {
		start = min(start, w.wokenAt)
	}
	if start > 0 && request.Meter != transcript.Lump && (w.woken || w.resting || len(w.spans) == 0) {
		w.spans = append(w.spans, placed[transcript.Span]{i, transcript.Span{Start: start, End: start}})
		w.resting = false
	}
	w.woken, w.prompted = false, false
	w.Touch(request.Time)
	return i
}

// Inherit marks a request as copied from another run.
func (w *Window) Inherit(request int) { w.notes[request].inherited = true }

// Inherited reports whether a request is marked as copied.
func (w *Window) Inherited(request int) bool { return w.notes[request].inherited }

// Drop takes back the last request, which belongs to another window.
func (w *Window) Drop() {
	last := len(w.Requests) - 1
	w.prompted = w.prompted || w.notes[last].opensTurn
	w.Requests, w.notes = w.Requests[:last], w.notes[:last]
}

// Think adds a block of thinking to a reply. Its text is often not logged.
func (w *Window) Think(request int, text []byte) {
	w.reply(request, transcript.Item{Kind: transcript.Thinking}, text)
}

// Say adds text to a reply. Text that no tool call follows is a report.
func (w *Window) Say(request int, text []byte) {
	w.reply(request, transcript.Item{Kind: transcript.Text}, text)
	if w.answer.request != request {
		w.endAnswer()
	}
	if len(w.answer.value) > 0 {
		w.answer.value = append(w.answer.value, "\n\n"...)
	}
	w.answer = placed[[]byte]{request, append(w.answer.value, text...)}
}

// Report adds a report that is not the text of a reply.
func (w *Window) Report(text string, at transcript.Time) {
	if text != "" && w.Kind != transcript.Side {
		report := transcript.Report{Window: w.ID, Time: at, Text: text}
		w.reports = append(w.reports, placed[transcript.Report]{len(w.Requests) - 1, report})
	}
}

func (w *Window) reply(request int, item transcript.Item, text []byte) {
	item.Size = w.run.in.Sink(text)
	w.Requests[request].Reply = append(w.Requests[request].Reply, item)
}

func (w *Window) endAnswer() {
	if len(w.answer.value) > 0 && w.answer.request < len(w.Requests) {
		w.Report(string(w.answer.value), w.Requests[w.answer.request].Time)
	}
	w.answer.value = w.answer.value[:0]
}

// start returns when the window began, or 0.
func (w *Window) start() transcript.Time {
	if len(w.Requests) > 0 && w.Requests[0].Time > 0 {
		return w.Requests[0].Time
	}
	return w.spawnedAt
}

// turnOf returns the turn of a request, and whether it is this run's own.
func (w *Window) turnOf(request int) (int, bool) {
	if request < 0 || request >= len(w.Requests) {
		return w.Turn, true
	}
	return w.Requests[request].Turn, !w.notes[request].inherited
}

// finish adds the window to run, less what it inherited.
func (w *Window) finish(run *transcript.Run) {
	w.endAnswer()
	out := w.Window
	var own bool
	for _, a := range w.actions {
		if a.value.Turn, own = w.turnOf(a.request); own {
			run.Actions = append(run.Actions, a.value)
		}
	}
	for _, r := range w.reports {
		if r.value.Turn, own = w.turnOf(r.request); own && r.value.Text != "" {
			run.Reports = append(run.Reports, r.value)
		}
	}
	for _, s := range w.spans {
		if s.value.Turn, own = w.turnOf(s.request); own {
			out.Spans = append(out.Spans, s.value)
		}
	}
	out.Requests = w.Requests[:0]
	for i, request := range w.Requests {
		if w.notes[i].inherited {
			request.Arrivals, request.Reply, out.Inherits = nil, nil, true
			run.Inherited = append(run.Inherited, request)
			continue
		}
		out.Requests = append(out.Requests, request)
		if request.Time > 0 && (run.Start == 0 || request.Time < run.Start) {
			run.Start = request.Time
		}
		run.End = max(run.End, request.Time)
	}
	if out.Kind != transcript.Side || len(out.Requests) > 0 || out.Coverage != transcript.Whole || w.isParent {
		run.Windows = append(run.Windows, out)
	}
}
