package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// call follows one simple command.
func (w *walker) call(args []string) {
	if len(args) == 0 {
		return
	}
	program, args := path.Base(args[0]), args[1:]
	switch program {
	case "cd", "pushd", "popd":
		if dirs := operands(args); len(dirs) == 1 && dirs[0] != "-" {
			w.dir = Resolve(w.dir, dirs[0])
		} else {
			w.dir = unknown
		}
		return
	case "sudo", "env", "time", "timeout", "nice", "nohup", "command":
		for len(args) > 0 && (strings.ContainsAny(args[0][:min(1, len(args[0]))], "-0123456789") || strings.Contains(args[0], "=")) {
			args = args[1:]
		}
		w.call(args)
		return
	case "sh", "bash", "zsh":
		if len(args) == 2 && hasFlag(args[:1], 'c', "") && args[1] != unknown {
			w.script(args[1])
			return
		}
	}
	w.commands++
	if program != unknown && (w.Program == "" || w.Program == "echo") {
		w.Program = program
	}
	if program == "git" {
		w.git(args)
	} else if !w.reads(program, args) && !w.writes(program, args) && !harmless(program, args) {
		w.Unseen = true
	}
}

func (w *walker) reads(program string, args []string) bool {
	switch program {
	case "cat", "nl":
		files := operands(args, "-w", "-s", "-b")
		w.each(transcript.Read, files)
		if len(files) != 1 || strings.ContainsAny(files[0], "*?[{") {
			break
		}
		if program == "cat" && len(args) == 1 {
			w.View = &transcript.View{Layout: transcript.Plain, Whole: true}
		} else if slices.Contains(args, "-n") || slices.Contains(args, "-ba") {
			w.View = &transcript.View{Layout: transcript.Numbered, Whole: true}
		}
	case "head", "tail", "less", "more":
		w.each(transcript.Read, operands(args, "-n", "-c"))
	case "grep", "egrep", "rg":
		w.effect(transcript.Search, ".")
		if hasFlag(args, 'n', "--line-number") {
			w.View = &transcript.View{Layout: transcript.Hits}
		}
	default:
		return false
	}
	return true
}

func (w *walker) writes(program string, args []string) bool {
	switch program {
	case "sed":
		if files := scriptFiles(args); hasFlag(args, 'i', "--in-place") {
			w.each(transcript.Modify, files)
		} else {
			w.each(transcript.Read, files)
		}
	case "perl":
		if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-i") || strings.HasPrefix(arg, "-pi") }) {
			return false
		}
		w.each(transcript.Modify, scriptFiles(args))
	case "tee":
		if hasFlag(args, 'a', "--append") {
			w.each(transcript.Modify, operands(args))
		} else {
			w.each(transcript.Write, operands(args))
		}
	case "rm", "rmdir", "touch", "mkdir", "mv", "truncate":
		w.each(transcript.Arrange, operands(args, "-m", "-s"))
	case "chmod", "chown":
		if files := operands(args); len(files) > 0 {
			w.each(transcript.Arrange, files[1:])
		}
	case "cp", "ln":
		if files := operands(args); len(files) > 0 {
			w.effect(transcript.Arrange, files[len(files)-1])
		}
	default:
		return false
	}
	return true
}

// harmless reports whether a program is known to leave files alone.
func harmless(program string, args []string) bool {
	switch program {
	case "ls", "pwd", "echo", "printf", "wc", "true", "false", "test", "[", "which", "type", "stat", "file", "du", "df",
		"tree", "diff", "cmp", "cut", "tr", "uniq", "jq", "date", "sleep", "basename", "dirname", "realpath", "readlink",
		"whoami", "uname", "ps", "set", "exit", "column", "comm", "od", "printenv", "seq":
		return true
	case "sort":
		return !hasFlag(args, 'o', "--output")
	case "find":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return arg == "-delete" || strings.HasPrefix(arg, "-exec") || strings.HasPrefix(arg, "-ok") || strings.HasPrefix(arg, "-fprint")
		})
	}
	return false
}

