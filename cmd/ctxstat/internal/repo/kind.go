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
	otherFile fileKind = iota // data, settings, and code that nobody wrote by hand
	sourceFile
	testFile
	docFile
)

var (
	codeExtensions = strings.Fields(`c cc clj cpp cs cxx dart erl ex exs fs go groovy h hpp hs java jl js jsx cjs mjs kt
		lua m ml mm nim php pl ps1 py r rb rs scala sh sql svelte swift ts tsx mts vue zig`)
	testPath = regexp.MustCompile(
		`(?i:(^|/)(tests?|__tests__|specs?|e2e|testdata|fixtures|\w*[._]tests?)/|(^|/)(test_|conftest)|[._-](test|spec)s?\.)` +
			`|[a-z]Tests?\.\w+$`)
	docPath   = regexp.MustCompile(`(?i)\.(md|mdx|markdown|rst|adoc|pod|[1-8])$|(^|/)(docs?/.*|readme)\.txt$`)
	changelog = regexp.MustCompile(`(?i)(^|/)(change(s|log)|news|history|release[-_]?notes)(\.(md|rst|txt|adoc))?$`)
	notByHand = regexp.MustCompile(
		`(?i)(^|/)(docs?|examples?|vendor|third_party|node_modules|dist|generated|ci|\.github|\.ci)/|[._](pb|pb2|gen|generated|min)\.`)
)

func kindOf(file string) fileKind {
	switch {
	case testPath.MatchString(file):
		return testFile
	case docPath.MatchString(file) || changelog.MatchString(file):
		return docFile
	case notByHand.MatchString(file):
		return otherFile
	case slices.Contains(codeExtensions, strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))):
		return sourceFile
	}
	return otherFile
}
