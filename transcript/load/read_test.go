package load_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	lt "github.com/ctxstat/ctxstat/transcript/internal/build/logtest"
	"github.com/ctxstat/ctxstat/transcript/load"
)

func TestDamagedLinesAreSkippedAndLocated(t *testing.T) {
	run := lt.Run(t, lt.Files{"run.jsonl": response(session, "", "a") + "{\"type\":\n\x00\x00\n" + response(session, "", "b")})
	lt.List(t, lt.Requests(run.Windows[0]), "100+5", "100+5")
	lt.List(t, lt.Codes(run.Warnings), "damaged-lines")
	lt.Equal(t, strings.HasPrefix(run.Warnings[0].Message, "run.jsonl:2: skipped 2 "), true)
}

func TestLastLineCountsOnlyIfItIsComplete(t *testing.T) {
	log := response(session, "", "a") + response(session, "", "b")
	complete := lt.Run(t, lt.Files{"run.jsonl": strings.TrimSpace(log)})
	lt.List(t, lt.Requests(complete.Windows[0]), "100+5", "100+5")
	lt.List(t, lt.Codes(complete.Warnings))

	half := lt.Run(t, lt.Files{"run.jsonl": log[:len(log)-20]})
	lt.List(t, lt.Requests(half.Windows[0]), "100+5")
	lt.List(t, lt.Codes(half.Warnings), "unfinished-line")
	lt.Equal(t, half.Bytes, int64(len(log)-20))
}

func TestUnreadableTranscriptInAFolderCostsOnlyAWarning(t *testing.T) {
	for name, content := range map[string]string{
		"rollout-a.jsonl.zst": "not compressed",
		"rollout-a.jsonl":     rollout("a", "", 1)[9:], // only its first line says what it is
	} {
		found := find(t, lt.Write(t, lt.Files{name: content, "run.jsonl": response(session, "", "m")}))
		lt.List(t, runFiles(found), "run.jsonl")
		lt.List(t, lt.Codes(found.Warnings), "unreadable")
	}
}

func TestFileThatIsNoLogSaysWhy(t *testing.T) {
	files := lt.Files{
		"empty.jsonl": "", "other.json": `{"messages":[]}`, "notes.md": "# notes", "old.txt": "user:\n<user_query>\n",
		"rollout-a.jsonl": rollout("a", "", 1)[9:],
	}
	dir := lt.Write(t, files)
	for name, want := range map[string]string{
		"absent.jsonl": "absent.jsonl: file does not exist; check the path", "empty.jsonl": "empty.jsonl is empty",
		"other.json": "other.json holds no conversation", "notes.md": "notes.md is not a transcript", "old.txt": "older .txt form",
		"rollout-a.jsonl": "rollout-a.jsonl:1: the line is damaged",
	} {
		_, err := load.Find([]string{filepath.Join(dir, name)}, nil)
		lt.Fails(t, err, want)
	}
}

func TestPipedLogIsReadWithoutFiles(t *testing.T) {
	source, err := load.FromReader(strings.NewReader(response(session, "a1", "m")), "standard input")
	lt.Must(t, err)
	run, err := load.NewReader(lt.Words).Read(t.Context(), source)
	lt.Must(t, err)
	lt.List(t, lt.Children(run), "main>a1 subagent unknown")
	lt.List(t, lt.Requests(run.Windows[1]), "100+5")
}

func TestReadingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := load.NewReader(lt.Words).Read(ctx, find(t, lt.Write(t, delegatedRun())).Sources[0])
	lt.Equal(t, errors.Is(err, context.Canceled), true)
}

func TestForkWithADamagedFirstLineIsNotTakenForItsParent(t *testing.T) {
	dir := lt.Write(t, lt.Files{
		"rollout-mother.jsonl": "noise\n" + rollout("mother", "", 1),
		"rollout-fork.jsonl":   rollout("fork", "mother", 0)[9:] + rollout("mother", "", 3),
	})
	found := find(t, dir)
	lt.List(t, runFiles(found), "rollout-mother.jsonl")
	lt.List(t, lt.Codes(found.Warnings), "unreadable")
}
