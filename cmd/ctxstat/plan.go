package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/planner"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// plannedTasks is enough to tell a role that finds twice as many bugs, most of the time.
const plannedTasks = 8

func planCommand(a *app, flags *pflag.FlagSet) action {
	p := planner.Planner{Session: a.Session}
	flags.StringVar(&p.Role, "role", "", "test the role with this `NAME` or file")
	kind := flags.String("kind", "", "the `KIND` of task: review, locate or fix (default: by the role)")
	flags.StringVar(&p.Draft.Check, "check", "", "with --kind fix: the `COMMAND` that runs the tests")
	flags.StringVar(&p.Draft.Setup, "setup", "", "run `COMMAND` in each clone first")
	flags.StringVar(&p.Draft.Model, "model", "", "run the main agent on `MODEL` (default: yours)")
	flags.StringVar(&p.Draft.Cheaper, "cheaper", "", "test moving the role, or else the main agent, to `MODEL`")
	clientName := flags.String("client", "", "without --role: claude-code or codex (default: by the model)")
	tasks := flags.Int("tasks", plannedTasks, "write up to `N` tasks")
	more := flags.Int("add", 0, "add up to `N` tasks to the plan FILE")
	return func(ctx context.Context, args []string) (*report.Page, error) {
		// -o names the plan itself, so that the summary goes to standard output.
		file := a.output
		a.output = ""
		p.Draft.Kind = plan.Kind(strings.ToLower(*kind))
		adds := flags.Changed("add")
		p.Draft.Client, _ = client.Parse(*clientName) // an unknown one is refused below
		switch {
		case adds && (len(args) != 1 || *more < 1):
			return nil, session.Usagef("--add takes a number from 1, and the plan to add to")
		case adds && slices.ContainsFunc([]string{"role", "kind", "setup", "model", "cheaper", "client", "tasks", "output"}, flags.Changed):
			return nil, session.Usagef("with --add, all else comes from the plan")
		case !adds && (p.Role+p.Draft.Cheaper == "" || len(args) > 0):
			return nil, session.Usagef("plan takes --role NAME or --cheaper MODEL, and -o for the file to write")
		case *kind != "" && !slices.Contains(plan.Kinds(), p.Draft.Kind):
			return nil, session.Usagef("--kind %s is none of review, locate and fix", *kind)
		case *clientName != "" && p.Draft.Client == "":
			return nil, session.Usagef("--client %s is neither claude-code nor codex", *clientName)
		case *tasks < 1:
			return nil, session.Usagef("--tasks takes a number from 1")
		case session.Exists(file):
			return nil, fmt.Errorf("%s exists, and may hold your corrections; add to it with --add, or name another file", file)
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		if adds {
			return p.Add(ctx, args[0], *more)
		}
		return p.Write(ctx, file, *tasks)
	}
}
