package main

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/importer"
	"github.com/ctxstat/ctxstat/report"
)

func importCommand(a *app, flags *pflag.FlagSet) action {
	labels := labelFlags(flags)
	hook := flags.Bool("hook", false, "store the run that a client's hook names on standard input")
	var o importer.Options
	flags.BoolVar(&o.Restore, "restore", false, "bring back the runs in PATH that were removed")
	flags.BoolVar(&o.Repeats, "repeats", false, "count a sheet beside a stored one that has the same figures")
	return func(ctx context.Context, args []string) (*report.Page, error) {
		o.Labels = labels()
		if *hook {
			return nil, importer.Hook(ctx, a.Session, o.Labels)
		}
		return importer.Import(ctx, a.Session, args, o)
	}
}

// isHookFlag reports whether a word turns on --hook. It serves also when the flags cannot be parsed.
func isHookFlag(word string) bool {
	name, value, _ := strings.Cut(word, "=")
	on, _ := strconv.ParseBool(cmp.Or(value, "true")) // anything else is not on
	return name == "--hook" && on
}
