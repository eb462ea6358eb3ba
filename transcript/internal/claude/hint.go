package claude

import (
	"bytes"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/internal/build"
	"github.com/ctxstat/ctxstat/transcript/internal/jsonl"
	"github.com/ctxstat/ctxstat/transcript/internal/shell"
)

// Older versions put files into the window without logging them. This file notes
// where that has probably happened.

// mentionedPath matches the path that follows an "@".
var mentionedPath = regexp.MustCompile(`^[\w~.-]*[./][\w./-]*\w`)

// hintMention notes that the first file which a prompt or a skill mentions as @path enters with it.
func hintMention(w *build.Window, text []byte) {
	for rest := text; ; {
		_, rest, _ = bytes.Cut(rest, []byte("@"))
		if len(rest) == 0 {
			return
		}
		at := len(text) - len(rest) - 1
		opensWord := at == 0 || strings.IndexByte(" \t\n\f\r>", text[at-1]) >= 0
		if !opensWord {
			continue
		}
		if file := mentionedPath.Find(rest); file != nil {
			w.Hint(transcript.Attachment, shell.Resolve(w.Dir(), string(file)))
			return
		}
	}
}

type windowFolder struct {
	window *build.Window
	folder string
}

// hintNestedInstructions notes that the first read in a subfolder brings in that
// folder's CLAUDE.md, if it has one. From version 2.1.100 that is logged.
func (r *reader) hintNestedInstructions(w *build.Window, record *fastjson.Value, file string) {
	folder := path.Dir(shell.Resolve(w.Dir(), file))
	key := windowFolder{window: w, folder: folder}
	if r.foldersRead[key] || !strings.HasPrefix(folder, shell.Resolve("", w.Dir())+"/") {
		return
	}
	r.foldersRead[key] = true
	if isOlder(jsonl.String(record, "version"), 2, 1, 100) {
		w.Hint(transcript.Instructions, "nested CLAUDE.md, probably")
	}
}

// isOlder reports whether a version such as "2.1.63" comes before the one with some numbers.
func isOlder(version string, than ...int) bool {
	for i, part := range strings.SplitN(version, ".", len(than)) {
		number, err := strconv.Atoi(part)
		if err != nil || number != than[i] {
			return err == nil && number < than[i]
		}
	}
	return false
}
