package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/importer"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// statusBudget is how long a status line may wait for a very long transcript.
const statusBudget = 3 * time.Second

func statusCommand(a *app, _ *pflag.FlagSet) action {
	return func(ctx context.Context, args []string) (*report.Page, error) {
		if len(args) > 0 || a.Terminal != nil {
			return nil, session.Usagef("status reads a client's JSON on standard input; to see a run yourself, use ctxstat profile")
		}
		ctx, cancel := context.WithTimeout(ctx, statusBudget)
		defer cancel()
		input, err := importer.ReadClientInput(a.Stdin)
		var p *profile.Profile
		if err == nil {
			p, err = a.profileOfFile(ctx, input.Transcript)
		}
		told := report.ClientStatus{
			USD: input.Cost.USD, FiveHours: input.Limits.FiveHours.Percent, Week: input.Limits.Week.Percent, CacheWarm: input.Cache.Warm,
		}
		page := report.Status(p, told)
		if err != nil {
			page.Warn(transcript.Warnf("unreadable", "%v.", err))
		}
		if a.format != doc.Text {
			return page, nil
		}
		// The line goes alone, since a warning would show in the client.
		_, _ = fmt.Fprintln(a.Stdout, report.StatusLine(p, told)) // the client may have stopped listening
		return nil, nil
	}
}

// profileOfFile measures the run of a transcript, without the database.
func (a *app) profileOfFile(ctx context.Context, path string) (*profile.Profile, error) {
	if !session.Exists(path) || session.IsFolder(path) {
		return nil, errors.New("there is no transcript yet")
	}
	found, err := load.Find([]string{path}, nil)
	if err != nil {
		return nil, err
	}
	if len(found.Sources) == 0 {
		return nil, fmt.Errorf("%s holds no run", path)
	}
	run, err := load.NewReader(ledger.EstimateSize).Read(ctx, found.Sources[0])
	if err != nil {
		return nil, err
	}
	ledger := &ledger.Ledger{Tally: run.Tally} // without findings and defects
	return profile.Of(ledger, profile.Options{Prices: a.Prices(), SkipItems: true}), nil
}
