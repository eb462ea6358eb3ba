package shell

import (
	"math"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Beyond these limits, what a command does is not followed.
const (
	maxCommand  = 64 << 10 // bytes that are parsed
	maxBrackets = 500      // open at once, for each of which the parser recurses
	maxNesting  = 3        // of "sh -c" within "sh -c"
	maxPath     = 4096     // bytes in the name of the working folder
)

// unknown stands for a word whose value depends on the shell's state, such as $file.
const unknown = "\x00"

// noCommit is the firstCommit of a command that cannot have committed.
const noCommit = math.MaxInt

// A walker fills in a Script as it goes through a command's syntax tree, in the
// order in which a shell would.
type walker struct {
	Script
	startDir string // the folder in which the command began
	commands int    // how many can print something
	// firstCommit is the first position in Effects at which git may have committed.
	firstCommit int
	// searchesConflicts says that it searches files for git's report of a conflict.
	searchesConflicts bool

	// The rest describes the part that is being walked.
	dir      string // unknown after a cd that cannot be followed
	nesting  int    // how many scripts it lies in
	optional bool   // it may not run although the command succeeds, like b in "a || b"
	masked   bool   // it may fail although the command succeeds, like a in "a; b"
	tried    bool   // its author allows for it to fail, like a in "a || b"
}

// script walks the text of a whole command, or of the argument of "sh -c".
func (w *walker) script(text string) {
	if len(text) > maxCommand || w.nesting > maxNesting || tooDeep(text) {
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
	wasMasked := w.masked
	for i, stmt := range list {
		w.masked = wasMasked || i < len(list)-1
		w.statement(stmt)
	}
	w.masked = wasMasked
}

func (w *walker) statement(stmt *syntax.Stmt) {
	dirBefore := w.dir
	var args []string
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		for _, assign := range cmd.Assigns {
			w.optionalPart(assign)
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
		w.dir = dirBefore
	case nil:
		// There are only redirections, as in "> file".
	default:
		w.optionalPart(cmd)
	}

	// The shell opens the files of redirections before the statement can change folder.
	dirAfter := w.dir
	w.dir = dirBefore
	w.redirects(stmt.Redirs, args)
	w.dir = dirAfter
}

// binary walks "X && Y", "X || Y" or a pipeline.
func (w *walker) binary(cmd *syntax.BinaryCmd) {
	dirBefore := w.dir
	wasMasked := w.masked
	wasTried := w.tried
	w.masked = wasMasked || cmd.Op != syntax.AndStmt
	w.tried = wasTried || cmd.Op == syntax.OrStmt
	w.statement(cmd.X)
	w.masked = wasMasked
	w.tried = wasTried

	switch cmd.Op {
	case syntax.OrStmt:
		w.optionalPart(cmd.Y)
	case syntax.AndStmt:
		if w.masked && isTest(cmd.X) {
			w.optionalPart(cmd.Y) // as in "test -f a && rm a; ls"
		} else {
			w.statement(cmd.Y)
		}
	default: // each part of a pipeline has its own shell
		w.dir = dirBefore
		w.statement(cmd.Y)
		w.dir = dirBefore
	}
}

// isTest reports whether a statement ends in a command that is run for its exit status.
func isTest(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return isTest(cmd.Y)
	case *syntax.TestClause:
		return true
	case *syntax.CallExpr:
		if stmt.Negated {
			return true
		}
		if len(cmd.Args) == 0 {
			return false
		}
		switch cmd.Args[0].Lit() {
		case "test", "[", "grep", "rg", "which", "command", "diff", "cmp", "false":
			return true
		}
	}
	return false
}

// optionalPart walks the statements within a loop, a condition or a substitution,
// which may run any number of times.
func (w *walker) optionalPart(node syntax.Node) {
	dirBefore := w.dir
	wasOptional := w.optional
	w.optional = true
	syntax.Walk(node, func(n syntax.Node) (descend bool) {
		if stmt, ok := n.(*syntax.Stmt); ok {
			w.statement(stmt)
			return false
		}
		return true
	})
	w.optional = wasOptional
	w.dir = dirBefore
}

// word returns the value of a word, or unknown.
func (w *walker) word(word *syntax.Word) string { return w.join(word.Parts, false) }

// unescaper drops the backslashes of text outside quotes.
var unescaper = strings.NewReplacer(`\\`, `\`, `\`, "")

// join returns the value of the parts of a word, or unknown. quoted says that
// they lie in double quotes or in a here-document.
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
		default: // an expansion, which may itself run commands
			w.optionalPart(part)
			text.WriteString(unknown)
		}
	}
	if strings.Contains(text.String(), unknown) {
		return unknown
	}
	return text.String()
}
