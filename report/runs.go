package report

import (
	"fmt"
	pathlib "path"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/transcript"
)

// A RunRow is one run in a list.
type RunRow struct {
	json   listedJSON
	start  transcript.Time
	labels string
}

type listedJSON struct {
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

// NewRunRow keeps what a list shows of a run, so that its profile can be let go.
func NewRunRow(p *measure.Profile, user string, labels []experiment.Label) RunRow {
	return RunRow{
		start: p.Start, labels: strings.Join(mapList(labels, spellLabel), "; "),
		json: listedJSON{
			p.ID, p.Client, p.Title, p.Project, user, timeJSON(p.Start), p.TurnCount, len(p.Delegations()), usageOf(p.Usage), p.Cost, p.Elapsed,
			len(p.Findings), p.Unjudged, mapList(labels, func(l experiment.Label) labelJSON {
				return labelJSON{l.Experiment, l.Task, l.Arm, orNull(strings.TrimPrefix(l.Turns.String(), "@")), l.NeverAccepted}
			}),
		},
	}
}

func spellLabel(l experiment.Label) string {
	text := strings.Join(slices.DeleteFunc([]string{l.Experiment, l.Task, l.Arm}, func(s string) bool { return s == "" }), "/") + l.Turns.String()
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
	d.quietTitle, d.decimals = true, 2
	d.data = func(e envelope) any {
		return struct {
			envelope
			Runs   []listedJSON `json:"runs"`
			Sheets []SheetRow   `json:"sheets"`
		}{e, mapList(rows, func(r RunRow) listedJSON { return r.json }), listOf(sheets)}
	}
	if len(rows) > 0 {
		d.add(d.runTable(rows, matching, zone))
	}
	if len(sheets) > 0 {
		d.add(&table{
			columns: []column{{name: "Sheet"}, {name: "Rows", kind: figure}, {name: "Experiment", kind: prose}, {name: "File", kind: path}},
			rows: mapList(sheets, func(s SheetRow) []cell {
				return []cell{text(measure.ShortID(s.ID)), integer(s.Rows), text(s.Experiment), text(s.File)}
			}),
		})
	}
	if d.blocks == nil {
		d.add(suggest("No stored run matches. To store what is in the clients' folders", "import"))
	}
	return d
}

func (d *Document) runTable(rows []RunRow, matching int, zone *time.Location) *table {
	t := &table{columns: []column{
		{name: "Run"}, {name: "Started"}, {name: "Agents", kind: figure}, {name: "Cost", kind: figure}, {name: "Labels", kind: prose},
		{name: "Title", kind: prose}, {name: "Project", kind: path, spare: true}, {name: "User", spare: true}, {name: "Client", spare: true},
	}}
	const labels = 4
	labelled := slices.ContainsFunc(rows, func(r RunRow) bool { return r.labels != "" })
	for _, row := range rows {
		r := row.json
		cells := []cell{
			text(measure.ShortID(r.ID)), text(spellTime(row.start, zone, minuteLayout)), integer(r.Delegations + 1), d.dollars(r.Cost), text(row.labels),
			text(r.Title), text(strings.TrimPrefix(pathlib.Base(r.Project), ".")), text(r.User), text(string(r.Client)),
		}
		if !labelled {
			cells = slices.Delete(cells, labels, labels+1)
		}
		t.rows = append(t.rows, cells)
	}
	if !labelled {
		t.columns = slices.Delete(t.columns, labels, labels+1)
	}
	if len(rows) < matching {
		t.note = fmt.Sprintf("The latest %d of %s; --limit 0 lists them all.", len(rows), plural(matching, "run"))
	}
	return t
}
