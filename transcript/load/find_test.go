package load_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/load"
)

const (
	session = "11111111-1111-4111-8111-111111111111"
	other   = "22222222-2222-4222-8222-222222222222"
)

// response is a Claude Code record with 100 input tokens, of the main window or of an agent.
func response(session, agent, id string) string {
	return fmt.Sprintf(`{"type":"assistant","sessionId":%q,"isSidechain":%t,"agentId":%q,"cwd":"/repo/.claude/worktrees/x",`+
		`"message":{"id":%q,"stop_reason":"end_turn","content":"done","usage":{"input_tokens":100,"output_tokens":5}}}`+"\n",
		session, agent != "", agent, id)
}

// rollout is a Codex thread with some requests, and a child if it has a parent.
func rollout(id, parent string, requests int) string {
	source := `"cli"`
	if parent != "" {
		source = `{"subagent":{"thread_spawn":{"parent_thread_id":"` + parent + `"}}}`
	}
	log := fmt.Sprintf(`{"type":"session_meta","payload":{"id":%q,"cwd":"/repo","source":%s}}`+"\n", id, source)
	for i := range requests {
		log += fmt.Sprintf(`{"type":"token_usage_record","payload":{"response_id":"r%d","usage":{"input_tokens":100}}}`+"\n", i)
	}
	return log
}

const cursorLine = `{"role":"assistant","message":{"content":"done"}}` + "\n"

func compress(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w, err := zstd.NewWriter(&out)
	lt.Must(t, err)
	_, err = w.Write([]byte(text))
	lt.Must(t, err)
	lt.Must(t, w.Close())
	return out.String()
}

func find(t *testing.T, paths ...string) load.Found {
	t.Helper()
	found, err := load.Find(paths, nil)
	lt.Must(t, err)
	return found
}

// runFiles returns the names of each run's files.
func runFiles(found load.Found) []string {
	var runs []string
	for _, source := range found.Sources {
		var names []string
		for _, file := range source.Files {
			names = append(names, filepath.Base(file.Path))
		}
		slices.Sort(names)
		runs = append(runs, strings.Join(names, " "))
	}
	return runs
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skipf("this system makes no links: %v", err)
	}
}

func TestVariablesReplaceTheDefaultFolders(t *testing.T) {
	homes := func(home string, env map[string]string) string {
		return filepath.ToSlash(strings.Join(load.Homes(home, func(name string) string { return env[name] }), "\n") + "\n")
	}
	moved := homes("/h", map[string]string{"CLAUDE_CONFIG_DIR": "/a", "CODEX_HOME": "/b", "CURSOR_DATA_DIR": "/c"})
	for usual, instead := range map[string]string{
		"/h/.claude/projects":         "/a/projects",
		"/h/.config/claude/projects":  "/a/projects",
		"/h/.codex/sessions":          "/b/sessions",
		"/h/.codex/archived_sessions": "/b/archived_sessions",
		"/h/.cursor/projects":         "/c/projects",
	} {
		lt.Equal(t, strings.Contains(homes("/h", nil), usual+"\n"), true)
		lt.Equal(t, strings.Contains(moved, usual), false)
		lt.Equal(t, strings.Contains(moved, instead+"\n"), true)
	}
	for _, app := range []string{
		"/h/.config/Claude/local-agent-mode-sessions",
		"/h/Library/Application Support/Claude/local-agent-mode-sessions",
		"/h/AppData/Roaming/Claude/local-agent-mode-sessions",
		"/h/Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig/projects",
		"/h/Library/Developer/Xcode/CodingAssistant/codex/sessions",
	} {
		lt.Equal(t, strings.Contains(moved, app+"\n"), true)
	}
	lt.Equal(t, homes("", map[string]string{"CURSOR_DATA_DIR": "/c"}), "/c/projects\n")
}

