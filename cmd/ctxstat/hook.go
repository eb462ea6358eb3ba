package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/store/ingest"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// hookBudget leaves a margin within the 1.5 s that Claude Code allows a hook at the end of a run.
const hookBudget = 1200 * time.Millisecond

// importHook stores the run that a hook's input names. It gives up when its
// time is over, whatever it is waiting for; ending the process then is safe,
// since a change is one transaction.
func (a *app) importHook(ctx context.Context, labels store.Labelling) error {
	worker := &app{system: a.system, dbFlag: a.dbFlag} // its own, since it may outlive this call
	done := make(chan error, 1)
	go func() {
		err := worker.storeHookedRun(ctx, labels)
		worker.close()
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(hookBudget):
		return errors.New("the hook ran out of time; the next import or report will store the run")
	}
}

func (a *app) storeHookedRun(ctx context.Context, labels store.Labelling) error {
	var payload struct {
		Transcript string `json:"transcript_path"`
	}
	if err := json.NewDecoder(textfile.NewReader(a.stdin)).Decode(&payload); err != nil {
		return fmt.Errorf("standard input is not a hook's JSON: %w", err)
	}
	if !exists(payload.Transcript) {
		return nil // a run that ended before its first prompt has no transcript
	}
	if err := a.createDB(ctx); err != nil {
		return err
	}
	options := ingest.Options{Account: a.account(), Unasked: true}
	result, err := ingest.Import(ctx, a.db, []string{payload.Transcript}, options)
	if err != nil {
		return err
	}
	if labels == (store.Labelling{}) {
		return nil
	}
	return a.labelRuns(ctx, slices.Sorted(maps.Keys(result.Changes)), labels)
}
