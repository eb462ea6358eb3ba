package load

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ctxstat/ctxstat/transcript/textfile"
)

const snapshotRows = "System prompt: 2.4k\r\nMessages: 600\r\n"

func savedSnapshots(t *testing.T, text string) (Source, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return snapshotFile(path)
}

func TestSnapshotsAreOneRunHoweverTheyAreSaved(t *testing.T) {
	piped, err := FromReader(strings.NewReader(snapshotRows), "stdin")
	if err != nil || len(piped.snapshots) != 1 || piped.snapshots[0].Used() != 3000 {
		t.Fatalf("got %+v, %v", piped.snapshots, err)
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(snapshotRows)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{snapshotRows, "\ufeff" + snapshotRows, utf16} {
		if saved, err := savedSnapshots(t, text); err != nil || saved.ID() != piped.ID() {
			t.Errorf("%q: got run %s, %v; want %s", text, saved.ID(), err, piped.ID())
		}
	}
}

func TestSnapshotFileSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                           "c.txt is empty",
		"hello":                         "c.txt is not a transcript",
		`{"a": 1}`:                      "c.txt holds no conversation",
		"user:\n<user_query>":           "older .txt form",
		snapshotRows + "Skills: lots\n": "c.txt:3: the row",
		snapshotRows + strings.Repeat("x", textfile.MaxBytes): "c.txt is over 16 MiB",
	} {
		if _, err := savedSnapshots(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTypedTotals(t *testing.T) {
	source, typed, err := FromTotals("13.4k,15k")
	if !typed || err != nil || len(source.snapshots) != 2 || source.snapshots[1].Used() != 15000 || source.snapshots[1].Turn != 1 {
		t.Errorf("got %+v, %t, %v", source.snapshots, typed, err)
	}
	for text, want := range map[string]string{"13,400": "is one total", "13,4k": "is one total", "13,400,500": "cannot tell which comma"} {
		if _, typed, err := FromTotals(text); !typed || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %t, %v", text, typed, err)
		}
	}
	if _, typed, err := FromTotals("before.txt,after.txt"); typed || err != nil {
		t.Errorf("file names: got %t, %v", typed, err)
	}
}
