package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

var update = flag.Bool("update", false, "write the golden files again")

var (
	goldenDir = filepath.Join(packageDir, "testdata", "golden")
	// runsDir has a folder with one constructed run for each kind of log.
	runsDir = filepath.Join(packageDir, "testdata", "runs")
)

// golden compares a text with a file in testdata/golden, which -update first rewrites.
func (p *person) golden(name, got string) {
	p.Helper()
	path := filepath.Join(goldenDir, name)
	if *update {
		p.write(path, got)
	}
	if got != p.read(path) {
		p.Errorf("%s differs; look at the change with: go test ./cmd/ctxstat -update && git diff\n%s", name, got)
	}
}

var (
	// flatValue is a JSON object or list that holds no other.
	flatValue = regexp.MustCompile(`[{\[]\n[^{}\[\]]*\n *[}\]]`)
	lineBreak = regexp.MustCompile(`\n *`)
)

// folded returns indented JSON with its innermost values on one line each, so that it is short enough to read.
func folded(indented string) string {
	return flatValue.ReplaceAllStringFunc(indented, func(value string) string {
		return lineBreak.ReplaceAllString(value, " ")
	})
}

func TestGoldens(t *testing.T) {
	p := newPerson(t)
	for name, line := range map[string]string{
		"compare.md":            "demo lesson --format md",
		"compare.csv":           "demo lesson --format csv",
		"compare-unjudged.txt":  "compare " + direct + " " + delegated,
		"compare-lines.txt":     "demo lesson --lines",
		"compare-snapshots.txt": "compare " + direct + "/context.txt " + delegated + "/context.txt",
		"profile-direct.txt":    "profile --items " + direct,
		"profile-delegated.txt": "demo profile",
		"experiment.md":         "demo experiment --format markdown",
		"month.txt":             "demo month",
	} {
		got := p.ok(line)
		p.golden(name, got)
		if filepath.Ext(name) == ".txt" {
			p.fits(got)
		}
	}
	if entries, _ := os.ReadDir(p.home); len(entries) > 0 {
		t.Errorf("commands that store nothing left %v in the home folder", entries)
	}
}
