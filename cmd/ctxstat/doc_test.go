package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/samples"
)

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")

// TestDocumentedExamples runs the commands in each page's console blocks, in
// order and beside the samples, and compares what they print. A line "..."
// stands for any lines.
func TestDocumentedExamples(t *testing.T) {
	root := filepath.Join(packageDir, "..", "..")
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	check(t, err)
	ran := 0
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			p := newPerson(t)
			text := p.read(page)
			if strings.Contains(text, "samples/team") {
				_, _, err := samples.UnpackTeam("samples/team")
				check(t, err)
			}
			for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
				for _, example := range strings.Split("\n"+block[1], "\n$ ")[1:] {
					p.followExample(example)
					ran++
				}
			}
		})
	}
	if ran < 5 {
		t.Errorf("only %d examples were found", ran)
	}
}

func (p *person) followExample(example string) {
	line, shown, _ := strings.Cut(example, "\n")
	args, isOurs := strings.CutPrefix(strings.Replace(line, "go run ./cmd/ctxstat ", "ctxstat ", 1), "ctxstat ")
	if !isOurs {
		p.Fatalf("%q is not a ctxstat command; put it in a block of another kind", line)
	}
	stdout, stderr, _ := p.run(args)
	pattern := strings.ReplaceAll(regexp.QuoteMeta("\n"+strings.TrimRight(shown, "\n")), "\n"+`\.\.\.`, `(?:\n.*)*`)
	if got := "\n" + strings.TrimRight(stdout+stderr, "\n"); !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
		p.Errorf("%s prints:%s", line, got)
	}
}
