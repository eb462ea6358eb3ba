package child

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any descendant that loses its own, so that no
// daemon escapes. The program that is about to start is killed, should this process be.
func adoptOrphans(program *syscall.SysProcAttr) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // without it, the groups are still followed
	program.Pdeathsig = syscall.SIGKILL
}

func listProcesses() map[int]process {
	running := map[int]process{}
	entries, _ := os.ReadDir("/proc") // without it, the list is empty
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "pid (name) state parent group ...", and the name may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // the process may have ended
		var state string
		var p process
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &p.parent, &p.group); err == nil {
			p.stopped = state == "T"
			running[pid] = p
		}
	}
	return running
}
