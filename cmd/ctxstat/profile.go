package main

import (
	"bufio"
	"context"
	"os"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/report"
)

func profileCommand(a *app, flags *pflag.FlagSet) action {
	options := report.ProfileOptions{Zone: a.zone}
	flags.BoolVar(&options.Items, "items", false, "list every item in every window")
	flags.BoolVar(&options.All, "all", false, "show every window, source, file and finding")
	a.linesFlag()
	return func(ctx context.Context, args []string) (*report.Document, error) {
		if len(args) == 0 && a.hasPipedInput() {
			args = []string{"-"}
		}
		t, err := a.oneRun(ctx, args)
		if err != nil {
			return nil, err
		}
		p, err := a.profile(ctx, t)
		if err != nil {
			return nil, err
		}
		return report.Profile(p, options), nil
	}
}

// hasPipedInput reports whether something was piped or redirected to standard input.
func (a *app) hasPipedInput() bool {
	if file, ok := a.stdin.(*os.File); ok {
		if info, err := file.Stat(); err != nil || info.Mode()&(os.ModeCharDevice|os.ModeSocket) != 0 {
			return false
		}
	}
	// A pipe can be empty, so look at its first byte, and keep that for whoever reads next.
	buffered := bufio.NewReader(a.stdin)
	_, err := buffered.Peek(1)
	a.stdin = buffered
	return err == nil
}
