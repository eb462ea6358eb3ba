package ingest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure/ledger"
)

// rareWords are far more tokens than they look.
const rareWords = "zqxjkvwpfh gbzqxjkvwm xkqzjvhwpf"

func replySize(l *ledger.Ledger) int { return l.Windows[0].Requests[0].Reply[0].Raw }

// storedRun imports the folder, and returns its one run.
func (a archive) storedRun() (run *ledger.Ledger) {
	_, err := Import(a.Context(), a.db, []string{a.dir}, Options{})
	check(a, err)
	a.each(func(l *ledger.Ledger) { run = l })
	return run
}

func TestAStoredRunIsCountedWhileItsFilesExist(t *testing.T) {
	counted, estimated := ledger.NewSink()([]byte(rareWords)).Raw, ledger.EstimateSize([]byte(rareWords)).Raw
	first := strings.Replace(response(1), "Done.", rareWords, 1)
	a := newArchive(t)
	a.write(first, response(2))
	stored := a.storedRun()
	if got := replySize(stored); got != estimated || got == counted {
		t.Fatalf("the import stored %d tokens; the estimate is %d and the count %d", got, estimated, counted)
	}
	expect := func(when string, want int) {
		t.Helper()
		current, err := new(Reader).Current(t.Context(), a.db, stored.ID)
		check(t, err)
		if got, requests := replySize(current), len(current.Windows[0].Requests); got != want || requests != 2 {
			t.Errorf("%s: %d tokens and %d requests, want %d and 2", when, got, requests, want)
		}
	}
	expect("with the file unchanged", counted)
	a.write(first)
	expect("with a part of the file", counted)
	check(t, os.Remove(filepath.Join(a.dir, "s.jsonl")))
	expect("without the file", estimated)
}

func TestImportCountsALogWithoutUsage(t *testing.T) {
	a := newArchive(t)
	a.write(strings.NewReplacer("Done.", rareWords, `,"usage":{"input_tokens":9,"output_tokens":1}`, "").Replace(response(1)))
	if got, want := replySize(a.storedRun()), ledger.NewSink()([]byte(rareWords)).Raw; got != want {
		t.Errorf("the import stored %d tokens, want the count of %d", got, want)
	}
}
