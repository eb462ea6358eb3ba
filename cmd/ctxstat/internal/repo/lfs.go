package repo

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// withoutLFS are the settings that turn Git LFS off. A clone has no server for it to
// ask, and it may not be installed. Its files are copied from the user's store instead.
var withoutLFS = []string{"filter.lfs.process=", "filter.lfs.smudge=", "filter.lfs.clean=", "filter.lfs.required=false"}

// pointer matches what Git holds in place of a large file, with the two folders and the name of its copy.
var pointer = regexp.MustCompile(`^version https://git-lfs.*\s+oid sha256:(([0-9a-f]{2})([0-9a-f]{2})[0-9a-f]+)`)

// fillLargeFiles puts in a clone the content of those LFS files that the user has fetched.
func (s *Stage) fillLargeFiles(ctx context.Context, clone Repo) error {
	names, err := clone.git(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	filters, err := clone.pipe(ctx, names, "check-attr", "-z", "--stdin", "filter")
	if err != nil || !strings.Contains(filters, "\x00filter\x00lfs\x00") {
		return err
	}
	for _, setting := range withoutLFS {
		name, value, _ := strings.Cut(setting, "=")
		if _, err := clone.git(ctx, "config", name, value); err != nil {
			return err
		}
	}
	common, err := s.source.git(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return err
	}
	var filled []string
	for entry := range slices.Chunk(splitList(filters), 3) { // path, attribute, value
		file := filepath.Join(clone.Dir, entry[0])
		if entry[2] == "lfs" && fill(file, filepath.Join(common, "lfs", "objects")) {
			filled = append(filled, entry[0])
		}
	}
	_, err = clone.pipe(ctx, strings.Join(filled, "\x00"), "update-index", "--skip-worktree", "-z", "--stdin")
	return err
}

// fill replaces a pointer by its content, and reports whether the store had that.
func fill(file, store string) bool {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1024 {
		return false
	}
	text, _ := os.ReadFile(file) // what cannot be read is no pointer
	m := pointer.FindStringSubmatch(string(text))
	if m == nil {
		return false
	}
	content, err := os.Open(filepath.Join(store, m[2], m[3], m[1]))
	if err != nil {
		return false
	}
	defer content.Close()
	out, err := os.Create(file)
	if err != nil {
		return false
	}
	defer out.Close()
	_, err = io.Copy(out, content)
	return err == nil
}
