package shell

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

func (w *walker) git(args []string) {
	defer func(dir string) { w.dir = dir }(w.dir)
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		switch option, _, joined := strings.Cut(args[0], "="); {
		case option == "-C":
			w.dir, args = w.resolve(args[1]), args[2:]
		case option == "-c":
			args = args[2:]
		case (option == "--git-dir" || option == "--work-tree") && joined:
			w.dir, args = unknown, args[1:]
		default:
			args = args[1:]
		}
	}
	if len(args) == 0 || rehearses(args[0], args[1:]) {
		return
	}
	switch verb, args := args[0], args[1:]; verb {
	case "status", "diff", "log", "show", "blame", "grep", "ls-files", "ls-tree", "ls-remote", "rev-parse", "rev-list",
		"merge-base", "describe", "shortlog", "cat-file", "reflog", "show-ref", "check-ignore", "--version":
		w.Unseen = w.Unseen || slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--output") })
		w.showsChanges(verb, args)
	case "branch", "remote", "tag":
		w.Unseen = w.Unseen || len(operands(args)) > 0
	case "add", "commit":
		w.effect(transcript.Commit, ".")
	case "merge", "rebase", "cherry-pick", "pull", "revert", "am":
		w.merge()
	case "stash":
		w.stash(operands(args, "-m"))
	case "restore":
		if !hasFlag(args, 'S', "--stage") || hasFlag(args, 'W', "--worktree") {
			w.each(transcript.Restore, operands(args, "-s", "--source"))
		}
	case "reset":
		if slices.Contains(args, "--hard") {
			w.effect(transcript.Restore, ".")
		} else {
			w.Unseen = true
		}
	case "checkout":
		w.checkout(args)
	case "apply":
		w.applyPatch()
	case "worktree":
		if names := operands(args, "-b", "-B"); len(names) > 1 && names[0] == "add" {
			w.effect(transcript.Worktree, names[1])
		} else {
			w.Unseen = true
		}
	case "switch":
		if hasFlag(args, 'f', "--discard-changes") || slices.Contains(args, "--force") {
			w.effect(transcript.Restore, ".")
		}
		w.effect(transcript.Checkout, ".")
	case "rm", "mv":
		w.each(transcript.Arrange, operands(args))
	case "fetch", "push", "config", "clean", "clone", "init", "submodule", "merge-tree", "for-each-ref", "symbolic-ref", "format-patch":
		w.Unseen = true
	default: // an alias, which may well commit
		w.Unseen, w.mayCommit = true, min(w.mayCommit, len(w.Effects))
	}
}

// showsChanges notes a diff that shows lines, and not only names or counts.
func (w *walker) showsChanges(verb string, args []string) {
	if (verb == "diff" || verb == "show") && !slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "--name-") || strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "stat") || arg == "--quiet" || arg == "--check"
	}) {
		w.glance(".")
	}
}

// rehearses reports whether a git command only shows what it would do.
func rehearses(verb string, args []string) bool {
	flags := []string{"--help", "-h", "--dry-run"}
	switch verb {
	case "add", "rm", "mv", "clean":
		flags = append(flags, "-n")
	case "checkout", "restore": // nobody answers its questions
		flags = append(flags, "-p", "--patch")
	case "rebase", "am":
		flags = append(flags, "--show-current-patch")
	case "apply":
		flags = append(flags, "--check", "--stat", "--numstat", "--summary")
	}
	return !slices.Contains(args, "--apply") && slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(flags, arg) })
}

func (w *walker) applyPatch() {
	w.effect(transcript.Modify, ".")
	w.effect(transcript.Checkout, ".")
}

func (w *walker) merge() {
	w.Merges, w.MergeMasked = true, w.MergeMasked || w.masked || w.unsure > 0
	if w.dir != unknown {
		w.Dir = w.dir
	}
	w.effect(transcript.Checkout, ".")
}

func (w *walker) stash(args []string) {
	switch {
	case len(args) > 0 && (args[0] == "pop" || args[0] == "apply"):
		w.merge()
	case len(args) == 0 || args[0] == "push" || args[0] == "save":
		w.effect(transcript.Checkout, ".")
	case args[0] != "list" && args[0] != "show":
		w.Unseen = true
	}
}

func (w *walker) checkout(args []string) {
	if i := slices.Index(args, "--"); i >= 0 && i < len(args)-1 {
		w.each(transcript.Restore, args[i+1:])
		return
	}
	names := operands(args, "-b", "-B")
	switch {
	case len(args) == 0:
	case len(names) == 0 && (slices.Contains(args, "-f") || slices.Contains(args, "--force")):
		w.effect(transcript.Restore, ".")
		w.effect(transcript.Checkout, ".")
	case len(names) == 0 || hasFlag(args, 'b', "--orphan") || hasFlag(args, 'B', ""):
		w.effect(transcript.Checkout, ".")
	case len(names) > 1:
		w.each(transcript.Restore, names[1:])
	// One name is a branch or a path. A folder and a branch often share a name such as
	// "docs"; a file and a branch with a dot in its name, such as "v1.2", do not.
	case names[0] == unknown || !strings.Contains(names[0], ".") && !strings.HasSuffix(names[0], "/"):
		w.effect(transcript.Checkout, ".")
	default:
		w.effect(transcript.Restore, names[0])
	}
}
