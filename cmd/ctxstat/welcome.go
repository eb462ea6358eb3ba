package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/store"
)

// welcome returns the user's latest run and this month's total, or nil if no client has left a log.
func (a *app) welcome(ctx context.Context) (*report.Page, error) {
	if len(session.Existing(a.ClientFolders())) == 0 {
		return nil, nil
	}
	if err := a.LoadPrices(); err != nil {
		return nil, err
	}
	runs, err := a.ChosenRuns(ctx, &session.Filter{}, a.CurrentDB)
	runs = slices.DeleteFunc(runs, func(run store.Summary) bool {
		return run.User != a.Account() || run.End == 0 || ledger.IsUsageExport(run.Session)
	})
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	latest := slices.MaxFunc(runs, func(x, y store.Summary) int { return cmp.Compare(x.End, y.End) })
	t, err := a.Resolve(ctx, latest.ID)
	if err != nil {
		return nil, err
	}
	p, err := a.Profile(ctx, t)
	if err != nil {
		return nil, err
	}
	month := charge.MonthOf(a.Now().In(a.Zone))
	runs = slices.DeleteFunc(runs, func(run store.Summary) bool { return !month.Meets(run.Earliest, run.End) })
	review, err := a.Review(ctx, runs, spend.Options{Scope: charge.Scope{Period: month}})
	if err != nil {
		return nil, err
	}
	a.format = doc.Text
	return report.Welcome(p, review, a.Zone), nil
}

// greet shows a person at a terminal their latest run. Anyone else gets the help.
func greet(ctx context.Context, sys session.System) error {
	if session.IsTerminal(sys.Stdout) {
		a := newApp(sys)
		defer a.Close()
		// If that fails, the help is still of use, and any command in it will say what is wrong.
		if page, err := a.welcome(ctx); page != nil && err == nil {
			return a.write(page)
		}
	}
	return showHelp(sys.Stdout, "ctxstat", nil)
}
