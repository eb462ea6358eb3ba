// Package shell reads a shell command for what it does to files, without
// running it. It errs towards saying that it cannot tell.
package shell

import (
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/ctxstat/ctxstat/transcript"
)

const (
	// maxCommand bounds the bytes that are parsed, and maxBrackets the parser's depth.
	maxCommand  = 64 << 10
	maxBrackets = 500
	// maxNesting bounds "sh -c" within "sh -c".
	maxNesting = 3
	// maxPath bounds the bytes of a folder that is followed.
	maxPath = 4096
)

// A Script is what a command does if it succeeds.
type Script struct {
	Program string // the first program that does the work, without its arguments
	// Effects have a Verb, a Path and, where what is written shows, New and Known. A
	// Commit whose Outcome is Unlogged may have happened, however the command ended.
	Effects []transcript.Action
	// Glances are the files and folders that it may show parts of, besides those that it reads.
	Glances []string
	// Unseen says that part of the command may write in ways not in Effects.
	Unseen bool
	// Merges says that it runs a git command that can report a conflict, in Dir, and
	// MergeMasked that it can succeed although that one fails.
	Merges, MergeMasked bool
	Dir                 string
	// View says how the command's output shows files, if it shows nothing else.
	View *transcript.View
}

// Parse reads a command that was started in dir.
func Parse(command, dir string) Script {
	w := walker{Script: Script{Dir: dir}, start: dir, dir: dir, mayCommit: never}
	w.script(command)
	if w.commands != 1 {
		w.View = nil
	}
	if w.mayCommit != never && (w.commands > 1 || len(w.Effects) == 0) {
		w.Effects = slices.Insert(w.Effects, w.mayCommit, transcript.Action{Verb: transcript.Commit, Path: Resolve(dir, "."), Outcome: transcript.Unlogged})
	}
	w.Merges = w.Merges && !w.quotesConflicts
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

const never = math.MaxInt

type walker struct {
	Script
	start    string // the folder in which the command began
	dir      string // unknown after a cd that cannot be followed
	commands int    // that can print something
	nesting  int
	// unsure is above zero in parts that may not run although the command succeeds.
	unsure int
	// mayCommit is the first position in Effects at which git may have committed, or never.
	mayCommit int
	// quotesConflicts says that it searches files for git's report of a conflict.
	quotesConflicts bool
	// masked says that the command can succeed although the present part fails,
	// and tried that its author expects it to.
	masked, tried bool
}

// parsers are reused, since making one takes longer than parsing most commands.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func (w *walker) script(text string) {
	if len(text) > maxCommand || w.nesting > maxNesting || tooDeep(text) {
		w.Unseen = true
		return
	}
	parser := parsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(text), "")
	parsers.Put(parser)
	if err != nil {
		w.Unseen = true
		return
	}
	w.nesting++
	w.statements(file.Stmts)
	w.nesting--
}

// tooDeep reports whether more brackets are open at some point than a real command has.
func tooDeep(text string) bool {
	depth := 0
	for i := 0; i < len(text) && depth <= maxBrackets; i++ {
		switch text[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return depth > maxBrackets
}

// statements walks a list, whose exit status is that of its last statement.
func (w *walker) statements(list []*syntax.Stmt) {
	masked := w.masked
	for i, stmt := range list {
		w.masked = masked || i < len(list)-1
		w.statement(stmt)
	}
	w.masked = masked
}

func (w *walker) statement(stmt *syntax.Stmt) {
	var args []string
	dir := w.dir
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
		w.binary(cmd)
	case *syntax.Block:
		w.statements(cmd.Stmts)
	case *syntax.Subshell:
		w.statements(cmd.Stmts)
		w.dir = dir
	case nil:
	default:
		w.maybe(cmd)
	}
	dir, w.dir = w.dir, dir
	w.redirects(stmt.Redirs, args)
	w.dir = dir
}

func (w *walker) binary(cmd *syntax.BinaryCmd) {
	masked, tried, dir := w.masked, w.tried, w.dir
	w.masked, w.tried = masked || cmd.Op != syntax.AndStmt, tried || cmd.Op == syntax.OrStmt
	w.statement(cmd.X)
	w.masked, w.tried = masked, tried
	switch {
	case cmd.Op == syntax.OrStmt, cmd.Op == syntax.AndStmt && masked && isTest(cmd.X):
		w.maybe(cmd.Y)
	case cmd.Op == syntax.AndStmt:
		w.statement(cmd.Y)
	default: // each part of a pipeline has its own shell
		w.dir = dir
		w.statement(cmd.Y)
		w.dir = dir
	}
}

// isTest reports whether a statement ends in a command that is run for its exit status.
func isTest(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return isTest(cmd.Y)
	case *syntax.CallExpr:
		return stmt.Negated || len(cmd.Args) > 0 &&
			slices.Contains([]string{"test", "[", "grep", "rg", "which", "command", "diff", "cmp", "false"}, cmd.Args[0].Lit())
	case *syntax.TestClause:
		return true
	}
	return false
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

// put records a write, with its content if that is known.
func (w *walker) put(verb transcript.Verb, name, content string) {
	if w.effect(verb, name) && content != unknown {
		last := &w.Effects[len(w.Effects)-1]
		last.New, last.Known = content, true
	}
}

// effect records what is done to a path, and reports whether that was certain.
func (w *walker) effect(verb transcript.Verb, name string) bool {
	if strings.HasPrefix(name, "/dev/") || name == "NUL" || name == "-" || name == "" {
		return false
	}
	file := w.resolve(name)
	if verb == transcript.Read && (w.unsure > 0 || file == unknown || isPattern(name)) {
		w.glance(name)
	}
	// A commit stands even if a later part of the command fails, and one that may
	// have happened is enough to put edits out of the reach of a restore.
	if verb == transcript.Commit || verb == transcript.Checkout {
		w.mayCommit = min(w.mayCommit, len(w.Effects))
	}
	if w.unsure > 0 || w.tried && verb.Writes() || file == unknown {
		w.Unseen = w.Unseen || verb.Writes()
		return false
	}
	w.Effects = append(w.Effects, transcript.Action{Verb: verb, Path: file})
	return true
}

// glance notes files that may be shown. A pattern stands for its folder, and an unknown name for the first one.
func (w *walker) glance(names ...string) {
	for _, name := range names {
		if name = w.resolve(name); name == unknown {
			name = Resolve(w.start, ".")
		}
		for isPattern(name) && path.Dir(name) != name {
			name = path.Dir(name)
		}
		w.Glances = append(w.Glances, name)
	}
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?[{") }

// resolve returns the path that a name stands for, or unknown.
func (w *walker) resolve(name string) string {
	absolute := hasDrive(name) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~")
	if name == unknown || w.dir == unknown && !absolute || len(w.dir) > maxPath {
		return unknown
	}
	return Resolve(w.dir, name)
}

func (w *walker) word(word *syntax.Word) string { return w.join(word.Parts, false) }

// join returns the value of a word, or unknown.
func (w *walker) join(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if quoted {
				text.WriteString(part.Value)
			} else {
				text.WriteString(unescaper.Replace(part.Value))
			}
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(w.join(part.Parts, true))
		default:
			w.maybe(part)
			text.WriteString(unknown)
		}
	}
	if strings.Contains(text.String(), unknown) {
		return unknown
	}
	return text.String()
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\`, "")
