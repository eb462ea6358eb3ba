package session

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/transcript/role"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// fromHere returns an absolute path as a user would type it: relative, if it is below the current folder.
func fromHere(path string) string {
	dir, _ := os.Getwd() // without it, the path stays absolute
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// SamePath reports whether two paths lead to one file, which need not exist yet.
func SamePath(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	if a == filepath.Dir(a) || filepath.Base(a) != filepath.Base(b) {
		return false
	}
	return SamePath(filepath.Dir(a), filepath.Dir(b))
}

// Existing returns those of the paths that exist. It overwrites its argument.
func Existing(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return !Exists(path) })
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// ProjectFolder returns the project that a folder is, or whose roles it holds.
func ProjectFolder(given string) (string, error) {
	dir, err := filepath.Abs(given)
	if err != nil || !IsFolder(dir) {
		return "", fmt.Errorf("%s is not a folder; give the project's folder", given)
	}
	return role.ProjectOf(dir), nil
}

// OpenTree opens a working tree that no citation or link can lead out of.
func OpenTree(dir string) (*finding.Tree, *os.Root, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, nil, textfile.Explain(dir, err)
	}
	root, err := os.OpenRoot(absolute)
	if err != nil {
		return nil, nil, textfile.Explain(dir, err)
	}
	return finding.NewTree(root.FS(), absolute), root, nil
}
