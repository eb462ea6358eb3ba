package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// RolesInput is what is known of a project's roles.
type RolesInput struct {
	Dir        string
	Files      []*role.Role
	Observed   []*spend.Role
	Runs       int                // stored
	Outcomes   map[string]Outcome // of each role's latest experiment
	ParentMode string             // under which modes are shown, or ""
}

// An Outcome is the verdict of an experiment on a role.
type Outcome struct {
	Experiment string              `json:"experiment"`
	Outcome    experiment.Outcome  `json:"outcome"`
	Evidence   experiment.Evidence `json:"evidence"`
}

// A roleEntry is a file, or a role that is known only from its runs.
type roleEntry struct {
	*role.Role
	seen       *spend.Role // nil if it never ran
	outcome    *Outcome
	notes      []transcript.Warning
	violations int
}

// Roles returns what each role may do, what it did and what it cost.
func Roles(in RolesInput) *Document {
	d := newDocument("Roles")
	d.quietTitle = true
	entries := roleEntries(in)
	d.data = func(e envelope) any {
		return struct {
			envelope
			Roles []roleJSON `json:"roles"`
		}{e, mapList(entries, func(r roleEntry) roleJSON { return roleOf(r, in.ParentMode) })}
	}
	if len(entries) == 0 {
		d.say(plain, "No roles were found: no files in %s of %s or of your home folder, "+
			"and no subagents in the stored runs.", english.WordSeries(role.Folders(), "or"), in.Dir)
		return d
	}
	for _, r := range in.Observed {
		d.scaleDollars(r.Cost.Value)
	}
	d.grants(in, entries)
	d.observations(entries)
	for _, e := range entries {
		lines := bullets(mapList(e.notes, func(n transcript.Warning) string { return n.Message }))
		if !e.Loaded() {
			lines = append(bullets{"Not loaded: " + e.Problem + "."}, lines...)
		} else if tools := e.toolList(); widths.StringWidth(tools) > widestToolList {
			lines = append(bullets{"Tools: " + tools + "."}, lines...)
		}
		if o := e.outcome; o != nil {
			evidence := ""
			if o.Outcome == experiment.Keep {
				evidence = fmt.Sprintf(" (evidence: %s)", o.Evidence)
			}
			lines = append(lines, fmt.Sprintf("Its latest experiment, %s, says %s%s.", o.Experiment, o.Outcome, evidence))
		}
		if len(lines) > 0 {
			d.add(heading(fmt.Sprintf("%s (%s)", e.Label(), cmp.Or(within(filepath.ToSlash(in.Dir), filepath.ToSlash(e.File)), "no file here"))), lines)
		}
	}
	return d
}

func roleEntries(in RolesInput) []roleEntry {
	var entries []roleEntry
	for _, audit := range spend.AuditRoles(in.Files, in.Observed, in.Runs, in.ParentMode) {
		e := roleEntry{Role: audit.File, seen: audit.Seen, notes: audit.Notes, violations: audit.Violations}
		if outcome, tried := in.Outcomes[strings.ToLower(e.Name)]; tried && e.Loaded() {
			e.outcome = &outcome
		}
		entries = append(entries, e)
	}
	return entries
}

func (d *Document) grants(in RolesInput, entries []roleEntry) {
	t := &table{title: "What each role may do", columns: []column{
		{name: "Role", kind: prose}, {name: "Client", spare: true}, {name: "Model", kind: prose}, {name: "Mode"}, {name: "Tools", kind: prose},
	}}
	if in.ParentMode != "" {
		t.note = "Modes are those under a parent in " + in.ParentMode + " mode."
	}
	for _, e := range entries {
		if e.File == "" {
			continue
		}
		if !e.Loaded() {
			t.rows = append(t.rows, []cell{text(e.Label()), text(string(e.Client)), {}, {}, text("not loaded")})
			continue
		}
		t.rows = append(t.rows, []cell{
			text(e.Name), text(string(e.Client)), text(cmp.Or(e.Model, "inherit")), text(cmp.Or(e.modeShown(in.ParentMode), "inherit")), text(e.toolList()),
		})
	}
	if t.rows != nil {
		d.add(t)
	}
}

