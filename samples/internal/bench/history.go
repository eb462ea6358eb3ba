//go:build linux

package main

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/samples/internal/fake"
)

// A shape is the size of a history.
type shape struct {
	runs  int
	steps int // tool calls in each main window; subagents add about half as many again
	lines int // in a file that is read, on average
}

// A history writes runs whose text is the source of Go's standard library.
type history struct {
	shape
	sources [][]string // each file's lines
	random  *rand.Rand
}

// readSources returns the lines of each file in Go's standard library.
func readSources(ctx context.Context) (sources [][]string, err error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOROOT: %w", err)
	}
	tree := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	err = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		inLibrary := !strings.HasPrefix(name, "cmd/") && !strings.Contains(name, "testdata")
		if !inLibrary || !strings.HasSuffix(name, ".go") {
			return nil
		}
		text, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		if len(text) > 3_000 && len(text) < 150_000 { // neither stubs nor generated tables
			sources = append(sources, strings.Split(string(text), "\n"))
		}
		return nil
	})
	return sources, err
}

// write writes the history below dir, which stands for ~/.claude. All of it is in one month.
func (s shape) write(ctx context.Context, dir string) error {
	sources, err := readSources(ctx)
	if err != nil {
		return err
	}
	h := history{shape: s, sources: sources, random: rand.New(rand.NewPCG(1, 2))}
	for i := range s.runs {
		start := time.Date(2026, 11, 1+i%20, 9, 0, i, 0, time.UTC)
		session := fake.New(fmt.Sprint("bench ", i), fmt.Sprint("/work/project", i%8), "claude-opus-4-8", start)
		session.SignatureBytes = 8 * s.lines
		h.play(session)
		if _, err := session.Write(filepath.Join(dir, "projects")); err != nil {
			return err
		}
	}
	return nil
}

const (
	turnSteps  = 10      // steps between a prompt and its answer
	spawnSteps = 24      // one step in so many starts a subagent
	childSteps = 11      // tool calls in a subagent
	compactAt  = 165_000 // tokens
)

// play writes the main window of one run.
func (h history) play(s *fake.Session) {
	for step := range h.steps {
		if step%turnSteps == 0 {
			s.Main.Prompt(h.text(3))
		}
		if s.Main.Size() > compactAt {
			s.Main.Compact(h.text(90))
		}
		call := h.call(s.Dir)
		if step%spawnSteps == spawnSteps/2 {
			call = h.delegate(s.Dir)
		}
		s.Main.Reply(h.thinking(), h.text(2), call)
		if step%turnSteps == turnSteps-1 {
			s.Main.Reply(0, h.text(20))
		}
	}
}

// delegate returns a call that starts a subagent.
func (h history) delegate(dir string) fake.Call {
	role := fake.Role{Name: "Explore", Model: "claude-haiku-4-5"}
	return fake.Spawn(role, h.text(10), func(w *fake.Window) {
		for range childSteps {
			w.Reply(h.thinking(), "", h.call(dir))
		}
		w.Reply(0, h.text(20))
	})
}

// thinking returns the tokens of a reply's thinking. Half of the replies have none.
func (h history) thinking() int64 { return h.random.Int64N(2) * 200 }

// call returns a tool call, with the second copy of its result that the client
// logs for itself. Of six calls, one is an edit, two are commands and three are reads.
func (h history) call(dir string) fake.Call {
	path := fmt.Sprintf("%s/pkg/file%d.go", dir, h.random.IntN(500))
	content := h.text(h.lines)
	var call fake.Call
	switch h.random.IntN(6) {
	case 0:
		call = fake.Edit(path, h.text(6), h.text(8))
		call.Details = &fake.Details{FilePath: path, OriginalFile: h.text(5 * h.lines)}
	case 1, 2:
		output := h.text(h.lines / 4)
		call = fake.Bash("go test ./...", output)
		call.Details = &fake.Details{Stdout: output}
	default:
		call = fake.Read(path, content)
		call.Details = &fake.Details{File: fake.FileDetails{FilePath: path, Content: content}}
	}
	return call
}

// text returns a stretch of source of about so many lines.
func (h history) text(lines int) string {
	source := h.sources[h.random.IntN(len(h.sources))]
	lines = min(1+h.random.IntN(2*lines+1), len(source))
	from := h.random.IntN(len(source) - lines + 1)
	return strings.Join(source[from:from+lines], "\n") + "."
}
