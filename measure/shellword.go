package measure

import (
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// ShellWord returns text as one word of a command that ctxstat suggests.
func ShellWord(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		return strconv.Quote(text)
	}
	return quoted
}
