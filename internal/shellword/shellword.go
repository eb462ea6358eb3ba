// Package shellword writes names into the commands that ctxstat suggests.
package shellword

import (
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// Quote returns text as one word of a shell command.
func Quote(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		return strconv.Quote(text)
	}
	return quoted
}
