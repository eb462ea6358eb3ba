// Ctxstat measures whether delegating to a subagent paid off, from the
// transcripts that coding agents write.
//
// Run "ctxstat help" for the commands, or "ctxstat demo" for an example.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for systems without a zone database

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/child"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/scratch"
	"github.com/ctxstat/ctxstat/report/show"
)

// version is set by the linker, in a release.
var version string

// buildVersion returns that of the release or, without one, what Go knows of the commit.
func buildVersion() string {
	if info, known := debug.ReadBuildInfo(); known && version == "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return version
}

// A system is all that the program takes from outside, besides files.
type system struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
	environ        func() []string // for the programs that run starts
	now            func() time.Time
	zone           *time.Location
	goos           string
	// administered says that the machine's own settings for the clients apply, as they do not in a test.
	administered bool
	// terminal is where a person presses keys, or nil if standard input is none.
	terminal keyboard
}

// helpIfAsked does the work of a helper and exits, if "ctxstat run" started the program as one.
func helpIfAsked() {
	child.GuardIfAsked()
	scratch.CleanIfAsked()
}

func main() {
	helpIfAsked()
	ballast := tuneMemory()
	code := run(context.Background(), os.Args[1:], system{
		stdin:    os.Stdin,
		stdout:   os.Stdout,
		stderr:   os.Stderr,
		getenv:   os.Getenv,
		environ:  os.Environ,
		now:      time.Now,
		zone:     time.Local,
		goos:     runtime.GOOS,
		terminal: keyboardOf(os.Stdin),

		administered: true,
	})
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

// The exit codes.
const (
	exitOK      = 0
	exitFailure = 1 // also a failed gate
	exitUsage   = 2
)

// A usageError is a wrong call, as opposed to bad input.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{error: fmt.Errorf(format, args...)} }

// errReported is a failure of which the output has said all there is to say.
var errReported = errors.New("failed")

// run carries out a command line, prints its error if it has one, and returns the exit code.
func run(ctx context.Context, args []string, sys system) int {
	name, err := dispatch(ctx, args, sys)
	if err == nil {
		return exitOK
	}
	code := exitFailure
	message := err.Error()
	if errors.As(err, new(usageError)) {
		code = exitUsage
		message = fmt.Sprintf("%s (see %s)", message, strings.TrimSpace("ctxstat help "+name))
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(sys.stderr, "ctxstat:", show.Clean(message))
	}
	// To a client, a hook's failure can mean that it must not go on.
	if name == "import" && slices.ContainsFunc(args, isHookFlag) {
		return exitOK
	}
	return code
}
