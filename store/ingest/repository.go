package ingest

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// remoteSection matches a remote's name and address in Git's config file.
var remoteSection = regexp.MustCompile(`\[remote "([^"]*)"\][^\[]*?\n\s*url\s*=\s*"?([^\s"]+)`)

var homeFolder = regexp.MustCompile(`^(\w:)?(/home/[^/]+|/Users/[^/]+|/root)$`)

// repositoryOf returns the Repository of a folder on this machine, or "" if it is in none, or is gone.
func repositoryOf(folder string) string {
	if _, err := os.Stat(folder); err != nil || !filepath.IsAbs(folder) {
		return ""
	}
	for dir := filepath.Clean(folder); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		// In a worktree or a submodule it is a file, which says where the real one is.
		if link, isLink := strings.CutPrefix(smallFile(gitDir), "gitdir: "); isLink {
			gitDir = from(dir, link)
			gitDir = from(gitDir, smallFile(filepath.Join(gitDir, "commondir")))
		}
		if config := smallFile(filepath.Join(gitDir, "config")); config != "" {
			return cmp.Or(remoteIn(config), filepath.ToSlash(strings.TrimSuffix(gitDir, string(filepath.Separator)+".git")))
		}
		// A home folder may be a repository of settings, which its projects are no part of.
		if homeFolder.MatchString(filepath.ToSlash(filepath.Dir(dir))) {
			break
		}
	}
	return ""
}

// remoteIn returns the remote named origin, or else the first.
func remoteIn(config string) (remote string) {
	for _, m := range remoteSection.FindAllStringSubmatch(config, -1) {
		if remote == "" || m[1] == "origin" {
			remote = transcript.Remote(m[2])
		}
	}
	return remote
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// smallFile returns the text of an ordinary file, or "".
func smallFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := textfile.Read(path) // one that cannot be read says nothing
	return strings.TrimSpace(string(text))
}
