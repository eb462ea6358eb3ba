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
	var unlinked []*spawn
	for _, s := range r.order {
		children := slices.Concat(r.run.Named(s.call), r.run.Named(s.agent), r.workflows[s.run])
		for _, w := range children {
			r.link(s, w)
		}
		if children == nil && !s.failed {
			unlinked = append(unlinked, s)
		}
	}
	for _, s := range unlinked {
		for _, w := range r.match(s) {
			r.link(s, w)
		}
	}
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
	for _, w := range r.byPrompt[s.prompt] {
		if w.CallID == "" {
			return []*build.Window{w}
		}
	}
	if s.window.Inherited(s.request) {
		return nil // the child is part of the run that this one was copied from
	}
	w := r.run.Window(cmp.Or(s.agent, s.run, s.call, "unnamed"), transcript.Subagent)
	w.Coverage = transcript.Missing
	return []*build.Window{w}
}

func (r *reader) link(s *spawn, w *build.Window) {
	if !w.Kind.Delegated() {
		return
	}
	w.CallID, w.Role = cmp.Or(w.CallID, s.call), cmp.Or(w.Role, s.role)
	for _, name := range []string{s.call, s.name, s.task, s.agent} {
		r.run.Alias(name, w)
	}
	if s.window.Inherited(s.request) {
		for i := range w.Requests {
			w.Inherit(i)
		}
	}
	if w.Coverage != transcript.Whole {
		w.LastPrompt = s.last.Prompt()
		w.Report(s.report, s.reportedAt)
	}
	// The parent is told the final output of the child's last request.
	if n := len(w.Requests); n > 0 && w.Requests[n-1].Meter == transcript.Open {
		last := &w.Requests[n-1]
		if last.Prompt() == s.last.Prompt() && last.Read == s.last.Read && s.last.Output > last.Output {
			last.Output, last.Meter = s.last.Output, transcript.Final
		}
	}
}
