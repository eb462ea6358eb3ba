// Package fake writes constructed Claude Code transcripts in the real on-disk
// format, for the samples and the benchmark. Usage follows from the text, as it
// would for a current model with a warm cache.
package fake

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/ctxstat/ctxstat/measure/token"
	"github.com/ctxstat/ctxstat/transcript"
)

// An Object is a JSON object.
type Object = map[string]any

// A Session is one run being written.
type Session struct {
	ID, Dir string
	Main    *Window
	Now     time.Time
	// SignatureBytes pads each block of thinking, as its real signature does.
	SignatureBytes int

	files map[string]*strings.Builder // by path below the project's folder
	ids   int
}

// A Window is one agent's conversation.
type Window struct {
	Model string
	// Pace is how long a response takes.
	Pace time.Duration

	session       *Session
	file, agent   string
	extra         Object // on every record
	parent        any    // the last record's uuid
	cached, fresh int64  // of the next prompt
	answer        string
}

// The sizes of the system prompt and tools.
const (
	mainSystem  = 14_000
	childSystem = 3_600
)

// New starts a session in a folder. name makes its ids unique.
func New(name, dir, model string, start time.Time) *Session {
	s := &Session{ID: uuid(name), Dir: dir, Now: start, files: map[string]*strings.Builder{}}
	s.Main = &Window{Model: model, Pace: 3 * time.Second, session: s, file: s.ID + ".jsonl", fresh: mainSystem}
	return s
}

func uuid(name string) string {
	h := transcript.Digest(name) + transcript.Digest(name, "more")
	return fmt.Sprintf("%s-%s-4%s-8%s-%s", h[:8], h[8:12], h[13:16], h[17:20], h[20:])
}

func (s *Session) next() string {
	s.ids++
	return fmt.Sprint(s.ID, s.ids)
}

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)

// Write writes the session below a "projects" folder, and returns its main transcript's path.
func (s *Session) Write(projects string) (string, error) {
	folder := filepath.Join(projects, notAlphanumeric.ReplaceAllString(s.Dir, "-"))
	for name, content := range s.files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(content.String()), 0o600); err != nil {
			return "", err
		}
	}
	return filepath.Join(folder, s.Main.file), nil
}

func (s *Session) append(file string, record Object) {
	if s.files[file] == nil {
		s.files[file] = new(strings.Builder)
	}
	encoder := json.NewEncoder(s.files[file])
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		panic(err) // only plain data is written
	}
}

// Record appends a record with the fields that all have.
func (w *Window) Record(kind string, fields Object) {
	s := w.session
	record := Object{
		"type": kind, "uuid": uuid(s.next()), "parentUuid": w.parent, "isSidechain": w.agent != "", "sessionId": s.ID, "cwd": s.Dir,
		"version": "2.1.358", "gitBranch": "main", "timestamp": s.Now.UTC().Format("2006-01-02T15:04:05.000Z"),
	}
	maps.Copy(record, w.extra)
	maps.Copy(record, fields)
	w.parent = record["uuid"]
	s.append(w.file, record)
}

var counter = struct {
	sync.Mutex
	*token.Counter
}{}

func (w *Window) size(text string) int64 {
	counter.Lock()
	defer counter.Unlock()
	if counter.Counter == nil {
		counter.Counter = token.NewCounter()
	}
	return token.ScaleFor(w.Model).Estimate(counter.Count([]byte(text)), false)
}

// Size returns the tokens that are in the window.
func (w *Window) Size() int64 { return w.cached + w.fresh }

// Prompt adds a message from the person or the parent.
func (w *Window) Prompt(text string) {
	w.fresh += w.size(text)
	w.Record("user", Object{"message": Object{"role": "user", "content": text}})
}

// A Call is a tool call with its result.
type Call struct {
	Tool   string
	Input  Object
	Result string
	// Details is what the client logs of the result for itself.
	Details Object

	role *Role
	work func(*Window)
}

// Read is a Read of a whole file.
func Read(path, content string) Call {
	var numbered strings.Builder
	for i, line := range strings.Split(content, "\n") {
		fmt.Fprintf(&numbered, "\n%d\t%s", i+1, line)
	}
	return Call{Tool: "Read", Input: Object{"file_path": path}, Result: numbered.String()[1:]}
}

// Bash is a shell command that succeeds.
func Bash(command, output string) Call {
	return Call{Tool: "Bash", Input: Object{"command": command}, Result: output}
}

// Edit is an edit that succeeds.
func Edit(path, from, to string) Call {
	return Call{Tool: "Edit", Input: Object{"file_path": path, "old_string": from, "new_string": to}, Result: "Updated " + path}
}

// A Role is a kind of subagent. An empty Model is the parent's.
type Role struct {
	Name, Model string
	Tools       []string
	// Instructions is the size of its own prompt and of the tools that it loads.
	Instructions int64
}

