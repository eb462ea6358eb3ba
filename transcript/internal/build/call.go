package build

import (
	"bytes"
	"cmp"
	"regexp"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Call is a tool call in neutral terms.
type Call struct {
	ID, Tool string
	Kind     transcript.ItemKind // Brief or Poll; otherwise a plain call
	Agents   []string            // names of the windows that it concerns
	// Effects are what it does if it succeeds. Paths may be relative.
	Effects []transcript.Action
	// Command is a shell command, run in Dir if that is not the window's folder.
	Command, Dir string
	// PowerShell says that Command is in that language, and not in a Unix shell's.
	PowerShell bool
	// Timeout is the most milliseconds that the client lets it run, or 0 if that is not known.
	Timeout transcript.Time
	// Label is that of the result's item. If empty, a program's name or a path is used.
	Label string
	// Lookup marks a call without Effects that only fetches information.
	Lookup bool
	// AsksPerson marks a call that waits for a person, which is not work.
	AsksPerson bool
	// Report is a final answer that the call hands in. It is withdrawn if the call
	// ends with any status but Done.
	Report string
}

// A ToolResult is the end of a Call.
type ToolResult struct {
	CallID string
	Text   []byte // as it entered the window
	Opaque bool   // it also holds something that is not text, such as an image
	Status transcript.CallStatus
	Time   transcript.Time
	Agents []string // replaces those of the call, if set
	// Output is what a command printed or a read showed, if that is not all of Text.
	Output []byte
	// Cut says that the output is not all there.
	Cut bool
}

// An openCall is a Call that awaits its ToolResult.
type openCall struct {
	Call
	request int      // the one whose reply holds the call
	report  int      // its index in the window's reports, if it has one
	files   []string // read so far
	changes bool     // some step wrote, or may have
}

// Call adds a tool call, written as text, to a reply.
func (w *Window) Call(request int, call Call, text []byte, at transcript.Time) {
	item := transcript.Item{Kind: cmp.Or(call.Kind, transcript.Call), Tool: call.Tool, Agents: call.Agents}
	w.addToReply(request, item, text)
	w.calls[call.ID] = &openCall{Call: call, request: request, report: len(w.reports)}
	w.Report(call.Report, at)
	// Text that leads up to a call is no final answer.
	if w.answer.request == request {
		if text := w.answer.text; bytes.IndexByte(text, '|') >= 0 && contractID.Match(text) {
			w.reports.add(request, transcript.Report{Window: w.ID, Time: at, Text: string(text), Interim: true})
		}
		w.answer.clear()
	}
}

// contractID matches the id that opens a finding's line, as in "F1 | high | …". A text with
// one is kept as an interim report, even if a tool call follows it.
var contractID = regexp.MustCompile(`(?i)F\d+[^|\n]*\|`)

// Open returns the call with an id if it still awaits its result, or nil.
func (w *Window) Open(id string) *Call {
	if call := w.calls[id]; call != nil {
		return &call.Call
	}
	return nil
}

// callFor returns the open call with an id. If the log lacks that call, it
// returns a blank one that belongs to the last request.
func (w *Window) callFor(id string) *openCall {
	if call := w.calls[id]; call != nil {
		return call
	}
	return &openCall{request: w.lastRequest()}
}

// Result adds the result of a call, and the actions that the call took.
func (w *Window) Result(result ToolResult) {
	call := w.callFor(result.CallID)
	w.Touch(result.Time) // while the call is still open, so that its limit applies
	w.Step(result.CallID, call.Call, result)
	delete(w.calls, result.CallID)

	hasReport := call.Report != "" && call.report < len(w.reports)
	if hasReport && result.Status != transcript.Done {
		w.reports[call.report].value.Text = "" // finish leaves out an empty report
	}

	item := transcript.Item{
		Kind:   transcript.Result,
		Tool:   call.Tool,
		CallID: result.CallID,
		Opaque: result.Opaque,
		Label:  call.Label,
		Files:  call.files,
		Agents: call.Agents,
		Lookup: call.Lookup && !call.changes,
	}
	if result.Agents != nil {
		item.Agents = result.Agents
	}
	w.Arrive(item, result.Text)

}
