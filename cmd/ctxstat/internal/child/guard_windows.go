package child

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Shell returns the call of a user's command line.
func Shell(command string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	// With /s, cmd.exe takes all between the outer quotes as it is typed.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + command + `"`}
	return cmd
}

// Detach keeps a command out of the reach of the terminal's signals.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.CreationFlags = windows.CREATE_NEW_PROCESS_GROUP
}

// NotifyOfSuspension does nothing, since a Windows terminal suspends no program.
func NotifyOfSuspension(chan<- os.Signal) {}

// GuardIfAsked does nothing, since Windows needs no process as a guard.
func GuardIfAsked() {}

// A guard is a job, in which Windows keeps a process and its descendants together.
// It ends them when the job is closed, and so also if ctxstat is killed.
type guard struct {
	job    windows.Handle
	cmd    *exec.Cmd
	killed sync.Once
}

func startGuarded(cmd *exec.Cmd) (*guard, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &guard{job: job, cmd: cmd}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = g.start()
	}
	if err != nil {
		g.kill()
	}
	return g, err
}

func (g *guard) start() error {
	Detach(g.cmd)
	if err := g.cmd.Start(); err != nil {
		return err
	}
	var joinErr error
	err := g.cmd.Process.WithHandle(func(handle uintptr) {
		joinErr = windows.AssignProcessToJobObject(g.job, windows.Handle(handle))
	})
	if err := errors.Join(err, joinErr); err != nil {
		return errors.Join(err, g.cmd.Process.Kill())
	}
	return nil
}

func (g *guard) wait() error {
	if err := g.cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// askToEnd kills, since Windows has no signal that asks. A transcript has every finished request by then.
func (g *guard) askToEnd() { g.kill() }

func (g *guard) kill() {
	g.killed.Do(func() { _ = windows.CloseHandle(g.job) }) // there is no other way to end it
}
