//go:build unix

package launch

import (
	"os/exec"
	"syscall"
)

func shellCommand(_ Host, command string) *exec.Cmd {
	return exec.Command("/bin/sh", "-c", command) //nolint:gosec,noctx // the user agreed to it; startProcess stops it
}

// A tree is a process and its descendants. Clients give each command a process
// group of its own, so the tree is every group that a descendant was seen in.
type tree struct {
	root   int
	groups map[int]bool
}

// A relation places a running process.
type relation struct{ parent, group int }

func startTree(cmd *exec.Cmd) (*tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	endWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &tree{root: cmd.Process.Pid, groups: map[int]bool{cmd.Process.Pid: true}}, nil
}

// look adds the groups of the descendants. It forgets those that are empty, whose numbers may be used again.
func (t *tree) look() {
	running := listProcesses()
	if len(running) == 0 {
		return // this system does not say, so only the root's group is known
	}
	groups := map[int]bool{}
	for grown := true; grown; {
		grown = false
		for _, p := range running {
			belongs := t.groups[p.group] || groups[running[p.parent].group]
			if belongs && !groups[p.group] && p.group > 1 {
				groups[p.group] = true
				grown = true
			}
		}
	}
	t.groups = groups
}

func (t *tree) askToEnd() {
	t.look()
	_ = syscall.Kill(-t.root, syscall.SIGTERM) // it may have ended already
}

func (t *tree) kill() {
	t.look()
	for group := range t.groups {
		_ = syscall.Kill(-group, syscall.SIGKILL) // likewise
	}
}
