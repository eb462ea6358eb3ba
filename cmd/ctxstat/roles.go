package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/transcript/role"
)

func rolesCommand(a *app, flags *pflag.FlagSet) action {
	parentMode := flags.String("parent-mode", "", "show each role's permission mode under a parent in `MODE`")
	var f session.Filter
	whoFlags(&f, flags)
	whenFlags(&f, flags)
	all := flags.Bool("all", false, "show every row of every table")
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		if len(args) > 1 {
			return nil, session.Usagef("roles takes one project folder")
		}
		if *parentMode != "" && !slices.Contains(role.ParentModes(), *parentMode) {
			return nil, session.Usagef("--parent-mode %s is none of %s", *parentMode, strings.Join(role.ParentModes(), ", "))
		}
		given := "."
		if len(args) == 1 {
			given = args[0]
		}
		dir, err := session.ProjectFolder(given)
		if err != nil {
			return nil, err
		}
		if len(args) == 0 {
			dir = role.EnclosingProject(dir, a.Home())
		}
		return a.RolesOf(ctx, report.RolesInput{Dir: dir, Args: args, ParentMode: *parentMode, All: *all || a.format == doc.CSV}, &f)
	}
}
