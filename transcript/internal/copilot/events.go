package copilot

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// A reader reads the events of one run.
type reader struct {
	run     *build.Draft
	agents  map[string]*agent // by agentId, which is empty for the main one
	order   []*agent
	model   string // the last that was chosen
	table   usageTable
	history history
	// launches has the names of the subagents in the background, by the id of their call.
	launches map[string]string
	// assignments has the text of each task, by the id of its call.
	assignments map[string]string

	// What has happened since the last shutdown or launch.
	metered   totals // each request is under its agent, and under everyone
	unmetered []response
	lastReply transcript.Time
}

// An agent is a window, with what is needed of it while it is read.
type agent struct {
	*build.Window
	name string // its agentId
	// awaited says that the usage of the last request has come, and its message not yet.
	awaited bool
	apiCall string // of the last message
	// lacksUsage says that some of its responses are in no record, row or total.
	lacksUsage bool
}

func read(in build.Input, session string, files []build.File) (*transcript.Run, error) {
	r := reader{
		run:         build.New(id, in),
		agents:      map[string]*agent{},
		table:       readTable(files[0].Path, session),
		launches:    map[string]string{},
		assignments: map[string]string{},
		metered:     totals{},
	}
	r.run.Session = session
	r.agent("")
	if err := r.run.Scan(files[0].Path, r.event); err != nil {
		return nil, err
	}
	for _, a := range r.order {
		r.run.Alias(r.launches[a.CallID], a.Window)
	}
	r.finishUsage()
	return r.run.Finish(), nil
}

func (r *reader) agent(name string) *agent {
	if r.agents[name] == nil {
		a := &agent{Window: r.run.Main, name: name}
		if name != "" {
			a.Window = r.run.Window(name, transcript.Subagent)
			a.SetDir([]byte(r.run.Main.Dir()))
		}
		r.agents[name] = a
		r.order = append(r.order, a)
	}
	return r.agents[name]
}

// agentOf returns the agent whose event it is. Before 1.0.32 a subagent's have only the id of its call.
func (r *reader) agentOf(event *fastjson.Value) *agent {
	name := jsonl.String(event, "agentId")
	callID := jsonl.String(event, "data", "parentToolCallId")
	if name != "" || callID == "" {
		return r.agent(name)
	}
	if i := slices.IndexFunc(r.order, func(a *agent) bool { return a.CallID == callID }); i >= 0 {
		return r.order[i]
	}
	a := r.agent(callID)
	a.CallID = callID
	return a
}

func (r *reader) event(event *fastjson.Value) {
	data := event.Get("data")
	at := jsonl.Time(event, "timestamp")
	key := build.Key(cmp.Or(jsonl.String(event, "id"), r.run.Session), int64(at))
	a := r.agentOf(event)
	switch jsonl.String(event, "type") {
	case "session.start", "session.resume":
		r.start(data, at)
	case "session.model_change":
		if a.name == "" {
			r.model = jsonl.String(data, "newModel")
		}
	case "system.message":
		// It is written again at each launch, but takes the place of the earlier one.
		if a.Requests == nil {
			a.Arrive(transcript.Item{Kind: transcript.System}, data.GetStringBytes("content"))
		}
	case "system.notification":
		a.Arrive(transcript.Item{Kind: transcript.Notice}, data.GetStringBytes("content"))
	case "user.message":
		a.prompt(data, at)
	case "session.usage_record":
		r.beginWithRecord(a, requestOf(data.Get("usage"), key, at))
		a.awaited = true
	case "assistant.message":
		r.reply(a, data, key, at)
	case "tool.execution_complete":
		r.complete(a, data, at)
	case "subagent.started":
		r.startSubagent(jsonl.String(event, "agentId"), data)
	case "subagent.selected":
		a.ReadOnly = grantsNoEditing(data.GetArray("tools"))
	case "subagent.failed":
		for _, child := range r.run.Named(jsonl.String(data, "toolCallId")) {
			child.Ending = transcript.APIError
		}
	case "session.compaction_complete":
		r.compact(a, data, key, at)
	case "session.shutdown":
		r.shutDown(data, key, at)
	}
}

