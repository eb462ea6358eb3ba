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

	run      *Draft
	dir      string               // the working folder
	firstDir string               // the working folder at the start
	notes    []requestNote        // one for each of Requests
	calls    map[string]*openCall // by id
	answer   answer

	actions byRequest[transcript.Action]
	reports byRequest[transcript.Report]
	asks    byRequest[transcript.Ask]

	clock
	prompted bool // a prompt has come since the last request, so the next opens a turn

	// What linking finds out.
	state       linkState
	assignments []assignment    // sent to this window
	spawnedAt   transcript.Time // by the parent's clock
	// parentSkew is by how much the parent's clock had been corrected by then.
	parentSkew transcript.Time
	children   []*Window
}

// A requestNote is what is needed of a request only while the run is built.
type requestNote struct {
	opensTurn bool
	inherited bool            // copied from another run
	skew      transcript.Time // of the window's clock
}

// byRequest lists values with the request that each belongs to. Only at the end
// is it known which turn a request is in, and whether it is the run's own.
type byRequest[T any] []ofRequest[T]

type ofRequest[T any] struct {
	request int
	value   T
}

func (list *byRequest[T]) add(request int, value T) {
	*list = append(*list, ofRequest[T]{request: request, value: value})
}

// An answer is the text of a reply since its last tool call. It becomes a report
// if the reply ends without another.
type answer struct {
	request int
	text    []byte
}

func (a *answer) clear() { a.text = a.text[:0] }

// SetDir records the window's working folder.
func (w *Window) SetDir(dir []byte) {
	if len(dir) == 0 || w.dir == string(dir) {
		return
	}
	w.dir = string(dir)
	if w.firstDir == "" {
		w.firstDir = w.dir
	}
}

// Arrive adds an item that enters the window from outside the model. An empty
// one is left out, unless it is the result of a call.
func (w *Window) Arrive(item transcript.Item, text []byte) {
	if len(text) == 0 && !item.Opaque && item.Kind != transcript.Result {
		return
	}
	size := w.run.in.Sink(text)
	item.Raw += size.Raw
	item.Lines = size.Lines
	w.Pending = append(w.Pending, item)
}

// Prompt adds a message from a person or, in a subagent, from its parent.
func (w *Window) Prompt(text []byte, opaque bool, at transcript.Time) {
	w.Arrive(transcript.Item{Kind: transcript.Prompt, Opaque: opaque}, text)
	w.Wake(at)
	w.prompted = true
	w.addAsk(len(w.Requests), text, at)
	// Text that starts with a tag is the client's, and makes a poor title.
	if w.Kind == transcript.Main && w.run.Title == "" && !bytes.HasPrefix(text, []byte("<")) {
		w.run.SetTitle(text)
	}
}

// MaxAsk is how many bytes of a prompt are kept: what it asks for comes early.
const MaxAsk = 2000

// UseSkill notes that the latest request called up a skill.
func (w *Window) UseSkill(name []byte, at transcript.Time) {
	w.addAsk(w.lastRequest(), name, at)
	w.run.NoteSkill(name)
}

func (w *Window) addAsk(request int, text []byte, at transcript.Time) {
	w.asks.add(request, transcript.Ask{Window: w.ID, Time: at, Text: string(text[:min(len(text), MaxAsk)])})
}

// Hint adds an item that stands for something that has probably entered without a record.
func (w *Window) Hint(kind transcript.ItemKind, label string) {
	w.Pending = append(w.Pending, transcript.Item{Kind: kind, Label: label, Hint: true})
}

// Prompted reports whether a prompt has come that no request has answered yet.
func (w *Window) Prompted() bool { return w.prompted }

// Dir returns the window's working folder.
func (w *Window) Dir() string { return w.dir }

// Unprompt withdraws the last prompt as a start of work: it was a local command.
func (w *Window) Unprompt() {
	w.woken = false
	w.prompted = false
	w.resting = true
	if w.Kind == transcript.Main && len(w.Requests) == 0 && strings.HasPrefix(w.run.Title, "/") {
		w.run.Title = ""
	}
}

// lastRequest returns the index of the last request, or -1.
func (w *Window) lastRequest() int { return len(w.Requests) - 1 }

// Begin adds a request, with the pending items as its arrivals, and returns its index.
func (w *Window) Begin(request transcript.Request) int {
	w.endAnswer()
	if request.Model == "auto" { // a client's own choice, which must not get the price of another's
		request.Model = string(w.run.Client) + "/auto"
	}
	// A lump is only a total of usage: nothing arrives with it, and it starts no work.
	isLump := request.Meter == transcript.Lump
	if !isLump {
		request.Arrivals = slices.Clone(w.Pending)
		w.Pending = w.Pending[:0]
		request.Break = w.NextBreak
		w.NextBreak = ""
	}
	index := len(w.Requests)
	w.Requests = append(w.Requests, request)
	if !isLump {
		w.startWork(index, request.Time)
	}
	w.notes = append(w.notes, requestNote{opensTurn: w.prompted, skew: w.skew})
	w.woken = false
	w.prompted = false
	if !isLump {
		w.Replied(request.Time)
	}
	return index
}

