// Ctxstat measures whether delegating to a subagent paid off, from the
// transcripts that coding agents write.
//
// Run "ctxstat help" for the commands, or "ctxstat demo" for an example.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for systems without a zone database

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/child"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/scratch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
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

// helpIfAsked does the work of a helper and exits, if "ctxstat run" started the program as one.
func helpIfAsked() {
	child.GuardIfAsked()
	scratch.CleanIfAsked()
}

// The live heap of a short, busy process is small, so garbage may grow to four times that.
// Near softMemoryLimit, in bytes, it is collected sooner. A job that needs more still gets it.
const (
	gcPercent       = 400
	softMemoryLimit = 250 << 20
)

func main() {
	helpIfAsked()
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(softMemoryLimit)
	code := run(context.Background(), os.Args[1:], session.System{
		Stdin:    os.Stdin,
		Stdout:   os.Stdout,
		Stderr:   os.Stderr,
		Getenv:   os.Getenv,
		Environ:  os.Environ,
		Now:      time.Now,
		Zone:     time.Local,
		OS:       runtime.GOOS,
		Version:  buildVersion(),
		Terminal: session.KeyboardOf(os.Stdin),

		Administered: true,
	})
	os.Exit(code)
}

// The exit codes.
const (
	exitOK      = 0
	exitFailure = 1 // also a failed gate
	exitUsage   = 2
)

// errReported is a failure of which the output has said all there is to say.
var errReported = errors.New("failed")

// run carries out a command line, prints its error if it has one, and returns the exit code.
func run(ctx context.Context, args []string, sys session.System) int {
	name, err := dispatch(ctx, args, sys)
	if err == nil {
		return exitOK
	}
	code := exitFailure
	message := err.Error()
	if errors.As(err, new(session.UsageError)) {
		code = exitUsage
		message = fmt.Sprintf("%s (see %s)", message, strings.TrimSpace("ctxstat help "+name))
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(sys.Stderr, "ctxstat:", show.Clean(message))
	}
	// To a client, a hook's failure can mean that it must not go on.
	if name == "import" && slices.ContainsFunc(args, isHookFlag) {
		return exitOK
	}
	return code
}