func (r *reader) start(data *fastjson.Value, at transcript.Time) {
	// No later total holds what a launch without a shutdown used.
	r.addAllRows(at)
	r.settle()
	r.run.Version = cmp.Or(jsonl.String(data, "copilotVersion"), r.run.Version)
	r.history.resumed = true
	r.history.runsOn = r.history.runsOn || carriesTotalsOver(r.run.Version)
	r.run.Effort = cmp.Or(jsonl.String(data, "reasoningEffort"), r.run.Effort)
	r.run.Commit = cmp.Or(r.run.Commit, jsonl.String(data, "context", "headCommit"))
	r.run.CheckOut(data.GetStringBytes("context", "branch"), at)
	r.run.Main.SetDir(data.GetStringBytes("context", "cwd"))
	r.model = cmp.Or(jsonl.String(data, "selectedModel"), r.model)
	if version := data.GetInt("version"); version > 1 {
		r.run.WarnUnknown(fmt.Sprintf("events in format %d", version))
	}
}

// prompt adds what was typed, and apart from it the tags that the client put around it.
func (a *agent) prompt(data *fastjson.Value, at transcript.Time) {
	typed := data.GetStringBytes("content")
	a.Prompt(typed, len(data.GetArray("attachments")) > 0, at)
	tags := bytes.Replace(data.GetStringBytes("transformedContent"), typed, nil, 1)
	a.Arrive(transcript.Item{Kind: transcript.Notice}, tags)
}

func (r *reader) startSubagent(name string, data *fastjson.Value) {
	callID := jsonl.String(data, "toolCallId")
	a := r.agent(cmp.Or(name, callID, transcript.UnknownRole)) // the event may be its parent's
	a.CallID = callID
	a.Role = jsonl.String(data, "agentName")
	a.AskedModel = jsonl.String(data, "model")
	r.run.Alias(callID, a.Window)
}

func (r *reader) reply(a *agent, data *fastjson.Value, key uint64, at transcript.Time) {
	apiCall := jsonl.String(data, "apiCallId")
	continues := apiCall != "" && apiCall == a.apiCall
	if text := r.assignments[a.CallID]; text != "" && a.Requests == nil && !a.Prompted() {
		a.Prompt([]byte(text), false, at) // before 1.0.32 it is no event
	}
	if !a.awaited && !continues {
		r.beginWithoutRecord(a, data, key, at)
	}
	a.awaited = false
	a.apiCall = apiCall
	a.Replied(at)
	r.lastReply = at

	request := len(a.Requests) - 1
	if jsonl.Has(data, "reasoningText") || jsonl.Has(data, "reasoningOpaque") {
		a.Think(request, data.GetStringBytes("reasoningText"))
	}
	if text := data.GetStringBytes("content"); len(text) > 0 {
		a.Say(request, text)
	}
	for _, asked := range data.GetArray("toolRequests") {
		arguments := asked.Get("arguments")
		call := toolCall(jsonl.String(asked, "toolCallId"), jsonl.String(asked, "name"), arguments)
		if server := jsonl.String(asked, "mcpServerName"); server != "" {
			call.Tool = "mcp:" + server
		}
		if call.Tool == "task" && call.ID != "" {
			r.assignments[call.ID] = jsonl.String(arguments, "prompt")
		}
		a.Call(request, call, jsonl.AppendText(nil, arguments), at)
	}
}

// launched matches the result of a task in the background, which gives the name to ask after it by.
var launched = regexp.MustCompile(`agent_id: ([\w-]+)`)

func (r *reader) complete(a *agent, data *fastjson.Value, at transcript.Time) {
	call := a.Open(jsonl.String(data, "toolCallId"))
	result := resultOf(call, data, at)
	if call != nil && call.Kind == transcript.Assignment {
		if match := launched.FindSubmatch(result.Text); match != nil {
			r.launches[call.ID] = string(match[1])
		}
	}
	a.Result(result)
}

// compact reads a summary. Its request is in neither the usage records nor the totals.
func (r *reader) compact(a *agent, data *fastjson.Value, key uint64, at transcript.Time) {
	request := requestOf(data.Get("compactionTokensUsed"), key, at)
	row, hasRow := r.table.takeSummary(request)
	switch {
	case request.Sized():
		request.Model = cmp.Or(request.Model, row.Model, r.model)
		r.run.SideWindow(build.CompactionRole).Begin(request)
	case hasRow:
		r.run.SideWindow(build.CompactionRole).Begin(row)
	default:
		r.run.LoseCompaction()
	}
	if data.GetBool("success") {
		a.NextBreak = transcript.Compaction
		a.Arrive(transcript.Item{Kind: transcript.Summary}, data.GetStringBytes("summaryContent"))
	}
}
