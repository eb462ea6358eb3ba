package report

import "github.com/ctxstat/ctxstat/transcript"

// A Counted is a plain file, measured.
type Counted struct {
	Name string
	transcript.Size
}

type countJSON struct {
	envelope
	Input  sizeJSON `json:"input"`
	Report sizeJSON `json:"report"`
	Saved  sizeJSON `json:"saved"`
}

type sizeJSON struct {
	Lines  int `json:"lines"`
	Tokens int `json:"tokens"`
}

// Count returns what was read against what came back.
func Count(inputs []Counted, returned Counted) *Document {
	var input sizeJSON
	for _, file := range inputs {
		input.Lines += file.Lines
		input.Tokens += file.Raw
	}
	report := sizeJSON{Lines: returned.Lines, Tokens: returned.Raw}
	saved := sizeJSON{Lines: input.Lines - report.Lines, Tokens: input.Tokens - report.Tokens}

	d := newDocument("What was read against what came back")
	d.hideTitleInText = true
	d.toJSON = func(e envelope) jsonDocument {
		return countJSON{envelope: e, Input: input, Report: report, Saved: saved}
	}

	t := &table{
		columns: []column{
			{},
			{name: "File", kind: pathColumn},
			{name: "Lines", kind: figureColumn},
			{name: "Tokens", kind: figureColumn},
		},
		totals: 1,
	}
	for _, file := range inputs {
		t.addRow(textCell("Read"), textCell(file.Name), integerCell(file.Lines), integerCell(file.Raw))
	}
	t.addRow(textCell("Came back"), textCell(returned.Name), integerCell(report.Lines), integerCell(report.Tokens))
	t.addRow(textCell("Saved"), cell{}, integerCell(saved.Lines), integerCell(saved.Tokens))
	d.addTable(t)

	d.say(lead, "Taking the report in place of the input saves %s and %s.",
		plural(saved.Lines, "line"), plural(saved.Tokens, "token"))
	if saved.Tokens < 0 {
		d.say(alert, "The report is the larger. If the order is wrong, name the report last.")
	}
	d.say(aside, "These are raw o200k tokens. Current Claude models count about 1.6 times as many.")
	return d
}
