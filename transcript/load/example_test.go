package load_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/load"
)

// exampleLog is a Claude Code transcript of one prompt and one reply.
const exampleLog = `{"type":"user","sessionId":"s1","uuid":"u1","cwd":"/repo","timestamp":"2026-11-02T09:00:00Z",` +
	`"message":{"role":"user","content":"Why does the build fail?"}}
{"type":"assistant","sessionId":"s1","uuid":"u2","parentUuid":"u1","timestamp":"2026-11-02T09:00:05Z",` +
	`"message":{"id":"m1","role":"assistant","model":"claude-sonnet-4-5","stop_reason":"end_turn",` +
	`"content":[{"type":"text","text":"An import is missing."}],"usage":{"input_tokens":1200,"output_tokens":6}}}
`

// This reads a run from a stream. To read the runs in files and folders, take
// the sources from [load.Find].
func Example() {
	source, err := load.FromReader(strings.NewReader(exampleLog), "session.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	// A sink sizes each text. Package measure/token counts real tokens.
	countWords := func(text []byte) transcript.Size {
		return transcript.Size{Raw: len(bytes.Fields(text))}
	}
	run, err := load.NewReader(countWords).Read(context.Background(), source)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Printf("%s in %s: %s\n", run.Client, run.Project, run.Title)
	for _, w := range run.Windows {
		for _, request := range w.Requests {
			fmt.Printf("%s, turn %d: %d tokens in, %d out\n", w.Role, request.Turn, request.Prompt(), request.Output)
		}
	}
	// Output:
	// claude-code in /repo: Why does the build fail?
	// main, turn 1: 1200 tokens in, 6 out
}
