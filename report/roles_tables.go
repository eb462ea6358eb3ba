package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
)

// A long name keeps its end, since the roles of one plugin all begin alike.
var roleColumn = doc.Column{Name: "Role", Kind: doc.PathColumn}

// addGrants adds what each role file allows.
func (d rolesPage) addGrants() {
	t := &doc.Table{
		Title: "What each role may do",
		Columns: []doc.Column{
			roleColumn,
			{Name: "Client", Optional: true},
			{Name: "Model", Kind: doc.ProseColumn},
			{Name: "Mode"},
			{Name: "Tools", Kind: doc.ProseColumn},
		},
	}
	if d.input.ParentMode != "" {
		t.Note = "Modes are those under a parent in " + d.input.ParentMode + " mode."
	}
	for _, a := range d.audits {
		file := a.File
		if file.File == "" { // the role is known only from its runs
			continue
		}
		if !file.Loaded() {
			t.AddRow(doc.TextCell(file.Label()), doc.TextCell(string(file.Client)), doc.Cell{}, doc.Cell{}, doc.TextCell("not loaded"))
			continue
		}
		t.AddRow(
			doc.TextCell(file.Name),
			doc.TextCell(string(file.Client)),
			doc.TextCell(cmp.Or(file.Model, "inherit")),
			doc.TextCell(cmp.Or(a.Mode, "inherit")),
			doc.TextCell(describeTools(file)),
		)
	}
	d.AddTable(t)
}

// shownObserved is the number of roles beyond which those of other projects are left out.
const shownObserved = 8

// addObservations adds what the stored runs show of each role.
func (d rolesPage) addObservations() {
	// Several files can have one name, and then their audits are of the same runs.
	var observed []audit
	listed := map[string]bool{}
	for _, a := range d.audits {
		if a.Seen != nil && !listed[a.Seen.Name] {
			listed[a.Seen.Name] = true
			observed = append(observed, a)
		}
	}
	if len(observed) == 0 {
		d.Say(doc.Aside, "No %s has delegated, so there is nothing observed to show.", d.input.run())
		return
	}
	// All of this project's roles are shown, and others as far as there is room.
	shown := len(observed)
	for !d.input.All && shown > shownObserved && d.distance(observed[shown-1]) != inProject {
		shown--
	}
	work := d.workTable(observed[:shown])
	if shown < len(observed) {
		work.Note += fmt.Sprintf(" %s from other projects cost less; --all shows every one.", show.Plural(len(observed)-shown, "more role"))
	}
	d.Add(work)
	d.AddTable(d.qualityTable(slices.DeleteFunc(observed, func(a audit) bool {
		return !d.input.All && a.Seen.Judged.All+a.Seen.Defects+a.Seen.Violations == 0
	})))
}

func (d rolesPage) workTable(observed []audit) *doc.Table {
	t := &doc.Table{
		Title: "What each role did",
		Columns: []doc.Column{
			roleColumn,
			{Name: "Delegations", Kind: doc.FigureColumn},
			{Name: "Cost", Kind: doc.FigureColumn},
			{Name: "Start-up", Kind: doc.FigureColumn},
			{Name: "Read", CSVName: "Intake", Kind: doc.FigureColumn, Optional: true},
			{Name: "Returned", Kind: doc.FigureColumn, Optional: true},
			aheadColumn,
			whatIfColumn,
		},
		Note: "Sizes are medians, in tokens. " + whatIfNote,
	}
	for _, a := range observed {
		role := a.Seen
		t.AddRow(
			doc.TextCell(role.Name),
			doc.IntegerCell(role.Delegations),
			d.Dollars(role.Cost),
			d.Compact(role.StartUp),
			d.Compact(role.Read),
			d.Compact(role.Returned),
			d.aheadCell(role.Replays),
			d.Dollars(role.NetSaving),
		)
	}
	return t
}

func (d rolesPage) qualityTable(observed []audit) *doc.Table {
	t := &doc.Table{
		Title: "What each role found and broke",
		Columns: []doc.Column{
			roleColumn,
			{Name: "Findings", Kind: doc.FigureColumn},
			{Name: "Accepted", Kind: doc.FigureColumn},
			{Name: "Rejected", Kind: doc.FigureColumn},
			{Name: "Unjudged", Kind: doc.FigureColumn},
			{Name: "Defects", Kind: doc.FigureColumn},
			{Name: "Violations", Kind: doc.FigureColumn},
		},
	}
	var all profile.FindingTally
	for _, a := range observed {
		role := a.Seen
		all.Merge(role.Judged)
		t.Note = judgesSentence(all)
		t.AddRow(
			doc.TextCell(role.Name),
			d.Count(role.Findings()),
			d.Count(judgedCount(role.Judged, role.Judged.Accepted)),
			d.Count(judgedCount(role.Judged, role.Judged.Rejected)),
			doc.IntegerCell(role.Unjudged),
			d.Count(role.Seen(role.Defects)),
			d.Count(role.Seen(role.Violations)),
		)
	}
	return t
}

// judgedCount gives a basis to the number of a role's findings that were judged
// one way. It is a lower bound while some are unjudged, and unknown while all are.
func judgedCount(t profile.FindingTally, count int) measure.Amount {
	someUnjudged := t.Waiting() > 0
	if someUnjudged && t.Waiting() == t.All {
		return doc.Unknown
	}
	return measure.Amount{Value: float64(count), Basis: measure.Entered}.AtLeastIf(someUnjudged)
}
