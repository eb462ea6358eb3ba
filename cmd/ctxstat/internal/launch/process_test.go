//go:build unix

package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// The test binary stands in for a client that starts a command in a process group of its own.
func TestMain(m *testing.M) {
	switch os.Getenv("ACT_AS") {
	case "client":
		command := exec.Command(os.Args[0]) //nolint:gosec,noctx // itself
		command.Env = []string{"ACT_AS=command"}
		command.Stdout = os.NewFile(3, "pipe")
		command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		_ = command.Run()
	case "command":
		fmt.Println("started")
		time.Sleep(time.Minute)
		fmt.Println("survived")
	default:
		os.Exit(m.Run())
	}
}

func TestStoppingEndsCommandsInOtherGroups(t *testing.T) {
	if listProcesses() == nil {
		t.Skip("this system does not list its processes")
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	client := exec.Command(os.Args[0]) //nolint:gosec,noctx // itself
	client.Env = []string{"ACT_AS=client"}
	client.ExtraFiles = []*os.File{theirs}
	p, err := startProcess(ctx, client)
	if err != nil {
		t.Fatal(err)
	}
	theirs.Close()
	var word string
	if _, err := fmt.Fscanln(ours, &word); err != nil {
		t.Fatal(err)
	}
	stop()
	<-p.done
	// The pipe ends when its last writer does.
	if _, err := fmt.Fscanln(ours, &word); err == nil {
		t.Errorf("the command %s", word)
	}
}

func TestCodexGetsOnlyTheJobsRolesAndALinkToTheLogin(t *testing.T) {
	users := t.TempDir()
	c := newCodex(Host{Env: []string{"CODEX_HOME=" + users}}).(*codex)
	const rollout = "sessions/2026/12/25/rollout-t1.jsonl"
	for _, file := range []string{filepath.Join(users, "auth.json"), filepath.Join(c.home, rollout)} {
		if err := writeFile(file, nil); err != nil {
			t.Fatal(err)
		}
	}
	if err := c.prepare(Job{Roles: []Role{{Text: "name = 'r'\nmodel = 'dear'", Model: "cheap"}}}); err != nil {
		t.Fatal(err)
	}
	role, _ := os.ReadFile(filepath.Join(c.home, "agents", "role-1.toml"))
	link, _ := os.Readlink(filepath.Join(c.home, "auth.json"))
	if string(role) != "model = 'cheap'\nname = 'r'\n" || link != filepath.Join(users, "auth.json") {
		t.Errorf("the role is %q, and the login leads to %q", role, link)
	}

	output := []byte(`{"type":"thread.started","thread_id":"t1"}
{"type":"turn.failed","error":{"message":"You've hit your usage limit"}}`)
	if ending, err := c.finish(output); err != nil || ending.Fault != RateLimit {
		t.Errorf("got %v and %v, want a rate limit", ending, err)
	}
	c.close()
	entries, _ := os.ReadDir(users)
	if got := c.transcript(output); got != filepath.Join(users, rollout) || len(entries) != 2 {
		t.Errorf("the transcript is %q, and the user's folder holds %v", got, entries)
	}
}

func TestClaudesExitZeroProvesNothing(t *testing.T) {
	for result, want := range map[string]Fault{
		`"subtype": "success"`: "",
		`"subtype": "success", "subagent_stats": {"killed": {"system": 1}}`: OverBudget,
		`"subtype": "success", "subagent_stats": {"failed": 1}`:             APIFailure,
		`"subtype": "success", "is_error": true, "api_error_status": 429`:   RateLimit,
		`"subtype": "success", "is_error": true, "api_error_status": 529`:   APIFailure,
		`"subtype": "error_during_execution"`:                               ClientError,
	} {
		if got, err := new(claude).finish([]byte(`{"type": "result", ` + result + "}\n")); err != nil || got.Fault != want {
			t.Errorf("%s: got %q and %v, want %q", result, got.Fault, err, want)
		}
	}
}
