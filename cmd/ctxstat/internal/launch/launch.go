// Package launch starts a user's own client, headless, and tells how it ended. It
// is the only code that starts one.
//
// A call has the user's own set-up, less what would spoil a comparison: their personal
// roles, instructions, plugins and MCP servers. So it has their model, their endpoint and
// their way to pay, and every guard of theirs holds in it. A login is never copied.
package launch

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/child"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Host is the user's side of a call.
type Host struct {
	Home string
	Env  []string
	// Administrators has each client's folder of settings for the whole machine, if those are to apply.
	Administrators map[transcript.Client]string
}

// AdministratorsFolders returns those of a system, as runtime.GOOS names it. A client heeds
// their settings by itself, but they too may name the checkout, the model, the gateway or the sandbox.
func AdministratorsFolders(system string) map[transcript.Client]string {
	switch system {
	case "windows":
		return map[transcript.Client]string{transcript.ClaudeCode: `C:\Program Files\ClaudeCode`}
	case "darwin":
		return map[transcript.Client]string{transcript.ClaudeCode: "/Library/Application Support/ClaudeCode", transcript.Codex: "/etc/codex"}
	}
	return map[transcript.Client]string{transcript.ClaudeCode: "/etc/claude-code", transcript.Codex: "/etc/codex"}
}

func (h Host) getenv(name string) string {
	for _, variable := range slices.Backward(h.Env) {
		// Windows spells PATH as Path.
		if key, value, _ := strings.Cut(variable, "="); key == name || name == "PATH" && key == "Path" {
			return value
		}
	}
	return ""
}

