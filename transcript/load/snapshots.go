package load

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/internal/snapshot"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// maxPiped limits what is read from a pipe, which has to be held in memory.
const maxPiped = 512 << 20

// FromReader returns the run in a stream: one log, or /context output.
func FromReader(r io.Reader, name string) (Source, error) {
	data, err := textfile.ReadAll(r, name, maxPiped)
	if err != nil {
		return Source{}, err
	}
	head, err := sniff(new(jsonl.Scanner), bytes.NewReader(data), name)
	if err != nil {
		return Source{}, err
	}
	if head.Client == "" {
		return snapshotText(data, name)
	}
	file := build.File{Path: name, Head: head}
	return Source{Name: name, Named: true, head: head, files: []build.File{file}, piped: data}, nil
}

// FromTotals returns the run that two typed /context totals describe, such as
// "13.4k,15.5k". It reports false if text has another form.
func FromTotals(text string) (Source, bool, error) {
	if snapshot.IsTotal(text) {
		return Source{}, true, fmt.Errorf("%s is one total, and a run needs a before and an after; "+
			"write both, like 13400,15500 or 13.4k,15.5k", text)
	}
	readings := snapshot.Totals(text)
	if len(readings) > 1 {
		return Source{}, true, fmt.Errorf("%s: cannot tell which comma parts the two totals; "+
			"write them like 13400,15500 or 13.4k,15.5k", text)
	}
	if len(readings) == 0 {
		return Source{}, false, nil
	}
	return FromSnapshots(text, readings[0]), true, nil
}

// FromSnapshots returns the run that is known by its snapshots alone.
func FromSnapshots(name string, snapshots []transcript.Snapshot) Source {
	snapshots = slices.Clone(snapshots)
	for i := range snapshots {
		snapshots[i].Turn = i // what lies between two snapshots is a turn
	}
	figures, _ := json.Marshal(snapshots) // plain data
	session := fmt.Sprintf("snapshots-%016x", build.Key(string(figures)))
	head := build.Head{Client: transcript.ClaudeCode, Session: session}
	return Source{Name: name, Named: true, head: head, snapshots: snapshots}
}

func snapshotFile(path string) (Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return Source{}, textfile.Explain(path, err)
	}
	defer file.Close()
	// One byte past the limit shows that there is more. A longer file is still told what it is.
	const most = textfile.MaxBytes + 1
	text, err := textfile.ReadAll(io.LimitReader(textfile.NewReader(file), most), path, most)
	if err != nil {
		return Source{}, err
	}
	return snapshotText(text, path)
}

// snapshotText reads what is not a log, and says why if it is no snapshot either.
func snapshotText(text []byte, name string) (Source, error) {
	snapshots, err := snapshot.Read(string(text[:min(len(text), textfile.MaxBytes)]), name)
	switch {
	case err != nil:
		return Source{}, err
	case snapshots != nil && len(text) > textfile.MaxBytes: // its last snapshot may be in the part that was not read
		return Source{}, fmt.Errorf("%s is over %d MiB; save its /context output by itself", name, textfile.MaxBytes>>20)
	case snapshots != nil:
		return FromSnapshots(name, snapshots), nil
	}
	return Source{}, fmt.Errorf("%s %s; give a run's .jsonl transcript or its saved /context output "+
		"(see ctxstat help profile)", name, whyNoRun(text))
}

// whyNoRun completes "FILE ..." for a text that is neither a log nor a snapshot.
func whyNoRun(text []byte) string {
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0:
		return "is empty"
	case text[0] == '{' || text[0] == '[':
		return "holds no conversation of " + client.Names("or")
	}
	return cmp.Or(client.WhyNotRead(text), "is not a transcript, a headless log or /context output")
}
