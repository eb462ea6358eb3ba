package launch

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// endWithParent does nothing, since macOS has no signal for a parent's death.
func endWithParent(*syscall.SysProcAttr) {}

func listProcesses() map[int]relation {
	running := map[int]relation{}
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // on failure, the list is empty
	for _, p := range processes {
		running[int(p.Proc.P_pid)] = relation{parent: int(p.Eproc.Ppid), group: int(p.Eproc.Pgid)}
	}
	return running
}
