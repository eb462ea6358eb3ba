package build

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/shell"
)

// slowCall is how long, in milliseconds, a read or an edit may take before it is
// suspected of having waited for a person. Either normally takes under a second.
const slowCall = 30_000

// A Call is a tool call in neutral terms.
type Call struct {
	ID, Tool string
	Kind     transcript.ItemKind // Brief or Poll; otherwise a plain call
	Agents   []string            // names of the windows that it concerns
	// Effects are what it does if it succeeds. Paths may be relative.
	Effects []transcript.Action
	// Command is a shell command, run in Dir if that is not the window's folder.
	Command, Dir string
	Label        string
	// Lookup marks a call without Effects that only fetches information.
	Lookup bool
	// AsksPerson marks a call that waits for a person, which is not work.
	AsksPerson bool
	// Report is what the call hands in. It stands unless the call is refused.
	Report string
}

// A Result is the end of a Call.
type Result struct {
	CallID  string
	Text    []byte // as it entered the window
	Opaque  bool
	Outcome transcript.Outcome
	Time    transcript.Time
	Agents  []string // replaces those of the call, if set
	// Output is what a command printed or a read showed, if that is not all of Text.
	Output []byte
	// Cut says that the output is not all there.
	Cut bool
}

type openCall struct {
	Call
	request int
	report  int // its index in the window's reports, if it has one
	started transcript.Time
	files   []string // read so far
	changes bool     // some step wrote, or may have
}

// Call adds a tool call, written as text, to a reply.
func (w *Window) Call(request int, call Call, text []byte, at transcript.Time) {
	w.reply(request, transcript.Item{Kind: cmp.Or(call.Kind, transcript.Call), Tool: call.Tool, Agents: call.Agents}, text)
	w.calls[call.ID] = &openCall{Call: call, request: request, report: len(w.reports), started: at}
	w.Report(call.Report, at)
	if w.answer.request == request {
		w.answer.value = w.answer.value[:0]
	}
}

// Open returns the call with an id if it still awaits its result, or nil.
func (w *Window) Open(id string) *Call {
	if call := w.calls[id]; call != nil {
		return &call.Call
	}
	return nil
}

// Result adds the result of a call, and the actions that the call took.
func (w *Window) Result(result Result) {
	call := cmp.Or(w.calls[result.CallID], &openCall{request: len(w.Requests) - 1})
	w.Step(result.CallID, call.Call, result)
	delete(w.calls, result.CallID)
	if call.Report != "" && call.report < len(w.reports) && result.Outcome != transcript.Done {
		w.reports[call.report].value.Text = ""
	}
	item := transcript.Item{
		Kind: transcript.Result, Tool: call.Tool, CallID: result.CallID, Opaque: result.Opaque,
		Label: call.Label, Files: call.files, Agents: call.Agents, Lookup: call.Lookup && !call.changes,
	}
	if result.Agents != nil {
		item.Agents = result.Agents
	}
	w.Arrive(item, result.Text)
	if len(call.Effects) > 0 && call.started > 0 && result.Time-call.started > slowCall && call.Effects[0].Verb != transcript.Search {
		w.run.slow++
	}
	if call.AsksPerson {
		w.Wake(result.Time)
	}
	w.Touch(result.Time)
}

// Step records the actions of one command or edit. It is a step of the open
// call with an id, if there is one, whose result is then labelled by it.
func (w *Window) Step(id string, step Call, result Result) {
	call := cmp.Or(w.calls[id], &openCall{request: len(w.Requests) - 1})
	if result.Output == nil {
		result.Output = result.Text
	}
	effects, dir := step.Effects, shell.Resolve(w.dir, step.Dir)
	if step.Command != "" {
		script := shell.Parse(step.Command, dir)
		dir = "" // its paths are resolved
		w.glance(call.request, script, result)
		effects, call.Label = scriptEffects(script, result), cmp.Or(call.Label, w.run.Intern([]byte(script.Program)))
	}
	call.Lookup = call.Lookup || step.Command != "" || len(effects) > 0
	for _, action := range effects {
		call.changes = call.changes || action.Verb != transcript.Read && action.Verb != transcript.Search
		action.Window, action.Time, action.Tool = w.ID, result.Time, step.Tool
		action.Outcome = cmp.Or(action.Outcome, result.Outcome)
		action.Path = w.run.Intern([]byte(shell.Resolve(dir, action.Path)))
		done := action.Outcome == transcript.Done
		if (done || action.Outcome == transcript.Unlogged) && action.Verb == transcript.Read && !slices.Contains(call.files, action.Path) {
			call.files = append(call.files, action.Path)
		} else if call.Label == "" && action.Verb != transcript.Search {
			call.Label = action.Path
		}
		if done && action.View != nil {
			action.View = w.run.views.keep(*action.View, result)
		}
		if action.Outcome != transcript.Failed {
			w.actions = append(w.actions, placed[transcript.Action]{call.request, action})
		}
	}
}

