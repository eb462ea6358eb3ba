package launch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/child"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/scratch"
)

// A Call is a job under way.
type Call struct {
	Job
	client  *Client
	id      string
	private string // a folder for its settings, which may hold secrets
	scratch *scratch.Folder
	process *child.Process
}

func (c *Client) newCall(job Job, private string) *Call {
	return &Call{Job: job, client: c, id: uuid.NewString(), private: private}
}

// Start starts a job. The client is stopped, with all that it started, when ctx is done. The caller waits for the call.
func (c *Client) Start(ctx context.Context, job Job) (*Call, error) {
	folder, err := scratch.New(c.driver.home())
	if err != nil {
		return nil, err
	}
	call := c.newCall(job, folder.Dir)
	call.scratch = folder
	if err := call.start(ctx); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return call, nil
}

func (c *Call) start(ctx context.Context) (err error) {
	if err := c.client.driver.prepare(ctx, c); err != nil {
		return err
	}
	args, env := c.client.driver.command(c)
	cmd := c.program(args...)
	cmd.Stdin = strings.NewReader(c.Prompt)
	c.process, err = c.client.host.In(c.client.checkout, c.Clone).start(ctx, cmd, c.Dir(), env...)
	return err
}

func (c *Call) program(args ...string) *exec.Cmd {
	return exec.Command(c.client.program, args...) //nolint:gosec,noctx // the user's own client; package child stops it
}

// Done is closed when the client has ended.
func (c *Call) Done() <-chan struct{} { return c.process.Exited() }

// Transcript returns the path of the run's main transcript, or "" while there is none.
func (c *Call) Transcript() string { return c.client.driver.transcript(c) }

// Wait waits for the end, stops all that the client left running, and leaves the transcripts where the
// client usually keeps them. The Ending of a call that was stopped has a Fault, which says little.
func (c *Call) Wait() Ending {
	failure := c.process.Wait()
	c.process.Close()
	ending, done := c.client.driver.ending(c.process.Output())
	if err := c.scratch.Close(); err != nil {
		ending.fail(ClientError, err.Error())
	} else if !done || failure != nil && ending.Message == "" { // a success may be that of an earlier turn
		message := "the client ended without a result"
		if failure != nil {
			message += " (" + failure.Error() + ")"
		}
		ending.fail(faultOf(message), message)
	}
	return ending
}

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
	// Waited is how long the client paused before sending again what the API had refused.
	Waited time.Duration
	// Retrying says that such a refusal is the last thing that it told of.
	Retrying bool
}

func (e *Ending) fail(fault Fault, message string) {
	e.Fault = fault
	e.Message = message
}

// faultOf tells the fault from a client's message.
func faultOf(message string) Fault {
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
	return ClientError
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

// findFile returns the first file below a folder that matches a pattern, or "".
func findFile(dir, pattern string) string {
	if found, _ := fs.Glob(os.DirFS(dir), pattern); found != nil {
		return filepath.Join(dir, found[0])
	}
	return ""
}
