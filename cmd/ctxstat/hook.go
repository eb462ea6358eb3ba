package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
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

// A clientInput is what a client gives a hook or a status line.
type clientInput struct {
	Transcript string `json:"transcript_path"`
	Cost       struct {
		USD *float64 `json:"total_cost_usd"`
	} `json:"cost"`
}

func readClientInput(stdin io.Reader) (input clientInput, err error) {
	if err := json.NewDecoder(textfile.NewReader(stdin)).Decode(&input); err != nil {
		return clientInput{}, fmt.Errorf("standard input is not a hook's JSON: %w", err)
	}
	return input, nil
}

func (a *app) storeHookedRun(ctx context.Context, labels store.Labelling) error {
	payload, err := readClientInput(a.stdin)
	if err != nil {
		return err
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

// isHookFlag reports whether a word turns on --hook. It serves also when the flags cannot be parsed.
func isHookFlag(word string) bool {
	name, value, _ := strings.Cut(word, "=")
	on, _ := strconv.ParseBool(cmp.Or(value, "true")) // anything else is not on
	return name == "--hook" && on
}