// glance records the files that a command may have shown without being known to have read them.
func (w *Window) glance(request int, script shell.Script, result Result) {
	if result.Outcome == transcript.Denied {
		return
	}
	paths := script.Glances
	for _, effect := range script.Effects {
		if effect.Verb == transcript.Read && result.Outcome == transcript.Failed { // a later part may be what failed
			paths = append(paths, effect.Path)
		}
	}
	for _, path := range paths {
		action := transcript.Action{Window: w.ID, Time: result.Time, Verb: transcript.Glance, Outcome: transcript.Done, Path: w.run.Intern([]byte(path))}
		w.actions = append(w.actions, placed[transcript.Action]{request, action})
	}
}

// scriptEffects returns what a command is known to have done.
func scriptEffects(script shell.Script, result Result) []transcript.Action {
	effects := script.Effects
	if len(effects) == 1 {
		effects[0].View = script.View
	}
	// A command that failed may have written before it did.
	unseen := script.Unseen || result.Outcome == transcript.Failed &&
		slices.ContainsFunc(effects, func(a transcript.Action) bool { return a.Verb.Writes() })
	if result.Outcome == transcript.Denied {
		return effects
	}
	if unseen {
		effects = append(effects, transcript.Action{Verb: transcript.Unseen, Path: script.Dir, Outcome: transcript.Done})
	}
	// Beside a command that prints files, the same words could be a quotation.
	quotes := slices.ContainsFunc(effects, func(a transcript.Action) bool { return a.Verb == transcript.Read })
	if script.Merges && (result.Outcome == transcript.Failed || script.MergeMasked && !quotes) {
		for _, match := range conflictLine.FindAllSubmatch(result.Output, -1) {
			file := shell.Resolve(script.Dir, strings.TrimSpace(string(bytes.Join(match[1:], nil))))
			effects = append(effects, transcript.Action{Verb: transcript.Conflict, Path: file, Outcome: transcript.Done})
		}
	}
	return effects
}

var conflictLine = regexp.MustCompile(`(?m)^CONFLICT \([^)\n]+\): (?:Merge conflict in (.+)|(.+?) (?:deleted in|renamed to|added in) |(\S+))`)

// maxViewBytes bounds the file content that is kept per run for checking
// quotations. It is several times what fits a window of a million tokens.
const maxViewBytes = 16 << 20

// A viewStock keeps the text of the latest views. Older ones keep their length.
type viewStock struct {
	kept  []*transcript.View
	bytes int
}

func (s *viewStock) keep(view transcript.View, result Result) *transcript.View {
	if result.Opaque {
		return nil
	}
	view.Text = string(result.Output)
	if view.Whole = view.Whole && !result.Cut; view.Whole {
		view.Lines = bytes.Count(bytes.TrimSuffix(result.Output, []byte("\n")), []byte("\n")) + 1
		if view.Layout == transcript.Numbered {
			view.Lines, view.Whole = lastNumber(view.Text)
		}
	}
	s.kept, s.bytes = append(s.kept, &view), s.bytes+len(view.Text)
	for s.bytes > maxViewBytes {
		s.bytes -= len(s.kept[0].Text)
		s.kept[0].Text, s.kept = "", s.kept[1:]
	}
	return &view
}

// lastNumber returns the number of the last line of a numbered view. An empty
// last line is only what follows the file's final newline.
func lastNumber(text string) (int, bool) {
	for text != "" {
		start := strings.LastIndexByte(text, '\n')
		if number, content, ok := transcript.CutLineNumber(text[start+1:]); ok {
			if content == "" {
				number--
			}
			return number, true
		}
		text = text[:max(start, 0)]
	}
	return 0, false
}
