package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// call follows one simple command, given as the values of its words.
func (w *walker) call(words []string) {
	if len(words) == 0 {
		return
	}
	program := path.Base(words[0])
	args := words[1:]

	// Some programs only set the scene for others, and do not count as commands.
	switch program {
	case "cd", "pushd", "popd":
		w.changeDir(operands(args))
		return
	case "sudo", "env", "time", "timeout", "nice", "nohup", "command":
		if inner := wrapped(program, args); inner != nil {
			w.call(inner)
			return
		}
	case "sh", "bash", "zsh":
		if len(args) == 2 && isFlag(args[0], 'c', "") && args[1] != unknown {
			dirBefore := w.dir
			w.script(args[1])
			w.dir = dirBefore
			return
		}
	}

	w.commands++
	// An opening echo is usually a heading for what follows.
	if program != unknown && (w.Program == "" || w.Program == "echo") {
		w.Program = program
	}
	w.program(program, args)
}

func (w *walker) changeDir(dirs []string) {
	if len(dirs) == 1 && dirs[0] != "-" {
		w.dir = w.resolve(dirs[0])
	} else {
		w.dir = unknown
	}
}

// wrapped returns the command that a program such as sudo runs, or nil if an
// option leaves doubt where it begins or what is done with it.
func wrapped(program string, args []string) []string {
	for i, arg := range args {
		isNumber := strings.Trim(arg, "-0123456789.smh") == "" && strings.ContainsAny(arg, "0123456789")
		isAssignment := strings.Contains(arg, "=") && arg[0] != '-'
		switch {
		case isNumber, isAssignment, arg == "--", program == "nice" && arg == "-n":
			// The wrapper's own, as in "timeout 30s", "env A=1" and "nice -n 5".
		case strings.HasPrefix(arg, "-"):
			return nil
		default:
			return args[i:]
		}
	}
	return nil
}

// program records what a program does to files. A program that is not known, or
// is used in a way that is not, makes the command Unseen.
func (w *walker) program(program string, args []string) {
	switch program {
	case "cat":
		w.cat(args)
	case "nl":
		w.nl(args)
	case "head", "tail", "less", "more":
		w.effects(transcript.Read, operands(args, "-n", "-c"))
	case "grep", "egrep", "rg":
		w.grep(args)
	case "bat", "diff", "jq", "tac":
		w.glance(likelyFiles(args)...)
	case "awk":
		w.glance(likelyFiles(args)...)
		w.Unseen = true // its script can write

	case "sed":
		w.sed(args)
	case "perl":
		w.perl(args)
	case "tee":
		w.tee(args)
	case "rm", "rmdir":
		w.effects(transcript.Arrange, operands(args))
	case "touch", "mkdir", "mv", "truncate":
		w.effects(transcript.Arrange, operands(args, "-m", "-s", "-t", "-d"))
		if program == "mv" && hasFlag(args, 't', "--target-directory") {
			w.Unseen = true
		}
	case "chmod", "chown":
		if words := operands(args); len(words) > 0 {
			w.effects(transcript.Arrange, words[1:]) // after the mode or the owner
		}
	case "cp", "ln":
		files := operands(args)
		if len(files) < 2 || hasFlag(args, 't', "--target-directory") {
			w.Unseen = true
		} else {
			w.effect(transcript.Arrange, files[len(files)-1])
		}

	case "git":
		w.git(args)
	case "gh":
		if len(args) >= 2 && args[0] == "pr" && args[1] == "checkout" {
			w.effect(transcript.Checkout, ".")
		} else {
			w.Unseen = true
		}

	default:
		if !harmless(program, args) {
			w.Unseen = true
		}
	}
}

func (w *walker) cat(args []string) {
	files := operands(args)
	w.effects(transcript.Read, files)
	if !isOneFile(files) {
		return
	}
	switch {
	case len(args) == 1:
		w.View = &transcript.View{Layout: transcript.Plain, Whole: true}
	case len(args) == 2 && args[0] == "-n":
		w.View = &transcript.View{Layout: transcript.Numbered, Whole: true}
	}
}

func (w *walker) nl(args []string) {
	files := operands(args, "-w", "-s", "-b", "-n", "-v")
	w.effects(transcript.Read, files)
	// Without -ba, nl skips blank lines, and its numbers are not the file's.
	if isOneFile(files) && len(args) == 2 && args[0] == "-ba" {
		w.View = &transcript.View{Layout: transcript.Numbered, Whole: true}
	}
}

func isOneFile(names []string) bool { return len(names) == 1 && !isPattern(names[0]) }

func (w *walker) grep(args []string) {
	w.effect(transcript.Search, ".")
	words := operands(args, "-A", "-B", "-C", "-m") // the pattern, then the files
	if len(words) > 1 {
		w.glance(words[1:]...)
		if strings.Contains(strings.ToUpper(words[0]), "CONFLICT") {
			w.searchesConflicts = true
		}
	} else if hasArg(args, "") {
		w.glance(words...) // operands drops the empty pattern of: grep -n "" file
	}
	if hasFlag(args, 'n', "--line-number") {
		w.View = &transcript.View{Layout: transcript.Hits}
	}
}

// likelyFiles returns the operands that do not look like a script for awk or jq.
func likelyFiles(args []string) []string {
	return slices.DeleteFunc(operands(args), func(word string) bool {
		return word == "." || word == unknown || strings.ContainsAny(word, "{ ")
	})
}

func (w *walker) tee(args []string) {
	verb := transcript.Write
	if hasFlag(args, 'a', "--append") {
		verb = transcript.Modify
	}
	w.effects(verb, operands(args))
}

// harmless reports whether a program is known to leave files alone.
func harmless(program string, args []string) bool {
	switch program {
	case "ls", "pwd", "echo", "printf", "wc", "true", "false", "test", "[", "which", "type", "stat", "file",
		"du", "df", "cmp", "cut", "tr", "date", "sleep", "basename", "dirname", "realpath", "readlink",
		"whoami", "uname", "ps", "set", "exit", "column", "comm", "od", "printenv", "seq":
		return true
	case "command":
		return hasFlag(args, 'v', "")
	case "uniq":
		return len(operands(args)) < 2 // a second operand is its output
	case "sort", "tree":
		return !hasFlag(args, 'o', "--output")
	case "find":
		return !hasArg(args, "-delete") && !hasArgPrefix(args, "-exec", "-ok", "-fprint")
	}
	return false
}
