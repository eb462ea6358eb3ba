package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// TestLedgerChangesOnlyWithReaderVersion holds the promise that stored runs
// improve with the readers: an import reads unchanged files again only if
// ledger.ReaderVersion has risen. Each golden Ledger records the version that
// made it, and -update rewrites it only for a higher one. To cover more, add a
// folder to testdata/runs, and leave those that are there as they are.
func TestLedgerChangesOnlyWithReaderVersion(t *testing.T) {
	folders, err := os.ReadDir(runsDir)
	check(t, err)
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			p := newPerson(t)
			name := "ledger/" + folder.Name() + ".json"
			got := ledgerText(t, readLedger(t, filepath.Join(runsDir, folder.Name())))

			if path := filepath.Join(goldenDir, name); session.Exists(path) && got != p.read(path) {
				var recorded struct{ Reader int }
				check(t, json.Unmarshal([]byte(p.read(path)), &recorded))
				if ledger.ReaderVersion <= recorded.Reader {
					t.Fatalf("the same files give another Ledger than %s, so stored runs would be stale; "+
						"raise ledger.ReaderVersion to %d, and then use -update\n%s", name, recorded.Reader+1, got)
				}
			}
			p.golden(name, got)
		})
	}
}

// readLedger returns the Ledger of the one run in a folder. It uses no working tree, so it is the same on any machine.
func readLedger(t *testing.T, dir string) *ledger.Ledger {
	t.Helper()
	found, err := load.Find([]string{dir}, nil)
	check(t, err)
	if len(found.Sources) != 1 {
		t.Fatalf("%s holds %d runs, want 1", dir, len(found.Sources))
	}
	run, err := load.NewReader(ledger.NewSink()).Read(t.Context(), found.Sources[0])
	check(t, err)
	return ledger.New(run, nil)
}

// ledgerText returns a Ledger as JSON with sorted keys and without zero values,
// so that to move a field, or to add one that stays empty, is no change.
func ledgerText(t *testing.T, ledger *ledger.Ledger) string {
	t.Helper()
	whole, err := json.Marshal(ledger)
	check(t, err)
	decoder := json.NewDecoder(bytes.NewReader(whole))
	decoder.UseNumber() // request keys have more digits than a float64
	var value any
	check(t, decoder.Decode(&value))
	indented, err := json.MarshalIndent(withoutZeros(value), "", "  ")
	check(t, err)
	return folded(string(indented)) + "\n"
}

// withoutZeros returns a decoded JSON value without its empty members, or nil if nothing is left.
func withoutZeros(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if withoutZeros(member) == nil {
				delete(value, key)
			}
		}
		if len(value) == 0 {
			return nil
		}
	case []any:
		for _, element := range value {
			withoutZeros(element)
		}
		if len(value) == 0 {
			return nil
		}
	default:
		if value == "" || value == false || value == json.Number("0") {
			return nil
		}
	}
	return value
}
