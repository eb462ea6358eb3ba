package child

import (
	"context"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	GuardIfAsked()
	os.Exit(m.Run())
}

// startDaemon runs a script that leaves a daemon behind, with no parent, session or variable
// to know it by, and then goes on. It returns the daemon's folder in /proc.
func startDaemon(ctx context.Context, t *testing.T, then string) (*Process, string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets a daemon be followed")
	}
	p, err := Start(ctx, Shell(`(env -i setsid /bin/sh -c 'echo $$; exec sleep 60' &); `+then))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	for len(p.Output()) == 0 {
		time.Sleep(time.Millisecond)
	}
	return p, "/proc/" + strings.TrimSpace(string(p.Output()))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestDaemonRunsUntilClose(t *testing.T) {
	p, daemon := startDaemon(t.Context(), t, "true")
	if err := p.Wait(); err != nil || !exists(daemon) {
		t.Fatalf("after the script: error %v, daemon running %v", err, exists(daemon))
	}
	p.Close()
	if exists(daemon) {
		t.Error("the daemon outlived Close")
	}
}

func TestStoppingEndsEverything(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	p, daemon := startDaemon(ctx, t, "exec sleep 60")
	stop()
	if err := p.Wait(); err == nil || !strings.HasPrefix(err.Error(), "signal: terminated") || exists(daemon) {
		t.Errorf("error %v, daemon running %v", err, exists(daemon))
	}
}
