package defect_test

import (
	"fmt"

	"github.com/ctxstat/ctxstat/measure/defect"
	"github.com/ctxstat/ctxstat/transcript"
)

// Two subagents work on one file. The second writes it from a copy that it read
// before the first one's edit, and so loses that edit.
func Example() {
	// A program would take these from the Actions of a transcript.Run.
	actions := []transcript.Action{
		{Window: "tester", Verb: transcript.Read},
		{Window: "fixer", Verb: transcript.Edit, Old: "retries = 1", New: "retries = 3"},
		{Window: "tester", Verb: transcript.Write, New: "retries = 1\ntimeout = 5\n", Known: true},
	}
	for i := range actions {
		actions[i].Path = "/app/config.py"
		actions[i].Time = transcript.Time(1000 * (i + 1))
		actions[i].Status = transcript.Done
	}

	for _, d := range defect.Detect(actions) {
		fmt.Printf("%s in %s: %s undid the change by %s\n", d.Kind, d.Path, d.By, d.Victim)
	}
	for _, w := range defect.Writes(actions) {
		fmt.Printf("%s wrote to %s\n", w.Window, w.Path)
	}
	// Output:
	// lost_update in /app/config.py: tester undid the change by fixer
	// fixer wrote to /app/config.py
	// tester wrote to /app/config.py
}
