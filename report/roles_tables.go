package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/spend"
)

// A long name keeps its end, since the roles of one plugin all begin alike.
var roleColumn = column{name: "Role", kind: pathColumn}

// addGrants adds what each role file allows.
func (d rolesDocument) addGrants() {
	t := &table{
		title: "What each role may do",
		columns: []column{
			roleColumn,
			{name: "Client", optional: true},
			{name: "Model", kind: proseColumn},
			{name: "Mode"},
			{name: "Tools", kind: proseColumn},
		},
	}
	if d.input.ParentMode != "" {
		t.note = "Modes are those under a parent in " + d.input.ParentMode + " mode."
	}
	for _, audit := range d.audits {
		file := audit.File
		if file.File == "" { // the role is known only from its runs
			continue
		}
		if !file.Loaded() {
			t.addRow(textCell(file.Label()), textCell(string(file.Client)), cell{}, cell{}, textCell("not loaded"))
			continue
		}
		t.addRow(
			textCell(file.Name),
			textCell(string(file.Client)),
			textCell(cmp.Or(file.Model, "inherit")),
			textCell(cmp.Or(d.permissionMode(file), "inherit")),
			textCell(describeTools(file)),
		)
	}
	d.addTable(t)
}

// shownObserved is the number of roles beyond which those of other projects are left out.
const shownObserved = 8

// addObservations adds what the stored runs show of each role.
func (d rolesDocument) addObservations() {
	// Several files can have one name, and then their audits are of the same runs.
	var observed []spend.Audit
	listed := map[string]bool{}
	for _, audit := range d.audits {
		if audit.Seen != nil && !listed[audit.Seen.Name] {
			listed[audit.Seen.Name] = true
			observed = append(observed, audit)
		}
	}
	if len(observed) == 0 {
		d.say(aside, "No stored run has delegated yet, so there is nothing observed to show.")
		return
	}
	// All of this project's roles are shown, and others as far as there is room.
	shown := len(observed)
	for !d.input.All && shown > shownObserved && d.distance(observed[shown-1]) != inProject {
		shown--
	}
	work := d.workTable(observed[:shown])
	if shown < len(observed) {
		work.note += fmt.Sprintf(" %s from other projects cost less; --all shows every one.", plural(len(observed)-shown, "more role"))
	}
	d.add(work)
	d.addTable(d.qualityTable(slices.DeleteFunc(observed, func(a spend.Audit) bool {
		return !d.input.All && a.Seen.Findings+a.Seen.Defects+a.Violations == 0
	})))
}

func (d rolesDocument) workTable(observed []spend.Audit) *table {
	t := &table{
		title: "What each role did",
		columns: []column{
			roleColumn,
			{name: "Delegations", kind: figureColumn},
			{name: "Cost", kind: figureColumn},
			{name: "Start-up", kind: figureColumn},
			{name: "Intake", kind: figureColumn, optional: true},
			{name: "Returned", kind: figureColumn, optional: true},
			{name: "Paid back", kind: figureColumn},
			{name: "Saved", kind: figureColumn},
		},
		note: "Start-up, intake and returned are medians, in tokens. " + paidBackNote,
	}
	for _, audit := range observed {
		role := audit.Seen
		t.addRow(
			textCell(role.Name),
			integerCell(role.Delegations),
			d.dollars(role.Cost),
			d.compact(role.StartUp()),
			d.compact(role.Intake()),
			d.compact(role.Returned()),
			d.paidBackCell(role.Replays),
			d.dollars(role.Replays.NetSaving()),
		)
	}
	return t
}

func (d rolesDocument) qualityTable(observed []spend.Audit) *table {
	t := &table{
		title: "What each role found and broke",
		columns: []column{
			roleColumn,
			{name: "Findings", kind: figureColumn},
			{name: "Accepted", kind: figureColumn},
			{name: "Rejected", kind: figureColumn},
			{name: "Unjudged", kind: figureColumn},
			{name: "Defects", kind: figureColumn},
			{name: "Violations", kind: figureColumn},
		},
	}
	var all profile.FindingTally
	for _, audit := range observed {
		role := audit.Seen
		all.Merge(role.Judged)
		t.note = judgesSentence(all)
		t.addRow(
			textCell(role.Name),
			integerCell(role.Findings),
			d.count(judgedCount(role.Judged, role.Accepted)),
			d.count(judgedCount(role.Judged, role.Rejected)),
			integerCell(role.Unjudged),
			integerCell(role.Defects),
			integerCell(audit.Violations),
		)
	}
	return t
}

// judgedCount gives a basis to the number of a role's findings that were judged
// one way. It is a floor while some are unjudged, and unknown while all are.
func judgedCount(t profile.FindingTally, count int) measure.Amount {
	someUnjudged := t.Open+t.Unscored > 0
	if someUnjudged && t.Open+t.Unscored == t.All {
		return unknown
	}
	return measure.Amount{Value: float64(count), Basis: measure.Entered}.AtLeastIf(someUnjudged)
}