// Inherit marks a request as copied from another run.
func (w *Window) Inherit(request int) { w.notes[request].inherited = true }

// Inherited reports whether a request is marked as copied.
func (w *Window) Inherited(request int) bool { return w.notes[request].inherited }

// Drop takes back the last request, which belongs to another window.
func (w *Window) Drop() {
	last := w.lastRequest()
	if w.notes[last].opensTurn {
		w.prompted = true // the next request opens the turn instead
	}
	w.Requests = w.Requests[:last]
	w.notes = w.notes[:last]
}

// Think adds a block of thinking to a reply. Its text is often not logged.
func (w *Window) Think(request int, text []byte) {
	w.addToReply(request, transcript.Item{Kind: transcript.Thinking}, text)
}

// Say adds text to a reply. Text that no tool call follows is a report.
func (w *Window) Say(request int, text []byte) {
	w.addToReply(request, transcript.Item{Kind: transcript.Text}, text)
	if w.answer.request != request {
		w.endAnswer()
	}
	w.answer.request = request
	if len(w.answer.text) > 0 {
		w.answer.text = append(w.answer.text, "\n\n"...)
	}
	w.answer.text = append(w.answer.text, text...)
}

// Assigned records what a window without a transcript of its own was asked to do.
func (w *Window) Assigned(text string, at transcript.Time) {
	if len(w.asks) == 0 {
		w.addAsk(-1, []byte(text), at)
	}
}

// Report adds a report that is not the text of a reply.
func (w *Window) Report(text string, at transcript.Time) {
	if text != "" && w.Kind != transcript.Side {
		w.reports.add(w.lastRequest(), transcript.Report{Window: w.ID, Time: at, Text: text})
	}
}

// CutShort notes that a subagent's file lacks its end, although its parent got a report.
// Unless the file goes as far as that report, requests are missing.
func (w *Window) CutShort(report string, at transcript.Time) {
	if report != "" && strings.Contains(string(w.answer.text), strings.TrimSpace(report)) {
		return
	}
	w.Coverage = transcript.Partial
	if len(w.Requests) == 0 {
		w.Coverage = transcript.Missing
	}
	w.answer.clear() // its last words were not its report
	w.Report(report, at)
}

func (w *Window) addToReply(request int, item transcript.Item, text []byte) {
	item.Size = w.run.in.Sink(text)
	w.Requests[request].Reply = append(w.Requests[request].Reply, item)
}

// endAnswer makes a report of the answer so far, unless its request was dropped.
func (w *Window) endAnswer() {
	if len(w.answer.text) > 0 && w.answer.request < len(w.Requests) {
		w.Report(string(w.answer.text), w.Requests[w.answer.request].Time)
	}
	w.answer.clear()
}

// start returns when the window began, or 0.
func (w *Window) start() transcript.Time {
	if len(w.Requests) > 0 && w.Requests[0].Time > 0 {
		return w.Requests[0].Time
	}
	return w.spawnedAt
}

// turnOf returns the turn of a request, and whether it is this run's own.
func (w *Window) turnOf(request int) (turn int, own bool) {
	if request < 0 || request >= len(w.Requests) {
		return w.Turn, true
	}
	return w.Requests[request].Turn, !w.notes[request].inherited
}

// finish adds the window to run, less what it inherited.
func (w *Window) finish(run *transcript.Run) {
	w.endAnswer()
	out := w.Window
	for _, action := range w.actions {
		if turn, own := w.turnOf(action.request); own {
			action.value.Turn = turn
			run.Actions = append(run.Actions, action.value)
		}
	}
	for _, report := range w.reports {
		if turn, own := w.turnOf(report.request); own && report.value.Text != "" {
			report.value.Turn = turn
			run.Reports = append(run.Reports, report.value)
			if w.Kind.Delegated() && !report.value.Interim {
				out.ReportSize += w.run.in.Sink([]byte(report.value.Text)).Raw
			}
		}
	}
	for _, ask := range w.asks {
		// A prompt that no request followed led to nothing.
		if turn, own := w.turnOf(ask.request); own && ask.request < len(w.Requests) {
			ask.value.Turn = turn
			run.Asks = append(run.Asks, ask.value)
		}
	}
	out.Requests = w.Requests[:0] // filtered in place
	for i, request := range w.Requests {
		if w.notes[i].inherited {
			out.Inherits = true
			request.Arrivals = nil
			request.Reply = nil
			run.Inherited = append(run.Inherited, request)
			continue
		}
		out.Requests = append(out.Requests, request)
		if request.Time > 0 && (run.Start == 0 || request.Time < run.Start) {
			run.Start = request.Time
		}
		run.End = max(run.End, request.Time)
	}

	// A side window without requests is kept only to mark a gap, or to be a parent.
	emptySide := out.Kind == transcript.Side && len(out.Requests) == 0
	if !emptySide || out.Coverage != transcript.Whole || w.children != nil {
		run.Windows = append(run.Windows, out)
	}
}
