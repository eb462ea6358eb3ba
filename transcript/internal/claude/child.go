package claude

import (
	"cmp"
	"errors"
	"hash/maphash"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// agentID returns the id in a child's file name or, if that was changed, in its records.
func agentID(file build.File) string {
	name := descriptor.Stem(file.Path)
	if id, ok := strings.CutPrefix(name, childFilePrefix); ok {
		return id
	}
	return cmp.Or(file.Agent, name)
}

// agentWindow returns the window of the agent with an id. All compactions share one.
func (r *reader) agentWindow(id string) *build.Window {
	role := sideRole(id)
	switch role {
	case "":
		return r.run.Window(id, transcript.Subagent)
	case build.CompactionRole:
		return r.run.SideWindow(role)
	}
	w := r.run.Window(id, transcript.Side)
	w.Role = role
	return w
}

// readChild reads one of a run's files other than its main transcript.
func (r *reader) readChild(file build.File) error {
	if strings.HasSuffix(file.Path, ".record") {
		return r.readModelCalls(file.Path)
	}
	w := r.agentWindow(agentID(file))
	if w.ID == build.CompactionRole {
		w.NextBreak = transcript.Rewind // one compaction does not continue another
	}
	if w.Kind != transcript.Side {
		r.readMeta(w, strings.TrimSuffix(file.Path, ".jsonl")+".meta.json")
	}
	// Only its folder ties an agent to its workflow: workflows/<run>/agent-<id>.jsonl.
	folder := filepath.Dir(file.Path)
	if filepath.Base(filepath.Dir(folder)) == "workflows" {
		run := filepath.Base(folder)
		r.byWorkflow[run] = append(r.byWorkflow[run], w)
	}

	// A fork's file opens with a marker and a copy of the parent's response. Its
	// own records start with the next user record.
	inCopy := false
	return r.run.Scan(file.Path, func(record *fastjson.Value) {
		if jsonl.Is(record, "fork-context-ref", "type") {
			inCopy = true
			w.Inherits = true
			if w.Kind == transcript.Subagent {
				w.Kind = transcript.Fork
			}
			return
		}
		if jsonl.Is(record, "agent-setting", "type") { // in a teammate's own session
			w.Role = jsonl.String(record, "agentSetting")
		}
		if inCopy && jsonl.Is(record, "user", "type") {
			inCopy = false
		}
		if !inCopy {
			r.record(w, record)
		}
	})
}

// readMeta reads a child's role and links. The run can be measured without them.
func (r *reader) readMeta(w *build.Window, path string) {
	err := r.run.Scan(path, func(meta *fastjson.Value) {
		w.Role = cmp.Or(jsonl.String(meta, "customAgentType"), jsonl.String(meta, "agentType"))
		name := cmp.Or(jsonl.String(meta, "name"), jsonl.String(meta, "agentType"))
		r.byName[name] = append(r.byName[name], w)
		w.CallID = jsonl.String(meta, "toolUseId")
		w.Parent = jsonl.String(meta, "parentAgentId")
		if meta.GetBool("isFork") {
			w.Kind = transcript.Fork
			w.Inherits = true
		}
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.run.Warn("unreadable", "%s cannot be read, so its subagent's role may be unknown.", filepath.Base(path))
	}
}

// sidechainWindow returns the window of a sidechain record in the main file, or
// nil if it only repeats a child's own file, or is part of no conversation.
func (r *reader) sidechainWindow(record *fastjson.Value) *build.Window {
	id := jsonl.String(record, "agentId")
	if r.onDisk[id] {
		return nil
	}
	if id != "" {
		return r.agentWindow(id)
	}

	// Version 1.0 has no agent ids, so a record belongs where its parent does.
	parent := record.GetStringBytes("parentUuid")
	above, ok := r.records[maphash.Bytes(r.seed, parent)]
	if ok && above.window != r.run.Main {
		return above.window
	}
	if !jsonl.Has(record, "message") {
		return nil
	}
	// A root or a prompt begins a new child. Anything else has lost its parent
	// record, and is taken to go on with the latest child.
	isPrompt := jsonl.Is(record, "user", "type") && record.GetStringBytes("message", "content") != nil
	if parent == nil || isPrompt || r.lastUnnamed == nil {
		r.lastUnnamed = r.run.Window("inline-"+jsonl.String(record, "uuid"), transcript.Subagent)
	}
	return r.lastUnnamed
}

// progress reads a parent's copy of one of its child's records, if the child has
// no file. The copies leave out the child's final answer.
//
//	{"type":"progress","parentToolUseID":"…","data":{"type":"agent_progress","agentId":"…","message":{…}}}
func (r *reader) progress(record *fastjson.Value) {
	data := record.Get("data")
	if !jsonl.Is(data, "agent_progress", "type") || !jsonl.Has(data, "message") {
		return
	}
	callID := jsonl.String(record, "parentToolUseID")
	id := cmp.Or(jsonl.String(data, "agentId"), callID)
	if id == "" || r.onDisk[id] {
		return
	}
	w := r.run.Window(id, transcript.Subagent)
	w.Coverage = transcript.Partial
	w.CallID = cmp.Or(w.CallID, callID)
	w.SetDir(record.GetStringBytes("cwd"))
	r.record(w, data.Get("message"))
}
