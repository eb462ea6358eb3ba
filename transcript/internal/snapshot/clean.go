package snapshot

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/width"
)

// escape matches the start of a terminal's control code, however the escape byte was written down.
const escape = `(?:\x1b|\^\[|␛|\\u001[bB]|\\x1[bB]|\\033|\\e)\[`

var (
	cursorRight = lazyRegexp(escape + `\d*C`) // a terminal's way to write spaces
	controlCode = lazyRegexp(escape + `[0-9;:?]*[A-Za-z]`)
	// bareColour is a colour code that has lost its escape byte. It takes in a
	// closing bracket, by which a model's suffix can be told from bold.
	bareColour = lazyRegexp(`\[[0-9;]+m\]?`)

	decoration = strings.NewReplacer(
		"⛁", " ", "⛀", " ", "⛶", " ", "⛝", " ", // the grid
		"⎿", " ", "│", " ", "├", " ", "└", " ", "─", " ", // trees and frames
		"*", "", "`", "", // Markdown
		"\u00a0", " ", // a no-break space
		"\ufe0e", "", "\ufe0f", "", "\u200b", "", "\ufeff", "", "\x00", "", // characters without a width
	)
)

// clean returns the words and figures of a line, without colours and drawings.
func clean(line string) string {
	line = cursorRight().ReplaceAllString(line, " ")
	line = controlCode().ReplaceAllString(line, "")
	line = bareColour().ReplaceAllStringFunc(line, func(code string) string {
		if code == "[1m]" {
			return code
		}
		_, bracket, _ := strings.Cut(code, "m")
		return bracket
	})
	line = width.Fold.String(line) // full-width digits and marks become ASCII
	return strings.Trim(decoration.Replace(line), " \n")
}

// lazyRegexp compiles a pattern when it is first used, since most commands meet no snapshot.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
