package launch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/transcript"
)

// claude starts Claude Code, as version 2.1.358 was seen to behave.
//
// It is told to load only the project's settings, which keeps the user's own roles, skills and
// instructions out. What must be kept of their settings is passed to it as a file.
type claude struct {
	host     Host
	checkout Checkout
	config   string // the user's folder of settings and transcripts
	layers   []claudeLayer
	merged   settings // of the layers
	servers  settings // those of the project that the user has approved, by name
	account  claudeAccount
}

func (c *claude) askFor(role string) string { return "@agent-" + role }

func (c *claude) home() (dir, transcripts string) { return c.config, "" }

func (c *claude) command(call *Call) (args, env []string) {
	mode := "acceptEdits"
	if call.Cautious {
		mode = "dontAsk"
	}
	args = []string{
		"-p", "--session-id", call.id, "--output-format", "stream-json", "--verbose",
		"--setting-sources", "project", "--settings", filepath.Join(call.private, "settings.json"),
		"--mcp-config", filepath.Join(call.private, "mcp.json"), "--strict-mcp-config",
		"--permission-mode", mode, "--disallowedTools", deniedTools(call.Job),
		"--max-budget-usd", strconv.FormatFloat(max(call.Budget, 0.0001), 'f', 4, 64),
	}
	for _, pattern := range call.Allow {
		args = append(args, "--allowedTools", "Bash("+pattern+")")
	}
	if call.Model != "" {
		args = append(args, "--model", call.Model)
	}
	if call.Effort != "" {
		args = append(args, "--effort", call.Effort)
	}
	if call.Findings {
		args = append(args, "--json-schema", findingsSchema)
	}
	own, _ := cutSettingsFlag(call.Args)
	return append(args, own...), c.variables(call.Job)
}

// claudeBuiltIn are all the roles that need no file, but for the fork.
var claudeBuiltIn = []string{"Explore", "Plan", "general-purpose", "claude", "statusline-setup"}

// deniedTools leaves a job no way to delegate but to its roles.
func deniedTools(job Job) string {
	if len(job.Roles) == 0 {
		return "Workflow,Agent"
	}
	// A Workflow is a second way to delegate, and a fork is on offer even without the built-in roles.
	denied := "Workflow,Agent(fork)"
	for _, name := range claudeBuiltIn {
		if len(job.builtInRoles()) > 0 && !slices.ContainsFunc(job.Roles, func(r Role) bool { return r.Name == name }) {
			denied += ",Agent(" + name + ")"
		}
	}
	return denied
}

// variables returns those that a job sets, whatever the shell and the settings say.
func (c *claude) variables(job Job) []string {
	values := map[string]string{
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY":         "1", // its path differs between clones, and is in the system prompt
		"CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS": "1",
		"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS":    "0", // else a background subagent is killed after ten minutes
		"CLAUDE_CODE_SKIP_PROMPT_HISTORY":         "",  // which would drop the transcript
		"CLAUDE_CODE_SUBAGENT_MODEL_FORCE":        "",  // which would overrule a role's model
	}
	if job.Effort != "" {
		values["CLAUDE_CODE_EFFORT_LEVEL"] = ""
	}
	if slices.ContainsFunc(job.Roles, func(r Role) bool { return r.Model != "" }) {
		values["CLAUDE_CODE_SUBAGENT_MODEL"] = ""
	}
	for _, r := range job.builtInRoles() {
		values["CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS"] = ""
		if r.Model != "" { // which all of an arm's roles share
			values["CLAUDE_CODE_SUBAGENT_MODEL"] = r.Model
			values["CLAUDE_CODE_SUBAGENT_MODEL_FORCE"] = "1"
		}
	}
	var env []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, name+"="+values[name])
	}
	if c.account.withholdsKey {
		env = append(env, "ANTHROPIC_API_KEY=")
	}
	return env
}

var modelLine = regexp.MustCompile(`(?m)^model:.*\n`)

