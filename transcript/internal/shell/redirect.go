package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ctxstat/ctxstat/transcript"
)

func (w *walker) redirects(list []*syntax.Redirect, args []string) {
	content := printed(args)
	for _, r := range list {
		if r.Hdoc == nil {
			continue
		}
		// Escapes are not followed, so they make the content unknown unless the delimiter is quoted.
		text := w.join(r.Hdoc.Parts, true)
		switch literal := r.Word.Lit() == ""; {
		case text == unknown || !literal && strings.Contains(text, `\`):
		case slices.Equal(args, []string{"cat"}):
			content = text
		case len(args) == 2 && args[0] == "tee" && len(w.Effects) > 0 && w.Effects[len(w.Effects)-1].Path == w.resolve(args[1]):
			w.Effects[len(w.Effects)-1].New, w.Effects[len(w.Effects)-1].Known = text, true
		}
	}
	for _, r := range list {
		name, stdout := w.word(r.Word), r.N == nil || r.N.Value == "1"
		text := unknown
		if stdout {
			text = content
		}
		switch r.Op {
		case syntax.DplOut:
			if stdout && strings.Trim(name, "0123456789-") != "" {
				w.put(transcript.Write, name, unknown)
			}
		case syntax.RdrOut, syntax.RdrAll, syntax.RdrClob:
			w.put(transcript.Write, name, text)
		case syntax.AppOut, syntax.AppAll:
			w.put(transcript.Modify, name, text)
		case syntax.RdrIn:
			w.glance(name)
			continue
		default:
			continue
		}
		if stdout {
			w.View = nil
		}
	}
}

// printed returns what echo or printf prints, if that needs no formatting, or else unknown.
func printed(args []string) string {
	if len(args) == 0 || args[0] != "echo" && args[0] != "printf" || slices.Contains(args, unknown) {
		return unknown
	}
	words := args[1:]
	if len(words) > 0 && (words[0] == "-n" || words[0] == "-e" || words[0] == "--") {
		words = words[1:]
	}
	text := strings.ReplaceAll(strings.Join(words, " "), `\n`, "\n")
	if strings.Contains(text, `\`) || args[0] == "printf" && strings.Contains(text, "%") {
		return unknown
	}
	return text
}