func TestAnyFileOfARunFindsTheOthers(t *testing.T) {
	for name, c := range map[string]struct{ run, strangers lt.Files }{
		"Claude Code": {lt.Files{
			"p/" + session + ".jsonl": response(session, "", "m"), "p/agent-a.jsonl": response(session, "a", "a"),
			"p/" + session + "/subagents/workflows/w/agent-b.jsonl": response(session, "b", "b"),
		}, lt.Files{"p/" + other + ".jsonl": response(other, "", "o"), "p/agent-z.jsonl": response(other, "z", "z")}},
		"Claude Code, moved into a worktree": {lt.Files{
			"projects/repo/" + session + ".jsonl":                       response(session, "", "m"),
			"projects/worktree/" + session + "/subagents/agent-a.jsonl": response(session, "a", "a"),
		}, lt.Files{"projects/worktree/" + other + ".jsonl": response(other, "", "o")}},
		"Claude Code, below a person's folder named subagents": {lt.Files{
			"subagents/trial/" + session + ".jsonl": response(session, "", "m"), "subagents/trial/agent-a.jsonl": response(session, "a", "a"),
		}, nil},
		"Codex, across days and the archive": {lt.Files{
			"sessions/2026/03/01/rollout-a.jsonl": rollout("a", "", 1), "sessions/2026/03/02/rollout-b.jsonl": rollout("b", "a", 1),
			"archived_sessions/rollout-c.jsonl.zst": compress(t, rollout("c", "b", 1)),
		}, lt.Files{"sessions/2026/03/01/rollout-z.jsonl": rollout("z", "", 1)}},
		"Codex, in a plain folder": {lt.Files{"a.jsonl": rollout("a", "", 1), "b.jsonl": rollout("b", "a", 1)}, lt.Files{"z.jsonl": rollout("z", "", 1)}},
		"Cursor": {lt.Files{
			"agent-transcripts/" + session + "/" + session + ".jsonl": cursorLine, "agent-transcripts/" + session + "/subagents/kid.jsonl": cursorLine,
		}, lt.Files{"agent-transcripts/" + other + ".jsonl": cursorLine}},
	} {
		t.Run(name, func(t *testing.T) {
			all := lt.Files{}
			var want []string
			for path, content := range c.run {
				all[path], want = content, append(want, filepath.Base(path))
			}
			for path, content := range c.strangers {
				all[path] = content
			}
			slices.Sort(want)
			dir := lt.Write(t, all)
			for path := range c.run {
				lt.List(t, runFiles(find(t, filepath.Join(dir, path))), strings.Join(want, " "))
			}
		})
	}
}

func delegatedRun() lt.Files {
	return lt.Files{"p/" + session + ".jsonl": response(session, "", "m"), "p/" + session + "/subagents/agent-a.jsonl": response(session, "a", "a")}
}

const delegatedFiles = session + ".jsonl agent-a.jsonl"

func TestSessionsOwnFolderFindsItsMainTranscript(t *testing.T) {
	folder := filepath.Join(lt.Write(t, delegatedRun()), "p", session)
	lt.List(t, runFiles(find(t, folder)), delegatedFiles)
	lt.List(t, runFiles(find(t, filepath.Join(folder, "subagents"))), delegatedFiles)
}

func TestLinkedFoldersAreFollowedOnce(t *testing.T) {
	elsewhere, dir := lt.Write(t, delegatedRun()), t.TempDir()
	link(t, elsewhere, filepath.Join(dir, "one"))
	link(t, elsewhere, filepath.Join(dir, "two"))
	link(t, dir, filepath.Join(dir, "loop"))
	link(t, filepath.Join(dir, "nowhere"), filepath.Join(dir, "dangling.jsonl"))
	for _, found := range []load.Found{find(t, dir), find(t, dir, elsewhere, dir)} {
		lt.List(t, runFiles(found), delegatedFiles)
		lt.List(t, lt.Codes(found.Warnings))
	}
}

func TestLinkToATranscriptBringsItsSubagents(t *testing.T) {
	name := filepath.Join(t.TempDir(), "latest.jsonl")
	link(t, filepath.Join(lt.Write(t, delegatedRun()), "p", session+".jsonl"), name)
	lt.List(t, runFiles(find(t, name)), "agent-a.jsonl latest.jsonl")
}

func TestUnrelatedFilesArePassedOver(t *testing.T) {
	found := find(t, lt.Write(t, lt.Files{
		"run.jsonl": response(session, "", "m"), "node_modules/x/run.jsonl": response(other, "", "o"),
		"empty.jsonl": "", "summary.jsonl": `{"type":"summary","summary":"x"}`, "notes.md": "# notes", "binary.json": "\x00\xff\n\x01\n",
		"package.json": "{\n\"name\": \"x\"\n}", "numbers.json": "[1,2,3]", "backup.tar.zst": "not even compressed",
		"hook.jsonl":    `{"session_id":"s","hook_event_name":"Stop"}`,
		"history.jsonl": `{"sessionId":"s","display":"a prompt"}`,
		"chat.json":     `{"sessionId":"s","messages":[{"type":"user","content":"hi"}]}`,
		"patches.jsonl": lt.Lines(`{"sessionId":"s"}`, `{"type":"user","content":"hi"}`, `{"$set":{"a":1}}`),
		"parts.json":    `{"info":{},"messages":[{"info":{"role":"user"},"parts":[]}]}`,
	}))
	lt.List(t, runFiles(found), "run.jsonl")
	lt.List(t, lt.Codes(found.Warnings))
}

