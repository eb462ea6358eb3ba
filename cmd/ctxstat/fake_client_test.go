package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A fakeCall is what the fake client saw. It appends one to calls.jsonl in the home folder.
type fakeCall struct {
	Args, Roles, Files       []string
	Dir, Prompt, Status, Log string
	Settings, Servers, Key   string
	Output                   string // of the command after "RUN " in the prompt
}

// fakeClaude is the test binary under the name claude. A single agent finds the bug
// at cart.py:2 and a false one, and a role finds that at cart.py:20 too. Each request
// costs $0.04. Words in the prompt make it fail or hang.
func fakeClaude() int {
	fileOf := func(flag string) string {
		text, _ := os.ReadFile(os.Args[slices.Index(os.Args, flag)+1])
		return string(text)
	}
	if slices.Contains(os.Args, "doctor") {
		if strings.Contains(fileOf("--settings"), "INVALID") {
			fmt.Println("- settings.json › cleanupPeriodDays: Expected number")
		}
		return 0
	}
	prompt, _ := io.ReadAll(os.Stdin)
	call := fakeCall{Args: os.Args[1:], Prompt: string(prompt), Key: os.Getenv("ANTHROPIC_API_KEY")}
	call.Settings = fileOf("--settings")
	call.Servers = fileOf("--mcp-config")
	call.Dir, _ = os.Getwd()
	call.Files, _ = filepath.Glob("*")
	roleFiles, _ := filepath.Glob(".claude/agents/*")
	for _, file := range roleFiles {
		text, _ := os.ReadFile(file)
		call.Roles = append(call.Roles, string(text))
	}
	git := func(args ...string) string {
		out, _ := exec.Command(os.Getenv("TEST_GIT"), args...).Output() //nolint:gosec,noctx // the tests' own
		return string(out)
	}
	call.Status = git("status", "--porcelain")
	call.Log = git("log", "--all", "--format=%s") + git("remote")
	_, command, runs := strings.Cut(strings.Split(call.Prompt, "\n")[0], "RUN ")
	if runs {
		out, _ := exec.Command("/bin/sh", "-c", "PATH=$TEST_PATH; "+command).CombinedOutput() //nolint:gosec,noctx // the tests' own
		call.Output = strings.TrimSpace(string(out))
	}
	appendLine(filepath.Join(os.Getenv("HOME"), "calls.jsonl"), call)

	says := func(word string) bool { return strings.Contains(call.Prompt, word) }
	if says("NO_LOGIN") && os.Getenv("LOGGED_IN") == "" {
		fmt.Println(`{"type": "result", "subtype": "success", "is_error": true, "result": "Not logged in"}`)
		return 1
	}
	log := fakeLog{session: call.Args[slices.Index(call.Args, "--session-id")+1], dir: call.Dir}
	log.say("", "user", call.Prompt)
	findings := []object{
		{"file": "cart.py", "line": 2, "severity": "high", "summary": "The discount is never divided."},
		{"file": "cart.py", "line": 10, "severity": "low", "summary": "An empty list raises an error."},
	}
	if call.Roles != nil && !says("ALONE") {
		log.delegate(strings.Contains(call.Roles[0], "WRITES"))
		findings = append(findings, object{"file": "cart.py", "line": 20, "severity": "high", "summary": "Stock goes negative."})
	}
	if runs {
		log.use("", "Bash", object{"command": command}, nil)
	}
	if says("RETRY") {
		fmt.Println(`{"type": "system", "subtype": "api_retry", "retry_delay_ms": 1000}`)
	}
	for says("LOOP") {
		log.use("", "Read", object{"file_path": "cart.py"}, nil)
		time.Sleep(20 * time.Millisecond)
	}
	log.use("", "StructuredOutput", object{"findings": findings}, nil)
	if says("HANG") && os.Getenv("QUICK") == "" {
		time.Sleep(time.Hour)
	}
	failed := 0
	if says("CHILD_FAILS") && call.Roles != nil {
		failed = 1
	}
	fmt.Printf(`{"type": "result", "subtype": "success", "subagent_stats": {"failed": %d}}`+"\n", failed)
	return 0
}

type object = map[string]any

func appendLine[T any](path string, value T) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	file, _ := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	_ = json.NewEncoder(file).Encode(value)
	file.Close()
}

// A fakeLog writes a transcript, with a second for each record.
type fakeLog struct {
	session, dir string
	records      int
}

func (l *fakeLog) write(agent string, record object) {
	l.records++
	path := filepath.Join(os.Getenv("HOME"), ".claude", "projects", "clone", l.session)
	if agent != "" {
		path = filepath.Join(path, "subagents", "agent-"+agent)
		record["agentId"] = agent
	}
	record["isSidechain"] = agent != ""
	record["sessionId"] = l.session
	record["uuid"] = fmt.Sprint(l.session, l.records)
	record["cwd"] = l.dir
	record["timestamp"] = time.Date(2026, 12, 25, 10, 0, l.records, 0, time.UTC)
	appendLine(path+".jsonl", record)
}

func (l *fakeLog) say(agent, who, text string) {
	l.write(agent, object{"type": who, "message": object{"role": who, "content": text}})
}

func (l *fakeLog) use(agent, tool string, input object, work func() object) {
	id := fmt.Sprint(l.session, l.records)
	l.write(agent, object{"type": "assistant", "requestId": id, "message": object{
		"id": id, "role": "assistant", "model": "claude-opus-5-6", "stop_reason": "tool_use",
		"content": []object{{"type": "tool_use", "id": id, "name": tool, "input": input}},
		"usage":   object{"input_tokens": 9_500, "output_tokens": 100},
	}})
	var result object
	if work != nil {
		result = work()
	}
	l.write(agent, object{"type": "user", "toolUseResult": result, "message": object{
		"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": id, "content": "done"}},
	}})
}

func (l *fakeLog) delegate(writes bool) {
	l.use("", "Agent", object{"subagent_type": "reviewer", "prompt": "Do it."}, func() object {
		l.say("a1", "user", "Do it.")
		if writes {
			_ = os.WriteFile("new.txt", nil, 0o600)
			l.use("a1", "Bash", object{"command": "touch new.txt"}, nil)
		} else {
			l.use("a1", "Read", object{"file_path": filepath.Join(l.dir, "cart.py")}, nil)
		}
		return object{"agentId": "a1", "status": "completed"}
	})
}
