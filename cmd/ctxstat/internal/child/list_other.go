//go:build unix && !linux && !darwin

package child

import "syscall"

// On these systems only a program's own process group is stopped.

func adoptOrphans(*syscall.SysProcAttr) {}

func listProcesses() map[int]process { return nil }
