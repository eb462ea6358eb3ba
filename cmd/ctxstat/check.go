package main

import (
	"bytes"
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

func checkCommand(a *app, flags *pflag.FlagSet) action {
	specFile := flags.String("spec", "", "require a verdict on exactly the criteria in `FILE`")
	rootDir := flags.String("root", ".", "check citations against the files in `DIR`")
	return func(_ context.Context, args []string) (*report.Page, error) {
		if len(args) == 0 && a.Terminal == nil {
			args = []string{"-"}
		}
		if len(args) != 1 {
			return nil, session.Usagef("check takes one report, or - for standard input")
		}
		var spec []string
		// An empty --spec, as from an unset variable, must not open the gate.
		if flags.Changed("spec") {
			text, err := textfile.Read(*specFile)
			if err != nil {
				return nil, fmt.Errorf("--spec %w", err)
			}
			spec = finding.SpecIDs(string(text))
			if spec == nil {
				return nil, fmt.Errorf(
					"%s names no criteria; begin each list item, heading or table row with an id such as AC1",
					*specFile)
			}
		}
		text, err := a.ReadText(args[0], textfile.MaxBytes)
		if err != nil {
			return nil, err
		}
		// In what is no text no finding would be seen, and so none could fail.
		if bytes.ContainsFunc(text, func(r rune) bool { return r <= '\x06' }) {
			return nil, fmt.Errorf("%s is not text; save the report as UTF-8, and do not compress it", args[0])
		}
		tree, root, err := session.OpenTree(*rootDir)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		result := finding.Check(string(text), spec, tree)
		doc := report.Check(args[0], result)
		doc.Warn(result.Warnings...)
		if len(result.Failures) > 0 {
			return doc, errReported
		}
		return doc, nil
	}
}