// lookPath finds a program on the host's PATH, which need not be this process's.
func (h Host) lookPath(name string) (string, error) {
	for _, dir := range filepath.SplitList(h.getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on the PATH; install it and log in", name)
}

// start starts a command in a folder, with more variables. None of the usual ones leads back to the checkout.
func (h Host) start(ctx context.Context, cmd *exec.Cmd, dir string, env ...string) (*child.Process, error) {
	cmd.Dir = dir
	cmd.Env = slices.Concat(h.Env, []string{"PWD=" + dir, "OLDPWD=" + dir}, env)
	return child.Start(ctx, cmd)
}

// In returns the host as a program in a clone must see it. A variable such as PYTHONPATH would have it
// run the checkout's code, so each path into the checkout moves to the clone, if the clone has that too.
func (h Host) In(checkout Checkout, clone string) Host {
	h.Env = slices.Clone(h.Env)
	for i, variable := range h.Env {
		name, value, _ := strings.Cut(variable, "=")
		if !strings.Contains(value, checkout.Root) || slices.Contains([]string{"HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"}, name) {
			continue
		}
		paths := filepath.SplitList(value)
		for n, path := range paths {
			below, err := filepath.Rel(checkout.Root, path)
			if twin := filepath.Join(clone, below); err == nil && filepath.IsLocal(below) && exists(twin) {
				paths[n] = twin
			}
		}
		h.Env[i] = name + "=" + strings.Join(paths, string(filepath.ListSeparator))
	}
	return h
}

// Shell starts a user's command line in a folder. The caller closes the process.
func (h Host) Shell(ctx context.Context, dir, command string) (*child.Process, error) {
	return h.start(ctx, child.Shell(command), dir)
}

// A Checkout is the user's working tree, whose settings apply to the calls in its clones.
type Checkout struct {
	Root string
	// Main is the root of the main working tree, which differs from Root in one that "git worktree" made.
	Main string
	// Folders are those whose settings apply: from the root, with slashes, and each before those below it.
	Folders []string
}

// A SetUp is what the user's settings mean for the calls.
type SetUp struct {
	// Model and Effort apply to a job that names none. Where they are empty too, the client's default does.
	Model, Effort string
	// Endpoint and Payer are phrases for a person.
	Endpoint, Payer string
	Guards          []string // phrases as well, such as "the sandbox"
	Servers         []string // the project's MCP servers
	// Current are the paths that a clone must have as the checkout has them now, whatever its commit
	// holds: the project's settings, and the scripts that its hooks run. Needed are those that it
	// gets from the checkout only if its commit lacks them. Hidden are those that it must lack.
	Current, Needed, Hidden []string
	// Settings are the project's files that an arm may replace, although they can hold guards. Those stay.
	Settings []string
	// Unread are the files of settings that the client does not read from a clone, each with the reason and a remedy.
	Unread map[string]string
}

// A Role is a role file or, without any text, a role that is built into the client.
type Role struct {
	Name, Text string
	Model      string // in place of its own, unless it is empty
}

// A Job is one call of a client.
type Job struct {
	Clone         string // its root
	Folder        string // where in the clone the agent works, with slashes
	Prompt        string
	Model, Effort string
	// Roles are the only ones on offer. Without any, the agent cannot delegate.
	Roles []Role
	// Replaced are the paths at which the clone has other files than the checkout, or none.
	Replaced []string
	Allow    []string // commands that may run unasked, as patterns
	Args     []string // the user's own, passed on as they are
	// Findings asks for an answer that is a list of findings by findingsSchema.
	Findings bool
	// Cautious gives the main agent no right to edit, so that a role's own permission mode applies.
	Cautious bool
	Budget   float64 // in dollars, for a client that has a cap of its own
}

// Replaces reports whether a path of the clone is, or lies in, one that the job has replaced.
func (j Job) Replaces(name string) bool {
	return slices.ContainsFunc(j.Replaced, func(replaced string) bool { return within(replaced, name) })
}

func within(folder, name string) bool {
	return strings.HasPrefix(strings.ToLower(name+"/"), strings.ToLower(folder+"/"))
}

func (j Job) builtInRoles() []Role {
	return slices.DeleteFunc(slices.Clone(j.Roles), func(r Role) bool { return r.Text != "" })
}

// Dir returns the folder in which the agent works.
func (j Job) Dir() string { return filepath.Join(j.Clone, j.Folder) }

// findingsSchema is strict, as Codex needs it to be. It has no character that means anything to cmd.exe.
const findingsSchema = `{"type":"object","additionalProperties":false,"required":["findings"],"properties":{` +
	`"findings":{"type":"array","items":{"type":"object","additionalProperties":false,` +
	`"required":["file","line","severity","summary"],"properties":{"file":{"type":"string"},` +
	`"line":{"type":"integer"},"severity":{"type":"string","enum":["high","medium","low","nit"]},` +
	`"summary":{"type":"string"}}}}}}`

// A driver knows one client, and the user's settings for it.
type driver interface {
	setUp() SetUp
	// forbids returns why the user's own client would not delegate to a role, or nil.
	forbids(role string) error
	// askFor returns how a prompt names a role.
	askFor(role string) string
	// home returns the client's own folder, in which each call gets a private one, and the
	// subfolder of that which holds the call's transcripts, if one does.
	home() (dir, transcripts string)
	// command returns a call's arguments and the variables to set for it. It changes nothing.
	command(c *Call) (args, env []string)
	// prepare puts in place the files that the command needs, and makes sure that the client will heed them.
	prepare(ctx context.Context, c *Call) error
	// transcript returns a call's main transcript, or "" if there is none yet.
	transcript(c *Call) string
	// ending reads what the client printed. done is false if it did not get to its end.
	ending(output []byte) (e Ending, done bool)
}

var drivers = map[transcript.Client]struct {
	program string
	hasCap  bool
	new     func(Host, Checkout) (driver, error)
}{
	transcript.ClaudeCode: {program: "claude", hasCap: true, new: newClaude},
	transcript.Codex:      {program: "codex", new: newCodex},
}

// ClientOf returns the client whose own maker has a model.
func ClientOf(model string) transcript.Client {
	if strings.Contains(strings.ToLower(model), "gpt") {
		return transcript.Codex
	}
	return transcript.ClaudeCode
}

// A Client is an installed client.
type Client struct {
	SetUp
	// HasCap says that the client keeps to a job's Budget by itself.
	HasCap bool

	host     Host
	checkout Checkout
	program  string
	driver   driver
}

// Find returns an installed client with the settings that it has in a checkout. It starts nothing.
func Find(id transcript.Client, host Host, checkout Checkout) (*Client, error) {
	known, isKnown := drivers[id]
	if !isKnown {
		return nil, fmt.Errorf("ctxstat can start %s, but not %s", slices.Sorted(maps.Keys(drivers)), id)
	}
	program, err := host.lookPath(known.program)
	if err != nil {
		return nil, err
	}
	d, err := known.new(host, checkout)
	if err != nil {
		return nil, err
	}
	return &Client{SetUp: d.setUp(), HasCap: known.hasCap, host: host, checkout: checkout, program: program, driver: d}, nil
}

// Forbids returns why the user's settings do not let an agent delegate to a role, or nil.
func (c *Client) Forbids(role Role) error { return c.driver.forbids(role.Name) }

// Guarded reports whether a path of a clone holds nothing but the user's guards, so that no arm may replace it.
func (c *Client) Guarded(name string) bool {
	return !slices.Contains(c.Settings, name) && slices.ContainsFunc(c.Current, func(guard string) bool { return within(guard, name) })
}

// Kept returns the paths that a job's clone must have as the checkout has them now.
func (c *Client) Kept(job Job) []string {
	return slices.DeleteFunc(slices.Clone(c.Current), func(name string) bool {
		return slices.Contains(c.Settings, name) && job.Replaces(name)
	})
}

// CommandLine returns the variables and the words with which a job would be started.
func (c *Client) CommandLine(job Job) (env, words []string) {
	args, env := c.driver.command(c.newCall(job, "PRIVATE"))
	return env, append([]string{filepath.Base(c.program)}, args...)
}

// Delegating returns a prompt with the one sentence that asks for some roles.
func (c *Client) Delegating(prompt string, roles []Role) string {
	if len(roles) == 0 {
		return prompt
	}
	var names []string
	for _, r := range roles {
		names = append(names, c.driver.askFor(r.Name))
	}
	return prompt + "\n\nDelegate this to " + strings.Join(names, " and ") + " and wait for the result."
}
