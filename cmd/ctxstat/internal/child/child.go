// Package child runs other programs so that nothing which they start outlives ctxstat,
// however it ends, and even if it detaches as a daemon does.
//
// Windows has jobs for that. Elsewhere ctxstat starts itself a second time, as a guard
// that stands between it and the program.
package child

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"sync"
	"time"
)

// grace is how long a client may take to end its commands and finish its transcript.
const grace = 5 * time.Second

// A Process is a program together with all that it has started.
type Process struct {
	stdout, stderr capture
	guard          *guard
	exited         chan struct{}
	err            error // how the program ended; set before exited is closed
	closed         sync.Once
}

// Start starts a command apart from the terminal, so that Ctrl-C reaches only ctxstat.
// It is asked to end when ctx is done, and killed if it does not. The caller closes it.
func Start(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p := &Process{exited: make(chan struct{})}
	cmd.Stdout = &p.stdout
	cmd.Stderr = &p.stderr
	cmd.WaitDelay = time.Second // what cannot be killed may hold the pipes open
	var err error
	p.guard, err = startGuarded(cmd)
	if err != nil {
		return nil, err
	}
	go func() {
		p.err = p.guard.wait()
		close(p.exited)
	}()
	go p.stopWith(ctx)
	return p, nil
}

func (p *Process) stopWith(ctx context.Context) {
	select {
	case <-p.exited:
		return
	case <-ctx.Done():
		p.guard.askToEnd()
	}
	select {
	case <-p.exited:
	case <-time.After(grace):
		p.Close()
	}
}

// Exited is closed when the program itself has ended. What it left in the background runs until Close.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait waits until the program has ended. If it failed, Wait closes it, and the error has its last line of output.
func (p *Process) Wait() error {
	<-p.exited
	if p.err == nil {
		return nil
	}
	p.Close()
	if last := cmp.Or(lastLine(p.Errors()), lastLine(p.Output())); last != "" {
		return fmt.Errorf("%w: %s", p.err, last)
	}
	return p.err
}

// Close ends all that still runs. Only after it is the output sure to be whole.
func (p *Process) Close() { p.closed.Do(p.guard.kill) }

// Output returns what has been written to standard output so far.
func (p *Process) Output() []byte { return p.stdout.bytes() }

// Errors is Output for standard error.
func (p *Process) Errors() []byte { return p.stderr.bytes() }

func lastLine(text []byte) string {
	text = bytes.TrimSpace(text)
	return string(text[bytes.LastIndexByte(text, '\n')+1:])
}

// keptBytes is how much of each end of a program's output is kept. What matters is in its first and last lines.
const keptBytes = 4 << 20

// A capture collects output, which may be read meanwhile.
type capture struct {
	lock sync.Mutex
	text []byte
}

func (c *capture) Write(p []byte) (int, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.text = append(c.text, p...)
	if len(c.text) > 3*keptBytes {
		c.text = append(c.text[:keptBytes:keptBytes], c.text[len(c.text)-keptBytes:]...)
	}
	return len(p), nil
}

func (c *capture) bytes() []byte {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.text
}
