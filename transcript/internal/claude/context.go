package claude

import (
	"bytes"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/internal/snapshot"
)

// addSnapshot adds the output of /context, and reports whether there was any.
// Newer versions log its exact figures. Without them, the printed text is read.
func (r *reader) addSnapshot(exact *fastjson.Value, text []byte) bool {
	var s transcript.Snapshot
	isGrid := false // as drawn in the terminal
	if jsonl.Has(exact) {
		s = exactSnapshot(exact)
	} else {
		text = bytes.TrimPrefix(text, []byte("<local-command-stdout>"))
		text = bytes.TrimSuffix(text, []byte("</local-command-stdout>"))
		s = printedSnapshot(text)
		isGrid = !jsonl.HasPrefix(text, "## ")
	}
	if s.Total == nil && s.Rows == nil {
		return false
	}
	s.Turn = len(r.run.Main.Requests) // Finish makes this a number of turns
	s.Compacted = r.compactedSinceSnapshot
	r.compactedSinceSnapshot = false

	// One snapshot can be logged twice, first as a grid. The second form replaces it.
	last := len(r.run.Snapshots) - 1
	if r.lastSnapshotWasGrid && !isGrid && r.run.Snapshots[last].Turn == s.Turn {
		s.Compacted = r.run.Snapshots[last].Compacted
		r.run.Snapshots = r.run.Snapshots[:last]
	}
	r.run.Snapshots = append(r.run.Snapshots, s)
	r.lastSnapshotWasGrid = isGrid
	return true
}

// printedSnapshot returns the last snapshot in a text, or an empty one.
func printedSnapshot(text []byte) transcript.Snapshot {
	if !bytes.Contains(text, []byte("Context Usage")) && !bytes.Contains(text, []byte("Context usage")) {
		return transcript.Snapshot{}
	}
	found := snapshot.Parse(string(text))
	if len(found) == 0 {
		return transcript.Snapshot{}
	}
	return found[len(found)-1]
}

// exactSnapshot reads the figures of /context from an object such as
//
//	{"model":"…","total_tokens":13400,"raw_max_tokens":200000,"categories":[{"name":"…","kind":"…","tokens":3100}]}
func exactSnapshot(v *fastjson.Value) transcript.Snapshot {
	s := transcript.Snapshot{Model: jsonl.String(v, "model")}
	if jsonl.Has(v, "total_tokens") {
		s.Total = &transcript.Printed{Tokens: v.GetInt64("total_tokens")}
	}
	if jsonl.Has(v, "raw_max_tokens") {
		s.Window = &transcript.Printed{Tokens: jsonl.Count(v, "raw_max_tokens")}
	}
	for _, category := range v.GetArray("categories") {
		name := jsonl.String(category, "name")
		kind := jsonl.String(category, "kind")
		s.Rows = append(s.Rows, snapshot.Row(name, kind, jsonl.Count(category, "tokens")))
	}
	return s
}
