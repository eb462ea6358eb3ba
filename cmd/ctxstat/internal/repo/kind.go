package repo

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A fileKind says what part a file has in a change.
type fileKind int

const (
	otherFile fileKind = iota // docs, data, settings, and code that nobody wrote by hand
	sourceFile
	testFile
)

var (
	codeExtensions = strings.Fields(`c cc clj cpp cs cxx dart erl ex exs fs go groovy h hpp hs java jl js jsx cjs mjs kt
		lua m ml mm nim php pl ps1 py r rb rs scala sh sql svelte swift ts tsx mts vue zig`)
	testPath = regexp.MustCompile(
		`(?i:(^|/)(tests?|__tests__|specs?|e2e|testdata|fixtures|\w*[._]tests?)/|(^|/)(test_|conftest)|[._-](test|spec)s?\.)` +
			`|[a-z]Tests?\.\w+$`)
	notByHand = regexp.MustCompile(
		`(?i)(^|/)(docs?|examples?|vendor|third_party|node_modules|dist|generated)/|[._](pb|pb2|gen|generated|min)\.`)
)

func kindOf(file string) fileKind {
	switch {
	case testPath.MatchString(file):
		return testFile
	case notByHand.MatchString(file):
		return otherFile
	case slices.Contains(codeExtensions, strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))):
		return sourceFile
	}
	return otherFile
}

var (
	generatedMark = regexp.MustCompile(`(?i)code generated .* do not edit|@generated|auto-?generated`)
	// comment matches a line that is a comment, or one at the end of a line that follows a space.
	comment = regexp.MustCompile(`^\s*(\*(\s|/|$)|--\s).*|(^|\s)(//|#(\s|$)|/\*).*`)
)

// headBytes is how much of a file's start may say that it is generated.
const headBytes = 500

func isGenerated(text string) bool {
	return generatedMark.MatchString(text[:min(len(text), headBytes)])
}

// changesCode reports whether a patch changes more than white space and comments.
func changesCode(patch string) bool {
	var before, after strings.Builder
	inHunk := false
	for line := range strings.Lines(patch) {
		code := strings.Join(strings.Fields(comment.ReplaceAllString(line[1:], "")), "")
		switch {
		case line[0] == '@' || line[0] == 'd': // "@@" or "diff --git"
			inHunk = line[0] == '@'
		case inHunk && line[0] == '-':
			before.WriteString(code)
		case inHunk && line[0] == '+':
			after.WriteString(code)
		case inHunk: // context, which shows code that has only moved
			before.WriteString(code)
			after.WriteString(code)
		}
	}
	return before.String() != after.String()
}
