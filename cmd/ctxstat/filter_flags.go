package main

import (
	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// whoFlags declares the flags that choose runs by where and by whom they were made.
func whoFlags(f *session.Filter, flags *pflag.FlagSet) {
	flags.StringVar(&f.Project, "project", "", "only the project with this folder or `NAME`")
	flags.StringVar(&f.User, "user", "", "only the runs of the user `NAME`")
	flags.StringVar(&f.Client, "client", "", "only the `CLIENT` "+client.IDs("or"))
	roleFlag(f, flags)
}

// whenFlags declares the flags that choose a period.
func whenFlags(f *session.Filter, flags *pflag.FlagSet) {
	flags.StringVar(&f.Month, "month", "", "only the `MONTH` YYYY-MM, last or all")
	flags.StringVar(&f.Since, "since", "", "only from the `DAY` YYYY-MM-DD on")
	flags.StringVar(&f.Until, "until", "", "only up to and including the `DAY`")
	flags.StringVar(&f.Zone, "tz", "", "cut days in the `ZONE`, such as UTC or Europe/Berlin (default: local time)")
}

func roleFlag(f *session.Filter, flags *pflag.FlagSet) {
	flags.StringVar(&f.Role, "role", "", "only the subagent role `NAME`")
}
