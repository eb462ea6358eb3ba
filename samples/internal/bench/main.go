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
	ccusage := pflag.String("ccusage", "", "also time the ccusage binary at `PATH`")
	pflag.Parse()
	if min(s.runs, s.steps, s.lines, *rounds) < 1 {
		pflag.Usage()
		os.Exit(2)
	}
	if err := bench(context.Background(), s, *rounds, *ccusage); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A contender is a command, with what it took in each round.
type contender struct {
	name    string
	args    []string // the program first
	seconds []float64
	peakMiB []float64
}

func bench(ctx context.Context, s shape, rounds int, ccusage string) error {
	// The history is kept for the next time, since writing it takes longer than
	// the rest. The binary is built after it, and so shows that it is complete.
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("ctxstat-history-%d-%d-%d", s.runs, s.steps, s.lines))
	binary := filepath.Join(dir, "ctxstat")
	if _, err := os.Stat(binary); errors.Is(err, fs.ErrNotExist) {
		if err := s.write(ctx, dir); err != nil {
			return err
		}
	}
	fmt.Println("The history is kept in", dir)
	if err := resetPeakMemory(); err != nil {
		return err
	}
	if err := build(ctx, binary); err != nil {
		return err
	}

	review := []string{binary, "report", "--month", "all", "--format", "json"}
	contenders := []*contender{
		{name: "ctxstat, first", args: review},
		{name: "ctxstat, repeat", args: review},
	}
	var baseline *contender
	if ccusage != "" {
		baseline = &contender{name: "ccusage", args: []string{ccusage, "claude", "monthly", "--json", "--offline"}}
		contenders = append(contenders, baseline)
	}
	for range rounds {
		if err := runRound(ctx, dir, contenders); err != nil {
			return err
		}
	}

	for _, c := range contenders {
		fmt.Printf("%-16s %7.2f s %5.0f MiB", c.name, median(c.seconds), slices.Max(c.peakMiB))
		if baseline != nil {
			fmt.Printf(" %5.2fx", c.ratioTo(baseline))
		}
		fmt.Println()
	}
	return nil
}

// resetPeakMemory gives back this process's memory and clears the record of its
// peak, since a child's peak starts from its parent's.
func resetPeakMemory() error {
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // see proc(5)
}

// build compiles ctxstat to the path binary.
func build(ctx context.Context, binary string) error {
	const source = "github.com/ctxstat/ctxstat/cmd/ctxstat"
	command := exec.CommandContext(ctx, "go", "build", "-o", binary, source) //nolint:gosec // our own build
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

// runRound runs each contender once on the history in dir. The round starts
// with an empty home folder, and so with no database.
func runRound(ctx context.Context, dir string, contenders []*contender) error {
	home := filepath.Join(dir, "home")
	if err := os.RemoveAll(home); err != nil {
		return err
	}
	if err := os.Mkdir(home, 0o700); err != nil {
		return err
	}
	env := []string{"HOME=" + home, "CLAUDE_CONFIG_DIR=" + dir, "TZ=UTC"}
	for _, c := range contenders {
		if err := c.run(ctx, env); err != nil {
			return err
		}
	}
	return nil
}

// run runs the command, and records its wall time and its peak memory.
func (c *contender) run(ctx context.Context, env []string) error {
	command := exec.CommandContext(ctx, c.args[0], c.args[1:]...) //nolint:gosec // the programs under test
	command.Env = env
	command.Stderr = os.Stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	c.seconds = append(c.seconds, time.Since(start).Seconds())
	peakKiB := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	c.peakMiB = append(c.peakMiB, float64(peakKiB)/1024)
	return nil
}

// ratioTo returns c's time as a multiple of the baseline's. It compares within
// each round, which holds on a machine whose speed drifts.
func (c *contender) ratioTo(baseline *contender) float64 {
	ratios := make([]float64, len(c.seconds))
	for round := range ratios {
		ratios[round] = c.seconds[round] / baseline.seconds[round]
	}
	return median(ratios)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
