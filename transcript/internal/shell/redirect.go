package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ctxstat/ctxstat/transcript"
)

// redirects follows the redirections of a statement. args are its words, if it
// is a simple command.
func (w *walker) redirects(list []*syntax.Redirect, args []string) {
	// What the command prints is known for echo and printf, and for cat when it is given a here-document.
	output := printed(args)
	for _, r := range list {
		if text := w.hereDocument(r); text != unknown && len(args) == 1 && args[0] == "cat" {
			output = text
		}
	}
	for _, r := range list {
		w.redirect(r, output)
	}
}

// hereDocument returns the text of a here-document, or unknown if r is none or
// the shell would change its text.
func (w *walker) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return unknown
	}
	text := w.join(r.Hdoc.Parts, true)
	// Backslashes are escapes unless the delimiter is quoted, as in <<'END'.
	delimiterQuoted := r.Word.Lit() == ""
	if !delimiterQuoted && strings.Contains(text, `\`) {
		return unknown
	}
	return text
}

// redirect follows one redirection of a command that prints output.
func (w *walker) redirect(r *syntax.Redirect, output string) {
	name := w.word(r.Word)
	isStdout := r.N == nil || r.N.Value == "1"
	text := unknown
	if isStdout {
		text = output
	}
	switch r.Op {
	case syntax.DplOut: // >&2 names a stream, but >&log a file
		if isStdout && strings.Trim(name, "0123456789-") != "" {
			w.effect(transcript.Write, name)
		}
	case syntax.RdrOut, syntax.RdrAll, syntax.RdrClob: // >, &> and >|
		w.effectWithText(transcript.Write, name, text)
	case syntax.AppOut, syntax.AppAll: // >> and &>>
		w.effectWithText(transcript.Modify, name, text)
	case syntax.RdrIn: // <
		w.glance(name)
		return
	default:
		return
	}
	if isStdout {
		w.View = nil // the output went elsewhere
	}
}

// printed returns what echo or printf prints, if that needs no formatting, or else unknown.
func printed(args []string) string {
	if len(args) == 0 || hasArg(args, unknown) {
		return unknown
	}
	program := args[0]
	if program != "echo" && program != "printf" {
		return unknown
	}
	words := args[1:]
	if len(words) > 0 && hasArg(words[:1], "-n", "-e", "--") {
		words = words[1:]
	}
	text := strings.ReplaceAll(strings.Join(words, " "), `\n`, "\n")
	hasFormat := program == "printf" && strings.Contains(text, "%")
	if hasFormat || strings.Contains(text, `\`) {
		return unknown
	}
	return text
}
