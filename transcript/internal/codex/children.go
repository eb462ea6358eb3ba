package codex

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// children is what a thread knows of the threads that it started.
type children struct {
	askedRoles map[string]string // by the id of each call of spawn_agent
	running    map[string]bool   // ids of the children that have not reported
	reviewer   string            // the child that this turn's review ran in, if any
}

// agentCall fills in a call if its tool starts a child, writes to one or asks after one.
func (t *thread) agentCall(call *build.Call, args *fastjson.Value) {
	switch call.Tool {
	case "spawn_agent":
		call.Kind = transcript.Assignment
		call.Agents = []string{call.ID}
		if t.askedRoles == nil {
			t.askedRoles = map[string]string{}
			t.running = map[string]bool{}
		}
		t.askedRoles[call.ID] = jsonl.String(args, "agent_type")
	case "send_input", "send_message", "followup_task", "resume_agent":
		call.Kind = transcript.Assignment
		call.Agents = t.targets(args)
	case "wait_agent", "wait", "close_agent", "interrupt_agent", "list_agents":
		call.Kind = transcript.Poll
		call.Agents = t.targets(args)
		// A call that names no child concerns all of them, except that a plain
		// wait may be for something else.
		if call.Agents == nil && call.Tool != "wait" {
			call.Agents = slices.Sorted(maps.Keys(t.running))
		}
	}
}

// targets returns the names of the agents that a call is addressed to. A name may
// be an id or a path below the thread's own, so each is returned in both forms.
func (t *thread) targets(args *fastjson.Value) []string {
	single := []*fastjson.Value{args.Get("target"), args.Get("id")}
	var names []string
	for _, target := range slices.Concat(args.GetArray("targets"), args.GetArray("ids"), single) {
		if name := jsonl.String(target); name != "" {
			names = append(names, name, path.Join(cmp.Or(t.agentPath, "/root"), name))
		}
	}
	return names
}

// spawned ties a call to the thread that it started. childID is empty if the call failed.
func (t *thread) spawned(callID, childID, agentPath string) {
	role, ours := t.askedRoles[callID]
	if !ours || childID == "" {
		return
	}
	w := t.childWindow(childID, cmp.Or(role, defaultRole))
	w.CallID = callID
	t.running[childID] = true
	t.run.Alias(callID, w)
	t.run.Alias(agentPath, w)
}

// childWindow returns the window of a child, which is Missing if it has no file.
func (t *thread) childWindow(id, role string) *build.Window {
	w := t.run.Window(id, transcript.Subagent)
	w.Role = cmp.Or(w.Role, role)
	if !t.onDisk[id] {
		w.Coverage = transcript.Missing
		w.Parent = t.w.ID
	}
	return w
}

// notification reads a child's report in multi-agent version 1, which is a user message:
//
//	<subagent_notification>{"agent_id":"…","status":{"completed":"<report>"}}</subagent_notification>
func (t *thread) notification(text []byte, at transcript.Time) {
	body, _ := t.inner.ParseBytes(jsonl.Between(text, "subagent_notification"))
	names := []string{jsonl.String(body, "agent_path"), jsonl.String(body, "agent_id")}
	t.w.Arrive(transcript.Item{Kind: transcript.Notice, Agents: names}, text)
	t.reported(names, jsonl.String(body, "status", "completed"), at)
}

// agentMessage reads a message between agents in multi-agent version 2:
//
//	{"type":"agent_message","author":"/root/tests","recipient":"/root","content":[…]}
func (t *thread) agentMessage(item *fastjson.Value, at transcript.Time) {
	author := jsonl.String(item, "author")
	text, encrypted := jsonl.Content(item.Get("content"))
	fromAbove := strings.HasPrefix(jsonl.String(item, "recipient"), author+"/")
	if fromAbove {
		t.w.Prompt(text, encrypted, at)
		return
	}
	t.w.Arrive(transcript.Item{Kind: transcript.Notice, Opaque: encrypted, Agents: []string{author}}, text)
	if jsonl.HasPrefix(text, "Message Type: FINAL_ANSWER") {
		_, report, _ := bytes.Cut(text, []byte("Payload:\n"))
		t.reported([]string{author}, string(report), at)
	}
}

// reported notes that a child has finished, and keeps its report if it has no file.
func (t *thread) reported(names []string, report string, at transcript.Time) {
	for _, name := range names {
		for _, child := range t.run.Named(name) {
			delete(t.running, child.ID)
			if !t.onDisk[child.ID] {
				child.Report(report, at)
			} else if report != "" {
				t.told[child.ID] = transcript.Report{Text: report, Time: at}
			}
		}
	}
}

// reviewEnded keeps the findings of a review whose child has no file.
func (t *thread) reviewEnded(event *fastjson.Value, at transcript.Time) {
	if t.reviewer == "" {
		// Nothing has named the child, so its role stands in for its id.
		t.reviewer = reviewRole
		if len(t.onDisk) > 1 {
			return // the run's other file is taken to be the child's
		}
	}
	if !t.onDisk[t.reviewer] && jsonl.Has(event, "review_output") {
		findings := string(event.Get("review_output").MarshalTo(nil))
		t.childWindow(t.reviewer, reviewRole).Report(findings, at)
	}
}
