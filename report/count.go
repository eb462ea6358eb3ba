package report

import (
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// A Counted is a plain file, measured.
type Counted struct {
	Name string
	transcript.Size
}

type counts struct {
	Input  textSize `doc:"input"`
	Report textSize `doc:"report"`
	Saved  textSize `doc:"saved"`
}

type textSize struct {
	Lines  int `doc:"lines"`
	Tokens int `doc:"tokens"`
}

// Count returns what was read against what came back.
func Count(inputs []Counted, returned Counted) *Page {
	var input textSize
	for _, file := range inputs {
		input.Lines += file.Lines
		input.Tokens += file.Raw
	}
	report := textSize{Lines: returned.Lines, Tokens: returned.Raw}
	saved := textSize{Lines: input.Lines - report.Lines, Tokens: input.Tokens - report.Tokens}

	d := newPage("What was read against what came back")
	d.HideTitleInText = true
	d.Result = counts{Input: input, Report: report, Saved: saved}

	t := &doc.Table{
		Columns: []doc.Column{
			{},
			{Name: "File", Kind: doc.PathColumn},
			{Name: "Lines", Kind: doc.FigureColumn},
			{Name: "Tokens", Kind: doc.FigureColumn},
		},
		Totals: 1,
	}
	for _, file := range inputs {
		t.AddRow(doc.TextCell("Read"), doc.TextCell(file.Name), doc.IntegerCell(file.Lines), doc.IntegerCell(file.Raw))
	}
	t.AddRow(doc.TextCell("Came back"), doc.TextCell(returned.Name), doc.IntegerCell(report.Lines), doc.IntegerCell(report.Tokens))
	t.AddRow(doc.TextCell("Saved"), doc.Cell{}, doc.IntegerCell(saved.Lines), doc.IntegerCell(saved.Tokens))
	d.AddTable(t)

	d.Say(doc.Lead, "Taking the report in place of the input saves %s and %s.",
		show.Plural(saved.Lines, "line"), show.Plural(saved.Tokens, "token"))
	if saved.Tokens < 0 {
		d.Say(doc.Alert, "The report is the larger. If the order is wrong, name the report last.")
	}
	d.Say(doc.Aside, "These are raw o200k tokens. Current Claude models count about 1.6 times as many.")
	return d
}
