package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/client"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// A command's flags are declared by its setup, which returns what runs it.
type command struct {
	name  string
	setup func(a *app, flags *pflag.FlagSet) action
}

// An action returns the document to write, if there is one. It may return an error as well.
type action func(ctx context.Context, args []string) (*report.Page, error)

func commands() []command {
	return []command{
		{name: "compare", setup: compareCommand},
		{name: "profile", setup: profileCommand},
		{name: "status", setup: statusCommand},
		{name: "count", setup: countCommand},
		{name: "check", setup: checkCommand},
		{name: "run", setup: runCommand},
		{name: "plan", setup: planCommand},
		{name: "import", setup: importCommand},
		{name: "judge", setup: judgeCommand},
		{name: "runs", setup: runsCommand},
		{name: "roles", setup: rolesCommand},
		{name: "report", setup: reportCommand},
		{name: "export", setup: exportCommand},
		{name: "demo", setup: demoCommand},
	}
}

// findCommand returns the command that the first word of a command line names.
func findCommand(word string) (command, error) {
	var names []string
	for _, c := range commands() {
		if c.name == word {
			return c, nil
		}
		names = append(names, c.name)
	}
	if strings.HasPrefix(word, "-") {
		return command{}, session.Usagef("the command comes first, before %s", word)
	}
	return command{}, session.Usagef("there is no command %q, only %s", word, strings.Join(names, ", "))
}

//go:embed help/*.txt
var helpPages embed.FS

// dispatch runs a command line, and returns the name of its command.
func dispatch(ctx context.Context, args []string, sys session.System) (string, error) {
	switch {
	case len(args) == 0:
		return "", greet(ctx, sys)
	case args[0] == "--version" || args[0] == "version":
		_, err := fmt.Fprintln(sys.Stdout, "ctxstat", buildVersion())
		return "", err
	case args[0] == "help" || args[0] == "--help" || args[0] == "-h":
		if len(args) == 1 {
			return "", showHelp(sys.Stdout, "ctxstat", nil)
		}
		if args[1] == "prices" || args[1] == "contract" {
			return "", showHelp(sys.Stdout, args[1], nil)
		}
		args = []string{args[1], "--help"}
	}
	ctx = store.WithWaitNotice(ctx, func(path string) {
		fmt.Fprintf(sys.Stderr, "ctxstat: waiting for another program to unlock %s; Ctrl-C stops\n", show.Clean(path))
	})
	a := newApp(sys)
	defer a.Close()
	page, err := a.execute(ctx, args)
	if page != nil {
		if err := a.write(page); err != nil {
			return a.Command, err
		}
	}
	return a.Command, err
}

// execute parses a command line and runs it, without writing its document.
func (a *app) execute(ctx context.Context, args []string) (*report.Page, error) {
	c, err := findCommand(args[0])
	if err != nil {
		return nil, err
	}
	a.Command = c.name
	a.flags = pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	a.flags.SetOutput(io.Discard)
	a.flags.SortFlags = false
	act := c.setup(a, a.flags)
	a.sharedFlags()
	err = a.flags.Parse(args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		return nil, showHelp(a.Stdout, a.Command, a.flags)
	}
	if err != nil {
		return nil, session.Usagef("%w", err)
	}
	if err := a.checkShared(); err != nil {
		return nil, err
	}
	if err := a.checkOutput(ctx, a.output, a.flags.Args()); err != nil {
		return nil, err
	}
	return act(ctx, a.flags.Args())
}

// showHelp writes a help page and, unless flags is nil, the list of flags.
func showHelp(w io.Writer, page string, flags *pflag.FlagSet) error {
	template, err := helpPages.ReadFile("help/" + page + ".txt")
	if err != nil {
		return err
	}
	text := fillHelp(string(template))
	if flags != nil {
		text += "\nFlags:\n" + flags.FlagUsagesWrapped(80)
	}
	_, err = io.WriteString(w, text)
	return err
}

// fillHelp replaces a page's placeholders with what is known of the clients, so
// that a new client needs no change to the help. Since the lists can grow, a
// paragraph with a placeholder is written as one line, and is wrapped here.
func fillHelp(template string) string {
	placeholders := strings.NewReplacer(
		"{clients}", client.Names("and"),
		"{role folders}", english.WordSeries(role.Folders(), "and"),
	)
	lines := strings.Split(template, "\n")
	for i, line := range lines {
		filled := placeholders.Replace(line)
		if filled != line {
			lines[i] = strings.Join(show.Wrap("", filled), "\n")
		}
	}
	return strings.Join(lines, "\n")
}
