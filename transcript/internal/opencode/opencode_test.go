package opencode_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/load"
	"github.com/ctxstat/ctxstat/transcript/role"
)

const schema = `
	PRAGMA journal_mode = wal;
	CREATE TABLE session (id, parent_id, directory DEFAULT '/repo', title, version DEFAULT '1.19.5',
		time_created DEFAULT 1000, time_updated DEFAULT 0);
	CREATE TABLE message (id, session_id, data, time_created DEFAULT 0, time_updated DEFAULT 0);
	CREATE TABLE part (id, message_id, data);
	CREATE TABLE session_v2 (id, parent_id, directory, title, version, time_created DEFAULT 1000, time_updated DEFAULT 0,
		tokens_input, tokens_output, tokens_reasoning DEFAULT 0, tokens_cache_read, tokens_cache_write DEFAULT 0, cost);
	CREATE TABLE session_message (session_id, type, seq, data, time_updated DEFAULT 0);`

func reply(at int, agent string) string {
	return fmt.Sprintf(`{"role":"assistant","agent":%q,"modelID":"m","cost":0.5,"time":{"created":%d},`+
		`"tokens":{"input":40,"output":5,"reasoning":2,"cache":{"read":60}}}`, agent, at)
}

const (
	task = `{"type":"tool","tool":"task","callID":"c","state":{"status":"completed","output":"all fine",` +
		`"input":{"subagent_type":"reviewer"},"metadata":{"sessionId":"kid"}}}`
	reading = `{"type":"tool","tool":"read","callID":"r","state":{"status":"completed",` +
		`"input":{"filePath":"a.go"},"output":"<content>\n1: a\n2: b\n</content>"}}`
)

// owner is OpenCode's own connection, which stays open as it does while OpenCode runs.
type owner struct {
	*testing.T
	path string
	db   *sql.DB
}

func (o owner) exec(statement string, args ...any) {
	_, err := o.db.ExecContext(o.Context(), statement, args...)
	lt.Must(o.T, err)
}

func newOwner(t *testing.T) owner {
	t.Helper()
	o := owner{T: t, path: filepath.Join(t.TempDir(), "opencode.db")}
	var err error
	o.db, err = sql.Open("sqlite", o.path)
	lt.Must(t, err)
	t.Cleanup(func() { _ = o.db.Close() })
	o.exec(schema)
	o.exec(`INSERT INTO session (id, parent_id) VALUES ('s', NULL), ('kid', 's')`)
	o.exec(`INSERT INTO message (id, session_id, data) VALUES ('1', 's', ?), ('2', 'kid', ?), ('3', 's', ?)`,
		reply(2000, "build"), reply(3000, "reviewer"), reply(4000, "build"))
	o.exec(`INSERT INTO part VALUES ('1', '1', ?), ('2', '2', ?)`, task, reading)
	return o
}

func TestSessionsAreReadWhileTheirOwnerWrites(t *testing.T) {
	o := newOwner(t)
	tx, err := o.db.BeginTx(t.Context(), nil)
	lt.Must(t, err)
	_, err = tx.ExecContext(t.Context(), "DELETE FROM message")
	lt.Must(t, err)
	run := lt.RunAt(t, filepath.Dir(o.path))
	lt.Must(t, tx.Commit())
	lt.List(t, lt.Requests(run.Windows[0]), "100+7", "100+7")
	lt.List(t, lt.Children(run), "main>kid subagent reviewer")
	lt.List(t, lt.Items(run.Windows[0].Requests[1].Arrivals), "result 2 kid")
	lt.List(t, lt.Actions(run), "kid read /repo/a.go done")
	lt.Equal(t, run.Actions[0].View.Lines, 2)
}

func TestDatabaseIsReadThroughALinkOfAnyName(t *testing.T) {
	link := filepath.Join(t.TempDir(), "work.sqlite")
	if err := os.Symlink(newOwner(t).path, link); err != nil {
		t.Skip(err)
	}
	lt.List(t, lt.Requests(lt.RunAt(t, link).Windows[0]), "100+7", "100+7")
}

func TestReadingLeavesNoFileBehind(t *testing.T) {
	o := newOwner(t)
	lt.Must(t, o.db.Close())
	lt.RunAt(t, o.path+"#s")
	files, err := os.ReadDir(filepath.Dir(o.path))
	lt.Must(t, err)
	lt.Equal(t, len(files), 1)
}

