package report

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// A RunRow is one run in a list. It keeps what the list shows, so that the run's profile can be let go.
type RunRow struct {
	ID            string             `doc:"id"`
	Client        transcript.Client  `doc:"client"`
	Title         string             `doc:"title"`
	Project       string             `doc:"project"`
	User          string             `doc:"user"`
	Start         transcript.Time    `doc:"started"`
	Turns         int                `doc:"turns"`
	Delegations   int                `doc:"delegations"`
	Usage         *measure.Usage     `doc:"usage"`
	Cost          measure.Amount     `doc:"cost_usd"`
	Peak          measure.Amount     `doc:"peak"`
	MostExpensive profile.TurnCost   `doc:"dearest_turn,null"`
	Elapsed       measure.Amount     `doc:"elapsed_s"`
	Findings      int                `doc:"findings"`
	Unjudged      int                `doc:"unjudged"`
	Labels        []experiment.Label `doc:"labels"`
}

// NewRunRow returns the row of a run.
func NewRunRow(p *profile.Profile, user string, labels []experiment.Label) RunRow {
	return RunRow{
		ID:            p.ID,
		Client:        p.Client,
		Title:         p.Title,
		Project:       p.Project,
		User:          user,
		Start:         p.Start,
		Turns:         p.TurnCount,
		Delegations:   len(p.Delegations()),
		Usage:         p.Usage,
		Cost:          p.Cost,
		Peak:          p.Main().Peak,
		MostExpensive: p.MostExpensiveTurn(),
		Elapsed:       p.Elapsed,
		Findings:      len(p.Findings),
		Unjudged:      p.Unjudged,
		Labels:        labels,
	}
}

// describeLabel returns a label as "experiment/task/arm@turns".
func describeLabel(l experiment.Label) string {
	text := show.JoinNonEmpty("/", l.Experiment, l.Task, l.Arm) + l.Turns.String()
	if l.NeverAccepted {
		text += " (never accepted)"
	}
	return text
}

// A SheetRow is one results sheet in a list.
type SheetRow struct {
	ID         string `doc:"id"`
	File       string `doc:"file"`
	Experiment string `doc:"experiment"`
	Rows       int    `doc:"rows"`
}

// Runs returns a list of runs and results sheets. matching is how many runs there are in all.
func Runs(rows []RunRow, matching int, sheets []SheetRow, zone *time.Location) *Page {
	d := newPage("Runs")
	d.HideTitleInText = true
	d.DollarDecimals = 2
	d.Result = struct {
		Runs   []RunRow   `doc:"runs"`
		Sheets []SheetRow `doc:"sheets"`
	}{rows, sheets}
	d.AddTable(d.runsTable(rows, matching, zone))
	d.AddTable(sheetsTable(sheets))
	if len(rows) == 0 && len(sheets) == 0 {
		d.Suggest("No stored run matches. To store what is in the clients' folders", "import")
	}
	return d
}

func (d *Page) runsTable(rows []RunRow, matching int, zone *time.Location) *doc.Table {
	// In a list of an experiment's runs, their labels matter most.
	allLabelled := !slices.ContainsFunc(rows, func(row RunRow) bool { return row.Labels == nil })
	turns := turnsColumn
	turns.Optional = allLabelled
	t := &doc.Table{Columns: []doc.Column{
		{Name: "Run"},
		{Name: "Started"},
		{Name: "Agents", Kind: doc.FigureColumn, Optional: true},
		{Name: "Cost", Kind: doc.FigureColumn},
		{Name: "Labels", Kind: doc.PathColumn},
		{Name: "Title", Kind: doc.ProseColumn},
		{Name: "Project", Kind: doc.PathColumn, Optional: true},
		{Name: "User", Optional: true},
		{Name: "Client", Optional: true},
		{Name: "Peak", Kind: doc.FigureColumn, Optional: allLabelled},
		turns,
	}}
	for _, run := range rows {
		folder := strings.TrimPrefix(path.Base(run.Project), ".") // the Base of no project is "."
		t.AddRow(
			doc.TextCell(profile.ShortID(run.ID)),
			doc.TextCell(show.Time(run.Start, zone, show.MinuteLayout)),
			doc.IntegerCell(run.Delegations+1), // with the main agent
			d.Dollars(run.Cost),
			doc.TextCell(strings.Join(list.Map(run.Labels, describeLabel), "; ")),
			doc.TextCell(run.Title),
			doc.TextCell(folder),
			doc.TextCell(run.User),
			doc.TextCell(string(run.Client)),
			d.Compact(run.Peak),
			d.turnsCell(run.Turns, run.MostExpensive),
		)
	}
	if !slices.ContainsFunc(rows, func(row RunRow) bool { return row.Labels != nil }) {
		t.DeleteColumn("Labels")
	}
	if len(rows) < matching {
		t.Note = fmt.Sprintf("These are %d of %s; --limit 0 lists them all.", len(rows), show.Plural(matching, "run"))
	}
	return t
}

// turnsColumn keeps a run from being blamed on its first prompt, by which it is known.
var turnsColumn = doc.Column{Name: "Turns (top)", Kind: doc.FigureColumn}

// turnsCell shows "41 (#7 $18.20)": a run's turns, and the most expensive one.
func (d *Page) turnsCell(turns int, most profile.TurnCost) doc.Cell {
	c := doc.IntegerCell(turns)
	if turns > 1 && most.Number > 0 {
		c.Text += fmt.Sprintf(" (#%d %s)", most.Number, d.PlainDollars(most.Cost.Value))
	}
	return c
}

func sheetsTable(sheets []SheetRow) *doc.Table {
	t := &doc.Table{Columns: []doc.Column{
		{Name: "Sheet"},
		{Name: "Rows", Kind: doc.FigureColumn},
		{Name: "Experiment", Kind: doc.ProseColumn},
		{Name: "File", Kind: doc.PathColumn},
	}}
	for _, s := range sheets {
		t.AddRow(doc.TextCell(profile.ShortID(s.ID)), doc.IntegerCell(s.Rows), doc.TextCell(s.Experiment), doc.TextCell(s.File))
	}
	return t
}
