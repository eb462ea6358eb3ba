package child

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptOrphans does nothing, since macOS cannot. A daemon that detaches between two looks escapes.
func adoptOrphans(*syscall.SysProcAttr) {}

func listProcesses() map[int]process {
	const stopped = 4 // SSTOP
	running := map[int]process{}
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // on failure, the list is empty
	for _, p := range processes {
		running[int(p.Proc.P_pid)] = process{
			parent:  int(p.Eproc.Ppid),
			group:   int(p.Eproc.Pgid),
			stopped: p.Proc.P_stat == stopped,
		}
	}
	return running
}