func TestFormatIsToldFromTheFirstRecordThatSaysIt(t *testing.T) {
	for log, want := range map[string]transcript.Client{
		response(session, "", "m"): transcript.ClaudeCode, rollout("a", "", 1): transcript.Codex, cursorLine: transcript.Cursor,
		`{"type":"system","subtype":"init","session_id":"s","tools":[]}`:   transcript.ClaudeCode,
		`{"type":"system","subtype":"init","session_id":"s"}`:              transcript.Cursor,
		`{"type":"result","session_id":"s","duration_ms":1,"num_turns":1}`: transcript.ClaudeCode,
		`{"type":"result","session_id":"s","duration_ms":1}`:               transcript.Cursor,
	} {
		lt.Equal(t, lt.Run(t, lt.Files{"log.jsonl": `{"type":"new-this-month"}` + "\n" + log}).Client, want)
	}
}

func TestLongestCopyOfAThreadIsRead(t *testing.T) {
	run := lt.Run(t, lt.Files{
		"sessions/2026/03/01/rollout-a.jsonl": rollout("a", "", 2), "archived_sessions/rollout-a.jsonl": rollout("a", "", 1),
		"sessions/2026/03/01/rollout-a.jsonl.zst": compress(t, rollout("a", "", 3)),
	})
	lt.Equal(t, len(run.Windows[0].Requests), 3)
}

func TestHeadlessLogAndTranscriptAreOneRunAndTheTranscriptComesFirst(t *testing.T) {
	result := `{"type":"result","session_id":"` + session + `","num_turns":1,"result":"` + strings.Repeat("long ", 200) + `"}`
	sources := find(t, lt.Write(t, lt.Files{"out.json": result, session + ".jsonl": response(session, "", "m")})).Sources
	slices.SortFunc(sources, load.Source.Compare)
	lt.List(t, []string{sources[0].ID(), sources[1].ID()}, slices.Repeat([]string{transcript.RunID(transcript.ClaudeCode, session)}, 2)...)
	lt.Equal(t, filepath.Base(sources[0].Name), session+".jsonl")
}

func TestOldCursorTranscriptsAreCountedUnlessSuperseded(t *testing.T) {
	found := find(t, lt.Write(t, lt.Files{
		"agent-transcripts/a.txt": "user:", "agent-transcripts/b.txt": "user:", "agent-transcripts/b/b.jsonl": cursorLine, "notes.txt": "",
	}))
	lt.List(t, lt.Codes(found.Warnings), "cursor-txt")
	lt.Equal(t, strings.HasPrefix(found.Warnings[0].Message, "1 Cursor transcript"), true)
}

func TestKnownFileIsOpenedOnlyIfItChanged(t *testing.T) {
	dir := lt.Write(t, lt.Files{"run.jsonl": response(session, "", "m")})
	file := find(t, dir).Sources[0].Files[0]
	file.Head = strings.Replace(file.Head, session, other, 1) // which shows whether the note was used
	for size, want := range map[int64]string{file.Size: other, file.Size - 1: session} {
		file.Size = size
		found, err := load.Find([]string{dir}, map[string]load.File{file.Path: file})
		lt.Must(t, err)
		lt.Equal(t, found.Sources[0].ID(), transcript.RunID(transcript.ClaudeCode, want))
	}
}

func TestRunKnowsTheFolderThatItRanIn(t *testing.T) {
	source := func(name, content string) load.Source {
		return find(t, lt.Write(t, lt.Files{name: content})).Sources[0]
	}
	claude := source("run.jsonl", response(session, "", "m"))
	lt.Equal(t, []bool{claude.RanIn("/repo"), claude.RanIn("/repo/sub"), claude.RanIn("")}, []bool{true, false, false})
	cursor := source("srv-my_app/agent-transcripts/a.jsonl", cursorLine)
	lt.Equal(t, []bool{cursor.RanIn("/srv/my_app"), cursor.RanIn("/srv")}, []bool{true, false})
	lt.Equal(t, source("a.jsonl", cursorLine).RanIn("/"), false)
}
