package load

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/claude"
	"github.com/ctxstat/ctxstat/transcript/internal/codex"
	"github.com/ctxstat/ctxstat/transcript/internal/cursor"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
)

// A Reader reads runs, one at a time.
type Reader struct {
	sink    transcript.Sink
	scanner jsonl.Scanner
}

// NewReader returns a Reader that hands all text to sink.
func NewReader(sink transcript.Sink) *Reader { return &Reader{sink: sink} }

// Read reads the run in a source as a stream. It stops when ctx is done.
func (r *Reader) Read(ctx context.Context, s Source) (*transcript.Run, error) {
	var size int64
	in := build.Input{Sink: r.sink, Scanner: &r.scanner, Open: func(path string) (io.ReadCloser, error) {
		file, err := s.open(path)
		return &meteredFile{file, ctx, &size}, err
	}}
	run, err := read(in, s)
	if err != nil {
		return nil, err
	}
	run.Bytes = size
	if err := run.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return run, nil
}

func read(in build.Input, s Source) (*transcript.Run, error) {
	switch client := s.head.Client; {
	case s.snapshots != nil:
		empty := build.New(client, in)
		empty.Session, empty.Title, empty.Main.Coverage = s.head.Session, "/context snapshots", transcript.Missing
		run := empty.Finish()
		run.Snapshots = s.snapshots
		return run, nil
	case client == transcript.ClaudeCode && s.head.Headless:
		return claude.ReadStream(in, s.files[0])
	case client == transcript.ClaudeCode:
		return claude.Read(in, s.head.Session, s.files)
	case client == transcript.Codex && s.head.Headless:
		return codex.ReadExec(in, s.files[0])
	case client == transcript.Codex:
		return codex.Read(in, s.head.Session, longestCopies(s.files))
	case s.head.Headless:
		return cursor.ReadStream(in, s.files[0])
	default:
		return cursor.Read(in, s.head.Session, s.files)
	}
}

func (s Source) open(path string) (io.ReadCloser, error) {
	switch {
	case s.piped == nil:
		return open(path)
	case path == s.Name:
		return io.NopCloser(bytes.NewReader(s.piped)), nil
	}
	return nil, fs.ErrNotExist
}

// longestCopies keeps one file per thread. Copies of a thread are neighbours.
func longestCopies(files []build.File) []build.File {
	var kept []build.File
	for _, file := range files {
		if n := len(kept); n == 0 || kept[n-1].Session != file.Session {
			kept = append(kept, file)
		} else if contentSize(file.Path) > contentSize(kept[n-1].Path) {
			kept[n-1] = file
		}
	}
	return kept
}

// contentSize returns how many bytes can be read from a file.
func contentSize(path string) int64 {
	file, err := open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	size, _ := io.Copy(io.Discard, file)
	return size
}

// A meteredFile counts the bytes that are read, and fails once its context is done.
type meteredFile struct {
	io.ReadCloser
	ctx  context.Context
	size *int64
}

func (f *meteredFile) Read(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := f.ReadCloser.Read(p)
	*f.size += int64(n)
	return n, err
}
