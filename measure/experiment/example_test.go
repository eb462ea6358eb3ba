package experiment_test

import (
	"fmt"
	"log"

	"github.com/ctxstat/ctxstat/measure/experiment"
)

// This asks whether to keep a reviewer, from a results sheet of three tasks.
// The findings are unknown, but could not change the outcome.
func Example() {
	const results = `task,arm,elapsed,defects
login,single,12m30s,0
login,reviewer,9m05s,0
search,single,20m,1
search,reviewer,14m,0
export,single,8m,0
export,reviewer,7m45s,0
`
	trials, _, err := experiment.ParseSheet([]byte(results), "results.csv")
	if err != nil {
		log.Fatal(err)
	}
	result, err := experiment.Evaluate("trial", trials, experiment.DefaultBaseline, experiment.RoleRule)
	if err != nil {
		log.Fatal(err)
	}

	for _, v := range result.Verdicts {
		fmt.Printf("%s %s: it wins on %s in %d of %d tasks\n", v.Outcome, v.Arm, v.Measure, v.Time.Wins, len(v.Pairs))
		fmt.Printf("evidence: %s; %d more wins would be significant\n", v.Evidence, v.MoreWins)
	}
	// Output:
	// keep reviewer: it wins on elapsed time in 2 of 3 tasks
	// evidence: consistent; 4 more wins would be significant
}
