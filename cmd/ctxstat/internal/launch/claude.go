package launch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

// claude starts Claude Code, as version 2.1.358 was seen to behave.
type claude struct {
	projects string // the folder of its transcripts
	session  string // of the latest command
}

func newClaude(host Host) driver {
	config := cmp.Or(host.getenv("CLAUDE_CONFIG_DIR"), filepath.Join(host.Home, ".claude"))
	return &claude{projects: filepath.Join(config, "projects")}
}

func (c *claude) command(job Job) (args, env []string) {
	c.session = uuid.NewString()
	mode := "acceptEdits"
	if job.Cautious {
		mode = "dontAsk"
	}
	// A Workflow is a second way to delegate.
	denied := "Workflow"
	if len(job.Roles) == 0 {
		denied = "Workflow,Agent"
	}
	args = []string{
		"-p", "--session-id", c.session, "--output-format", "json",
		"--setting-sources", "project", "--strict-mcp-config", // none of the user's roles, hooks or servers
		"--permission-mode", mode, "--disallowedTools", denied,
		"--max-budget-usd", strconv.FormatFloat(max(job.Budget, 0.0001), 'f', 4, 64),
	}
	for _, pattern := range job.Allow {
		args = append(args, "--allowedTools", "Bash("+pattern+")")
	}
	if job.Model != "" {
		args = append(args, "--model", job.Model)
	}
	if job.Effort != "" {
		args = append(args, "--effort", job.Effort)
	}
	if job.Findings {
		args = append(args, "--json-schema", findingsSchema)
	}
	env = []string{
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", // its path differs between clones, and is in the system prompt
		"CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS=1",
		"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS=0", // else a background subagent is killed after ten minutes
		// Inherited, these would drop the transcript, or overrule the plan.
		"CLAUDE_CODE_SKIP_PROMPT_HISTORY=", "CLAUDE_CODE_EFFORT_LEVEL=",
		"CLAUDE_CODE_SUBAGENT_MODEL=", "CLAUDE_CODE_SUBAGENT_MODEL_FORCE=",
	}
	return append(args, job.Args...), env
}

var modelLine = regexp.MustCompile(`(?m)^model:.*\n`)

// prepare writes the roles as files of the clone, which keeps every field that they may have.
func (c *claude) prepare(job Job) error {
	dir := filepath.Join(job.Dir, ".claude", "agents")
	for i, r := range job.Roles {
		text := r.Text
		if r.Model != "" {
			header, body, _ := strings.Cut(text, "\n---")
			header = modelLine.ReplaceAllString(header+"\n", "")
			text = header + "model: " + strconv.Quote(r.Model) + "\n---" + body
		}
		if err := writeFile(filepath.Join(dir, fmt.Sprintf("role-%d.md", i+1)), []byte(text)); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

func (c *claude) askFor(role string) string { return "@agent-" + role }

func (c *claude) transcript([]byte) string { return findFile(c.projects, "*/"+c.session+".jsonl") }

// findFile returns the first file below a folder that matches a pattern, or "".
func findFile(dir, pattern string) string {
	if found, _ := fs.Glob(os.DirFS(dir), pattern); found != nil {
		return filepath.Join(dir, found[0])
	}
	return ""
}

// A claudeResult is what the client prints in the end. An API error has the subtype "success".
type claudeResult struct {
	Type, Subtype, Result string
	IsError               bool    `json:"is_error"`
	Status                int     `json:"api_error_status"`
	USD                   float64 `json:"total_cost_usd"`
	Subagents             struct {
		Failed  int
		Killed  struct{ System int }
		Refused struct{ Budget int }
	} `json:"subagent_stats"`
}

func (c *claude) finish(output []byte) (Ending, error) {
	var r claudeResult
	if json.Unmarshal([]byte(lastLine(output)), &r) != nil || r.Type != "result" {
		return Ending{}, errNoResult
	}
	e := Ending{USD: r.USD}
	switch {
	case r.Subtype == "error_max_budget_usd" || r.Subagents.Killed.System+r.Subagents.Refused.Budget > 0:
		e.Fault = OverBudget
		e.Message = "the cap was reached"
	case r.Subagents.Failed > 0:
		e.Fault = APIFailure
		e.Message = "the API failed a subagent"
	case strings.HasPrefix(r.Subtype, "error_max_"): // of turns, or of tries to fit the schema
		e.Message = "the agent gave no answer (" + r.Subtype + ")"
	case r.IsError || r.Subtype != "success":
		e.Message = cmp.Or(r.Result, r.Subtype)
		e.Fault = faultOf(fmt.Sprint(r.Status, " ", e.Message), ClientError)
	}
	return e, nil
}

func (c *claude) close() {}