func (c *claude) prepare(ctx context.Context, call *Call) error {
	// As files of the clone, the roles keep every field that they may have.
	for i, r := range call.Roles {
		text := r.Text
		if text == "" {
			continue
		}
		if r.Model != "" {
			header, body, _ := strings.Cut(text, "\n---")
			header = modelLine.ReplaceAllString(header+"\n", "")
			text = header + "model: " + strconv.Quote(r.Model) + "\n---" + body
		}
		file := filepath.Join(call.Clone, ".claude", "agents", fmt.Sprintf("role-%d.md", i+1))
		if err := writeFile(file, []byte(text)); err != nil {
			return err
		}
	}
	if err := c.confineSettings(call.Job); err != nil {
		return err
	}
	approved, err := c.serversFor(call.Job)
	if err != nil {
		return err
	}
	carried, err := c.settingsFor(call.Job)
	if err != nil {
		return err
	}
	file := filepath.Join(call.private, "settings.json")
	servers := settings{"mcpServers": c.checkout.serversIn(approved, call.Clone)}
	if err := cmp.Or(writeJSON(file, carried), writeJSON(filepath.Join(call.private, "mcp.json"), servers)); err != nil {
		return err
	}
	if err := c.examine(ctx, call, file); err != nil {
		return err
	}
	return c.tryHooks(ctx, call)
}

func writeJSON(file string, s settings) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return writeFile(file, text)
}

// examine has the client's doctor look at a file of settings. For one invalid value, a headless
// client ignores the whole file without a word, and with it every guard and the gateway.
func (c *claude) examine(ctx context.Context, call *Call, file string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := call.program("--setting-sources", "project", "--strict-mcp-config", "--settings", file, "doctor")
	doctor, err := c.host.start(ctx, cmd, call.private, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	if err != nil {
		return err
	}
	<-doctor.Exited()
	doctor.Close()
	for line := range strings.Lines(string(doctor.Output())) {
		_, fault, isOurs := strings.Cut(line, filepath.Base(file)+" › ")
		if isOurs && !strings.Contains(fault, "was skipped") { // which is said of one rule alone
			return fmt.Errorf("the client would ignore your settings and their guards, for this value: %s", strings.TrimSpace(fault))
		}
	}
	return nil
}

func (c *claude) transcript(call *Call) string {
	return findFile(filepath.Join(c.config, "projects"), "*/"+call.id+".jsonl")
}

// A claudeEvent is a line of the client's output. An API error is a result with the subtype "success".
type claudeEvent struct {
	Type, Subtype, Result string
	Errors                []string
	IsError               bool    `json:"is_error"`
	Status                int     `json:"api_error_status"`
	USD                   float64 `json:"total_cost_usd"`
	Subagents             struct {
		Failed  int
		Killed  struct{ System int }
		Refused struct{ Budget int }
	} `json:"subagent_stats"`

	// Of a retry, by the main agent or by a subagent:
	At time.Time `json:"written_at"`
	claudeRetry
	Child claudeRetry `json:"subagent_retry"`
}

type claudeRetry struct {
	Pause float64 `json:"retry_delay_ms"`
}

func (c *claude) ending(output []byte) (e Ending, done bool) {
	var result claudeEvent // the last, since a background subagent leads to several
	var pauses []transcript.Span
	for line := range bytes.Lines(output) {
		var event claudeEvent
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		switch pause := transcript.Time(event.Pause + event.Child.Pause); {
		case event.Type == "result":
			result = event
		case event.Type == "assistant":
			e.Retrying = false
		case pause > 0:
			start := transcript.Time(event.At.UnixMilli())
			pauses = append(pauses, transcript.Span{Start: start, End: start + pause})
			e.Retrying = true
		}
	}
	for _, pause := range transcript.Union(pauses) {
		e.Waited += time.Duration(pause.End-pause.Start) * time.Millisecond
	}

	e.USD = result.USD
	switch {
	case result.Type == "":
		return e, false
	case result.Subtype == "error_max_budget_usd" || result.Subagents.Killed.System+result.Subagents.Refused.Budget > 0:
		e.fail(OverBudget, "the cap was reached")
	case result.Subagents.Failed > 0:
		e.fail(APIFailure, "the API failed a subagent")
	case strings.HasPrefix(result.Subtype, "error_max_"): // of turns, or of tries to fit the schema
		e.Message = "the agent gave no answer (" + result.Subtype + ")"
	case result.IsError || result.Subtype != "success":
		message := cmp.Or(result.Result, strings.Join(result.Errors, "; "), result.Subtype)
		e.fail(faultOf(fmt.Sprint(result.Status, " ", message)), message)
	}
	return e, true
}
