package report

import (
	"strings"

	"github.com/ctxstat/ctxstat/report/doc"
)

// A Tally is what a command that changes the database did.
type Tally struct {
	Added     int      `json:"added"`
	Updated   int      `json:"updated"`
	Unchanged int      `json:"unchanged"`
	Removed   int      `json:"removed"`
	Rows      int      `json:"sheet_rows"`
	Runs      []string `json:"runs"` // the ids of those that it concerned
}

type doneJSON struct {
	doc.Envelope
	Tally
}

// Done returns the sentences in which a command says what it did. A sentence
// that ends in a colon is followed by a command to type.
func Done(tally Tally, sentences ...string) *Page {
	tally.Runs = doc.OrEmpty(tally.Runs)
	d := newPage("ctxstat")
	d.HideTitleInText = true
	d.JSON = func(e doc.Envelope) doc.JsonDocument { return doneJSON{Envelope: e, Tally: tally} }
	for len(sentences) > 0 {
		purpose, endsInColon := strings.CutSuffix(sentences[0], ":")
		if endsInColon && len(sentences) > 1 {
			d.Add(doc.CommandLine{Purpose: purpose, Line: sentences[1]})
			sentences = sentences[2:]
		} else {
			d.Say(doc.Plain, "%s", sentences[0])
			sentences = sentences[1:]
		}
	}
	return d
}
