package shell

import (
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// git follows git's own options, and then its subcommand.
func (w *walker) git(args []string) {
	dirBefore := w.dir
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		option, _, hasValue := strings.Cut(args[0], "=")
		switch {
		case option == "-C":
			w.dir = w.resolve(args[1])
			args = args[2:]
		case option == "-c":
			args = args[2:]
		case hasValue && (option == "--git-dir" || option == "--work-tree"):
			w.dir = unknown
			args = args[1:]
		default:
			args = args[1:]
		}
	}
	if len(args) > 0 && !isDryRun(args[0], args[1:]) {
		w.gitSubcommand(args[0], args[1:])
	}
	w.dir = dirBefore
}

func (w *walker) gitSubcommand(subcommand string, args []string) {
	switch subcommand {
	case "status", "diff", "log", "show", "blame", "grep", "ls-files", "ls-tree", "ls-remote", "rev-parse",
		"rev-list", "merge-base", "describe", "shortlog", "cat-file", "reflog", "show-ref", "check-ignore",
		"--version":
		if hasArgPrefix(args, "--output") {
			w.Unseen = true
		}
		if showsChangedLines(subcommand, args) {
			w.glance(".")
		}
	case "branch", "remote", "tag":
		if len(operands(args)) > 0 { // without any, they only list
			w.Unseen = true
		}
	case "add", "commit":
		w.effect(transcript.Commit, ".")
	case "merge", "rebase", "cherry-pick", "pull", "revert", "am":
		w.merge()
	case "stash":
		w.stash(operands(args, "-m"))
	case "restore":
		onlyUnstages := hasFlag(args, 'S', "--stage") && !hasFlag(args, 'W', "--worktree")
		if !onlyUnstages {
			w.effects(transcript.Restore, operands(args, "-s", "--source"))
		}
	case "reset":
		if hasArg(args, "--hard") {
			w.effect(transcript.Restore, ".")
		} else {
			w.Unseen = true
		}
	case "checkout":
		w.checkout(args)
	case "apply": // it does not name its files, so like another revision it can change any
		w.effect(transcript.Modify, ".")
		w.effect(transcript.Checkout, ".")
	case "worktree":
		if words := operands(args, "-b", "-B"); len(words) > 1 && words[0] == "add" {
			w.effect(transcript.Worktree, words[1])
		} else {
			w.Unseen = true
		}
	case "switch":
		if hasFlag(args, 'f', "--discard-changes") || hasArg(args, "--force") {
			w.effect(transcript.Restore, ".")
		}
		w.effect(transcript.Checkout, ".")
	case "rm", "mv":
		w.effects(transcript.Arrange, operands(args))
	case "fetch", "push", "config", "clean", "clone", "init", "submodule", "merge-tree", "for-each-ref",
		"symbolic-ref", "format-patch":
		w.Unseen = true
	default: // an alias, which may well commit
		w.Unseen = true
		w.notePossibleCommit()
	}
}

// showsChangedLines reports whether git prints a diff, and not only names or counts.
func showsChangedLines(subcommand string, args []string) bool {
	if subcommand != "diff" && subcommand != "show" {
		return false
	}
	onlyCounts := slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "stat") // --stat, --numstat and so on
	})
	return !onlyCounts && !hasArgPrefix(args, "--name-") && !hasArg(args, "--quiet", "--check")
}

// isDryRun reports whether git only shows what it would do.
func isDryRun(subcommand string, args []string) bool {
	if hasArg(args, "--apply") {
		return false
	}
	if hasArg(args, "--help", "-h", "--dry-run") {
		return true
	}
	switch subcommand {
	case "add", "rm", "mv", "clean":
		return hasArg(args, "-n")
	case "checkout", "restore":
		return hasArg(args, "-p", "--patch") // nobody answers its questions
	case "rebase", "am":
		return hasArg(args, "--show-current-patch")
	case "apply":
		return hasArg(args, "--check", "--stat", "--numstat", "--summary")
	}
	return false
}

// merge records a git command that can end in a conflict.
func (w *walker) merge() {
	w.Merges = true
	if w.masked || w.optional {
		w.MergeMasked = true
	}
	if w.dir != unknown {
		w.Dir = w.dir
	}
	w.effect(transcript.Checkout, ".")
}

// stash follows "git stash", given its operands.
func (w *walker) stash(words []string) {
	action := "push"
	if len(words) > 0 {
		action = words[0]
	}
	switch action {
	case "pop", "apply":
		w.merge()
	case "push", "save":
		w.effect(transcript.Checkout, ".")
	case "list", "show":
		// These only print.
	default:
		w.Unseen = true
	}
}

// checkout follows "git checkout", which either changes branch or discards
// the changes to some paths.
func (w *walker) checkout(args []string) {
	if len(args) == 0 {
		return
	}
	if i := slices.Index(args, "--"); i >= 0 && i < len(args)-1 {
		w.effects(transcript.Restore, args[i+1:])
		return
	}
	names := operands(args, "-b", "-B")
	makesBranch := hasFlag(args, 'b', "--orphan") || hasFlag(args, 'B', "")
	switch {
	case len(names) == 0 && hasArg(args, "-f", "--force"):
		w.effect(transcript.Restore, ".")
		w.effect(transcript.Checkout, ".")
	case len(names) == 0 || makesBranch:
		w.effect(transcript.Checkout, ".")
	case len(names) > 1: // a revision, then paths
		w.effects(transcript.Restore, names[1:])
	case looksLikePath(names[0]):
		w.effect(transcript.Restore, names[0])
	default:
		w.effect(transcript.Checkout, ".")
	}
}

// looksLikePath guesses whether the one name given to "git checkout" is a path
// or a branch. A folder and a branch often share a name such as "docs"; a file
// and a branch with a dot in its name, such as "v1.2", do not.
func looksLikePath(name string) bool {
	return strings.Contains(name, ".") || strings.HasSuffix(name, "/")
}