// Spawn is a foreground subagent, which work conducts. Its last reply is its report.
func Spawn(role Role, prompt string, work func(*Window)) Call {
	return Call{Tool: "Agent", Input: Object{"subagent_type": role.Name, "description": role.Name, "prompt": prompt}, role: &role, work: work}
}

// Reply adds one response, with thinking of some size that is not logged, and
// the results of its calls.
func (w *Window) Reply(thinking int64, text string, calls ...Call) {
	s := w.session
	var blocks []Object
	output, stop := thinking, "end_turn"
	if thinking > 0 {
		blocks = append(blocks, Object{"type": "thinking", "thinking": "", "signature": "constructed" + strings.Repeat("A", w.session.SignatureBytes)})
	}
	if w.answer = text; text != "" {
		blocks, output = append(blocks, Object{"type": "text", "text": text}), output+w.size(text)
	}
	ids := make([]string, len(calls))
	for i, call := range calls {
		ids[i], stop = "toolu_"+transcript.Digest(s.next()), "tool_use"
		input, _ := json.Marshal(call.Input)
		blocks, output = append(blocks, Object{"type": "tool_use", "id": ids[i], "name": call.Tool, "input": call.Input}), output+w.size(string(input))
	}
	const uncached = 3
	lifetime := map[bool]string{true: "ephemeral_1h_input_tokens", false: "ephemeral_5m_input_tokens"}[w.agent == ""]
	usage := Object{
		"input_tokens": uncached, "cache_creation_input_tokens": w.fresh - uncached, "cache_read_input_tokens": w.cached,
		"output_tokens": output, "cache_creation": Object{lifetime: w.fresh - uncached},
		"server_tool_use": Object{"web_search_requests": 0}, "service_tier": "standard", "speed": "standard",
	}
	id := transcript.Digest(s.next())
	s.Now = s.Now.Add(w.Pace + time.Duration(output)*12*time.Millisecond)
	for _, block := range blocks {
		w.Record("assistant", Object{"requestId": "req_" + id, "message": Object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": w.Model, "content": []Object{block},
			"stop_reason": stop, "stop_sequence": nil, "usage": usage,
		}})
	}
	w.cached, w.fresh = w.Size()-uncached, output+uncached
	for i, call := range calls {
		w.result(ids[i], call)
	}
}

func (w *Window) result(id string, call Call) {
	s, fields := w.session, Object{}
	if s.Now = s.Now.Add(200 * time.Millisecond); call.role != nil {
		child := w.spawn(id, call)
		call.Result, call.Details = child.answer+"\nagentId: "+child.agent, Object{"status": "completed", "agentId": child.agent}
	}
	w.fresh += w.size(call.Result)
	block := Object{"type": "tool_result", "tool_use_id": id, "content": call.Result}
	if call.Details != nil {
		fields["toolUseResult"] = call.Details
	}
	fields["message"] = Object{"role": "user", "content": []Object{block}}
	w.Record("user", fields)
}

func (w *Window) spawn(id string, call Call) *Window {
	s := w.session
	child := &Window{Model: w.Model, Pace: w.Pace, session: s, agent: "a" + transcript.Digest(s.next()), fresh: childSystem + call.role.Instructions}
	if call.role.Model != "" {
		child.Model = call.role.Model
	}
	base := s.ID + "/subagents/agent-" + child.agent
	if child.file, child.extra = base+".jsonl", (Object{"agentId": child.agent}); call.role.Tools != nil {
		child.extra["toolLimits"] = Object{"tools": call.role.Tools}
	}
	s.append(base+".meta.json", Object{"agentType": call.role.Name, "toolUseId": id})
	child.Prompt(fmt.Sprint(call.Input["prompt"]))
	call.work(child)
	return child
}

// Compact replaces the conversation by a summary, and logs the request that wrote it.
func (w *Window) Compact(summary string) {
	s, size := w.session, w.size(summary)
	for _, call := range []Object{{"sent": Object{"model": w.Model}}, {"came": Object{"requestId": "req_" + transcript.Digest(s.next()), "usage": Object{
		"input_tokens": w.fresh, "cache_read_input_tokens": w.cached, "output_tokens": size,
	}}}} {
		call["type"], call["source"] = "model_call", "compact"
		side := Window{session: s, file: s.ID + "/subagents/model-calls/calls.jsonl.record", agent: "model-calls", extra: Object{"agentId": "model-calls"}}
		side.Record("attachment", Object{"attachment": call})
	}
	w.parent = nil
	w.Record("system", Object{"subtype": "compact_boundary", "content": "Conversation compacted"})
	w.Record("user", Object{"isCompactSummary": true, "message": Object{"role": "user", "content": summary}})
	w.cached, w.fresh = min(w.cached, mainSystem), size
}
