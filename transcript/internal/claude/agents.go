package claude

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"regexp"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// agents is what is known so far of a run's subagents and the calls that started them.
type agents struct {
	spawns       []*spawn // in the order of the log
	spawnByCall  map[string]*spawn
	spawnByAgent map[string]*spawn
	spawnByName  map[string]*spawn // the latest of each name
	skillCalls   map[string]*spawn // by call; each is a spawn only if its result says that it forked
	commands     []typedCommand
	promptedAt   transcript.Time // when the main window last had a prompt

	onDisk      map[string]bool            // agent ids that have a file
	byPrompt    map[uint64][]*build.Window // children by the hash of their first prompt
	byWorkflow  map[string][]*build.Window // children by the id of their workflow run
	byName      map[string][]*build.Window // children by the name that they go by in a team
	lastUnnamed *build.Window              // the latest child that began in the main file without an id
}

func newAgents() agents {
	return agents{
		spawnByCall:  map[string]*spawn{},
		spawnByAgent: map[string]*spawn{},
		spawnByName:  map[string]*spawn{},
		skillCalls:   map[string]*spawn{},
		byName:       map[string][]*build.Window{},
		onDisk:       map[string]bool{},
		byPrompt:     map[uint64][]*build.Window{},
		byWorkflow:   map[string][]*build.Window{},
	}
}

// A spawn is a call that asked for a subagent or a workflow.
type spawn struct {
	place      // the request that made the call
	callID     string
	role       string
	name       string // by which later messages may address the child
	promptHash uint64
	prompt     string // the start of its prompt
	at         transcript.Time
	isWorkflow bool

	// The rest comes with the call's result.
	agentID     string
	workflowRun string
	taskID      string // by which a notification names it
	ending      transcript.Ending
	endedAt     transcript.Time
	failed      bool                // with no sign that a child had started
	lastUsage   transcript.Usage    // of the child's last request, not of all of them
	calls       int                 // of tools, in all of them
	reports     []transcript.Report // kept only if the child has no file
}

// addSpawn notes a call of the Agent, Task or Workflow tool.
func (r *reader) addSpawn(w *build.Window, request int, call build.Call, input *fastjson.Value, at transcript.Time) {
	prompt := input.GetStringBytes("prompt")
	s := &spawn{
		at:         at,
		prompt:     string(prompt[:min(len(prompt), build.MaxAsk)]),
		place:      place{window: w, request: request},
		callID:     call.ID,
		role:       cmp.Or(jsonl.String(input, "subagent_type"), "general-purpose"),
		name:       jsonl.String(input, "name"),
		promptHash: r.hashPrompt(prompt),
		isWorkflow: call.Tool == "Workflow",
		agentID:    jsonl.String(input, "resume"),
	}
	if s.isWorkflow {
		s.role = "workflow-subagent"
	}
	r.spawns = append(r.spawns, s)
	r.spawnByCall[call.ID] = s
	r.spawnByName[s.name] = s
}

// A typedCommand is a command that a person typed and that the client answered by
// itself. A skill that forks is one: its subagent has no call, and reports in the output.
type typedCommand struct {
	name       string // by which its output names that subagent
	start, end transcript.Time
}

func (r *reader) hashPrompt(text []byte) uint64 {
	return maphash.Bytes(r.seed, bytes.TrimSpace(text))
}

// agentIDLine matches the line that the client adds after a child's report.
var agentIDLine = regexp.MustCompile(`(?m)^ *agentId: ([\w-]+)`)

// endSpawn reads the result of a spawn. details is the record's toolUseResult,
// which a child's file may leave out.
func (r *reader) endSpawn(s *spawn, details *fastjson.Value, result build.ToolResult) {
	s.agentID = cmp.Or(jsonl.String(details, "agentId"), s.agentID)
	if s.agentID == "" {
		// The last such line is the client's. The report may quote others.
		if lines := agentIDLine.FindAllSubmatch(result.Text, -1); lines != nil {
			s.agentID = string(lines[len(lines)-1][1])
		}
	}
	if s.agentID != "" {
		r.spawnByAgent[s.agentID] = s
	}
	s.workflowRun = jsonl.String(details, "runId")
	s.taskID = jsonl.String(details, "taskId")
	s.lastUsage = readUsage(details.Get("usage"))
	s.calls = details.GetInt("totalToolUseCount")

	done := result.Status == transcript.Done
	started := s.agentID != "" || jsonl.HasPrefix(result.Text, interruptedPrefix)
	s.failed = !done && !started

	// The result of work in the background says only that it has begun.
	status := jsonl.String(details, "status")
	inBackground := s.isWorkflow || status == "async_launched" || status == "teammate_spawned" ||
		status == "forked" && details.GetBool("background")
	if jsonl.HasPrefix(result.Text, interruptedPrefix) {
		s.end(transcript.Killed, result.Time)
	}
	if done && !inBackground && !r.onDisk[s.agentID] {
		// The details have the report without the frame that the client puts around it.
		report, _ := jsonl.Content(details.Get("content"))
		if report == nil {
			report = result.Text
		}
		s.addReport(string(report), result.Time)
	}
}

// endPoll keeps the report in the result of TaskOutput, if its child has finished and has no file.
//
//	<task_id>…</task_id><status>completed</status><output>[Tool: Read] … --- RESULT --- …</output>
func (r *reader) endPoll(result build.ToolResult) {
	s := r.spawnByAgent[string(jsonl.Between(result.Text, "task_id"))]
	if s == nil || r.onDisk[s.agentID] || string(jsonl.Between(result.Text, "status")) != "completed" {
		return
	}
	// It is not escaped, and may hold its own closing tag.
	_, output, _ := bytes.Cut(result.Text, []byte("<output>"))
	if end := bytes.LastIndex(output, []byte("</output>")); end >= 0 {
		output = output[:end]
	}
	if _, answer, hasCalls := bytes.Cut(output, []byte("--- RESULT ---")); hasCalls {
		output = answer
	}
	if isRawLog := bytes.Contains(output, []byte(`"parentUuid"`)); !isRawLog {
		s.addReport(string(bytes.TrimSpace(output)), result.Time)
	}
}

// addReport keeps a report of a child that has no file. The same one may come by two routes.
func (s *spawn) addReport(text string, at transcript.Time) {
	if last := len(s.reports) - 1; last < 0 || s.reports[last].Text != text {
		s.reports = append(s.reports, transcript.Report{Text: text, Time: at})
	}
}

func (s *spawn) end(ending transcript.Ending, at transcript.Time) {
	s.ending = ending
	s.endedAt = at
}

// noteOpeningPrompt learns what it can from a prompt that comes before a
// window's first request. For a child, that may be the only link to its call.
func (r *reader) noteOpeningPrompt(w *build.Window, text []byte) {
	if len(w.Requests) > 0 {
		return
	}
	switch {
	case w == r.run.Main:
		if r.run.Title == "" {
			r.run.SetTitle(jsonl.Between(text, "command-name")) // as in "/review"
		}
	case string(text) == "Warmup":
		w.Kind = transcript.Side
		w.Role = "warm-up"
	default:
		hash := r.hashPrompt(text)
		r.byPrompt[hash] = append(r.byPrompt[hash], w)
	}
}
