package fake

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/ctxstat/ctxstat/measure/token"
)

// Sizes in tokens.
const (
	mainSystem  = 14_000 // the system prompt and tools of a main window
	childSystem = 3_600  // those of a subagent
	uncached    = 3      // the end of each prompt, which is billed as plain input
)

// How long things take.
const (
	responseTime = 3 * time.Second // before the first token
	tokenTime    = 12 * time.Millisecond
	toolTime     = 200 * time.Millisecond
)

// A Window is one agent's conversation.
type Window struct {
	session *Session
	model   string
	file    string
	agent   string      // its id, or "" for the main window
	limits  *toolLimits // nil if it may use every tool

	lastUUID      *string // of the last record, or nil at the start of a chain
	lastText      string  // of the last reply
	cached, fresh int64   // tokens of the next prompt that are in the cache, and that are not
}

// Size returns the tokens that are in the window.
func (w *Window) Size() int64 { return w.cached + w.fresh }

// All sessions share one Counter.
var (
	counterMu sync.Mutex
	counter   token.Counter
)

// tokens returns the size of a text for the window's model.
func (w *Window) tokens(text string) int64 {
	counterMu.Lock()
	defer counterMu.Unlock()
	return token.ScaleFor(w.model).Estimate(counter.Count([]byte(text)), false)
}

// log fills in the fields that all records have, and appends r to the window's file.
func (w *Window) log(r record) {
	s := w.session
	id := uuid(s.newSeed())
	r.UUID = id
	r.ParentUUID = w.lastUUID
	r.SessionID = s.id
	r.AgentID = w.agent
	r.IsSidechain = w.agent != ""
	r.ToolLimits = w.limits
	r.Cwd = s.Dir
	r.GitBranch = cmp.Or(s.Branch, "main")
	r.Version = "2.1.358"
	r.Timestamp = s.now.UTC().Format("2006-01-02T15:04:05.000Z")
	appendJSON(s, w.file, r)
	w.lastUUID = &id
}

// Prompt adds a message from the person or the parent.
func (w *Window) Prompt(text string) {
	w.fresh += w.tokens(text)
	w.log(record{Type: "user", Message: promptMessage{Role: "user", Content: text}})
}

// Pause lets time pass. After an hour, the main window's cache has expired.
func (w *Window) Pause(d time.Duration) {
	w.session.now = w.session.now.Add(d)
	if d > time.Hour {
		w.fresh += w.cached
		w.cached = 0
	}
}

// Reply adds one response, and the results of its calls. thinking is the size
// in tokens of its thinking, whose text is not logged.
func (w *Window) Reply(thinking int64, text string, calls ...Call) {
	s := w.session
	var blocks []replyBlock
	output := thinking
	if thinking > 0 {
		signature := "constructed" + strings.Repeat("A", s.SignatureBytes)
		blocks = append(blocks, replyBlock{Type: "thinking", Thinking: new(""), Signature: signature})
	}
	if text != "" {
		blocks = append(blocks, replyBlock{Type: "text", Text: text})
		output += w.tokens(text)
	}
	callIDs := make([]string, len(calls))
	for i, call := range calls {
		callIDs[i] = "toolu_" + s.newID()
		blocks = append(blocks, replyBlock{Type: "tool_use", ID: callIDs[i], Name: call.tool, Input: call.input})
		arguments, _ := json.Marshal(call.input) // strings cannot fail
		output += w.tokens(string(arguments))
	}

	id := s.newID()
	reply := replyMessage{
		ID:         "msg_" + id,
		Type:       "message",
		Role:       "assistant",
		Model:      w.model,
		StopReason: "end_turn",
		Usage:      w.usage(output),
	}
	if len(calls) > 0 {
		reply.StopReason = "tool_use"
	}
	s.now = s.now.Add(responseTime + time.Duration(output)*tokenTime)
	// Claude Code logs each block as a record of its own, and repeats the usage on all.
	for _, block := range blocks {
		reply.Content = []replyBlock{block}
		w.log(record{Type: "assistant", RequestID: "req_" + id, Message: reply})
	}

	// The prompt is now cached, and the reply is a part of the next one.
	w.cached = w.Size() - uncached
	w.fresh = uncached + output
	w.lastText = text
	for i, call := range calls {
		w.addResult(callIDs[i], call)
	}
}

// usage returns the usage of a request that sends the window as it is now.
func (w *Window) usage(output int64) usage {
	write := w.fresh - uncached
	u := usage{
		Input:       uncached,
		Write:       write,
		Read:        w.cached,
		Output:      output,
		ServiceTier: "standard",
		Speed:       "standard",
	}
	if w.agent == "" {
		u.WriteByLifetime.Hour = &write
	} else {
		u.WriteByLifetime.FiveMinutes = &write
	}
	return u
}

func (w *Window) addResult(callID string, call Call) {
	w.session.now = w.session.now.Add(toolTime)
	if call.role != nil {
		child := w.runSubagent(callID, call)
		call.result = child.lastText + "\nagentId: " + child.agent
		call.Details = &Details{Status: "completed", AgentID: child.agent}
	}
	w.fresh += w.tokens(call.result)
	block := resultBlock{Type: "tool_result", ToolUseID: callID, Content: call.result}
	w.log(record{
		Type:          "user",
		Message:       resultMessage{Role: "user", Content: []resultBlock{block}},
		ToolUseResult: call.Details,
	})
}

// runSubagent writes the whole conversation of the subagent that a call starts.
func (w *Window) runSubagent(callID string, call Call) *Window {
	s := w.session
	agent := "a" + s.newID()
	base := s.id + "/subagents/agent-" + agent
	child := &Window{
		session: s,
		model:   cmp.Or(call.role.Model, w.model),
		file:    base + ".jsonl",
		agent:   agent,
		fresh:   childSystem + call.role.Instructions,
	}
	if call.role.Tools != nil {
		child.limits = &toolLimits{Tools: call.role.Tools}
	}
	appendJSON(s, base+".meta.json", agentMeta{AgentType: call.role.Name, ToolUseID: callID})
	child.Prompt(call.input.Prompt)
	call.work(child)
	return child
}

// Compact replaces the conversation by a summary, and logs the request that wrote it.
func (w *Window) Compact(summary string) {
	s := w.session
	size := w.tokens(summary)
	response := callResponse{
		RequestID: "req_" + s.newID(),
		Usage:     callUsage{Input: w.fresh, Read: w.cached, Output: size},
	}
	s.logModelCall(modelCall{Source: "compact", Sent: &callRequest{Model: w.model}})
	s.logModelCall(modelCall{Source: "compact", Came: &response})

	w.lastUUID = nil
	w.log(record{Type: "system", Subtype: "compact_boundary", Content: "Conversation compacted"})
	w.log(record{Type: "user", IsCompactSummary: true, Message: promptMessage{Role: "user", Content: summary}})
	w.cached = min(w.cached, mainSystem)
	w.fresh = size
}

// logModelCall adds to the file of the requests that the client makes for itself.
func (s *Session) logModelCall(call modelCall) {
	call.Type = "model_call"
	calls := Window{session: s, file: s.id + "/subagents/model-calls/calls.jsonl.record", agent: "model-calls"}
	calls.log(record{Type: "attachment", Attachment: &call})
}
