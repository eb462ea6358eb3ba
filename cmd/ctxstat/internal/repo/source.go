package repo

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file reads source code in any common language, by its lines and their indentation.

var (
	generatedMark = regexp.MustCompile(`(?i)code generated .* do not edit|@generated|auto-?generated`)
	docstringMark = regexp.MustCompile(`"""|'''`)
	importLine    = regexp.MustCompile(`^\s*(import|from \S+ import|(pub )?use|using|require|#include)\b|^\s*"[\w./-]+"\s*$`)

	// beginsTests matches the line from which on a source file holds its own tests, as in Rust.
	beginsTests     = regexp.MustCompile(`^\s*#\[(cfg\(test\)|test)\]`)
	testDeclaration = regexp.MustCompile(`\b(def test\w*|fn \w+|func Test\w*|void \w+)\(|^\s*(it|test)[( ]["'` + "`" + `].{8,}?["'` + "`" + `]`)
)

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func isGenerated(lines []string) bool {
	const headLines = 10
	return slices.ContainsFunc(lines[:min(len(lines), headLines)], generatedMark.MatchString)
}

// codeOf returns the start of each line that is code, and neither a comment nor a docstring. A doc has none.
func codeOf(file string, lines []string) []string {
	code := make([]string, len(lines))
	if kindOf(file) == docFile {
		return code
	}
	var inString, isDocstring bool
	for i, line := range lines {
		marks := docstringMark.FindAllStringIndex(line, -1)
		if !inString {
			isDocstring = marks != nil && isBlank(line[:marks[0][0]])
		}
		switch {
		case isDocstring:
		case marks != nil:
			code[i] = line
		default: // a long string may be a script, with comments of its own
			code[i] = withoutComment(line, commentMarks(file))
		}
		inString = inString != (len(marks)%2 == 1)
	}
	return code
}

// commentMarks returns what begins a comment in a file's language.
func commentMarks(file string) []string {
	switch strings.ToLower(path.Ext(file)) {
	case ".py", ".rb", ".sh", ".pl", ".r", ".jl", ".ex", ".exs", ".ps1", ".nim", ".toml", ".yml", ".yaml":
		return []string{"#"}
	case ".sql", ".lua", ".hs":
		return []string{"--"}
	}
	return []string{"//", "/*"}
}

var (
	// codePiece matches a string, a run of spaces, or any other character.
	codePiece = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\s+|.`)
	// inBlock matches a further line of a /* comment */.
	inBlock = regexp.MustCompile(`^\s*\*(\s|/|$)`)
)

// withoutComment cuts a line at the first mark of a comment that follows a space and stands outside any string.
func withoutComment(line string, marks []string) string {
	opens := func(text string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(text, mark) })
	}
	switch {
	case opens(line), slices.Contains(marks, "/*") && inBlock.MatchString(line):
		return ""
	case !containsAny(line, marks):
		return line
	}
	for _, piece := range codePiece.FindAllStringIndex(line, -1) {
		if isBlank(line[piece[0]:piece[1]]) && opens(line[piece[1]:]) {
			return line[:piece[0]]
		}
	}
	return line
}

// docstringEnds returns what must stay of some prose for its file to parse: the marks of a docstring, indented.
func docstringEnds(prose string) string {
	marks := strings.Join(docstringMark.FindAllString(prose, -1), "")
	if marks == "" || strings.IndexAny(strings.TrimSpace(prose), "#/") == 0 {
		return ""
	}
	return prose[:indentOf(prose)] + marks
}

// substanceOf returns lines of code without their imports and their white space.
func substanceOf(code []string) string {
	code = slices.DeleteFunc(slices.Clone(code), importLine.MatchString)
	return strings.Join(strings.Fields(strings.Join(code, " ")), "")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// blockAround returns the range of the function that is declared on a line, with its decorators and comments.
func blockAround(lines []string, declared int) (from, to int) {
	depth := indentOf(lines[declared])
	begins := func(i int, marks string) bool { return strings.IndexAny(lines[i][indentOf(lines[i]):], marks) == 0 }
	from = declared
	for i := declared - 1; i >= 0 && !isBlank(lines[i]) && indentOf(lines[i]) >= depth; i-- {
		if indentOf(lines[i]) == depth && begins(i, "@#/") {
			from = i
		} else if indentOf(lines[i]) == depth && !begins(i, ")]") {
			break
		}
	}
	for to = declared + 1; to < len(lines); to++ {
		closes := indentOf(lines[to]) == depth && (begins(to, "{})]") || strings.TrimSpace(lines[to]) == "end")
		if !isBlank(lines[to]) && indentOf(lines[to]) <= depth && !closes {
			break
		}
	}
	if to == len(lines) && lines[to-1] == "" {
		to-- // the end of the last line
	}
	return from, to
}
