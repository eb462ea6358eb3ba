//go:build unix

package child

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// Shell returns the call of a user's command line.
func Shell(command string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", command) //nolint:gosec,noctx // the user agreed to it; Start stops it
}

// Detach keeps a command out of the reach of the terminal's signals.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// NotifyOfSuspension sends Ctrl-Z to a channel, so that it does not suspend ctxstat.
func NotifyOfSuspension(c chan<- os.Signal) { signal.Notify(c, syscall.SIGTSTP) }

// A guard is ctxstat's end of a guard process. guarding_unix.go has the other end.
type guard struct {
	cmd *exec.Cmd
	// A byte on orders asks the program to end. When the pipe closes, as it does if
	// ctxstat is killed, the guard kills everything.
	orders *os.File
	// ending gives the way in which the program ended, and then closes.
	ending *os.File
}

func startGuarded(cmd *exec.Cmd) (*guard, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	theirOrders, orders, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirOrders.Close()
	ending, theirEnding, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, orders.Close())
	}
	defer theirEnding.Close()

	cmd.Args = append([]string{guardName, cmd.Path}, cmd.Args[1:]...)
	cmd.Path = self
	cmd.ExtraFiles = []*os.File{theirOrders, theirEnding}
	Detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, orders.Close(), ending.Close())
	}
	return &guard{cmd: cmd, orders: orders, ending: ending}, nil
}

func (g *guard) wait() error {
	defer g.ending.Close()
	text, _ := io.ReadAll(g.ending) // a guard that breaks off has said nothing
	switch string(text) {
	case succeeded:
		return nil
	case "":
		return errors.New("it was killed")
	}
	return errors.New(string(text))
}

func (g *guard) askToEnd() { _, _ = g.orders.Write([]byte{0}) } // it may have ended already

func (g *guard) kill() {
	g.orders.Close()
	_ = g.cmd.Wait() // how the program ended came by the pipe
}
