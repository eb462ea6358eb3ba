package load

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/claude"
	"github.com/ctxstat/ctxstat/transcript/internal/codex"
	"github.com/ctxstat/ctxstat/transcript/internal/cursor"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// maxPreamble is how many records of unknown types may precede a conversation.
// Real files have a few dozen at most.
const maxPreamble = 5000

// sniff returns what the first telling record says. Its Client is empty if there is none.
// It fails on a file that has a transcript's name and is too damaged to tell.
func sniff(scanner *jsonl.Scanner, r io.Reader, name string) (build.Head, error) {
	var found build.Head
	records := 0
	damage, err := scanner.Scan(r, name, func(record *fastjson.Value) error {
		for _, identify := range []func(*fastjson.Value) (build.Head, bool){claude.Identify, codex.Identify, cursor.Identify} {
			if head, ok := identify(record); ok {
				found = head
				return jsonl.ErrStop
			}
		}
		if records++; records == maxPreamble {
			return jsonl.ErrStop
		}
		return nil
	})
	// After a fork's own first line comes its parent's.
	stranger := found.Client == transcript.Codex && !found.Headless && !strings.Contains(filepath.Base(name), found.Session)
	if err == nil && damage.Lines > 0 && (found.Client == "" || stranger) && namedAsTranscript(name) {
		err = fmt.Errorf("%s:%d: the line is damaged, and no other says what run this is", name, damage.First)
	}
	return found, err
}

// namedAsTranscript reports whether a file has a name that a client gives.
func namedAsTranscript(path string) bool {
	name := stem(path)
	return strings.Contains(filepath.Base(path), ".jsonl") &&
		(uuid.MatchString(name) || strings.HasPrefix(name, "rollout-") || strings.HasPrefix(name, "agent-"))
}

func sniffFile(scanner *jsonl.Scanner, path string) (build.Head, error) {
	file, err := open(path)
	if err != nil {
		return build.Head{}, err
	}
	defer file.Close()
	return sniff(scanner, file, path)
}

// open opens a file, and decompresses it if its name says so.
func open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, textfile.Explain(path, err)
	}
	if !strings.HasSuffix(path, ".zst") {
		return file, nil
	}
	decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
	if err != nil {
		_ = file.Close()
		return nil, textfile.Explain(path, err)
	}
	return compressed{decoder, file}, nil
}

type compressed struct {
	*zstd.Decoder
	file *os.File
}

func (c compressed) Close() error {
	c.Decoder.Close()
	return c.file.Close()
}
