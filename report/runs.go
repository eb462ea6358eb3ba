package report

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// A RunRow is one run in a list.
type RunRow struct {
	run    listedRunJSON
	start  transcript.Time
	labels string // as they are shown
}

// NewRunRow keeps what a list shows of a run, so that its profile can be let go.
func NewRunRow(p *profile.Profile, user string, labels []experiment.Label) RunRow {
	return RunRow{
		run: listedRunJSON{
			ID:          p.ID,
			Client:      p.Client,
			Title:       p.Title,
			Project:     p.Project,
			User:        user,
			Started:     doc.TimeOrNull(p.Start),
			Turns:       p.TurnCount,
			Delegations: len(p.Delegations()),
			Usage:       newUsageJSON(p.Usage),
			Cost:        p.Cost,
			Elapsed:     p.Elapsed,
			Findings:    len(p.Findings),
			Unjudged:    p.Unjudged,
			Labels:      list.Map(labels, newLabelJSON),
		},
		start:  p.Start,
		labels: strings.Join(list.Map(labels, describeLabel), "; "),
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
	ID         string `json:"id"`
	File       string `json:"file"`
	Experiment string `json:"experiment"`
	Rows       int    `json:"rows"`
}

// Runs returns a list of runs and results sheets. matching is how many runs there are in all.
func Runs(rows []RunRow, matching int, sheets []SheetRow, zone *time.Location) *Page {
	d := newPage("Runs")
	d.HideTitleInText = true
	d.DollarDecimals = 2
	d.JSON = func(e doc.Envelope) doc.JsonDocument {
		runs := list.Map(rows, func(row RunRow) listedRunJSON { return row.run })
		return runsJSON{Envelope: e, Runs: runs, Sheets: doc.OrEmpty(sheets)}
	}
	d.AddTable(d.runsTable(rows, matching, zone))
	d.AddTable(sheetsTable(sheets))
	if len(rows) == 0 && len(sheets) == 0 {
		d.Suggest("No stored run matches. To store what is in the clients' folders", "import")
	}
	return d
}

func (d *Page) runsTable(rows []RunRow, matching int, zone *time.Location) *doc.Table {
	t := &doc.Table{Columns: []doc.Column{
		{Name: "Run"},
		{Name: "Started"},
		{Name: "Agents", Kind: doc.FigureColumn},
		{Name: "Cost", Kind: doc.FigureColumn},
		{Name: "Labels", Kind: doc.ProseColumn},
		{Name: "Title", Kind: doc.ProseColumn},
		{Name: "Project", Kind: doc.PathColumn, Optional: true},
		{Name: "User", Optional: true},
		{Name: "Client", Optional: true},
	}}
	for _, row := range rows {
		run := row.run
		folder := strings.TrimPrefix(path.Base(run.Project), ".") // the Base of no project is "."
		t.AddRow(
			doc.TextCell(profile.ShortID(run.ID)),
			doc.TextCell(show.Time(row.start, zone, show.MinuteLayout)),
			doc.IntegerCell(run.Delegations+1), // with the main agent
			d.Dollars(run.Cost),
			doc.TextCell(row.labels),
			doc.TextCell(run.Title),
			doc.TextCell(folder),
			doc.TextCell(run.User),
			doc.TextCell(string(run.Client)),
		)
	}
	if !slices.ContainsFunc(rows, func(row RunRow) bool { return row.labels != "" }) {
		t.DeleteColumn("Labels")
	}
	if len(rows) < matching {
		t.Note = fmt.Sprintf("The latest %d of %s; --limit 0 lists them all.", len(rows), show.Plural(matching, "run"))
	}
	return t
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

type runsJSON struct {
	doc.Envelope
	Runs   []listedRunJSON `json:"runs"`
	Sheets []SheetRow      `json:"sheets"`
}

type listedRunJSON struct {
	ID          string            `json:"id"`
	Client      transcript.Client `json:"client"`
	Title       string            `json:"title"`
	Project     string            `json:"project"`
	User        string            `json:"user"`
	Started     *string           `json:"started"`
	Turns       int               `json:"turns"`
	Delegations int               `json:"delegations"`
	Usage       *usageJSON        `json:"usage"`
	Cost        measure.Amount    `json:"cost_usd"`
	Elapsed     measure.Amount    `json:"elapsed_s"`
	Findings    int               `json:"findings"`
	Unjudged    int               `json:"unjudged"`
	Labels      []labelJSON       `json:"labels"`
}

type labelJSON struct {
	Experiment    string  `json:"experiment"`
	Task          string  `json:"task"`
	Arm           string  `json:"arm"`
	Turns         *string `json:"turns"`
	NeverAccepted bool    `json:"never_accepted"`
}

func newLabelJSON(l experiment.Label) labelJSON {
	return labelJSON{
		Experiment:    l.Experiment,
		Task:          l.Task,
		Arm:           l.Arm,
		Turns:         doc.OrNull(strings.TrimPrefix(l.Turns.String(), "@")),
		NeverAccepted: l.NeverAccepted,
	}
}
