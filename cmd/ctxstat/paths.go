package main

import (
	"os"
	"path/filepath"
)

// fromHere returns an absolute path as a user would type it: relative, if it is below the current folder.
func fromHere(path string) string {
	dir, _ := os.Getwd() // without it, the path stays absolute
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
