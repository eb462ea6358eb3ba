package importer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// hookBudget leaves a margin within the 1.5 s that Claude Code allows a hook at the end of a run.
const hookBudget = 1200 * time.Millisecond

// Hook stores the run that a hook's input names. It gives up when its
// time is over, whatever it is waiting for; ending the process then is safe,
// since a change is one transaction.
func Hook(ctx context.Context, s *session.Session, labels store.Labelling) error {
	worker := &session.Session{System: s.System, DBFlag: s.DBFlag} // its own, since it may outlive this call
	done := make(chan error, 1)
	go func() {
		err := StoreHookedRun(ctx, worker, labels)
		worker.Close()
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(hookBudget):
		return errors.New("the hook ran out of time; the next import or report will store the run")
	}
}

// A ClientInput is what a client gives a hook or a status line.
type ClientInput struct {
	Transcript string `json:"transcript_path"`
	Cost       struct {
		USD *float64 `json:"total_cost_usd"`
	} `json:"cost"`
	Limits struct {
		FiveHours limitInput `json:"five_hour"`
		Week      limitInput `json:"seven_day"`
	} `json:"rate_limits"`
	Cache struct {
		Warm *bool `json:"warm"`
	} `json:"prompt_cache"`
}

type limitInput struct {
	Percent *float64 `json:"used_percentage"`
}

// ReadClientInput reads the JSON on standard input.
func ReadClientInput(stdin io.Reader) (input ClientInput, err error) {
	if err := json.NewDecoder(textfile.NewReader(stdin)).Decode(&input); err != nil {
		return ClientInput{}, fmt.Errorf("standard input is not a hook's JSON: %w", err)
	}
	return input, nil
}

// StoreHookedRun is Hook without its limit on time.
func StoreHookedRun(ctx context.Context, s *session.Session, labels store.Labelling) error {
	payload, err := ReadClientInput(s.Stdin)
	if err != nil {
		return err
	}
	if !session.Exists(payload.Transcript) {
		return nil // a run that ended before its first prompt has no transcript
	}
	if err := s.CreateDB(ctx); err != nil {
		return err
	}
	options := ingest.Options{Account: s.Account(), Unasked: true}
	result, err := ingest.Import(ctx, s.DB, []string{payload.Transcript}, options)
	if err != nil {
		return err
	}
	if labels == (store.Labelling{}) {
		return nil
	}
	return s.LabelRuns(ctx, slices.Sorted(maps.Keys(result.Changes)), labels)
}
