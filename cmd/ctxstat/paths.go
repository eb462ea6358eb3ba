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

// samePath reports whether two paths lead to one file, which need not exist yet.
func samePath(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	if a == filepath.Dir(a) || filepath.Base(a) != filepath.Base(b) {
		return false
	}
	return samePath(filepath.Dir(a), filepath.Dir(b))
}
