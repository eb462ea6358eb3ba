// Package claude reads Claude Code's transcripts and headless logs, versions
// 1.0.29 to 2.1.358.
//
// A transcript has one record to a line. Those of the conversation form a chain,
// each naming the one that it follows:
//
//	{"type":"user","uuid":"a","parentUuid":null,"message":{"content":"Fix the test"}}
//	{"type":"assistant","uuid":"b","parentUuid":"a","message":{"id":"msg_1","content":[…],"usage":{…}}}
//
// The format calls a subagent's records a sidechain. This package calls the
// subagent a child of the window that started it.
//
// Traps:
//   - A response is one line per content block, each repeating its usage, and the
//     output count may be a placeholder until the last line, or for good.
//   - Resuming, forking and side questions copy earlier records, usage and all.
//   - Subagents carry their parent's session id, and have been kept in the main
//     file, beside it and below it.
//   - What a parent is told of a child's tokens describes its last request only.
//   - toolUseResult repeats each result, often at greater length, and never enters
//     the window. Nor do most record types.
//   - A gateway may leave out requestId, give every response the same id, or give a
//     response's first lines no usage, or an estimate of its own.
//   - An advisor's requests and the attempts before a fallback are listed within one response's usage.
//   - A subagent's report may be in a tool result, a task notification, TaskOutput or SubagentHandback.
//     One without a file is known only from its parent's progress records.
//   - A long tool output is saved to a file, and only its start enters the window.
//   - parentUuid forks at parallel calls, so records are read in file order.
package claude

