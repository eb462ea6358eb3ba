package claude

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
)

// linkAgents ties each spawn to the windows that it started. The surest evidence
// is used first, so that a weaker match cannot take another call's child.
func (r *reader) linkAgents() {
	r.linkTeammates()
	for _, w := range r.run.Windows() {
		r.run.Alias(w.CallID, w)
	}
	var unlinked, failed []*spawn
	for _, s := range r.spawns {
		children := slices.Concat(r.run.Named(s.callID), r.run.Named(s.agentID), r.byWorkflow[s.workflowRun])
		switch {
		case len(children) > 0:
			for _, w := range children {
				r.link(s, w)
			}
		case s.failed:
			failed = append(failed, s)
		default:
			unlinked = append(unlinked, s)
		}
	}
	for _, s := range unlinked {
		for _, w := range r.childrenWithoutIDs(s) {
			r.link(s, w)
		}
	}
	// A call that failed has a child only if it failed after starting one.
	for _, s := range failed {
		if w := r.takeByPrompt(s); w != nil {
			r.link(s, w)
		}
	}
	r.linkTypedSkills()
}

// linkTypedSkills ties each child without a call to the typed command during which it ran.
func (r *reader) linkTypedSkills() {
	for _, w := range r.run.Windows() {
		if !w.Kind.Delegated() || w.CallID != "" || w.Parent != "" || len(w.Requests) == 0 {
			continue
		}
		for _, command := range r.commands {
			if command.start <= w.Requests[0].Time && w.Requests[len(w.Requests)-1].Time <= command.end {
				r.run.Alias(command.name, w)
			}
		}
	}
}

// takeByPrompt returns the first unlinked child that was given a spawn's prompt, or nil.
func (r *reader) takeByPrompt(s *spawn) *build.Window {
	for len(r.byPrompt[s.promptHash]) > 0 {
		children := r.byPrompt[s.promptHash]
		r.byPrompt[s.promptHash] = children[1:]
		if children[0].CallID == "" {
			return children[0]
		}
	}
	return nil
}

// childrenWithoutIDs returns the children of a spawn that no id has linked. If
// the logs have none, it makes a Missing window to stand for the child.
func (r *reader) childrenWithoutIDs(s *spawn) []*build.Window {
	if s.isWorkflow && s.workflowRun == "" {
		for _, run := range slices.Sorted(maps.Keys(r.byWorkflow)) {
			if children := r.byWorkflow[run]; children[0].CallID == "" {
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
	w := r.run.Window(cmp.Or(s.agentID, s.workflowRun, s.callID, "unnamed"), transcript.Subagent)
	if len(w.Requests) == 0 {
		w.Coverage = transcript.Missing
	}
	return []*build.Window{w}
}

// link makes w a child of a spawn, and fills the gaps in the child's own log with
// what its parent was told.
func (r *reader) link(s *spawn, w *build.Window) {
	if !w.Kind.Delegated() {
		return
	}
	w.CallID = cmp.Or(w.CallID, s.callID)
	if w.Role == "" || w.Role == s.name { // older versions give a teammate's name as its type
		w.Role = s.role
	}
	w.Assigned(s.prompt, s.at)
	resumed := len(w.Requests) > 0 && w.Requests[len(w.Requests)-1].Time > s.endedAt
	if !resumed {
		w.Ending = cmp.Or(w.Ending, s.ending)
	}
	w.Parent = cmp.Or(w.Parent, s.window.ID)
	for _, name := range []string{s.callID, s.name, s.taskID, s.agentID} {
		r.run.Alias(name, w)
	}
	if s.window.Inherited(s.request) {
		for i := range w.Requests {
			w.Inherit(i)
		}
	}

	switch {
	case len(w.Requests) == 0 && s.lastUsage.Prompt() > 0:
		w.Coverage = transcript.Missing // it made a request that its file does not hold
	case stopsEarly(w, s.lastUsage):
		w.Coverage = transcript.Partial
	}
	if w.Coverage != transcript.Whole {
		w.LastPrompt = s.lastUsage.Prompt()
		if lacksOnlyAnswer(w, s) {
			w.LastUsage = s.lastUsage
		}
		for _, report := range s.reports {
			w.Report(report.Text, report.Time)
		}
	}
	repairOutput(w, s.lastUsage)
}

// lacksOnlyAnswer reports whether the logs have all of a child's calls, and so every request but the one that answered.
func lacksOnlyAnswer(w *build.Window, s *spawn) bool {
	calls := 0
	for i := range w.Requests {
		for _, item := range w.Requests[i].Reply {
			if item.Tool != "" {
				calls++
			}
		}
	}
	return calls == s.calls && stopsEarly(w, s.lastUsage)
}

// stopsEarly reports whether a child's file ends in a tool call, before the larger
// last request that its parent was told of. A file can lag behind the end of its agent.
func stopsEarly(w *build.Window, told transcript.Usage) bool {
	if len(w.Requests) == 0 {
		return false
	}
	for i := range w.Requests {
		if w.Requests[i].Prompt() >= told.Prompt() {
			return false
		}
	}
	lastReply := w.Requests[len(w.Requests)-1].Reply
	return slices.ContainsFunc(lastReply, func(item transcript.Item) bool { return item.Tool != "" })
}

// repairOutput replaces a placeholder in a child's file by the final output count
// that its parent was told. The request is found by its input counts, since it
// is not the last one if the child was resumed.
func repairOutput(w *build.Window, told transcript.Usage) {
	for i := len(w.Requests) - 1; i >= 0; i-- {
		request := &w.Requests[i]
		if request.Prompt() != told.Prompt() || request.Read != told.Read {
			continue
		}
		if request.Meter == transcript.Open && told.Output > request.Output {
			request.Output = told.Output
			request.Meter = transcript.Final
		}
		return
	}
}
