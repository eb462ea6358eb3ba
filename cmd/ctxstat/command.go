package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/report"
)

// A command's flags are declared by its setup, which returns what runs it.
type command struct {
	name  string
	setup func(a *app, flags *pflag.FlagSet) action
}

// An action returns the document to write, if there is one. It may return an error as well.
type action func(ctx context.Context, args []string) (*report.Document, error)

func commands() []command {
	return []command{
		{"compare", compareCommand}, {"profile", profileCommand}, {"count", countCommand}, {"check", checkCommand},
		{"import", importCommand}, {"judge", judgeCommand}, {"runs", runsCommand}, {"roles", rolesCommand},
		{"report", reportCommand}, {"export", exportCommand}, {"demo", demoCommand},
	}
}

//go:embed help/*.txt
var helpPages embed.FS

// dispatch runs a command line, and returns the name of its command.
func dispatch(ctx context.Context, args []string, sys system) (string, error) {
	switch {
	case len(args) == 0:
		return "", showHelp(sys.stdout, "ctxstat", nil)
	case args[0] == "--version" || args[0] == "version":
		_, err := fmt.Fprintln(sys.stdout, "ctxstat", version)
		return "", err
	case args[0] == "help" || args[0] == "--help" || args[0] == "-h":
		if len(args) == 1 {
			return dispatch(ctx, nil, sys)
		} else if args[1] == "prices" {
			return "", showHelp(sys.stdout, args[1], nil)
		}
		args = []string{args[1], "--help"}
	}
	a := &app{system: sys}
	defer a.close()
	doc, err := a.execute(ctx, args)
	if doc != nil {
		err = cmp.Or(a.write(doc), err)
	}
	return a.command, err
}

// execute parses a command line and runs it, without writing its document.
func (a *app) execute(ctx context.Context, args []string) (*report.Document, error) {
	i := slices.IndexFunc(commands(), func(c command) bool { return c.name == args[0] })
	if i < 0 && strings.HasPrefix(args[0], "-") {
		return nil, usagef("the command comes first, before %s", args[0])
	} else if i < 0 {
		var names []string
		for _, c := range commands() {
			names = append(names, c.name)
		}
		return nil, usagef("there is no command %q, only %s", args[0], strings.Join(names, ", "))
	}
	a.command, a.flags = args[0], pflag.NewFlagSet(args[0], pflag.ContinueOnError)
	a.flags.SetOutput(io.Discard)
	a.flags.SortFlags = false
	act := commands()[i].setup(a, a.flags)
	a.sharedFlags()
	if err := a.flags.Parse(args[1:]); errors.Is(err, pflag.ErrHelp) {
		return nil, showHelp(a.stdout, a.command, a.flags)
	} else if err != nil {
		return nil, usageError{err}
	}
	if err := a.checkShared(); err != nil {
		return nil, err
	}
	return act(ctx, a.flags.Args())
}

func showHelp(w io.Writer, page string, flags *pflag.FlagSet) error {
	text, err := helpPages.ReadFile("help/" + page + ".txt")
	if err != nil {
		return err
	}
	if flags != nil {
		text = append(text, "\nFlags:\n"+flags.FlagUsagesWrapped(80)...)
	}
	_, err = w.Write(text)
	return err
}
