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

// mention matches a file that a text names as @path.
var mention = regexp.MustCompile(`(?:^|\s|>)@([\w~.-]*[./][\w./-]*\w)`)

// hintMention notes that the file which a prompt or a skill mentions enters with it.
func (r *reader) hintMention(w *build.Window, text []byte) {
	if bytes.IndexByte(text, '@') < 0 {
		return
	}
	if match := mention.FindSubmatch(text); match != nil {
		w.Hint(transcript.Attachment, shell.Resolve(w.Dir(), string(match[1])))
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
