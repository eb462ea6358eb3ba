package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/review"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Counted is a plain file, measured.
type Counted struct {
	Name string
	transcript.Size
}

type sizeJSON struct {
	Lines  int `json:"lines"`
	Tokens int `json:"tokens"`
}

// Count returns what was read against what came back.
func Count(inputs []Counted, returned Counted) *Document {
	d := newDocument("What was read against what came back")
	d.quietTitle = true
	t := &table{totals: 1, columns: []column{{}, {name: "File", kind: path}, {name: "Lines", kind: figure}, {name: "Tokens", kind: figure}}}
	row := func(what, name string, size sizeJSON) {
		t.rows = append(t.rows, []cell{text(what), text(name), integer(size.Lines), integer(size.Tokens)})
	}
	var input sizeJSON
	for _, file := range inputs {
		input = sizeJSON{input.Lines + file.Lines, input.Tokens + file.Raw}
		row("Read", file.Name, sizeJSON{file.Lines, file.Raw})
	}
	back := sizeJSON{returned.Lines, returned.Raw}
	saved := sizeJSON{input.Lines - back.Lines, input.Tokens - back.Tokens}
	row("Came back", returned.Name, back)
	row("Saved", "", saved)
	d.add(t)
	d.say(lead, "Taking the report in place of the input saves %s and %s.", plural(saved.Lines, "line"), plural(saved.Tokens, "token"))
	if saved.Tokens < 0 {
		d.say(alert, "The report is the larger. If the order is wrong, name the report last.")
	}
	d.say(aside, "These are raw o200k tokens. Current Claude models count about 1.6 times as many.")
	d.data = func(e envelope) any {
		return struct {
			envelope
			Input  sizeJSON `json:"input"`
			Report sizeJSON `json:"report"`
			Saved  sizeJSON `json:"saved"`
		}{e, input, back, saved}
	}
	return d
}

// Check returns a report's findings and citations, and whether it passes.
func Check(name string, result review.Result) *Document {
	d := newDocument("Check of " + name)
	d.quietTitle = true
	findings := make([]findingJSON, len(result.Findings))
	citations := slices.Clone(result.Others)
	listed := &table{columns: []column{{name: "Line", kind: figure}, {name: "Severity"}, {name: "Citation"}, {name: "Finding", kind: prose}}}
	for i, f := range result.Findings {
		findings[i] = findingJSON{ID: "f" + strconv.Itoa(i+1), Text: f.Text, Severity: f.Severity, Line: f.Line, Status: measure.Unjudged, Citations: listOf(f.Citations)}
		listed.rows = append(listed.rows, []cell{integer(f.Line), text(f.Severity), text(worstState(f.Citations)), text(f.Text)})
		citations = append(citations, f.Citations...)
	}
	summary := plural(len(findings), "finding") + ", and no false citation"
	if result.Verdict {
		listed = &table{columns: []column{{name: "Criterion", kind: prose}, {name: "Verdict", kind: prose}, {name: "Citation"}, {name: "Evidence", kind: prose}}}
		for _, c := range result.Criteria {
			listed.rows = append(listed.rows, []cell{text(c.ID), text(c.Verdict), text(worstState(c.Citations)), text(c.Evidence)})
			citations = append(citations, c.Citations...)
		}
		summary = fmt.Sprintf("%d of %[1]d criteria PASS, and no citation is false", len(result.Criteria))
	}
	if listed.rows != nil {
		d.add(listed)
	}
	if len(result.Failures) == 0 {
		d.say(lead, "Passed: %s.", summary)
	} else {
		d.say(lead, "Failed:")
		d.add(bullets(result.Failures))
	}
	var unchecked []string
	named := map[string]bool{}
	for _, c := range citations {
		if c.State == review.Unchecked && !named[c.String()] {
			unchecked, named[c.String()] = append(unchecked, c.String()), true
		}
	}
	if unchecked != nil {
		d.Warn(transcript.Warnf("unchecked", "Not checked, being outside the root or the name of several files: %s.", series(unchecked, maxAlerts)))
	}
	d.data = func(e envelope) any {
		return struct {
			envelope
			Passed   bool               `json:"passed"`
			Failures []string           `json:"failures"`
			Findings []findingJSON      `json:"findings"`
			Criteria []review.Criterion `json:"criteria"`
			Others   []review.Citation  `json:"other_citations"`
		}{e, len(result.Failures) == 0, listOf(result.Failures), findings, mapList(result.Criteria, func(c review.Criterion) review.Criterion {
			c.Citations = listOf(c.Citations)
			return c
		}), listOf(result.Others)}
	}
	return d
}

// A Tally is what a command that changes the database did.
type Tally struct {
	Added     int      `json:"added"`
	Updated   int      `json:"updated"`
	Unchanged int      `json:"unchanged"`
	Removed   int      `json:"removed"`
	Rows      int      `json:"sheet_rows"`
	Runs      []string `json:"runs"` // the ids of those that it concerned
}

// Done returns the sentences in which a command says what it did. A sentence
// that ends in a colon is followed by a command to type.
func Done(tally Tally, sentences ...string) *Document {
	d := newDocument("ctxstat")
	d.quietTitle, tally.Runs = true, listOf(tally.Runs)
	for i := 0; i < len(sentences); i++ {
		if purpose, leads := strings.CutSuffix(sentences[i], ":"); leads && i+1 < len(sentences) {
			i++
			d.add(command{purpose: purpose, typed: sentences[i]})
		} else {
			d.say(plain, "%s", sentences[i])
		}
	}
	d.data = func(e envelope) any {
		return struct {
			envelope
			Tally
		}{e, tally}
	}
	return d
}
