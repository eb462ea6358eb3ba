// Package samples holds the constructed data that "ctxstat demo" shows: a
// lesson's two reviews, a five-task experiment, and two months of a small team.
// No model produced any of it; README.md in this folder describes it.
//
// The package is plumbing for the ctxstat command. Other programs have no need of it.
package samples

import (
	"embed"
	"os"
)

//go:embed README.md all:lesson experiment team
var files embed.FS

// Unpack writes the samples into a folder, without the team's transcripts. It
// overwrites no file.
func Unpack(dir string) error { return os.CopyFS(dir, files) }
