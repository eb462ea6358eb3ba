// Package shell reads a shell command for what it does to files, without
// running it. It errs towards saying that it cannot tell.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ctxstat/ctxstat/transcript"
)

const (
	// maxCommand bounds the bytes that are parsed, and with them the parser's depth.
	maxCommand = 64 << 10
	// maxNesting bounds "sh -c" within "sh -c".
	maxNesting = 3
)

// A Script is what a command does if it succeeds.
type Script struct {
	Program string // the first program that does the work, without its arguments
	// Effects have a Verb, a Path and, for a here-document, New and Known.
	Effects []transcript.Action
	// Unseen says that part of the command may write in ways not in Effects.
	Unseen bool
	// Merges says that it runs a git command that can report a conflict, in Dir.
	Merges bool
	Dir    string
	// View says how the command's output shows files, if it shows nothing else.
	View *transcript.View
}

// Parse reads a command that was started in dir.
func Parse(command, dir string) Script {
	w := walker{Script: Script{Dir: dir}, dir: dir}
	w.script(command)
	if w.commands != 1 {
		w.View = nil
	}
	return w.Script
}

// Resolve returns name as seen from dir, with forward slashes. Logs come from
// any system, so this does not depend on the one that reads them.
func Resolve(dir, name string) string {
	if hasDrive(name) || hasDrive(dir) {
		dir, name = strings.ReplaceAll(dir, `\`, "/"), strings.ReplaceAll(name, `\`, "/")
	}
	if hasDrive(name) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

func hasDrive(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '\\' || name[2] == '/')
}

// unknown stands for a word whose value depends on the shell's state.
const unknown = "\x00"

type walker struct {
	Script
	dir      string // unknown after a cd that cannot be followed
	commands int    // that can print something
	nesting  int
	// unsure is above zero in parts that may not run although the command succeeds.
	unsure int
}

func (w *walker) script(text string) {
	if len(text) > maxCommand || w.nesting > maxNesting {
		w.Unseen = true
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		w.Unseen = true
		return
	}
	w.nesting++
	w.statements(file.Stmts)
	w.nesting--
}

func (w *walker) statements(list []*syntax.Stmt) {
	for _, stmt := range list {
		w.statement(stmt)
	}
}

func (w *walker) statement(stmt *syntax.Stmt) {
	var args []string
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		for _, assign := range cmd.Assigns {
			w.maybe(assign)
		}
		for _, word := range cmd.Args {
			args = append(args, w.word(word))
		}
		w.call(args)
	case *syntax.BinaryCmd:
		w.statement(cmd.X)
		if cmd.Op == syntax.OrStmt {
			w.maybe(cmd.Y)
		} else {
			w.statement(cmd.Y)
		}
	case *syntax.Block:
		w.statements(cmd.Stmts)
	case *syntax.Subshell:
		dir := w.dir
		w.statements(cmd.Stmts)
		w.dir = dir
	case nil:
	default:
		w.maybe(cmd)
	}
	w.redirects(stmt.Redirs, args)
}

// maybe walks the statements within a loop, condition or substitution.
func (w *walker) maybe(node syntax.Node) {
	dir := w.dir
	w.unsure++
	syntax.Walk(node, func(n syntax.Node) bool {
		stmt, ok := n.(*syntax.Stmt)
		if ok {
			w.statement(stmt)
		}
		return !ok
	})
	w.unsure--
	w.dir = dir
}

func (w *walker) redirects(list []*syntax.Redirect, args []string) {
	content := unknown
	if len(args) > 0 && (args[0] == "echo" || args[0] == "printf") && !slices.Contains(args, unknown) {
		content = strings.ReplaceAll(strings.Join(operands(args[1:]), " "), `\n`, "\n")
	}
	for _, r := range list {
		if r.Hdoc != nil && slices.Equal(args, []string{"cat"}) {
			content = w.join(r.Hdoc.Parts, true)
		}
	}
	for _, r := range list {
		switch r.Op {
		case syntax.RdrOut, syntax.RdrAll, syntax.RdrClob:
			w.overwrite(w.word(r.Word), content)
		case syntax.AppOut, syntax.AppAll:
			w.effect(transcript.Modify, w.word(r.Word))
		default:
			continue
		}
		if r.N == nil || r.N.Value != "2" {
			w.View = nil
		}
	}
}

func (w *walker) overwrite(name, content string) {
	if w.effect(transcript.Write, name) && content != unknown {
		last := &w.Effects[len(w.Effects)-1]
		last.New, last.Known = content, true
	}
}

// effect records what is done to a path, and reports whether that was certain.
func (w *walker) effect(verb transcript.Verb, name string) bool {
	if strings.HasPrefix(name, "/dev/") || name == "-" || name == "" {
		return false
	}
	name = Resolve(w.dir, name)
	if w.unsure > 0 || strings.Contains(name, unknown) {
		w.Unseen = w.Unseen || verb.Writes()
		return false
	}
	w.Effects = append(w.Effects, transcript.Action{Verb: verb, Path: name})
	return true
}

func (w *walker) word(word *syntax.Word) string { return w.join(word.Parts, false) }

// join returns the value of a word, or unknown.
func (w *walker) join(parts []syntax.WordPart, quoted bool) string {
	var text string
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if quoted {
				text += part.Value
			} else {
				text += strings.ReplaceAll(part.Value, `\`, "")
			}
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += w.join(part.Parts, true)
		default:
			w.maybe(part)
			text += unknown
		}
	}
	if strings.Contains(text, unknown) {
		return unknown
	}
	return text
}
