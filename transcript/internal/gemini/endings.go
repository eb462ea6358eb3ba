package gemini

import (
	"bytes"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// endings holds what parents were told of their subagents against what the files show.
// Nothing else marks the end of a subagent's file.
type endings struct {
	told      map[*build.Window]told
	completed map[*build.Window]bool // its file has the call that hands in its report
	calls     map[string]bool        // the ids of the calls in all files
}

// told is what a finished delegation says of its subagent.
type told struct {
	report    string
	completed bool     // it handed in its report, and was not stopped by a limit or an error
	calls     []string // the ids of its latest calls
}

func toldBy(delegation *fastjson.Value, output []byte) told {
	preamble, report, _ := bytes.Cut(output, []byte("Result:\n"))
	t := told{report: string(report), completed: bytes.Contains(preamble, []byte("Termination Reason: GOAL"))}
	for _, activity := range delegation.GetArray("resultDisplay", "recentActivity") {
		if jsonl.Is(activity, "tool_call", "type") && jsonl.Is(activity, "completed", "status") {
			t.calls = append(t.calls, jsonl.String(activity, "id"))
		}
	}
	return t
}

// markCutShort marks the subagents whose files lack something that they are known to have done.
func (e *endings) markCutShort() {
	for child, t := range e.told {
		lacksCall := slices.ContainsFunc(t.calls, func(id string) bool { return !e.calls[id] })
		if !e.completed[child] && (t.completed || lacksCall) {
			child.CutShort(t.report, 0)
		}
	}
}
