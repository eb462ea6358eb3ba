// Package launch starts a user's own client, headless, and tells how it ended. It
// is the only code that starts one. Each client has a file, with its flags and with
// the ways in which it exits 0 without having done the work.
//
// A client uses its own login, which is never read or copied, and its permissions
// are never bypassed.
package launch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// A Host is the user's side of a call.
type Host struct {
	Home string
	Env  []string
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

// A Role is a role file as it is now.
type Role struct {
	Name, Text string
	Model      string // in place of its own, unless it is empty
}

// A Job is one call of a client.
type Job struct {
	Dir, Prompt   string
	Model, Effort string
	// Roles are the only ones on offer. Without any, the agent cannot delegate.
	Roles []Role
	Allow []string // commands that may run unasked, as patterns
	Args  []string // the user's own, passed on as they are
	// Findings asks for an answer that is a list of findings by findingsSchema.
	Findings bool
	// Cautious gives the main agent no right to edit, so that a role's own permission mode applies.
	Cautious bool
	Budget   float64 // in dollars, for a client that has a cap of its own
}

// findingsSchema is strict, as Codex needs it to be. It has no character that means anything to cmd.exe.
const findingsSchema = `{"type":"object","additionalProperties":false,"required":["findings"],"properties":{` +
	`"findings":{"type":"array","items":{"type":"object","additionalProperties":false,` +
	`"required":["file","line","severity","summary"],"properties":{"file":{"type":"string"},` +
	`"line":{"type":"integer"},"severity":{"type":"string","enum":["high","medium","low","nit"]},` +
	`"summary":{"type":"string"}}}}}}`

// A Fault is why a call says nothing about the agent. Its value is the remedy.
type Fault string

// The faults.
const (
	NoLogin     Fault = "Log in to the client"
	RateLimit   Fault = "Wait for the limit to reset"
	APIFailure  Fault = "Wait for the API to recover"
	OverBudget  Fault = "Raise the budget, or accept another cap of the same size"
	ClientError Fault = "Check the client, with the command lines that --dry-run prints"
)

// An Ending is what a client said of its call.
type Ending struct {
	// Fault is empty if the agent did what it would. Message is then empty too, unless the agent gave no answer.
	Fault   Fault
	Message string
	USD     float64 // by the client's own count, or 0 if it keeps none
}

// A driver knows one client.
type driver interface {
	// command returns a job's arguments and the variables to set for it. It changes nothing.
	command(job Job) (args, env []string)
	// prepare puts in place the files that the command needs.
	prepare(job Job) error
	// askFor returns how a prompt names a role.
	askFor(role string) string
	// transcript returns the main transcript of the latest command, or "" if there is none yet.
	transcript(output []byte) string
	// finish reads what the client printed, and leaves the transcripts where the client usually keeps them.
	finish(output []byte) (Ending, error)
	close()
}

var drivers = map[transcript.Client]struct {
	program string
	hasCap  bool
	new     func(Host) driver
}{
	transcript.ClaudeCode: {program: "claude", hasCap: true, new: newClaude},
	transcript.Codex:      {program: "codex", new: newCodex},
}

// A Client is an installed client. It does one job at a time.
type Client struct {
	host    Host
	program string
	hasCap  bool
	driver  driver
}

// Find returns an installed client, which the caller closes. It starts nothing.
func Find(id transcript.Client, host Host) (*Client, error) {
	d, known := drivers[id]
	if !known {
		return nil, fmt.Errorf("ctxstat can start %s, but not %s", slices.Sorted(maps.Keys(drivers)), id)
	}
	program, err := host.lookPath(d.program)
	if err != nil {
		return nil, err
	}
	return &Client{host: host, program: program, hasCap: d.hasCap, driver: d.new(host)}, nil
}

// HasCap reports whether the client keeps to a job's Budget by itself.
func (c *Client) HasCap() bool { return c.hasCap }

// Close removes the client's scratch files.
func (c *Client) Close() { c.driver.close() }

// CommandLine returns the variables and the words with which a job would be started.
func (c *Client) CommandLine(job Job) (env, words []string) {
	args, env := c.driver.command(job)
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

// A Call is a job under way.
type Call struct {
	client  *Client
	process *process
}

// Start starts a job. The client is stopped, with all that it started, when ctx is done.
func (c *Client) Start(ctx context.Context, job Job) (*Call, error) {
	args, env := c.driver.command(job)
	if err := c.driver.prepare(job); err != nil {
		return nil, err
	}
	cmd := exec.Command(c.program, args...) //nolint:gosec,noctx // the user's own client; startProcess stops it
	cmd.Dir = job.Dir
	cmd.Env = slices.Concat(c.host.Env, env)
	cmd.Stdin = strings.NewReader(job.Prompt)
	p, err := startProcess(ctx, cmd)
	return &Call{client: c, process: p}, err
}

// Done is closed when the client and all that it started have ended.
func (c *Call) Done() <-chan struct{} { return c.process.done }

// Transcript returns the path of the run's main transcript, or "" while there is none.
func (c *Call) Transcript() string { return c.client.driver.transcript(c.process.stdout.bytes()) }

// Wait waits for the end. The Ending of a call that was stopped has a Fault, which says little.
func (c *Call) Wait() Ending {
	<-c.Done()
	ending, err := c.client.driver.finish(c.process.stdout.bytes())
	if errors.Is(err, errNoResult) {
		message := cmp.Or(lastLine(c.process.stderr.bytes()), fmt.Sprint(cmp.Or(c.process.err, err)))
		return Ending{Fault: faultOf(message, ClientError), Message: message}
	}
	if err != nil {
		return Ending{Fault: ClientError, Message: err.Error()}
	}
	return ending
}

var errNoResult = errors.New("the client ended without a result")

// faultOf tells the fault from a client's message, or else returns the other one.
func faultOf(message string, other Fault) Fault {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(strings.ToLower(message), p) })
	}
	switch {
	case says("401", "logged in", "log in", "login", "authenticat"):
		return NoLogin
	case says("429", "rate limit", "usage limit", "hit your", "quota"):
		return RateLimit
	case says("529", "503", "overload", "capacity"):
		return APIFailure
	}
	return other
}

func lastLine(text []byte) string {
	text = bytes.TrimSpace(text)
	return string(text[bytes.LastIndexByte(text, '\n')+1:])
}

// Shell runs a user's command in a folder, like a client. If it fails, the error has its last line of output.
func Shell(ctx context.Context, host Host, dir, command string) error {
	cmd := shellCommand(host, command)
	cmd.Dir = dir
	cmd.Env = host.Env
	p, err := startProcess(ctx, cmd)
	if err != nil {
		return err
	}
	<-p.done
	if p.err == nil {
		return nil
	}
	if last := cmp.Or(lastLine(p.stderr.bytes()), lastLine(p.stdout.bytes())); last != "" {
		return fmt.Errorf("%w: %s", p.err, last)
	}
	return p.err
}
