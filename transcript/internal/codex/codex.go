// Package codex reads Codex rollouts and the output of "codex exec --json",
// versions 0.66 to 0.177.3.
//
// Codex calls a conversation a thread, and its file a rollout. Each line has a
// type and a payload. Only the response items enter the window:
//
//	{"type":"session_meta","payload":{"id":"…","cwd":"…","source":"cli"}}
//	{"type":"response_item","payload":{"type":"message","role":"assistant","content":[…]}}
//	{"type":"event_msg","payload":{"type":"token_count","info":{…}}}
//
// Traps:
//   - input_tokens includes both cache classes, and output_tokens the reasoning.
//   - A request may be logged as a usage record, as a running counter, or as both,
//     and the counter is repeated, inherited and restarted.
//   - A forked child's file opens with its parent's history, sometimes with usage.
//   - Each thread has its own file, in the folder of the day on which it began.
//     Going back to an earlier prompt starts another, a page, which copies nothing.
//   - Turns that were imported from another client look real, but called no model.
//   - Events repeat the conversation, and a review's root repeats its child's events.
package codex

import (
	"cmp"
	"strconv"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// identify reports whether a record shows its file to be Codex's.
func identify(record *fastjson.Value) (build.Head, bool) {
	head := build.Head{Client: transcript.Codex}
	switch jsonl.String(record, "type") {
	case "thread.started":
		head.Headless = true
		head.Session = jsonl.String(record, "thread_id")
	case "session_meta":
		meta := record.Get("payload")
		head.Session = jsonl.String(meta, "id")
		head.Dir = jsonl.String(meta, "cwd")
		head.Start = jsonl.Time(record, "timestamp")
		head.Page = jsonl.Is(meta, head.Session, "history_base", "thread_id") ||
			jsonl.Has(meta, "history_base") && !jsonl.Has(meta, "forked_from_id")
		head.Child = jsonl.Has(meta, "source", "subagent")
		if head.Child {
			head.Parent = parentOf(meta)
			head.Root = jsonl.String(meta, "session_id")
		}
	}
	return head, head.Session != ""
}

// parentOf returns the id of a child's parent. Older versions have it only in the source.
func parentOf(meta *fastjson.Value) string {
	return cmp.Or(
		jsonl.String(meta, "parent_thread_id"),
		jsonl.String(meta, "source", "subagent", "thread_spawn", "parent_thread_id"),
	)
}

// A reader holds what the threads of one run share.
type reader struct {
	run    *build.Draft
	onDisk map[string]bool // thread ids that have a file
	// told has the last report that each thread's parent got. midTurn has, for each thread whose
	// file ends within a turn, the time at which that turn began.
	told    map[string]transcript.Report
	midTurn map[string]transcript.Time
	last    *thread         // of the file before
	inner   fastjson.Parser // for JSON within a string
}

// readRun reads a run from one copy of each rollout. session is the id of the root
// thread, whose file comes first if it still exists.
func readRun(in build.Input, session string, files []build.File) (*transcript.Run, error) {
	r := &reader{
		run:     build.New(transcript.Codex, in),
		onDisk:  map[string]bool{},
		told:    map[string]transcript.Report{},
		midTurn: map[string]transcript.Time{},
	}
	r.run.Session = session
	r.run.Main.Coverage = transcript.Missing // until its file is read
	for _, file := range files {
		r.onDisk[file.Session] = true
	}
	for _, file := range files {
		if err := r.readThread(file); err != nil {
			return nil, err
		}
	}
	for id, report := range r.told {
		if began, isOpen := r.midTurn[id]; isOpen && began < report.Time {
			r.run.Window(id, transcript.Subagent).CutShort(report.Text, report.Time)
		}
	}
	return r.run.Finish(), nil
}

// uuidTime returns the time in a version 7 UUID, or 0. Its first twelve
// hexadecimal digits are milliseconds: tttttttt-tttt-7xxx-xxxx-xxxxxxxxxxxx.
func uuidTime(id string) transcript.Time {
	if len(id) < 15 || id[14] != '7' {
		return 0
	}
	ms, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return transcript.Time(max(ms, 0))
}
