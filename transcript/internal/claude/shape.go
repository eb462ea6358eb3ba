package claude

import (
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// shapes holds the system prompts and tools that requests were sent with. A response names
// its request, and that names its shape:
//
//	{"type":"api-request-shape","shapeHash":"ab","shape":{"system":[{"text":"…"}],"tools":[{"name":"…"}]}}
//	{"type":"api-request","id":"r1","shapeHash":"ab"}
//	{"type":"assistant","requestRef":"r1"}
type shapes struct {
	byHash    map[string][]transcript.Entry
	hashOf    map[string]string // by the request's id
	lastShape []transcript.Entry
}

// addShape weighs the parts of a shape by their bytes, since it has no counts of tokens.
func (s *shapes) addShape(record *fastjson.Value) {
	entries := []transcript.Entry{{Name: transcript.SystemPrompt}, {Name: transcript.BuiltInTools}}
	for _, block := range record.GetArray("shape", "system") {
		entries[0].Weight += len(block.GetStringBytes("text"))
	}
	var definition []byte
	for _, tool := range record.GetArray("shape", "tools") {
		if tool.GetBool("defer_loading") {
			continue
		}
		owner := 1
		if server, isServers := strings.CutPrefix(build.ToolName(tool.GetStringBytes("name")), "mcp:"); isServers {
			owner = slices.IndexFunc(entries, func(e transcript.Entry) bool { return e.Kind == transcript.ServerEntry && e.Name == server })
			if owner < 0 {
				owner = len(entries)
				entries = append(entries, transcript.Entry{Kind: transcript.ServerEntry, Name: server})
			}
		}
		definition = tool.MarshalTo(definition[:0])
		entries[owner].Weight += len(definition)
	}
	s.lastShape = slices.DeleteFunc(entries, func(e transcript.Entry) bool { return e.Weight == 0 })
	s.byHash[jsonl.String(record, "shapeHash")] = s.lastShape
}

// shapeOf returns the parts of what a response's request began with, or nil.
func (s *shapes) shapeOf(response *fastjson.Value) []transcript.Entry {
	if hash, known := s.hashOf[jsonl.String(response, "requestRef")]; known {
		return s.byHash[hash]
	}
	return s.lastShape
}
