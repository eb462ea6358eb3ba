package launch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

// blockingExit is the exit code with which a hook blocks a tool. After any other, the tool runs.
const blockingExit = 2

// tryHooks refuses a call if a guard crashes in its clone, as for want of ignored packages: the client
// would then run every tool. A hook that fails in the checkout too guards nothing there either.
func (c *claude) tryHooks(ctx context.Context, call *Call) error {
	if c.merged["disableAllHooks"] == true {
		return nil
	}
	inClone := c.host.In(c.checkout, call.Clone)
	for _, handler := range handlers(c.merged.table("hooks"), []string{"PreToolUse"}) {
		line := commandLine(handler)
		if line == "" {
			continue // it is a prompt or an address
		}
		failure := c.tryHook(ctx, inClone, line, call.Dir())
		if failure != nil && c.tryHook(ctx, c.host, line, filepath.Join(c.checkout.Root, call.Folder)) == nil {
			return fmt.Errorf("the hook %s works in your checkout but not in a clone, where it would let every tool run (%w); "+
				"install what it needs in a plan's setup", line, failure)
		}
	}
	return nil
}

// tryHook asks a hook about a harmless call in a folder, and returns an error unless it allows or blocks that.
func (c *claude) tryHook(ctx context.Context, host Host, line, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	question, err := json.Marshal(settings{
		"hook_event_name": "PreToolUse", "session_id": "ctxstat", "cwd": dir, "tool_name": "Bash", "tool_input": settings{"command": "true"},
	})
	if err != nil {
		return err
	}
	env := []string{"CLAUDE_PROJECT_DIR=" + dir}
	for _, name := range c.merged.table("env").keys() {
		env = append(env, name+"="+c.getenv(name))
	}
	// A hook is written for a POSIX shell even on Windows, where child.Shell is cmd.exe.
	cmd := exec.Command("sh", "-c", line) //nolint:gosec,noctx // the user's own hook; package child stops it
	cmd.Stdin = bytes.NewReader(question)
	hook, err := host.start(ctx, cmd, dir, env...)
	if err != nil {
		return err
	}
	defer hook.Close()
	err = hook.Wait()
	if exit, hasExited := errors.AsType[*exec.ExitError](err); hasExited && exit.ExitCode() == blockingExit {
		return nil
	}
	return err
}
