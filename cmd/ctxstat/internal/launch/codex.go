package launch

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/pelletier/go-toml/v2"
)

// codex starts Codex, as version 0.177.3 was seen to behave.
//
// No flag hides the user's own roles, so each call gets a Codex home of its own. That
// has the user's settings, rules and blocking hooks, and a link to their login.
type codex struct {
	host      Host
	checkout  Checkout
	usersHome string
	users     settings            // their config.toml
	personal  settings            // that over the administrator's, with the chosen profile
	project   map[string]settings // each config.toml of the checkout, by its path; none unless it is trusted
	merged    settings            // of all those
	hooks     settings            // the user's hooks.json
	allHooks  settings            // by event, from every file
	login     settings            // their auth.json, which tells its kind
}

func (c *codex) askFor(role string) string { return "a subagent of the type " + role }

func (c *codex) home() (dir, transcripts string) { return c.usersHome, "sessions" }

func (c *codex) command(call *Call) (args, env []string) {
	args = []string{"exec", "--json", "-c", "approval_policy=never"}
	if mode := c.sandboxMode(); mode != "" {
		args = append(args, "--sandbox", mode)
	}
	if len(call.Roles) == 0 {
		args = append(args, "-c", "agents.enabled=false") // with --disable multi_agent it still delegates
	}
	if call.Model != "" {
		args = append(args, "--model", call.Model)
	}
	if call.Effort != "" {
		args = append(args, "-c", "model_reasoning_effort="+strconv.Quote(call.Effort))
	}
	for _, r := range call.builtInRoles() {
		if r.Model != "" {
			args = append(args, "-c", "agents.default_subagent_model="+strconv.Quote(r.Model))
		}
	}
	if call.Findings {
		args = append(args, "--output-schema", filepath.Join(call.private, "findings.json"))
	}
	args = append(args, call.Args...)
	env = []string{"CODEX_HOME=" + call.private}
	if len(c.login) > 0 && c.provider().text("env_key") != "CODEX_API_KEY" {
		env = append(env, "CODEX_API_KEY=") // which only a headless client would put ahead of the login
	}
	return append(args, "-"), env
}

func (c *codex) prepare(_ context.Context, call *Call) error {
	files := map[string]settings{filepath.Join(call.private, "config.toml"): c.usersConfigFor(call)}
	for _, name := range c.checkout.InFolders(codexSettings) {
		config, err := c.projectFor(call.Job, name)
		if err != nil {
			return err
		}
		if config != nil {
			files[filepath.Join(call.Clone, name)] = c.inClone(config, call.Clone)
		}
	}
	for i, r := range call.Roles {
		if r.Text == "" {
			r.Text = fmt.Sprintf(placeholderRole, i+1)
		}
		role, err := parseSettings(r.Name+".toml", []byte(r.Text))
		if err != nil {
			return err
		}
		if r.Model != "" {
			role["model"] = r.Model
		}
		files[filepath.Join(call.private, "agents", fmt.Sprintf("role-%d.toml", i+1))] = role
	}
	for file, content := range files {
		text, err := toml.Marshal(content)
		if err != nil {
			return err
		}
		if err := writeFile(file, text); err != nil {
			return err
		}
	}
	if len(c.hooks) > 0 {
		if err := writeJSON(filepath.Join(call.private, "hooks.json"), c.hooks); err != nil {
			return err
		}
	}
	for _, name := range append(c.ruleFiles(), "auth.json", ".env", "managed_config.toml") {
		if err := link(filepath.Join(c.usersHome, name), filepath.Join(call.private, name)); err != nil {
			return err
		}
	}
	return writeFile(filepath.Join(call.private, "findings.json"), []byte(findingsSchema))
}

// placeholderRole stands in for a built-in role, which Codex offers only beside a role file.
const placeholderRole = `name = "unused-%d"
description = "Never choose this type."
developer_instructions = "Answer that another type should have been chosen."`

const codexSettings = ".codex/config.toml"

// codexFixedKeys are the settings that no arm can change: the guards, the endpoint and the payer.
var codexFixedKeys = []string{
	"sandbox_mode", "sandbox_workspace_write", "permissions", "default_permissions", "approval_policy", "shell_environment_policy",
	"hooks", "features", "profile", "profiles", "model_provider", "model_providers", "openai_base_url", "chatgpt_base_url",
}

// projectFor returns one of the project's files of settings as a job has it, or nil if it has none.
func (c *codex) projectFor(job Job, name string) (settings, error) {
	if !job.Replaces(name) {
		return c.project[name], nil
	}
	own, err := readSettings(filepath.Join(job.Clone, name))
	own = own.clone()
	own.drop(codexFixedKeys...)
	for _, key := range codexFixedKeys {
		if value, isSet := c.project[name][key]; isSet {
			own[key] = value
		}
	}
	return own, err
}

// link lets Codex reach a file of the user's, if they have it, and so renew a login in place.
func link(file, name string) error {
	if !exists(file) {
		return nil
	}
	if filepath.Ext(file) == ".rules" { // for these it follows no link
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		return writeFile(name, text)
	}
	if os.Symlink(file, name) == nil {
		return nil
	}
	return os.Link(file, name) // Windows lets few users make symbolic links
}

type codexEvent struct {
	Type   string
	Thread string `json:"thread_id"`
	Error  struct{ Message string }
}

func (c *codex) transcript(call *Call) string {
	for line := range bytes.Lines(call.process.Output()) {
		var event codexEvent
		if json.Unmarshal(line, &event) != nil || event.Type != "thread.started" {
			continue
		}
		pattern := "sessions/*/*/*/*" + event.Thread + ".jsonl"
		if path := findFile(call.private, pattern); path != "" {
			return path
		}
		return findFile(c.usersHome, pattern)
	}
	return ""
}

// ending cannot tell that the API failed a subagent. Only the transcripts can.
func (c *codex) ending(output []byte) (e Ending, done bool) {
	for line := range bytes.Lines(output) {
		var event codexEvent
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		e.Retrying = event.Type == "error"
		switch event.Type {
		case "turn.completed":
			return e, true
		case "turn.failed":
			e.fail(faultOf(event.Error.Message), event.Error.Message)
			return e, true
		}
	}
	return e, false
}
