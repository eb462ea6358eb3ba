package claude

import (
	"hash/maphash"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// record reads one record of a transcript into its window.
func (r *reader) record(w *build.Window, record *fastjson.Value) {
	nearest := r.ancestor(w, record)
	var id uint64 // 0 if the record has no uuid
	if uuid := record.GetStringBytes("uuid"); len(uuid) > 0 {
		id = maphash.Bytes(r.seed, uuid)
	}
	_, repeated := r.records[id]
	if !repeated {
		r.describe(w, record)
	}
	kind := record.GetStringBytes("type")
	switch {
	case string(kind) == "assistant":
		// Even a repeated line is read, as it may have a later output count.
		if own, ok := r.assistant(w, record, nearest.request, repeated); ok {
			nearest = own
		}
	case repeated:
		// Its content has been counted.
	case string(kind) == "user":
		r.noteTypedSkill(record)
		r.user(w, record)
	case string(kind) == "attachment":
		r.attachment(w, record)
	case string(kind) == "system":
		r.system(w, record)
	case string(kind) == "progress":
		r.progress(record)
	case string(kind) == "api-request-shape":
		r.addShape(record)
	case string(kind) == "api-request":
		r.hashOf[jsonl.String(record, "id")] = jsonl.String(record, "shapeHash")
	case string(kind) == "api-request-route":
		r.route(w, record)
	case w != r.run.Main:
		// A teammate's own session has a title and a total too, which are not the run's.
	case string(kind) == "ai-title" && jsonl.Has(record, "aiTitle"):
		r.run.SetTitle(record.GetStringBytes("aiTitle"))
	case string(kind) == "cost-state":
		// The figure is cumulative, so the last one stands.
		if usd, ok := jsonl.Dollars(record, "totalCostUSD"); ok {
			r.run.ClientUSD = new(usd)
		}
	}
	if id != 0 && !repeated {
		r.records[id] = nearest
	}
}

// ancestor returns the nearest request of w above a record in its chain.
func (r *reader) ancestor(w *build.Window, record *fastjson.Value) place {
	parent := record.Get("parentUuid")
	if parent != nil && parent.Type() == fastjson.TypeNull {
		return place{window: w, request: noRequest}
	}
	nearest, ok := r.records[maphash.Bytes(r.seed, parent.GetStringBytes())]
	if ok && nearest.window == w {
		return nearest
	}
	return place{window: w, request: unknownRequest}
}

// describe takes the facts about a window that any record may carry.
func (r *reader) describe(w *build.Window, record *fastjson.Value) {
	isMain := w == r.run.Main
	w.SetDir(record.GetStringBytes("cwd"))
	version := record.GetStringBytes("version")
	if version != nil && (isMain || r.run.Version == "") {
		r.run.Version = string(version)
	}
	if branch := record.GetStringBytes("gitBranch"); isMain && r.run.IsNewBranch(branch) {
		r.run.CheckOut(branch, jsonl.Time(record, "timestamp"))
	}
	if isMain || len(w.Requests) > 0 {
		return
	}
	// The rest is taken from a child's opening records.
	if r.run.Main.Coverage == transcript.Missing && r.run.Project == "" {
		r.run.Project = build.Project(jsonl.String(record, "cwd"))
	}
	if w.Role == "" {
		w.Role = jsonl.String(record, "attributionAgent")
	}
	if name := jsonl.String(record, "agentName"); name != "" && !slices.Contains(r.byName[name], w) {
		r.byName[name] = append(r.byName[name], w)
	}
	if jsonl.Has(record, "toolLimits", "tools") {
		w.ReadOnly = !canEdit(record.GetArray("toolLimits", "tools"))
	}
}

// system reads a record that the client wrote about the conversation.
func (r *reader) system(w *build.Window, record *fastjson.Value) {
	switch jsonl.String(record, "subtype") {
	case "compact_boundary":
		r.compactions = append(r.compactions, place{window: w, request: len(w.Requests)})
		if w == r.run.Main {
			r.compactedSinceSnapshot = true
		}
		w.NextBreak = transcript.Compaction
		if jsonl.Is(record, "auto", "compactMetadata", "trigger") {
			w.CompactsAt = max(w.CompactsAt, jsonl.Count(record, "compactMetadata", "preTokens"))
		}
		// From 2.1.214 the latest messages can stay in the window, although their
		// records come before the boundary.
		if !jsonl.Has(record, "compactMetadata", "preservedMessages") {
			w.Pending = w.Pending[:0]
		}
	case "microcompact_boundary":
		w.NextBreak = transcript.Compaction
	case "local_command":
		r.localCommand(w, record, record.GetStringBytes("content"))
	case "stop_hook_summary", "turn_duration":
		w.Touch(jsonl.Time(record, "timestamp"))
	}
}
