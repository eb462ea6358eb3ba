package scratch

import (
	"os"
	"path/filepath"
	"testing"
)

func TestMain(m *testing.M) {
	CleanIfAsked()
	os.Exit(m.Run())
}

func TestAbandonedFolderIsClearedButItsTranscriptsAreKept(t *testing.T) {
	parent := t.TempDir()
	inUse, err := New(parent, "sessions")
	if err != nil {
		t.Fatal(err)
	}
	abandoned := filepath.Join(parent, prefix+"1")
	for _, name := range []string{lockName, "sessions/2026/rollout.jsonl"} {
		file := filepath.Join(abandoned, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil || os.WriteFile(file, nil, 0o600) != nil {
			t.Fatal("cannot write", file)
		}
	}
	next, err := New(parent, "sessions")
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{abandoned: false, inUse.Dir: true, filepath.Join(parent, "sessions/2026/rollout.jsonl"): true} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: exists is not %v", path, want)
		}
	}
	if inUse.Close() != nil || next.Close() != nil {
		t.Error("the folders cannot be closed")
	}
	if entries, _ := os.ReadDir(parent); len(entries) != 1 {
		t.Errorf("left %v, want only the sessions", entries)
	}
}
