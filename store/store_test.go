package store

import (
	"bytes"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func newDB(tb testing.TB) *DB {
	tb.Helper()
	db, err := Open(tb.Context(), filepath.Join(tb.TempDir(), "new folder", "ctxstat.db"))
	check(tb, err)
	tb.Cleanup(func() { check(tb, db.Close()) })
	return db
}

// smallLedger returns a run with a request for each key, a second apart.
func smallLedger(id string, keys ...uint64) *ledger.Ledger {
	main := transcript.Window{ID: transcript.MainID, Kind: transcript.Main, Role: transcript.MainID, Coverage: transcript.Whole}
	l := &ledger.Ledger{Reader: ledger.ReaderVersion, Tally: transcript.Tally{ID: id, Client: transcript.ClaudeCode, Title: "secret title", Start: 1000}}
	for _, key := range keys {
		l.End = transcript.Time(1000 * key)
		main.Requests = append(main.Requests, transcript.Request{
			Key: key, Time: l.End, Turn: 1, Model: "m", Meter: transcript.Final, Usage: transcript.Usage{Input: 1, Write: 2, Write1h: 3, Read: 4, Output: 5},
			Arrivals: []transcript.Item{{Kind: transcript.Result, Tool: "Read", Size: transcript.Size{Raw: 7, Lines: 2}, Files: []string{"/secret/a.go"}}},
		})
	}
	l.Windows = []transcript.Window{main}
	return l
}

func tryPut(tb testing.TB, db *DB, l *ledger.Ledger, asked bool) (Change, error) {
	tb.Helper()
	record, err := Encode(l)
	check(tb, err)
	changes, err := db.Put(tb.Context(), []Import{{Record: record, Asked: asked}}, "account")
	return changes[0], err
}

func mustPut(tb testing.TB, db *DB, l *ledger.Ledger, want Change) {
	tb.Helper()
	if got, err := tryPut(tb, db, l, false); got != want || err != nil {
		tb.Fatalf("storing run %s gave change %d, %v; want %d", l.ID, got, err, want)
	}
}

func query(t *testing.T, db *DB, text string) (result string) {
	t.Helper()
	check(t, db.sql.QueryRowContext(t.Context(), text).Scan(&result))
	return result
}

func TestImportAddsAndUpdatesButNeverDrops(t *testing.T) {
	db := newDB(t)
	mustPut(t, db, smallLedger("a1", 1, 2), Added)
	mustPut(t, db, smallLedger("a1", 1, 2), Unchanged)
	mustPut(t, db, smallLedger("a1", 2, 3), Updated)
	mustPut(t, db, smallLedger("a1", 1), Unchanged)
	if got := query(t, db, "SELECT group_concat(key) FROM requests"); got != "1,2,3" {
		t.Errorf("the stored requests are %s, want 1,2,3", got)
	}
}

func TestRemovedRunStaysAwayUntilAskedFor(t *testing.T) {
	db := newDB(t)
	mustPut(t, db, smallLedger("a1", 1), Added)
	check(t, db.Remove(t.Context(), []string{"a1"}))
	mustPut(t, db, smallLedger("a1", 1), Skipped)
	if got := query(t, db, "SELECT count(*) FROM request_batches"); got != "0" {
		t.Errorf("%s batches are left", got)
	}
	if change, err := tryPut(t, db, smallLedger("a1", 1), true); change != Added || err != nil {
		t.Errorf("asking for it gave change %d, %v", change, err)
	}
}

func TestFileIsPrivateAndItsPathIsTakenLiterally(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("neither modes nor ? in names")
	}
	path := filepath.Join(t.TempDir(), "a?b#c%41.db")
	db, err := Open(t.Context(), path)
	check(t, err)
	check(t, db.Close())
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || info.Size() == 0 {
		t.Errorf("got %v, %v; want a database with mode 0600", info, err)
	}
}

func TestOpenExistingCreatesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent.db")
	_, err := OpenExisting(t.Context(), path)
	if _, missing := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || missing == nil {
		t.Errorf("got %v, and then %v from the file", err, missing)
	}
}

