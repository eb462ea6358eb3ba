//go:build unix && !linux && !darwin

package launch

import "syscall"

// On these systems only a client's own process group is stopped.

func endWithParent(*syscall.SysProcAttr) {}

func listProcesses() map[int]relation { return nil }
