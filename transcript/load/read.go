package load

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/clients"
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
	in := build.Input{Sink: r.sink, Scanner: &r.scanner, Peek: s.open}
	in.Open = func(path string) (io.ReadCloser, error) {
		file, err := s.open(path)
		return &meteredFile{ReadCloser: file, ctx: ctx, size: &size}, err
	}
	run, err := read(in, s)
	if err != nil {
		return nil, err
	}
	client.SetTraits(&run.Tally)
	run.Bytes += size // to what a reader took from a database
	if err := run.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return run, nil
}

func read(in build.Input, s Source) (*transcript.Run, error) {
	c, known := clients.Of(s.head.Client)
	switch {
	case !known:
		return nil, fmt.Errorf("%q is no source of a run", s.Name)
	case s.snapshots != nil:
		return snapshotRun(in, s), nil
	case s.head.Headless:
		return c.ReadHeadless(in, s.files[0])
	}
	return c.Read(in, s.head.Session, s.files)
}

// snapshotRun returns a run whose main window is known only by its snapshots.
func snapshotRun(in build.Input, s Source) *transcript.Run {
	empty := build.New(s.head.Client, in)
	empty.Session = s.head.Session
	empty.Title = "/context snapshots"
	empty.Main.Coverage = transcript.Missing
	run := empty.Finish()
	run.Snapshots = s.snapshots
	return run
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
