package gemini_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
	"github.com/ctxstat/ctxstat/transcript/internal/gemini"
)

// whole is a session as one object, as it is written before 0.39.
func whole(kind string, second int, messages ...string) string {
	return fmt.Sprintf(`{"sessionId":"s","projectHash":"h","startTime":"2026-12-01T10:00:%02dZ","kind":%q,"messages":[%s]}`,
		second, kind, strings.Join(messages, ","))
}

func TestSubagentBesideItsParentIsTiedToItsCall(t *testing.T) {
	asks := func(role string, until int) string {
		return call(role, `{"query":"Look"}`, "success", "Subagent '"+role+"' finished.\nResult:\nfine",
			fmt.Sprintf(`,"timestamp":"2026-12-01T10:00:%02dZ"`, until))
	}
	for _, kind := range []string{"subagent", ""} {
		dir := lt.Write(t, lt.Files{
			"chats/session-1.json": whole("", 0, reply("a", 1, asks("scout", 5)), reply("b", 10, asks("reviewer", 20))),
			"chats/session-2.json": whole(kind, 11, user("u", 11, "Look"), reply("c", 12)),
			"chats/session-3.json": whole("", 30, user("v", 30, "Go on"), reply("d", 31)),
		})
		for _, path := range []string{dir, filepath.Join(dir, "chats", "session-2.json")} {
			run := lt.RunAt(t, path)
			lt.List(t, lt.Children(run), "main>scout subagent scout missing", "main>session-2 subagent reviewer")
			lt.List(t, lt.Reports(run), "scout: fine", "session-2: ok", "session-2: fine", "main: ok")
			lt.Equal(t, len(run.Windows[0].Requests), 3)
		}
	}
}

func TestFolderNamedByAHashHasItsProject(t *testing.T) {
	old := fmt.Sprintf("tmp/%x/chats/session-1.json", sha256.Sum256([]byte("/repo")))
	first := whole("", 0, reply("a", 1))
	run := lt.Run(t, lt.Files{old: first, "projects.json": `{"projects":{"/repo":"p"}}`})
	lt.Equal(t, run.Project, "/repo")
	run = lt.Run(t, lt.Files{old: first, "tmp/p/.project_root": "/repo"})
	lt.Equal(t, run.Project, "/repo")
	run = lt.Run(t, lt.Files{old: first, "tmp/p/chats/session-1.json": whole("", 0, reply("a", 1), reply("b", 2))})
	lt.List(t, lt.Requests(run.Windows[0]), "100+7", "100+7")
}

func TestSandboxHasAFolderOfItsOwn(t *testing.T) {
	homes := gemini.Client().Homes(descriptor.Env{Home: "h", Getenv: func(string) string { return "" }})
	lt.List(t, homes, filepath.FromSlash("h/.gemini/tmp"), filepath.FromSlash("h/.cache/.gemini/tmp"))
}

func TestCallsAfterANoticeAreNoRequest(t *testing.T) {
	calls := record("c", "gemini", 4, `"model":"m","toolCalls":[`+call("replace", `{"file_path":"/a.go"}`, "success", "", "")+`]`)
	run := lt.Run(t, lt.Files{mainFile: lt.Lines(header, user("u", 1, "Fix it"), reply("a", 2),
		record("n", "info", 3, `"content":"An update is out"`), calls, calls, reply("b", 5))})
	lt.List(t, lt.Requests(run.Windows[0]), "100+7", "100+7")
	lt.List(t, lt.Actions(run), "main edit /a.go done")
}
