package ingest

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/price"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/samples"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/load"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// An archive is a folder of transcripts and its database.
type archive struct {
	testing.TB
	dir, path string
	db        *store.DB
}

func newArchive(tb testing.TB) archive {
	tb.Helper()
	a := archive{TB: tb, dir: tb.TempDir(), path: filepath.Join(tb.TempDir(), "db")}
	var err error
	a.db, err = store.Open(tb.Context(), a.path)
	check(tb, err)
	tb.Cleanup(func() { check(tb, a.db.Close()) })
	return a
}

// response is a line of session s with n tokens of output.
func response(n int) string {
	return fmt.Sprintf(`{"type":"assistant","sessionId":"s","uuid":"u%d","timestamp":"2026-11-02T09:00:%02[1]dZ","message":{"id":"m%[1]d",`+
		`"model":"claude-opus-5-5","stop_reason":"end_turn","content":"Done.","usage":{"input_tokens":9,"output_tokens":%[1]d}}}`+"\n", n)
}

// write replaces the transcript, and gives it the same time whenever it is written.
func (a archive) write(lines ...string) {
	path, at := filepath.Join(a.dir, "s.jsonl"), time.Unix(1e9, 0)
	check(a, errors.Join(os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600), os.Chtimes(path, at, at)))
}

// expect imports the folder, and checks the output tokens that are then stored.
func (a archive) expect(when string, want int64) {
	a.Helper()
	_, err := Import(a.Context(), a.db, []string{a.dir}, Options{})
	check(a, err)
	var got int64
	a.each(func(l *ledger.Ledger) {
		got += profile.Of(l, profile.Options{Prices: price.Builtin()}).Usage.Output
	})
	if got != want {
		a.Errorf("%s: %d output tokens are stored, want %d", when, got, want)
	}
}

func (a archive) each(visit func(*ledger.Ledger)) {
	runs, err := a.db.Runs(a.Context(), "")
	check(a, err)
	check(a, store.Each(a.Context(), a.db, runs, func(_ store.Summary, l *ledger.Ledger) *ledger.Ledger { return l }, func(l *ledger.Ledger) error {
		visit(l)
		return nil
	}))
}

func TestTotalsEndUpExactAsAFileChanges(t *testing.T) {
	a := newArchive(t)
	a.write(response(1), response(2)[:80])
	a.expect("with a half-written line", 1)
	a.write(response(1), response(2), response(4))
	a.expect("once it has grown", 7)
	a.write(response(4), response(8))
	a.expect("once it has shrunk", 15)
	check(t, os.Remove(filepath.Join(a.dir, "s.jsonl")))
	a.expect("once it is gone", 15)
}

func TestUnchangedFileIsReadAgainOnlyByABetterReader(t *testing.T) {
	a := newArchive(t)
	a.write(response(1))
	a.expect("at first", 1)
	a.each(func(l *ledger.Ledger) {
		check(t, a.db.Label(t.Context(), []string{l.ID}, store.Labelling{Task: new("kept")}, 1))
		check(t, a.db.Judge(t.Context(), l.ID, []judgment.Judgment{{Subject: judgment.OfNone, Status: judgment.Accepted}}, "me", 1))
	})
	a.write(response(2)) // of the same size and time
	a.expect("with the file seemingly unchanged", 1)

	raw, err := sql.Open("sqlite", a.path)
	check(t, err)
	_, err = raw.ExecContext(t.Context(), "UPDATE files SET reader = 0; UPDATE ledgers SET detail = json_set(detail, '$.reader', 0)")
	check(t, errors.Join(err, raw.Close()))
	a.expect("after an upgrade", 2)
	if runs, err := a.db.Runs(t.Context(), ""); err != nil || len(runs[0].Labels) != 1 || len(runs[0].Judgments) != 1 {
		t.Errorf("got %+v, %v; want the label and the judgment kept", runs, err)
	}
}

func TestZeroOptionsAndZeroReaderWork(t *testing.T) {
	a := newArchive(t)
	result, err := Import(t.Context(), a.db, nil, Options{})
	if err != nil || len(result.Changes) != 0 {
		t.Errorf("an import of nothing gave %+v, %v", result, err)
	}

	a.write(response(1))
	sources, err := newImporter(a.db, Options{Unasked: true}).plan(t.Context(), []string{a.dir})
	check(t, err)
	var reader Reader
	ledger, err := reader.Read(t.Context(), sources[0])
	check(t, err)

	result, err = Import(t.Context(), a.db, []string{a.dir}, Options{})
	if err != nil || result.Changes[ledger.ID] != store.Added {
		t.Errorf("got %+v, %v; want run %s added", result, err, ledger.ID)
	}
}

