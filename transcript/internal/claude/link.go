package claude

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
)

// linkAgents ties each call to the windows that it started: by ids where there
// are any, then by the prompt. A call left without one gets a Missing window.
func (r *reader) linkAgents() {
	for _, w := range r.run.Windows() {
		r.run.Alias(w.CallID, w)
	}
	var unlinked, failed []*spawn
	for _, s := range r.order {
		children := slices.Concat(r.run.Named(s.call), r.run.Named(s.agent), r.workflows[s.run])
		for _, w := range children {
			r.link(s, w)
		}
		if children == nil && s.failed {
			failed = append(failed, s)
		} else if children == nil {
			unlinked = append(unlinked, s)
		}
	}
	for _, s := range unlinked {
		for _, w := range r.match(s) {
			r.link(s, w)
		}
	}
	// A call that failed has a child only if it failed after starting one.
	for _, s := range failed {
		if w := r.takeByPrompt(s); w != nil {
			r.link(s, w)
		}
	}
}

// takeByPrompt returns the first unlinked child that was given a call's prompt, or nil.
func (r *reader) takeByPrompt(s *spawn) *build.Window {
	for len(r.byPrompt[s.prompt]) > 0 {
		w := r.byPrompt[s.prompt][0]
		if r.byPrompt[s.prompt] = r.byPrompt[s.prompt][1:]; w.CallID == "" {
			return w
		}
	}
	return nil
}

// match returns the children of a call that no id has linked.
func (r *reader) match(s *spawn) []*build.Window {
	if s.workflow && s.run == "" {
		for _, run := range slices.Sorted(maps.Keys(r.workflows)) {
			if children := r.workflows[run]; children[0].CallID == "" {
				return children
			}
		}
	}
	if w := r.takeByPrompt(s); w != nil {
		return []*build.Window{w}
	}
	if s.window.Inherited(s.request) {
		return nil // the child is part of the run that this one was copied from
	}
	w := r.run.Window(cmp.Or(s.agent, s.run, s.call, "unnamed"), transcript.Subagent)
	if len(w.Requests) == 0 {
		w.Coverage = transcript.Missing
	}
	return []*build.Window{w}
}

func (r *reader) link(s *spawn, w *build.Window) {
	if !w.Kind.Delegated() {
		return
	}
	w.CallID, w.Role, w.Parent = cmp.Or(w.CallID, s.call), cmp.Or(w.Role, s.role), cmp.Or(w.Parent, s.window.ID)
	for _, name := range []string{s.call, s.name, s.task, s.agent} {
		r.run.Alias(name, w)
	}
	if s.window.Inherited(s.request) {
		for i := range w.Requests {
			w.Inherit(i)
		}
	}
	if len(w.Requests) == 0 && s.last.Prompt() > 0 {
		w.Coverage = transcript.Missing // it made a request that its file does not hold
	} else if stopsEarly(w, s.last) {
		w.Coverage = transcript.Partial
	}
	if w.Coverage != transcript.Whole {
		w.LastPrompt = s.last.Prompt()
		for _, report := range s.reports {
			w.Report(report.Text, report.Time)
		}
	}
	repair(w, s.last)
}

// stopsEarly reports whether a child's file ends in a tool call, before the larger
// last request that its parent was told of. A file can lag behind the end of its agent.
func stopsEarly(w *build.Window, told transcript.Usage) bool {
	if len(w.Requests) == 0 || slices.ContainsFunc(w.Requests, func(r transcript.Request) bool { return r.Prompt() >= told.Prompt() }) {
		return false
	}
	return slices.ContainsFunc(w.Requests[len(w.Requests)-1].Reply, func(item transcript.Item) bool { return item.Tool != "" })
}

// repair gives a child's request the final output that its parent was told. It
// is the last request unless the child was resumed.
func repair(w *build.Window, told transcript.Usage) {
	for i := len(w.Requests) - 1; i >= 0; i-- {
		if request := &w.Requests[i]; request.Prompt() == told.Prompt() && request.Read == told.Read {
			if request.Meter == transcript.Open && told.Output > request.Output {
				request.Output, request.Meter = told.Output, transcript.Final
			}
			return
		}
	}
}
