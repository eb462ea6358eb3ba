package shell

import (
	"path"
	"regexp"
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
			w.dir = w.resolve(dirs[0])
		} else {
			w.dir = unknown
		}
		return
	case "sudo", "env", "time", "timeout", "nice", "nohup", "command":
		if inner := wrapped(program, args); inner != nil {
			w.call(inner)
			return
		}
	case "sh", "bash", "zsh":
		if len(args) == 2 && hasFlag(args[:1], 'c', "") && args[1] != unknown {
			dir := w.dir
			w.script(args[1])
			w.dir = dir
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

// wrapped returns the command that a program such as sudo runs, or nil if an
// option leaves doubt where it begins or what is done with it.
func wrapped(program string, args []string) []string {
	for i, arg := range args {
		number := strings.Trim(arg, "-0123456789.smh") == "" && strings.ContainsAny(arg, "0123456789")
		switch {
		case number || strings.Contains(arg, "=") && arg[0] != '-' || arg == "--" || arg == "-n" && program == "nice":
		case strings.HasPrefix(arg, "-"):
			return nil
		default:
			return args[i:]
		}
	}
	return nil
}

func (w *walker) reads(program string, args []string) bool {
	switch program {
	case "cat", "nl":
		files := operands(args)
		if program == "nl" {
			files = operands(args, "-w", "-s", "-b", "-n", "-v")
		}
		w.each(transcript.Read, files)
		if len(files) != 1 || isPattern(files[0]) {
			break
		}
		if program == "cat" && len(args) == 1 {
			w.View = &transcript.View{Layout: transcript.Plain, Whole: true}
		} else if len(args) == 2 && (program == "cat" && args[0] == "-n" || program == "nl" && args[0] == "-ba") {
			w.View = &transcript.View{Layout: transcript.Numbered, Whole: true}
		}
	case "head", "tail", "less", "more":
		w.each(transcript.Read, operands(args, "-n", "-c"))
	case "grep", "egrep", "rg":
		w.effect(transcript.Search, ".")
		if words := operands(args, "-A", "-B", "-C", "-m"); len(words) > 1 {
			w.glance(words[1:]...)
			w.quotesConflicts = w.quotesConflicts || strings.Contains(strings.ToUpper(words[0]), "CONFLICT")
		} else if len(words) == 1 && slices.Contains(args, "") {
			w.glance(words...)
		}
		if hasFlag(args, 'n', "--line-number") {
			w.View = &transcript.View{Layout: transcript.Hits}
		}
	case "awk", "bat", "diff", "jq", "tac":
		w.glance(slices.DeleteFunc(operands(args), func(word string) bool { return word == "." || word == unknown || strings.ContainsAny(word, "{ ") })...)
		return program == "bat" || program == "tac"
	default:
		return false
	}
	return true
}

func (w *walker) writes(program string, args []string) bool {
	switch program {
	case "sed":
		files := scriptFiles(args)
		if editsInPlace(args) {
			text := replacement(args)
			for _, file := range files {
				w.put(transcript.Modify, file, text)
			}
			return len(files) > 0
		}
		w.each(transcript.Read, files)
	case "perl":
		if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-i") || strings.HasPrefix(arg, "-pi") }) {
			return false
		}
		w.each(transcript.Modify, scriptFiles(args))
	case "patch":
		if hasFlag(args, 'C', "--dry-run") || hasFlag(args, 'o', "--output") {
			return false
		}
		w.applyPatch()
	case "gh":
		if len(args) < 2 || args[0] != "pr" || args[1] != "checkout" {
			return false
		}
		w.effect(transcript.Checkout, ".")
	case "tee":
		if hasFlag(args, 'a', "--append") {
			w.each(transcript.Modify, operands(args))
		} else {
			w.each(transcript.Write, operands(args))
		}
	case "rm", "rmdir":
		w.each(transcript.Arrange, operands(args))
	case "touch", "mkdir", "mv", "truncate":
		w.each(transcript.Arrange, operands(args, "-m", "-s", "-t", "-d"))
		return program != "mv" || !hasFlag(args, 't', "--target-directory")
	case "chmod", "chown":
		if files := operands(args); len(files) > 0 {
			w.each(transcript.Arrange, files[1:])
		}
	case "cp", "ln":
		files := operands(args)
		if len(files) < 2 || hasFlag(args, 't', "--target-directory") {
			return false
		}
		w.effect(transcript.Arrange, files[len(files)-1])
	default:
		return false
	}
	return true
}

// harmless reports whether a program is known to leave files alone.
func harmless(program string, args []string) bool {
	switch program {
	case "ls", "pwd", "echo", "printf", "wc", "true", "false", "test", "[", "which", "type", "stat", "file", "du", "df",
		"diff", "cmp", "cut", "tr", "jq", "date", "sleep", "basename", "dirname", "realpath", "readlink",
		"whoami", "uname", "ps", "set", "exit", "column", "comm", "od", "printenv", "seq":
		return true
	case "command":
		return hasFlag(args, 'v', "")
	case "uniq":
		return len(operands(args)) < 2
	case "sort", "tree":
		return !hasFlag(args, 'o', "--output")
	case "find":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return arg == "-delete" || strings.HasPrefix(arg, "-exec") || strings.HasPrefix(arg, "-ok") || strings.HasPrefix(arg, "-fprint")
		})
	}
	return false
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

// editsInPlace finds sed's -i. What follows an e in a cluster of flags is the script.
func editsInPlace(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		if !strings.HasPrefix(arg, "--") {
			arg, _, _ = strings.Cut(arg, "e")
		}
		return hasFlag([]string{arg}, 'i', "--in-place")
	})
}

var literalSubstitution = regexp.MustCompile(`^[\d,$]*s(?:/[^/]+/([^/&\\]+)/|\|[^|]+\|([^|&\\]+)\|)g?$`)

// replacement returns the text that a sed command's one substitution puts in, or unknown.
func replacement(args []string) string {
	scripts := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !literalSubstitution.MatchString(arg) })
	if len(scripts) != 1 || slices.Contains(args, "-e") || slices.Contains(args, "-f") {
		return unknown
	}
	return strings.Join(literalSubstitution.FindStringSubmatch(scripts[0])[1:], "")
}

// backupSuffix is what BSD sed takes as a word of its own after -i.
var backupSuffix = regexp.MustCompile(`^\.\w+$`)

// scriptFiles returns the files given to sed or perl, which take a script first or after -e.
func scriptFiles(args []string) []string {
	files := operands(args, "-e", "-f")
	if i := slices.Index(args, "-i"); i >= 0 && len(files) > 0 && i+1 < len(args) && args[i+1] == files[0] && backupSuffix.MatchString(files[0]) {
		files = files[1:]
	}
	given := slices.ContainsFunc(args, func(arg string) bool {
		return arg == "-f" || strings.HasPrefix(arg, "-e") || strings.HasPrefix(arg, "--expression=")
	})
	if !given && len(files) > 0 {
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