func teamArchive(tb testing.TB) (archive, []load.Source) {
	tb.Helper()
	a := newArchive(tb)
	_, _, err := samples.UnpackTeam(a.dir)
	check(tb, errors.Join(err, samples.Unpack(a.dir)))
	found, err := load.Find([]string{a.dir}, nil)
	check(tb, err)
	return a, found.Sources
}

func TestInterruptedImportCarriesOnAndStoredRunsProfileAsTheirFiles(t *testing.T) {
	a, sources := teamArchive(t)
	ctx, interrupt := context.WithCancel(t.Context())
	first, err := Import(ctx, a.db, []string{a.dir}, Options{Progress: func(done, total int64) {
		if done > total/10 {
			interrupt()
		}
	}})
	interrupt()
	if n := len(first.Changes); !errors.Is(err, context.Canceled) || n == 0 {
		t.Fatalf("the interrupted import stored %d runs, and said %v", n, err)
	}
	second, err := Import(t.Context(), a.db, []string{a.dir}, Options{})
	check(t, err)
	reader, options := &Reader{estimates: load.NewReader(ledger.EstimateSize)}, profile.Options{Prices: price.Builtin()}
	for _, source := range sources {
		if _, before := first.Changes[source.ID()]; before != (second.Changes[source.ID()] == store.Unchanged) {
			t.Errorf("%s was stored twice, or not at all", source.Name)
		}
		read, err := reader.Read(t.Context(), source)
		check(t, err)
		stored, err := a.db.Ledger(t.Context(), read.ID)
		check(t, err)
		if got, want := figures(profile.Of(stored, options)), figures(profile.Of(read, options)); got != want {
			t.Fatalf("%s profiles as\n%s\nand from the database as\n%s", source.Name, want, got)
		}
	}
}

// figures spells out all that a profile derives.
func figures(p *profile.Profile) string {
	text := fmt.Sprint(*p.Usage, p.Cost, p.Elapsed, p.Wall, p.KeptOut, p.Warnings, p.Judgeable(), p.Violations)
	for _, w := range p.Windows {
		without, _ := json.Marshal(w.Without) // Sprint would give the addresses in it
		text += fmt.Sprint(w.Role, w.Cost, w.StartUp, w.Growth, w.Peak, w.Read, w.Reread, string(without), w.Sources, w.Heaviest(), w.ReadingPhases())
	}
	return text
}

func BenchmarkImport(b *testing.B) {
	team, sources := teamArchive(b)
	var size int64
	for _, source := range sources {
		size += source.Size()
	}
	for name, archive := range map[string]func() archive{"first": func() archive { return newArchive(b) }, "repeat": func() archive { return team }} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				_, err := Import(b.Context(), archive().db, []string{team.dir}, Options{})
				check(b, err)
			}
		})
	}
}

// A teammate's file is a run of its own until its lead's is found.
func TestRunThatTurnsOutToBePartOfAnotherHandsOverItsJudgments(t *testing.T) {
	dir := t.TempDir()
	write := func(session, fields string) {
		record := `{"type":"assistant","sessionId":"` + session + `",` + fields +
			`"message":{"id":"` + session + `","content":"hi","usage":{"input_tokens":5}}}`
		if err := os.WriteFile(filepath.Join(dir, session+".jsonl"), []byte(record+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	stored := func() []store.Summary {
		_, failed := Import(t.Context(), db, []string{dir}, Options{})
		runs, err := db.Runs(t.Context(), "")
		if failed != nil || err != nil || len(runs) != 1 {
			t.Fatalf("%d runs, %v, %v", len(runs), failed, err)
		}
		return runs
	}

	write("22222222-2222-4222-8222-222222222222", `"teamName":"session-11111111","agentName":"ada",`)
	ruled := judgment.Judgment{Subject: judgment.OfFinding, Key: "k", Status: judgment.Accepted}
	if err := db.Judge(t.Context(), stored()[0].ID, []judgment.Judgment{ruled}, "me", 1); err != nil {
		t.Fatal(err)
	}
	write("11111111-1111-4111-8111-111111111111", "")
	if lead := stored()[0]; lead.Delegations != 1 || len(lead.Judgments) != 1 {
		t.Errorf("got %+v", lead)
	}
}
