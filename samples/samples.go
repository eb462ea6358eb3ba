// Package samples holds the constructed data that "ctxstat demo" shows: a
// lesson's two reviews, a five-task experiment, and two months of a small team.
// No model produced any of it, but for one sheet of real figures; README.md in this folder describes it.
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

// RealCredit says whose figures those in experiment/real.csv are.
const RealCredit = "Figures of real, paid runs by Marco Emrich (github.com/marcoemrich/agentic_coding_lab): " +
	"three coding exercises on Opus 5, five times each with and without a subagent that refactors. " +
	"Quality is the share of hidden checks passed."
