package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
)

// start starts ctxstat as a process with a temporary folder of its own, which it returns too.
func (p *person) start(args ...string) (cmd *exec.Cmd, temp string) {
	p.Helper()
	self, err := os.Executable()
	check(p.T, err)
	temp = p.TempDir()
	cmd = exec.CommandContext(p.Context(), self, args...) //nolint:gosec // the test's own binary
	cmd.Env = append(p.environ(), asProgram+"=1", "TMPDIR="+temp, "PATH="+p.env["PATH"]+":"+filepath.Dir(p.env["TEST_GIT"]))
	check(p.T, cmd.Start())
	return cmd, temp
}

// await waits until something holds. If it never does, the test fails with what was awaited.
func (p *person) await(what string, holds func() bool) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatal("never saw that " + what)
		}
	}
}

// awaitDaemon waits for the daemon that daemonTask starts, and returns its folder in /proc.
func (p *person) awaitDaemon() string {
	p.Helper()
	var pid []byte
	p.await("the daemon started", func() bool {
		pid, _ = os.ReadFile(filepath.Join(p.home, "pid"))
		return len(pid) > 0
	})
	return "/proc/" + strings.TrimSpace(string(pid))
}

const daemonTask = `prompt = '''HANG RUN (setsid sh -c 'echo $$ >~/pid; exec sleep 600' >/dev/null 2>&1 &) '''`

func TestNothingOutlivesAKilledRunAndNoSecondCallJoinsIt(t *testing.T) {
	p := inRepository(t)
	p.writePlan("", daemonTask)
	cmd, temp := p.start("run", "trial.toml", "--yes")
	daemon := p.awaitDaemon()
	_, stderr, _ := p.run("run trial.toml --yes")
	p.has(stderr, "another ctxstat run is doing the trials of trial")

	check(t, cmd.Process.Kill())
	_ = cmd.Wait()
	p.await("the daemon, the clone and the settings were gone", func() bool {
		clones, _ := os.ReadDir(temp)
		private, _ := filepath.Glob(filepath.Join(p.home, ".claude", "ctxstat*"))
		return !session.Exists(daemon) && len(clones)+len(private) == 0
	})
}

func TestCapHoldsUnderCtrlZ(t *testing.T) {
	p := inRepository(t)
	p.writePlan("", "prompt = 'LOOP'")
	cmd, _ := p.start("run", "trial.toml", "--yes", "--budget", "2")
	p.await("the client started", func() bool { return session.Exists(filepath.Join(p.home, "calls.jsonl")) })
	check(t, cmd.Process.Signal(syscall.SIGTSTP))
	_ = cmd.Wait() // which needs the cap to be reached
	p.same("exit", cmd.ProcessState.ExitCode(), exitFailure)
}

func TestClientEndsWhenCtxstatIsStopped(t *testing.T) {
	p := inRepository(t)
	p.writePlan("", daemonTask)
	cmd, _ := p.start("run", "trial.toml", "--yes")
	daemon := p.awaitDaemon()
	check(t, cmd.Process.Signal(syscall.SIGSTOP))
	p.await("the daemon was gone", func() bool { return !session.Exists(daemon) })
	check(t, cmd.Process.Signal(syscall.SIGCONT))
	_ = cmd.Wait()
	p.same("exit", cmd.ProcessState.ExitCode(), exitFailure)
}
