package launch

import (
	"context"
	"errors"
	"os/exec"
	"sync"
	"time"
)

const (
	// grace is how long a client may take to end its commands and finish its transcript.
	grace = 5 * time.Second
	// lookEvery is how often a process's descendants are noted, since one whose parent has ended cannot be traced.
	lookEvery = 250 * time.Millisecond
)

// A process is a program that leaves nothing running behind it.
type process struct {
	stdout, stderr capture
	done           chan struct{}
	err            error // set before done is closed
}

// startProcess starts a command apart from the terminal, so that Ctrl-C reaches
// only ctxstat. It is asked to end when ctx is done, and killed if it does not.
func startProcess(ctx context.Context, cmd *exec.Cmd) (*process, error) {
	p := &process{done: make(chan struct{})}
	cmd.Stdout = &p.stdout
	cmd.Stderr = &p.stderr
	cmd.WaitDelay = lookEvery // a child that lives on may hold the pipes open
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	tree, err := startTree(cmd)
	if err != nil {
		return nil, err
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	go func() {
		defer close(p.done)
		defer tree.kill()
		stop := ctx.Done()
		var deadline <-chan time.Time
		for {
			select {
			case err := <-exited:
				if !errors.Is(err, exec.ErrWaitDelay) {
					p.err = err
				}
				return
			case <-time.After(lookEvery):
				tree.look()
			case <-stop:
				stop = nil
				tree.askToEnd()
				deadline = time.After(grace)
			case <-deadline:
				tree.kill()
			}
		}
	}()
	return p, nil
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
