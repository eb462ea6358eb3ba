package main

import (
	"context"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/transcript"
)

// maxCounted is the size in bytes of the largest file that count reads: far more than any window holds.
const maxCounted = 128 << 20

func countCommand(a *app, _ *pflag.FlagSet) action {
	return func(_ context.Context, args []string) (*report.Page, error) {
		if len(args) < 2 {
			return nil, session.Usagef("count takes the files that were read, and then the report")
		}
		sink := ledger.NewSink()
		var files []report.Counted
		for _, name := range args {
			text, err := a.ReadText(name, maxCounted)
			if err != nil {
				return nil, err
			}
			if !utf8.Valid(text) {
				a.Warnings = append(a.Warnings, transcript.Warnf("not-text",
					"%s is not UTF-8 text, so its count is not what a model would be sent.", name))
			}
			files = append(files, report.Counted{Name: name, Size: sink(text)})
		}
		return report.Count(files[:len(files)-1], files[len(files)-1]), nil
	}
}