import (
	"hash/maphash"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// identify reports whether a record shows its file to be Claude Code's.
func identify(record *fastjson.Value) (build.Head, bool) {
	head := build.Head{
		Client: transcript.ClaudeCode,
		Dir:    jsonl.String(record, "cwd"),
		Start:  jsonl.Time(record, "timestamp"),
	}
	// Transcripts spell their fields in camel case, and headless logs in snake case.
	if jsonl.Has(record, "sessionId") || record.Exists("parentUuid") {
		head.Session = jsonl.String(record, "sessionId")
		head.Child = record.GetBool("isSidechain")
		if head.Child {
			head.Agent = jsonl.String(record, "agentId")
		} else if name := jsonl.String(record, "agentName"); name != "" && name != leadName {
			head.Team = jsonl.String(record, "teamName")
		}
		return head, isConversation(record)
	}
	head.Headless = true
	head.Session = jsonl.String(record, "session_id")
	return head, isHeadlessEvent(record, head.Session)
}

// isConversation tells a transcript's messages from its bookkeeping.
func isConversation(record *fastjson.Value) bool {
	switch string(record.GetStringBytes("type")) {
	case "user", "assistant":
		return jsonl.Has(record, "message", "content")
	case "attachment":
		return true
	case "system":
		return jsonl.Has(record, "content")
	}
	return false
}

// isHeadlessEvent asks for more than a type, since other programs use the same ones.
func isHeadlessEvent(event *fastjson.Value, session string) bool {
	switch string(event.GetStringBytes("type")) {
	case "system":
		return jsonl.Has(event, "tools")
	case "assistant":
		return session != "" && jsonl.Has(event, "message", "usage")
	case "result":
		return jsonl.Has(event, "total_cost_usd") || jsonl.Has(event, "num_turns")
	}
	return false
}

// A reader builds one run from all of its files.
type reader struct {
	run  *build.Draft
	seed maphash.Seed // for the hashes of uuids and prompts, which are never stored
	agents
	shapes

	// requests finds a request by its key, in any window.
	requests map[uint64]place
	// records holds, for the hash of each uuid, the nearest request at or above
	// that record in its chain.
	records map[uint64]place
	// advised holds, for each advisor's request or declined attempt, the response that it led to.
	advised map[place]place
	// compactions holds, for each compaction, the request that follows it.
	compactions []place

	// origins has an element for each request of the main window.
	origins []origin
	// userSession is the session that the latest user record named.
	userSession string

	// renderedVersion is a client version that is known to log the text of its attachments.
	renderedVersion string

	// foldersRead has the folders in which each window has read a file.
	foldersRead map[windowFolder]bool

	lastSnapshotWasGrid    bool // if so, the same snapshot may follow as Markdown
	compactedSinceSnapshot bool
}

// An origin is the evidence of which session made a request. Either field may be empty.
type origin struct {
	// stated is the response's requestSessionId, which a fork adds to its copies.
	stated string
	// prompted is the session of the user record before it. When version 1.0
	// resumes, it copies the old records and leaves this as it was.
	prompted string
}

// A place is a request in a window.
type place struct {
	window  *build.Window
	request int // an index in window.Requests, or one of the constants below
}

// The ways in which a chain of records can lead to no request.
const (
	noRequest      = -1 // it reaches its root without one
	unknownRequest = -2 // it leaves the file
)

func newReader(in build.Input) *reader {
	return &reader{
		run:      build.New(transcript.ClaudeCode, in),
		seed:     maphash.MakeSeed(),
		agents:   newAgents(),
		shapes:   shapes{byHash: map[string][]transcript.Entry{}, hashOf: map[string]string{}},
		requests: map[uint64]place{},
		records:  map[uint64]place{},
		advised:  map[place]place{},

		foldersRead: map[windowFolder]bool{},
	}
}

// readRun reads a run from its main transcript, if that still exists, and the
// files of its subagents. session is its id as far as the files' names tell.
func readRun(in build.Input, session string, files []build.File) (*transcript.Run, error) {
	r := newReader(in)
	r.run.Session = session
	r.run.Main.Coverage = transcript.Missing // until its file is read

	// Side windows come last: they replay other windows, and a request belongs to
	// the first that holds it.
	var conversations, sides []build.File
	for _, file := range files {
		if file.Child {
			r.onDisk[agentID(file)] = true
		}
		if file.Child && sideRole(agentID(file)) != "" {
			sides = append(sides, file)
		} else {
			conversations = append(conversations, file)
		}
	}
	for _, file := range slices.Concat(conversations, sides) {
		read := r.readMain
		if file.Child {
			read = r.readChild
		}
		if err := read(file); err != nil {
			return nil, err
		}
	}
	r.linkAgents()
	r.noteUnloggedCompactions()
	return r.run.Finish(), nil
}

// readMain reads the main transcript, and any sidechains that it holds.
func (r *reader) readMain(file build.File) error {
	r.run.Main.Coverage = transcript.Whole
	// A file can be renamed. If no message bears out the session that its name
	// gave, the run is that of the last message.
	confirmed := false
	lastSession := r.run.Session
	err := r.run.Scan(file.Path, func(record *fastjson.Value) {
		if id := record.GetStringBytes("sessionId"); id != nil && jsonl.Has(record, "message") {
			lastSession = string(id)
			if lastSession == r.run.Session {
				confirmed = true
			}
			if jsonl.Is(record, "user", "type") {
				r.userSession = lastSession
			}
		}
		w := r.run.Main
		if record.GetBool("isSidechain") {
			w = r.sidechainWindow(record)
		}
		if w != nil {
			r.record(w, record)
		}
	})
	if !confirmed {
		r.run.Session = lastSession
	}
	r.markCopies()
	return err
}

// markCopies marks the requests that another session made. A response that says
// so is inherited. A prompt that says so only makes its responses suspect.
func (r *reader) markCopies() {
	main := r.run.Main
	for i, origin := range r.origins {
		if origin.stated != "" && origin.stated != r.run.Session {
			main.Inherit(i)
		}
		main.Requests[i].Copied = origin.prompted != "" && origin.prompted != r.run.Session
	}
	// An advisor's request goes with the response that consulted it.
	for advice, response := range r.advised {
		if response.window.Inherited(response.request) {
			advice.window.Inherit(advice.request)
		}
		advice.window.Requests[advice.request].Copied = response.window.Requests[response.request].Copied
	}
}