// widestToolList is the length that the table of grants can be trusted not to cut.
const widestToolList = leastCut

func (e *roleEntry) toolList() string {
	switch {
	case e.Tools == nil:
		return "no tool list"
	case e.Inherits && e.Denied != nil:
		return "all but " + strings.Join(e.Denied, ", ")
	case e.Inherits:
		return "all"
	}
	return cmp.Or(strings.Join(e.Tools, ", "), "none")
}

func (e *roleEntry) modeShown(parent string) string {
	if parent == "" {
		return e.Mode
	}
	return e.ModeUnder(parent)
}

func (d *Document) observations(entries []roleEntry) {
	t := &table{title: "What each role did", columns: []column{
		{name: "Role", kind: prose}, {name: "Delegations", kind: figure}, {name: "Cost", kind: figure}, {name: "Start-up", kind: figure},
		{name: "Intake", kind: figure}, {name: "Returned", kind: figure}, {name: "Paid back", kind: figure},
	}, note: "Start-up, intake and returned are medians, in tokens. Paid back is the share of delegations that cost no more than " +
		"doing the work in the main window would have."}
	quality := &table{title: "What each role found and broke", columns: []column{
		{name: "Role", kind: prose}, {name: "Findings", kind: figure}, {name: "Accepted", kind: figure}, {name: "Rejected", kind: figure},
		{name: "Unjudged", kind: figure}, {name: "Defects", kind: figure}, {name: "Violations", kind: figure},
	}}
	for _, e := range entries {
		r := e.seen
		if r == nil || slices.ContainsFunc(t.rows, func(row []cell) bool { return row[0].text == r.Name }) {
			continue
		}
		t.rows = append(t.rows, []cell{
			text(r.Name), integer(r.Delegations), d.dollars(r.Cost), d.compact(r.StartUp()), d.compact(r.Intake()), d.compact(r.Returned()),
			d.paidBack(r.PaidBack, r.Replayed),
		})
		judged := func(n int) cell {
			if r.Unjudged > 0 && r.Unjudged == r.Findings {
				return d.count(measure.Amount{})
			}
			return d.count(measure.Amount{Value: float64(n), Basis: measure.Entered}.Floor(r.Unjudged > 0))
		}
		quality.rows = append(quality.rows, []cell{
			text(r.Name), integer(r.Findings), judged(r.Accepted), judged(r.Rejected), integer(r.Unjudged), integer(r.Defects), integer(e.violations),
		})
	}
	if t.rows != nil {
		d.add(t, quality)
	} else {
		d.say(aside, "No stored run has delegated yet, so there is nothing observed to show.")
	}
}

type roleJSON struct {
	Name       *string              `json:"name"`
	File       *string              `json:"file"`
	Client     *transcript.Client   `json:"client"`
	Loaded     bool                 `json:"loaded"`
	Problem    *string              `json:"problem"`
	Tools      []string             `json:"tools"`
	Inherits   bool                 `json:"inherits_tools"`
	Model      *string              `json:"model"`
	Mode       *string              `json:"permission_mode"`
	Notes      []transcript.Warning `json:"notes"`
	Observed   *observedJSON        `json:"observed"`
	Experiment *Outcome             `json:"experiment"`
}

func roleOf(e roleEntry, parentMode string) roleJSON {
	out := roleJSON{
		Name: orNull(e.Name), File: orNull(e.File), Client: orNull(e.Client), Loaded: e.Loaded(), Problem: orNull(e.Problem), Tools: e.Tools,
		Inherits: e.Inherits, Model: orNull(e.Model), Mode: orNull(e.modeShown(parentMode)), Notes: listOf(e.notes), Experiment: e.outcome,
	}
	if e.seen != nil {
		out.Observed = new(observedOf(e.seen))
		out.Observed.Violations = e.violations
	}
	return out
}
