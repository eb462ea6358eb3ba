// Package logtest helps to test the readers on small, constructed logs. It sizes
// a text by its words, so that expected values can be counted by eye.
package logtest

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// Files holds the content of files by their path, with forward slashes.
type Files map[string]string

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted)
}

// Lines joins records into a log.
func Lines(records ...string) string { return strings.Join(records, "\n") + "\n" }

// Words is a sink that counts one token for each word.
func Words(text []byte) transcript.Size { return transcript.Size{Raw: len(bytes.Fields(text))} }

// Write puts files into a new folder, and returns it.
func Write(t *testing.T, files Files) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		Must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

// Runs reads every run in some paths.
func Runs(t *testing.T, paths ...string) []*transcript.Run {
	t.Helper()
	found, err := load.Find(paths, nil)
	Must(t, err)
	var runs []*transcript.Run
	for _, source := range found.Sources {
		run, err := load.NewReader(Words).Read(t.Context(), source)
		Must(t, err)
		runs = append(runs, run)
	}
	return runs
}

// RunAt reads the only run in some paths.
func RunAt(t *testing.T, paths ...string) *transcript.Run {
	t.Helper()
	runs := Runs(t, paths...)
	if len(runs) != 1 {
		t.Fatalf("found %d runs, want 1", len(runs))
	}
	return runs[0]
}

// Run reads the only run in some files.
func Run(t *testing.T, files Files) *transcript.Run {
	t.Helper()
	return RunAt(t, Write(t, files))
}

// Input serves files from memory, for fuzzing.
func Input(files Files) build.Input {
	return build.Input{Sink: Words, Scanner: new(jsonl.Scanner), Open: func(path string) (io.ReadCloser, error) {
		if content, ok := files[path]; ok {
			return io.NopCloser(strings.NewReader(content)), nil
		}
		return nil, fs.ErrNotExist
	}}
}

// Shuffle returns the lines of a log that picks names, or all of it without any.
// It lets a fuzzer drop, repeat and reorder records that are still JSON.
func Shuffle(log string, picks []byte) string {
	if len(picks) == 0 {
		return log
	}
	lines := strings.Split(log, "\n")
	var picked []string
	for _, pick := range picks {
		picked = append(picked, lines[int(pick)%len(lines)])
	}
	return Lines(picked...)
}

// Sound fails unless a reader returned a run that later stages can rely on.
func Sound(t *testing.T, run *transcript.Run, err error) {
	t.Helper()
	Must(t, err)
	Must(t, run.Validate())
	_, err = json.Marshal(run.Tally)
	Must(t, err)
	for _, w := range run.Windows {
		for _, request := range w.Requests {
			for _, item := range slices.Concat(request.Arrivals, request.Reply) {
				for _, id := range item.Agents {
					if !slices.ContainsFunc(run.Windows, func(w transcript.Window) bool { return w.ID == id }) {
						t.Fatalf("an item of window %s names %q, which is no window", w.ID, id)
					}
				}
			}
		}
	}
}

// Must ends a test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails unless got is want.
func Equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

// List fails unless got holds exactly want, in order.
func List(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

// Fails fails unless there is an error with some text in its message.
func Fails(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one that says %q", err, text)
	}
}
