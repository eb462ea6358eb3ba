//go:build unix

package child

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"
)

const (
	// guardName is the name under which ctxstat starts itself as a guard.
	guardName = "ctxstat-guard"
	succeeded = "exit status 0"
	// lookEvery is how often the guard looks at the other processes.
	lookEvery = 250 * time.Millisecond
)

// GuardIfAsked does the work of a guard and exits, if the program was started as one.
func GuardIfAsked() {
	if os.Args[0] != guardName {
		return
	}
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	standGuard(os.Args[1:], os.NewFile(3, "orders"), os.NewFile(4, "ending"))
	os.Exit(0)
}

// standGuard runs a program until the orders end, and then kills all that descends from it.
func standGuard(command []string, orders, ending *os.File) {
	runtime.LockOSThread() // the program's life is tied to the thread that starts it
	parent := os.Getppid()
	attributes := &syscall.SysProcAttr{Setpgid: true}
	adoptOrphans(attributes)
	root, err := syscall.ForkExec(command[0], command, //nolint:gosec // ctxstat's own orders
		&syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: attributes})
	if err != nil {
		fmt.Fprintf(ending, "%s: %v", command[0], err)
		return
	}
	go reap(root, ending)
	asked := make(chan bool)
	go func() {
		for {
			_, err := orders.Read(make([]byte, 1))
			asked <- err == nil
		}
	}()

	family := groups{root: true}
	for {
		select {
		case politely := <-asked:
			if !politely {
				family.kill()
				return
			}
			_ = syscall.Kill(-root, syscall.SIGTERM) // it may have ended already
		case <-time.After(lookEvery):
			running := listProcesses()
			family = family.now(running)
			// While ctxstat is stopped, nothing keeps a client to its cap.
			if running[parent].stopped {
				fmt.Fprint(ending, "ctxstat was suspended")
				ending.Close()
				family.kill()
				return
			}
		}
	}
}

// reap collects the guard's children as they end, adopted ones too, and tells how the first one ended.
func reap(root int, ending *os.File) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid != root {
			continue
		}
		if status.Signaled() {
			fmt.Fprint(ending, "signal: ", status.Signal())
		} else {
			fmt.Fprint(ending, "exit status ", status.ExitStatus())
		}
		ending.Close()
	}
}

// A process is what the system says of one that is running.
type process struct {
	parent, group int
	stopped       bool
}

// groups are the process groups that the guard's descendants were seen in. Clients give each command
// a group of its own, and a group can still be found where its parent has ended.
type groups map[int]bool

// now returns the groups with those that have come, and without the empty ones, whose numbers may be used again.
func (known groups) now(running map[int]process) groups {
	if len(running) == 0 {
		return known // this system does not say
	}
	self := os.Getpid()
	found := groups{}
	for grown := true; grown; {
		grown = false
		for _, p := range running {
			belongs := p.parent == self || known[p.group] || found[running[p.parent].group]
			if belongs && !found[p.group] && p.group > 1 && p.group != self {
				found[p.group] = true
				grown = true
			}
		}
	}
	return found
}

// kill kills the groups, and any that they start meanwhile. It gives up on what cannot be killed.
func (known groups) kill() {
	for range 100 {
		known = known.now(listProcesses())
		for group := range known {
			if errors.Is(syscall.Kill(-group, syscall.SIGKILL), syscall.ESRCH) {
				delete(known, group)
			}
		}
		if len(known) == 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
