//go:build linux

// Bench times a first and a repeated cost review of a constructed history, and
// ccusage on the same files if it is given. docs/performance.md has the commands
// and their results.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

func main() {
	var s shape
	pflag.IntVar(&s.runs, "runs", 800, "runs in the history")
	pflag.IntVar(&s.steps, "steps", 60, "tool calls in each main window")
	pflag.IntVar(&s.lines, "lines", 220, "average lines in a file that is read")
	rounds := pflag.Int("rounds", 5, "how often each command is timed")
	peer := pflag.String("ccusage", "", "also time the ccusage binary at `PATH`")
	pflag.Parse()
	if min(s.runs, s.steps, s.lines, *rounds) < 1 {
		pflag.Usage()
		os.Exit(2)
	}
	if err := bench(context.Background(), s, *rounds, *peer); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A contender is a command and its timings.
type contender struct {
	name         string
	line         []string
	seconds, mib []float64
}

func bench(ctx context.Context, s shape, rounds int, peer string) error {
	// The history is kept for the next time, since writing it takes longer than the rest.
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("ctxstat-history-%d-%d-%d", s.runs, s.steps, s.lines))
	binary := filepath.Join(dir, "ctxstat")
	if _, err := os.Stat(binary); errors.Is(err, fs.ErrNotExist) {
		if err := s.write(ctx, dir); err != nil {
			return err
		}
	}
	fmt.Println("The history is kept in", dir)
	// A child's peak memory starts from its parent's, so that is given back and its record cleared.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		return err
	}
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/ctxstat/ctxstat/cmd/ctxstat").CombinedOutput(); err != nil { //nolint:gosec // our own build
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	review := []string{binary, "report", "--month", "all", "--format", "json"}
	contenders := []*contender{{name: "ctxstat, first", line: review}, {name: "ctxstat, repeat", line: review}}
	if peer != "" {
		contenders = append(contenders, &contender{name: "ccusage", line: []string{peer, "claude", "monthly", "--json", "--offline"}})
	}
	for range rounds {
		home := filepath.Join(dir, "home")
		if err := errors.Join(os.RemoveAll(home), os.Mkdir(home, 0o700)); err != nil {
			return err
		}
		for _, c := range contenders {
			if err := c.time(ctx, []string{"HOME=" + home, "CLAUDE_CONFIG_DIR=" + dir, "TZ=UTC"}); err != nil {
				return err
			}
		}
	}
	for _, c := range contenders {
		fmt.Printf("%-16s %7.2f s %5.0f MiB", c.name, median(c.seconds), slices.Max(c.mib))
		if peer != "" {
			// Ratios within a round hold on a machine whose speed drifts.
			ratios := slices.Clone(c.seconds)
			for i, seconds := range contenders[len(contenders)-1].seconds {
				ratios[i] /= seconds
			}
			fmt.Printf(" %5.2fx", median(ratios))
		}
		fmt.Println()
	}
	return nil
}

func (c *contender) time(ctx context.Context, env []string) error {
	command := exec.CommandContext(ctx, c.line[0], c.line[1:]...) //nolint:gosec // the programs under test
	command.Env, command.Stderr = env, os.Stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	usage := command.ProcessState.SysUsage().(*syscall.Rusage)
	c.seconds, c.mib = append(c.seconds, time.Since(start).Seconds()), append(c.mib, float64(usage.Maxrss)/1024)
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
