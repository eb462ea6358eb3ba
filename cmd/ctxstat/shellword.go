package main

import (
	"os"
	"path/filepath"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// shellWord returns text as one word of a command that ctxstat suggests.
func shellWord(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		return strconv.Quote(text)
	}
	return quoted
}

// fromHere returns an absolute path as a user would type it: relative, if it is below the current folder.
func fromHere(path string) string {
	dir, _ := os.Getwd() // without it, the path stays absolute
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