func TestOtherFilesAreRefusedAndLeftUntouched(t *testing.T) {
	sqlite := func(script string) func(string) {
		return func(path string) {
			other, err := sql.Open("sqlite", path)
			check(t, err)
			_, err = other.ExecContext(t.Context(), script)
			check(t, errors.Join(err, other.Close()))
		}
	}
	for name, c := range map[string]struct {
		create func(path string)
		want   string
	}{
		"text":            {func(path string) { check(t, os.WriteFile(path, []byte("my notes"), 0o600)) }, "not a ctxstat database"},
		"another program": {sqlite("CREATE TABLE runs (id)"), "not a ctxstat database"},
		"a newer version": {sqlite("PRAGMA application_id = 0x63747873; PRAGMA user_version = 99; CREATE TABLE later (x)"), "format 99, from a newer ctxstat"},
	} {
		path := filepath.Join(t.TempDir(), "file")
		c.create(path)
		before, _ := os.ReadFile(path)
		_, opened := Open(t.Context(), path)
		_, merged := newDB(t).Merge(t.Context(), path)
		exported := newDB(t).Export(t.Context(), path, nil, nil, "")
		if opened == nil || merged == nil || exported == nil || !strings.Contains(opened.Error(), c.want) || !strings.Contains(merged.Error(), c.want) {
			t.Errorf("%s: got %v, %v and %v; want %q", name, opened, merged, exported, c.want)
		}
		after, _ := os.ReadFile(path)
		if beside, _ := os.ReadDir(filepath.Dir(path)); !bytes.Equal(before, after) || len(beside) != 1 {
			t.Errorf("%s: the file or its folder was changed", name)
		}
	}
}

func TestFullDiskLosesNothing(t *testing.T) {
	db := newDB(t)
	mustPut(t, db, smallLedger("a1", 1, 2), Added)
	var keys []uint64
	for key := range uint64(5000) {
		keys = append(keys, key+1)
	}
	db.sql.SetMaxOpenConns(1) // the limit holds for one connection
	query(t, db, "PRAGMA max_page_count = 1")
	if _, err := tryPut(t, db, smallLedger("a1", keys...), false); err == nil || !strings.Contains(err.Error(), "make room") {
		t.Errorf("got %v, want the remedy for a full disk", err)
	}
	if got := query(t, db, "SELECT count(*) || ' ' || (SELECT * FROM pragma_integrity_check) FROM requests"); got != "2 ok" {
		t.Errorf("requests and integrity are %q, want 2 ok", got)
	}
	query(t, db, "PRAGMA max_page_count = 100000")
	mustPut(t, db, smallLedger("a1", keys...), Updated)
}

func TestViewsUnpackTheLedger(t *testing.T) {
	db := newDB(t)
	mustPut(t, db, smallLedger("a1", 1, 2), Added)
	for text, want := range map[string]string{
		"SELECT concat_ws(' ', id, kind, role, coverage) FROM windows":                                                                                     "main main main whole",
		"SELECT concat_ws(' ', window_id, time, turn, model, meter, input, cache_write, cache_write_1h, cache_read, output) FROM requests WHERE key = '2'": "main 2000 1 m final 1 2 3 4 5",
		"SELECT concat_ws(' ', count(*), in_reply, kind, raw_tokens, lines, tool, file) FROM items":                                                        "2 0 result 7 2 Read /secret/a.go",
		"SELECT concat_ws(' ', turn, first_request, last_request, requests) FROM turns":                                                                    "1 1000 2000 2",
	} {
		if got := query(t, db, text); got != want {
			t.Errorf("%s\n gives %q, want %q", text, got, want)
		}
	}
}

func TestDamagedRunIsNamed(t *testing.T) {
	db := newDB(t)
	mustPut(t, db, smallLedger("a1", 1), Added)
	query(t, db, "UPDATE request_batches SET requests = substr(requests, 1, 30) RETURNING n")
	if _, err := db.Ledger(t.Context(), "a1"); err == nil || !strings.Contains(err.Error(), "run a1 is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestZeroValuesChangeNothing(t *testing.T) {
	ctx := t.Context()
	db := teammate(t, 1, judgment.Accepted)
	runs, sheets := contents(t, db)

	changes, err := db.Put(ctx, []Import{{}, {Record: &Record{}}}, "")
	if err != nil || changes[0] != Unchanged || changes[1] != Unchanged {
		t.Errorf("empty imports gave %v, %v", changes, err)
	}
	if _, err := db.PutSheet(ctx, "/empty.csv", nil, 0); err == nil {
		t.Error("a sheet without rows was accepted")
	}
	check(t, db.Label(ctx, []string{"a1"}, Labelling{}, 0))
	check(t, db.Judge(ctx, "a1", nil, "", 0))
	check(t, db.Remove(ctx, nil))
	check(t, db.RemoveSheet(ctx, Sheet{}, 0))
	check(t, Each[int](ctx, db, nil, nil, nil))

	runsAfter, sheetsAfter := contents(t, db)
	if !reflect.DeepEqual(runs, runsAfter) || !reflect.DeepEqual(sheets, sheetsAfter) {
		t.Errorf("the database went from\n%+v %+v\nto\n%+v %+v", runs, sheets, runsAfter, sheetsAfter)
	}
}
