package store_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
)

// This example stores a run in a new database, and reads it back.
func Example() {
	if err := storeAndList(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 3fa9 by ada: Fix the login test, 350 output tokens
}

func storeAndList(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	db, err := store.Open(ctx, filepath.Join(dir, "ctxstat.db"))
	if err != nil {
		return err
	}
	defer db.Close()

	// A program would read a transcript with package load, and pass it to measure.NewLedger.
	ledger := &ledger.Ledger{Tally: transcript.Tally{
		ID:    "3fa9",
		Title: "Fix the login test",
		Windows: []transcript.Window{{
			ID:       transcript.MainID,
			Kind:     transcript.Main,
			Requests: []transcript.Request{{Key: 1, Usage: transcript.Usage{Input: 9000, Output: 350}}},
		}},
	}}
	record, err := store.Encode(ledger)
	if err != nil {
		return err
	}
	if _, err := db.Put(ctx, []store.Import{{Record: record}}, "ada"); err != nil {
		return err
	}

	runs, err := db.Runs(ctx, "")
	if err != nil {
		return err
	}
	for _, run := range runs {
		stored, err := db.Ledger(ctx, run.ID)
		if err != nil {
			return err
		}
		output := stored.Windows[0].Requests[0].Output
		fmt.Printf("%s by %s: %s, %d output tokens\n", run.ID, run.User, run.Title, output)
	}
	return nil
}
