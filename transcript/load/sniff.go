package load

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/clients"
	"github.com/ctxstat/ctxstat/transcript/internal/descriptor"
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
		for _, c := range clients.All() {
			if c.Identify == nil {
				continue
			}
			if head, ok := c.Identify(record); ok {
				found = head
				return jsonl.ErrStop
			}
		}
		records++
		if records == maxPreamble {
			return jsonl.ErrStop
		}
		return nil
	})
	if err == nil && damage.Lines > 0 && namedAsTranscript(name) && !isOwnHead(found, name) {
		err = fmt.Errorf("%s:%d: the line is damaged, and no other says what run this is", name, damage.First)
	}
	return found, err
}

// isOwnHead reports whether a head was found, and is that of the file itself.
func isOwnHead(head build.Head, path string) bool {
	c, found := clients.Of(head.Client)
	return found && (head.Headless || c.IsOwnHead == nil || c.IsOwnHead(build.File{Path: path, Head: head}))
}

// namedAsTranscript reports whether a file has a name that a client gives.
func namedAsTranscript(path string) bool {
	return strings.Contains(filepath.Base(path), ".jsonl") &&
		slices.ContainsFunc(clients.All(), func(c *descriptor.Client) bool {
			return c.IsTranscriptName != nil && c.IsTranscriptName(descriptor.Stem(path))
		})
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
	return compressed{Decoder: decoder, file: file}, nil
}

// A compressed file is read through its decoder, and closed with it.
type compressed struct {
	*zstd.Decoder
	file *os.File
}

func (c compressed) Close() error {
	c.Decoder.Close()
	return c.file.Close()
}
