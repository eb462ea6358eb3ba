package launch

import (
	"cmp"
	"errors"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

func shellCommand(host Host, command string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(host.getenv("ComSpec"), "cmd.exe"))
	// With /s, cmd.exe takes all between the outer quotes as it is typed.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + command + `"`}
	return cmd
}

// A tree is a process and its descendants, which Windows keeps together in a job.
// It ends them when the job is closed, and so also if ctxstat is killed.
type tree struct{ job windows.Handle }

func startTree(cmd *exec.Cmd) (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &tree{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = t.start(cmd)
	}
	if err != nil {
		t.kill()
	}
	return t, err
}

func (t *tree) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.CreationFlags = windows.CREATE_NEW_PROCESS_GROUP
	if err := cmd.Start(); err != nil {
		return err
	}
	var joinErr error
	err := cmd.Process.WithHandle(func(handle uintptr) {
		joinErr = windows.AssignProcessToJobObject(t.job, windows.Handle(handle))
	})
	if err := errors.Join(err, joinErr); err != nil {
		return errors.Join(err, cmd.Process.Kill())
	}
	return nil
}

func (t *tree) look() {}

// askToEnd kills, since Windows has no signal that asks. A transcript has every finished request by then.
func (t *tree) askToEnd() { t.kill() }

func (t *tree) kill() {
	if t.job != 0 {
		_ = windows.CloseHandle(t.job) // there is no other way to end it
		t.job = 0
	}
}
