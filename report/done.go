package report

import (
	"strings"

	"github.com/ctxstat/ctxstat/report/doc"
)

// A Tally is what a command that changes the database did.
type Tally struct {
	Added     int      `doc:"added"`
	Updated   int      `doc:"updated"`
	Unchanged int      `doc:"unchanged"`
	Removed   int      `doc:"removed"`
	Rows      int      `doc:"sheet_rows"`
	Runs      []string `doc:"runs"` // the ids of those that it concerned
}

// Done returns the sentences in which a command says what it did. A sentence
// that ends in a colon is followed by a command to type.
func Done(tally Tally, sentences ...string) *Page {
	d := newPage("ctxstat")
	d.HideTitleInText = true
	d.Result = tally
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
