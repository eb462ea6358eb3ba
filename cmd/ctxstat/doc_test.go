package main

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ctxstat/ctxstat/samples"
)

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")

// TestDocumentedExamples runs the commands in each page's console blocks, in
// order and beside the samples, and compares what they print. A line "..."
// stands for any lines. A command must exit with 0, unless the page shows
// another code right after it:
//
//	$ echo $?
//	1
func TestDocumentedExamples(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(moduleDir, "docs", "*.md"))
	check(t, err)
	ran := 0
	for _, page := range append(pages, filepath.Join(moduleDir, "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			p := newPerson(t)
			text := p.read(page)
			if strings.Contains(text, "samples/team") {
				_, _, err := samples.UnpackTeam("samples/team")
				check(t, err)
			}
			for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
				for _, e := range examplesIn(block[1]) {
					p.follow(e)
					ran++
				}
			}
		})
	}
	if ran < 5 {
		t.Errorf("only %d examples were found", ran)
	}
}

// An example is a command line of the docs, with what they say that it does.
type example struct {
	line   string
	output string
	exit   string
}

func examplesIn(block string) []example {
	var examples []example
	for _, text := range strings.Split("\n"+block, "\n$ ")[1:] {
		line, output, _ := strings.Cut(strings.TrimRight(text, "\n"), "\n")
		if line == "echo $?" && len(examples) > 0 {
			examples[len(examples)-1].exit = output
			continue
		}
		examples = append(examples, example{line: line, output: output, exit: "0"})
	}
	return examples
}

func (p *person) follow(e example) {
	line := strings.Replace(e.line, "go run ./cmd/ctxstat ", "ctxstat ", 1)
	args, isOurs := strings.CutPrefix(line, "ctxstat ")
	if !isOurs {
		p.Fatalf("%q is not a ctxstat command; put it in a block of another kind", e.line)
	}
	stdout, stderr, code := p.run(args)
	got := "\n" + strings.TrimRight(stdout+stderr, "\n")
	pattern := strings.ReplaceAll(regexp.QuoteMeta("\n"+e.output), "\n"+`\.\.\.`, `(?:\n.*)*`)
	if !regexp.MustCompile("^" + pattern + "$").MatchString(got) {
		p.Errorf("%s prints:%s", e.line, got)
	}
	if strconv.Itoa(code) != e.exit {
		p.Errorf("%s exits with %d, not %s; if that is meant, show it with $ echo $?", e.line, code, e.exit)
	}
}