func TestForkHoldsCopiesAndOnlyAChangedRunLooksChanged(t *testing.T) {
	o := newOwner(t)
	o.exec(`INSERT INTO session (id, time_created) VALUES ('fork', 5000)`)
	o.exec(`INSERT INTO message (id, session_id, data) VALUES ('4', 'fork', ?)`, reply(2000, "build"))
	o.exec(`INSERT INTO part VALUES ('4', '4', ?)`, task)
	runs := lt.Runs(t, o.path)
	lt.Equal(t, runs[1].Inherited[0].Key, runs[0].Windows[0].Requests[0].Key)
	lt.List(t, lt.Children(runs[1]))

	before, err := load.Find([]string{o.path}, nil)
	lt.Must(t, err)
	o.exec(`UPDATE message SET time_updated = 9000 WHERE session_id = 'kid'`)
	after, err := load.Find([]string{o.path}, nil)
	lt.Must(t, err)
	lt.Equal(t, before.Sources[0].Files[0] == after.Sources[0].Files[0], false)
	lt.Equal(t, before.Sources[1].Files, after.Sources[1].Files)
}

func TestUpgradedSessionCountsOnceWithItsTitleAndSummary(t *testing.T) {
	o := newOwner(t)
	o.exec(`DELETE FROM session WHERE id = 'kid'`)
	o.exec(`INSERT INTO session_v2 (id, tokens_input, tokens_output, tokens_cache_read, cost) VALUES ('s', 150, 24, 180, 1.75)`)
	o.exec(`INSERT INTO session_message (session_id, type, seq, data) VALUES
		('s', 'assistant', 1, ?), ('s', 'compaction', 2, ?), ('s', 'assistant', 3, ?)`,
		reply(2000, ""), strings.Replace(reply(3000, ""), "{", `{"summary":"so far",`, 1), reply(4000, ""))
	run := lt.RunAt(t, o.path)
	lt.List(t, lt.Requests(run.Windows[0]), "100+7", "100+7 compaction")
	lt.List(t, lt.Children(run), "main>title side title", "main>compaction side compaction")
	lt.List(t, lt.Requests(run.Windows[1]), "30+3 lump")
	lt.Equal(t, run.Windows[1].Requests[0].Stated.USD, 0.25)
}

func stored(message, part string) lt.Files {
	return lt.Files{
		"storage/session/p/s.json": `{"version":"1.1.53","directory":"/repo"}`,
		"storage/message/s/m.json": message,
		"storage/part/m/p.json":    part,
	}
}

func TestEarlyOutputIncludesReasoning(t *testing.T) {
	run := lt.Run(t, stored(reply(2000, "build"), task))
	lt.List(t, lt.Requests(run.Windows[0]), "100+5")
	lt.List(t, lt.Children(run), "main>kid subagent reviewer missing")
	run = lt.Run(t, stored(strings.Replace(reply(2000, ""), `"input"`, `"total":107,"input"`, 1), "{"))
	lt.List(t, lt.Requests(run.Windows[0]), "100+7")
	lt.List(t, lt.Codes(run.Warnings), transcript.DamagedLines)
}

func TestUnknownDatabaseIsNamed(t *testing.T) {
	found, err := load.Find([]string{lt.Write(t, lt.Files{"opencode.db": "", "opencode-beta.db": "no database"})}, nil)
	lt.Must(t, err)
	lt.List(t, lt.Codes(found.Warnings), "unreadable", "unreadable")
}

func TestRolePermissions(t *testing.T) {
	for header, want := range map[string][]string{
		"permission: {edit: deny, bash: {'git *': allow}}":                 {"edit"},
		"permissions: [{action: shell, resource: '*', effect: deny}]":      {"bash"},
		"permissions: [{action: edit, resource: 'secrets', effect: deny}]": nil,
		"tools: {'*': false, read: true, grep: true, glob: true}":          {"edit", "bash"},
	} {
		dir := lt.Write(t, lt.Files{"a.md": "---\n" + header + "\n---\n"})
		lt.List(t, role.Read("opencode", filepath.Join(dir, "a.md")).Denied, want...)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(reply(2000, "build"), task)
	f.Add(reply(2000, "build"), reading)
	f.Fuzz(func(t *testing.T, message, part string) {
		lt.Sound(t, lt.Run(t, stored(message, part)), nil)
	})
}