func (w *walker) git(args []string) {
	defer func(dir string) { w.dir = dir }(w.dir)
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		switch args[0] {
		case "-C":
			w.dir, args = Resolve(w.dir, args[1]), args[2:]
		case "-c":
			args = args[2:]
		default:
			args = args[1:]
		}
	}
	if len(args) == 0 {
		return
	}
	switch verb, args := args[0], args[1:]; verb {
	case "status", "diff", "log", "show", "blame", "grep", "ls-files", "ls-tree", "ls-remote", "rev-parse", "rev-list",
		"merge-base", "describe", "shortlog", "cat-file", "reflog", "show-ref", "check-ignore", "--version":
	case "branch", "remote", "tag":
		w.Unseen = w.Unseen || len(operands(args)) > 0
	case "add", "commit":
		w.effect(transcript.Commit, ".")
	case "merge", "rebase", "cherry-pick", "pull", "revert", "am":
		w.merge()
	case "stash":
		w.stash(operands(args, "-m"))
	case "restore":
		if !hasFlag(args, 'S', "--staged") || hasFlag(args, 'W', "--worktree") {
			w.each(transcript.Restore, operands(args, "-s", "--source"))
		}
	case "reset":
		if slices.Contains(args, "--hard") {
			w.effect(transcript.Restore, ".")
		}
	case "checkout":
		w.checkout(args)
	case "switch", "apply":
		w.effect(transcript.Checkout, ".")
	case "rm", "mv":
		w.each(transcript.Arrange, operands(args))
	default:
		w.Unseen = true
	}
}

func (w *walker) merge() {
	w.Merges = true
	if !strings.Contains(w.dir, unknown) {
		w.Dir = w.dir
	}
	w.effect(transcript.Checkout, ".")
}

func (w *walker) stash(args []string) {
	switch {
	case len(args) > 0 && (args[0] == "pop" || args[0] == "apply"):
		w.merge()
	case len(args) == 0 || args[0] == "push" || args[0] == "save":
		w.effect(transcript.Commit, ".")
	}
}

func (w *walker) checkout(args []string) {
	if i := slices.Index(args, "--"); i >= 0 {
		w.each(transcript.Restore, args[i+1:])
		return
	}
	names := operands(args, "-b", "-B")
	switch {
	case len(names) == 0 || hasFlag(args, 'b', "") || hasFlag(args, 'B', ""):
		w.effect(transcript.Checkout, ".")
	case len(names) > 1:
		w.each(transcript.Restore, names[1:])
	default:
		// One name is a branch or a path. If it is a branch, no edit lies below it.
		w.effect(transcript.Restore, names[0])
		w.effect(transcript.Checkout, ".")
	}
}

func (w *walker) each(verb transcript.Verb, names []string) {
	for _, name := range names {
		w.effect(verb, name)
	}
}

// operands returns the arguments that are neither flags nor the values of the given flags.
func operands(args []string, flagsWithValue ...string) []string {
	var names []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return append(names, args[i+1:]...)
		case slices.Contains(flagsWithValue, arg):
			i++
		case arg == "-" || arg != "" && arg[0] != '-':
			names = append(names, arg)
		}
	}
	return names
}

// scriptFiles returns the files given to sed or perl, which take a script first or after -e.
func scriptFiles(args []string) []string {
	files := operands(args, "-e", "-f")
	if !slices.Contains(args, "-e") && !slices.Contains(args, "-f") && len(files) > 0 {
		return files[1:]
	}
	return files
}

// hasFlag finds a one-letter flag, alone or in a cluster, or its long form.
func hasFlag(args []string, short byte, long string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		if strings.HasPrefix(arg, "--") {
			return long != "" && strings.HasPrefix(arg, long)
		}
		cluster, _, _ := strings.Cut(arg, ".") // sed -i.bak
		return strings.HasPrefix(cluster, "-") && strings.IndexByte(cluster, short) > 0
	})
}
