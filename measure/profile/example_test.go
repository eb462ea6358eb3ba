package profile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// The run of the package comment, from its files to its figures.
func Example() {
	found, err := load.Find([]string{"../samples/lesson/delegated"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	run, err := load.NewReader(ledger.NewSink()).Read(context.Background(), found.Sources[0])
	if err != nil {
		log.Fatal(err)
	}
	profile := profile.Of(ledger.New(run, nil), profile.Options{})

	growth := profile.Main().Growth
	fmt.Printf("main grew by %.0f tokens (%s)\n", growth.Value, growth.Basis)
	for _, w := range profile.Delegations() {
		fmt.Printf("%s took in %.0f (%s)\n", w.Role, w.Read.Value, w.Read.Basis)
		fmt.Printf("%s kept out %.0f (%s)\n", w.Role, w.KeptOut.Value, w.KeptOut.Basis)
	}
	// Output:
	// main grew by 411 tokens (reported)
	// reviewer took in 2725 (reported)
	// reviewer kept out 2464 (estimated)
}
