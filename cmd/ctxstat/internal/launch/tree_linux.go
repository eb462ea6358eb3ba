package launch

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// endWithParent keeps a client from spending on, should ctxstat be killed.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }

func listProcesses() map[int]relation {
	running := map[int]relation{}
	entries, _ := os.ReadDir("/proc") // without it, the list is empty
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "pid (name) state parent group ...", and the name may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // the process may have ended
		var state string
		var r relation
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &r.parent, &r.group); err == nil {
			running[pid] = r
		}
	}
	return running
}
