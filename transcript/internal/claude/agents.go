package claude

import (
	"bytes"
	"cmp"
	"errors"
	"hash/maphash"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// agents is what is known so far of a run's subagents and the calls that started them.
type agents struct {
	spawns    map[string]*spawn // by call id
	launched  map[string]*spawn // by agent id
	order     []*spawn
	onDisk    map[string]bool            // agent ids that have a file
	byPrompt  map[uint64][]*build.Window // children by the hash of their first prompt
	workflows map[string][]*build.Window // children by the id of their workflow run
	inline    *build.Window              // the latest sidechain in the main file
}

func newAgents() agents {
	return agents{
		spawns: map[string]*spawn{}, launched: map[string]*spawn{}, onDisk: map[string]bool{},
		byPrompt: map[uint64][]*build.Window{}, workflows: map[string][]*build.Window{},
	}
}

// A spawn is a call that asked for a subagent or a workflow.
type spawn struct {
	place
	call, role, name string
	prompt           uint64
	workflow, failed bool
	// What the call's result said:
	agent, run, task string
	last             transcript.Usage    // of the child's last request
	reports          []transcript.Report // kept only if the child has no file
}

func (r *reader) addSpawn(w *build.Window, request int, call build.Call, input *fastjson.Value) {
	s := &spawn{
		place: place{w, request}, call: call.ID, workflow: call.Tool == "Workflow",
		role: cmp.Or(jsonl.String(input, "subagent_type"), "general-purpose"), name: jsonl.String(input, "name"),
		prompt: r.promptHash(input.GetStringBytes("prompt")), agent: jsonl.String(input, "resume"),
	}
	if s.workflow {
		s.role = "workflow-subagent"
	}
	r.spawns[call.ID], r.order = s, append(r.order, s)
}

func (r *reader) promptHash(text []byte) uint64 { return maphash.Bytes(r.seed, bytes.TrimSpace(text)) }

var agentIDLine = regexp.MustCompile(`(?m)^ *agentId: ([\w-]+)`)

func (r *reader) endSpawn(s *spawn, details *fastjson.Value, result build.Result) {
	s.agent = cmp.Or(jsonl.String(details, "agentId"), s.agent)
	if s.agent == "" {
		if all := agentIDLine.FindAllSubmatch(result.Text, -1); all != nil {
			s.agent = string(all[len(all)-1][1])
		}
	}
	if s.agent != "" {
		r.launched[s.agent] = s
	}
	s.run, s.task, s.last = jsonl.String(details, "runId"), jsonl.String(details, "taskId"), readUsage(details.Get("usage"))
	// A child that was interrupted had started.
	s.failed = result.Outcome != transcript.Done && s.agent == "" && !bytes.HasPrefix(result.Text, []byte("[Request interrupted"))
	if result.Outcome == transcript.Done && !r.onDisk[s.agent] && !s.workflow && !jsonl.Is(details, "async_launched", "status") {
		report, _ := jsonl.Content(details.Get("content"))
		if report == nil {
			report = result.Text
		}
		s.reports = append(s.reports, transcript.Report{Text: string(report), Time: result.Time})
	}
}

// notePrompt remembers a child's first prompt, which may be its only link to its call.
func (r *reader) notePrompt(w *build.Window, text []byte) {
	switch {
	case len(w.Requests) > 0:
	case w == r.run.Main:
		if name := jsonl.Between(text, "command-name"); r.run.Title == "" {
			r.run.SetTitle(name)
		}
	case string(text) == "Warmup":
		w.Kind, w.Role = transcript.Side, "warm-up"
	default:
		hash := r.promptHash(text)
		r.byPrompt[hash] = append(r.byPrompt[hash], w)
	}
}

// inlineWindow returns the window of a sidechain record in the main file, or
// nil if it only repeats a child's own file, or is part of no conversation.
func (r *reader) inlineWindow(record *fastjson.Value) *build.Window {
	parent := record.GetStringBytes("parentUuid")
	if id := jsonl.String(record, "agentId"); r.onDisk[id] {
		return nil
	} else if id != "" {
		return r.agentWindow(id)
	}
	if at, ok := r.records[maphash.Bytes(r.seed, parent)]; ok && at.window != r.run.Main {
		return at.window
	}
	if !jsonl.Has(record, "message") {
		return nil
	}
	if parent == nil || r.inline == nil || jsonl.Is(record, "user", "type") && record.GetStringBytes("message", "content") != nil {
		r.inline = r.run.Window("inline-"+jsonl.String(record, "uuid"), transcript.Subagent)
	}
	return r.inline
}

// progress reads the echo of a child's records, if the child has no file.
func (r *reader) progress(record *fastjson.Value) {
	call := jsonl.String(record, "parentToolUseID")
	id := cmp.Or(jsonl.String(record, "data", "agentId"), call)
	if !jsonl.Is(record, "agent_progress", "data", "type") || r.onDisk[id] || id == "" || !jsonl.Has(record, "data", "message") {
		return
	}
	w := r.run.Window(id, transcript.Subagent)
	w.Coverage, w.CallID = transcript.Partial, cmp.Or(w.CallID, call)
	w.SetDir(record.GetStringBytes("cwd"))
	r.record(w, record.Get("data", "message"))
}

// sideRole returns what the client started an agent for, or "" if it is a delegation.
func sideRole(id string) string {
	switch {
	case strings.HasPrefix(id, "acompact"):
		return compactionRole
	case strings.HasPrefix(id, "aaside_question"):
		return "side question"
	case strings.HasPrefix(id, "aprompt_suggestion"):
		return "prompt suggestion"
	}
	return ""
}

func (r *reader) agentWindow(id string) *build.Window {
	role := sideRole(id)
	switch role {
	case "":
		return r.run.Window(id, transcript.Subagent)
	case compactionRole:
		return r.run.SideWindow(role)
	}
	w := r.run.Window(id, transcript.Side)
	w.Role = role
	return w
}

func (r *reader) readChild(file build.File) error {
	path := file.Path
	if strings.HasSuffix(path, ".record") {
		return r.readModelCalls(path)
	}
	w := r.agentWindow(agentID(file))
	if w.ID == compactionRole {
		w.NextBreak = transcript.Rewind
	}
	if w.Kind != transcript.Side {
		r.readMeta(w, strings.TrimSuffix(path, ".jsonl")+".meta.json")
	}
	if folder := filepath.Dir(path); filepath.Base(filepath.Dir(folder)) == "workflows" {
		r.workflows[filepath.Base(folder)] = append(r.workflows[filepath.Base(folder)], w)
	}
	copies := false // a fork opens with a copy of its parent's response
	return r.run.Scan(path, func(record *fastjson.Value) {
		if jsonl.Is(record, "fork-context-ref", "type") {
			w.Inherits, copies = true, true
			if w.Kind == transcript.Subagent {
				w.Kind = transcript.Fork
			}
		} else if copies = copies && !jsonl.Is(record, "user", "type"); !copies {
			r.record(w, record)
		}
	})
}

// readMeta reads a child's role and links. The run can be measured without them.
func (r *reader) readMeta(w *build.Window, path string) {
	err := r.run.Scan(path, func(meta *fastjson.Value) {
		w.Role, w.CallID, w.Parent = jsonl.String(meta, "agentType"), jsonl.String(meta, "toolUseId"), jsonl.String(meta, "parentAgentId")
		if meta.GetBool("isFork") {
			w.Kind, w.Inherits = transcript.Fork, true
		}
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.run.Warn("unreadable", "%s cannot be read, so its subagent's role may be unknown.", filepath.Base(path))
	}
}

// readModelCalls reads the requests that the client makes on its own behalf.
func (r *reader) readModelCalls(path string) error {
	var model string
	return r.run.Scan(path, func(record *fastjson.Value) {
		v := record.Get("attachment")
		model = cmp.Or(jsonl.String(v, "sent", "model"), model)
		if !jsonl.Has(v, "came", "usage") {
			return
		}
		request := readRequest(cmp.Or(jsonl.String(v, "came", "requestId"), jsonl.String(record, "uuid")), v.Get("came", "usage"))
		request.Time, request.Model = jsonl.Time(record, "timestamp"), model
		if request.Meter == transcript.Final && v.GetBool("came", "isAborted") {
			request.Meter = transcript.Open
		}
		role := cmp.Or(jsonl.String(v, "source"), "compact")
		if role == "compact" {
			role = compactionRole
		}
		r.sideRequest(role, request)
	})
}
