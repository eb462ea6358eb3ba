package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
)

// sed reads its files or, with -i, edits them.
func (w *walker) sed(args []string) {
	files := scriptFiles(args)
	if !editsInPlace(args) {
		w.effects(transcript.Read, files)
		return
	}
	if len(files) == 0 {
		w.Unseen = true
	}
	text := replacement(args)
	for _, file := range files {
		w.effectWithText(transcript.Modify, file, text)
	}
}

// perl is followed only where it stands in for sed -i.
func (w *walker) perl(args []string) {
	if hasArgPrefix(args, "-i", "-pi") {
		w.effects(transcript.Modify, scriptFiles(args))
	} else {
		w.Unseen = true
	}
}

// editsInPlace finds sed's -i.
func editsInPlace(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		if !strings.HasPrefix(arg, "--") {
			arg, _, _ = strings.Cut(arg, "e") // the rest is a script, as in -e's/hi/x/'
		}
		return isFlag(arg, 'i', "--in-place")
	})
}

// literalSubstitution matches s/old/new/ and s|old|new| where new is plain text,
// which it captures in one group or the other.
var literalSubstitution = regexp.MustCompile(`^[\d,$]*s(?:/[^/]+/([^/&\\]+)/|\|[^|]+\|([^|&\\]+)\|)g?$`)

// replacement returns the text that a sed command's one substitution puts in, or unknown.
func replacement(args []string) string {
	if hasArg(args, "-e", "-f") {
		return unknown // there may be more scripts
	}
	var script string
	for _, arg := range args {
		if !literalSubstitution.MatchString(arg) {
			continue
		}
		if script != "" {
			return unknown
		}
		script = arg
	}
	if script == "" {
		return unknown
	}
	match := literalSubstitution.FindStringSubmatch(script)
	return cmp.Or(match[1], match[2])
}

// scriptFiles returns the files given to sed or perl, which take a script first or after -e.
func scriptFiles(args []string) []string {
	words := operands(args, "-e", "-f")
	if len(words) > 0 && isBackupSuffix(args, words[0]) {
		words = words[1:]
	}
	scriptInFlag := hasArg(args, "-f") || hasArgPrefix(args, "-e", "--expression=")
	if !scriptInFlag && len(words) > 0 {
		return words[1:]
	}
	return words
}

var backupSuffix = regexp.MustCompile(`^\.\w+$`)

// isBackupSuffix reports whether a word is the value that BSD sed takes apart
// from its flag, as in "sed -i .bak".
func isBackupSuffix(args []string, word string) bool {
	i := slices.Index(args, "-i")
	followsFlag := i >= 0 && i+1 < len(args) && args[i+1] == word
	return followsFlag && backupSuffix.MatchString(word)
}
