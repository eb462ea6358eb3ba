package report

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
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
			Started:     timeOrNull(p.Start),
			Turns:       p.TurnCount,
			Delegations: len(p.Delegations()),
			Usage:       newUsageJSON(p.Usage),
			Cost:        p.Cost,
			Elapsed:     p.Elapsed,
			Findings:    len(p.Findings),
			Unjudged:    p.Unjudged,
			Labels:      mapList(labels, newLabelJSON),
		},
		start:  p.Start,
		labels: strings.Join(mapList(labels, describeLabel), "; "),
	}
}

// describeLabel returns a label as "experiment/task/arm@turns".
func describeLabel(l experiment.Label) string {
	text := joinNonEmpty("/", l.Experiment, l.Task, l.Arm) + l.Turns.String()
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
func Runs(rows []RunRow, matching int, sheets []SheetRow, zone *time.Location) *Document {
	d := newDocument("Runs")
	d.hideTitleInText = true
	d.dollarDecimals = 2
	d.toJSON = func(e envelope) jsonDocument {
		runs := mapList(rows, func(row RunRow) listedRunJSON { return row.run })
		return runsJSON{envelope: e, Runs: runs, Sheets: orEmpty(sheets)}
	}
	d.addTable(d.runsTable(rows, matching, zone))
	d.addTable(sheetsTable(sheets))
	if len(rows) == 0 && len(sheets) == 0 {
		d.suggest("No stored run matches. To store what is in the clients' folders", "import")
	}
	return d
}

func (d *Document) runsTable(rows []RunRow, matching int, zone *time.Location) *table {
	t := &table{columns: []column{
		{name: "Run"},
		{name: "Started"},
		{name: "Agents", kind: figureColumn},
		{name: "Cost", kind: figureColumn},
		{name: "Labels", kind: proseColumn},
		{name: "Title", kind: proseColumn},
		{name: "Project", kind: pathColumn, optional: true},
		{name: "User", optional: true},
		{name: "Client", optional: true},
	}}
	for _, row := range rows {
		run := row.run
		folder := strings.TrimPrefix(path.Base(run.Project), ".") // the Base of no project is "."
		t.addRow(
			textCell(profile.ShortID(run.ID)),
			textCell(formatTime(row.start, zone, minuteLayout)),
			integerCell(run.Delegations+1), // with the main agent
			d.dollars(run.Cost),
			textCell(row.labels),
			textCell(run.Title),
			textCell(folder),
			textCell(run.User),
			textCell(string(run.Client)),
		)
	}
	if !slices.ContainsFunc(rows, func(row RunRow) bool { return row.labels != "" }) {
		t.deleteColumn("Labels")
	}
	if len(rows) < matching {
		t.note = fmt.Sprintf("The latest %d of %s; --limit 0 lists them all.", len(rows), plural(matching, "run"))
	}
	return t
}

func sheetsTable(sheets []SheetRow) *table {
	t := &table{columns: []column{
		{name: "Sheet"},
		{name: "Rows", kind: figureColumn},
		{name: "Experiment", kind: proseColumn},
		{name: "File", kind: pathColumn},
	}}
	for _, s := range sheets {
		t.addRow(textCell(profile.ShortID(s.ID)), integerCell(s.Rows), textCell(s.Experiment), textCell(s.File))
	}
	return t
}

type runsJSON struct {
	envelope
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
		Turns:         orNull(strings.TrimPrefix(l.Turns.String(), "@")),
		NeverAccepted: l.NeverAccepted,
	}
}
