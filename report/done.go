package report

import "strings"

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
	envelope
	Tally
}

// Done returns the sentences in which a command says what it did. A sentence
// that ends in a colon is followed by a command to type.
func Done(tally Tally, sentences ...string) *Document {
	tally.Runs = orEmpty(tally.Runs)
	d := newDocument("ctxstat")
	d.hideTitleInText = true
	d.toJSON = func(e envelope) jsonDocument { return doneJSON{envelope: e, Tally: tally} }
	for len(sentences) > 0 {
		purpose, endsInColon := strings.CutSuffix(sentences[0], ":")
		if endsInColon && len(sentences) > 1 {
			d.add(commandLine{purpose: purpose, line: sentences[1]})
			sentences = sentences[2:]
		} else {
			d.say(plain, "%s", sentences[0])
			sentences = sentences[1:]
		}
	}
	return d
}
