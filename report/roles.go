package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/list"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// RolesInput is what is known of a project's roles.
type RolesInput struct {
	Dir        string             // the project's folder
	Files      []*role.Role       // its role files
	Observed   []*spend.Role      // what each role did in the stored runs
	Runs       int                // how many runs are stored
	Outcomes   map[string]Outcome // of each role's latest experiment, by the role's name in lower case
	ParentMode string             // the parent's permission mode under which the roles' modes are shown, or ""
	Role       string             // the one role to show in full, or ""
	All        bool               // trim no table
	Zone       *time.Location     // nil means UTC
}

// An Outcome is the verdict of an experiment on a role.
type Outcome struct {
	Experiment string              `json:"experiment"`
	Outcome    experiment.Outcome  `json:"outcome"`
	Evidence   experiment.Evidence `json:"evidence"`
}

// A rolesPage builds the Page of a project's roles.
type rolesPage struct {
	*Page
	input  RolesInput
	audits []spend.Audit // one for each role file, and for each role that is known only from its runs
}

// Roles returns what each role may do, what it did and what it cost.
func Roles(in RolesInput) *Page {
	d := rolesPage{
		Page:   newPage("Roles"),
		input:  in,
		audits: spend.AuditRoles(in.Files, in.Observed, in.Runs, in.ParentMode),
	}
	d.HideTitleInText = true
	if in.Role != "" {
		d.audits = slices.DeleteFunc(d.audits, func(a spend.Audit) bool { return !strings.EqualFold(a.File.Label(), in.Role) })
	}
	// This project's roles come first. Within each group the dearest do.
	slices.SortStableFunc(d.audits, func(a, b spend.Audit) int { return cmp.Compare(d.distance(a), d.distance(b)) })
	d.JSON = d.json
	if len(d.audits) == 0 && in.Role != "" {
		d.Suggest("No role file and no stored run has the role "+in.Role+". For those that there are", "roles")
		return d.Page
	}
	if len(d.audits) == 0 {
		const format = "No roles were found: no files in %s of %s or of your home folder, " +
			"and no subagents in the stored runs."
		d.Say(doc.Plain, format, english.WordSeries(role.Folders(), "or"), in.Dir)
		return d.Page
	}
	for _, observed := range in.Observed {
		d.ScaleDollars(observed.Cost.Value)
	}
	if in.Role != "" {
		d.addPage()
		return d.Page
	}
	d.addGrants()
	d.addObservations()
	d.addAllNotes()
	if i := slices.IndexFunc(d.audits, func(a spend.Audit) bool { return a.Seen != nil }); i >= 0 {
		withFindings := slices.IndexFunc(d.audits, func(a spend.Audit) bool { return a.Seen != nil && a.Seen.Findings > 0 })
		d.Add(doc.BlankLine{})
		d.Suggest("For one role's evidence and its next step", "roles", "--role", d.audits[max(i, withFindings)].Seen.Name)
	}
	return d.Page
}

// How near a role is to the project.
const (
	inProject = iota // it has a file there, or ran there
	ofUser           // it has a file in the user's own folder
	elsewhere
)

func (d rolesPage) distance(audit spend.Audit) int {
	dir := filepath.ToSlash(d.input.Dir)
	switch {
	case strings.HasPrefix(filepath.ToSlash(audit.File.File), dir+"/"):
		return inProject
	case audit.Seen != nil && slices.Contains(audit.Seen.Projects, dir):
		return inProject
	case audit.File.File != "":
		return ofUser
	}
	return elsewhere
}

// addAllNotes adds each role's notes, and once those that several roles share.
func (d rolesPage) addAllNotes() {
	rolesOf := map[string][]string{} // by note
	var shared []string
	for _, audit := range d.audits {
		for _, note := range d.notes(audit) {
			rolesOf[note] = append(rolesOf[note], audit.File.Label())
			if len(rolesOf[note]) == 2 {
				shared = append(shared, note)
			}
		}
	}
	for _, audit := range d.audits {
		own := slices.DeleteFunc(d.notes(audit), func(note string) bool { return len(rolesOf[note]) > 1 })
		if len(own) > 0 {
			d.Add(doc.Heading(d.nameAndPlace(audit.File)), own)
		}
	}
	if shared != nil {
		d.Add(doc.Heading("Several roles"), doc.Bullets(list.Map(shared, func(note string) string {
			return strings.Join(rolesOf[note], ", ") + ": " + note
		})))
	}
}

func (d rolesPage) nameAndPlace(file *role.Role) string {
	place := show.RelativeTo(filepath.ToSlash(d.input.Dir), filepath.ToSlash(file.File))
	return fmt.Sprintf("%s (%s)", file.Label(), cmp.Or(place, "no file here"))
}

// notes returns what the tables have no room for.
func (d rolesPage) notes(audit spend.Audit) doc.Bullets {
	file := audit.File
	var notes doc.Bullets
	if !file.Loaded() {
		notes = append(notes, "Not loaded: "+file.Problem+".")
	} else if tools := describeTools(file); show.Widths.StringWidth(tools) > 2*doc.ReadableWidth {
		// The table of grants may have cut a list of this length.
		notes = append(notes, "Tools: "+tools+".")
	}
	notes = append(notes, doc.MessagesOf(audit.Notes)...)
	if o := d.latestOutcome(file); o != nil {
		evidence := ""
		if o.Outcome == experiment.Keep {
			evidence = fmt.Sprintf(" (evidence: %s)", o.Evidence)
		}
		notes = append(notes, fmt.Sprintf("Its latest experiment, %s, says %s%s.", o.Experiment, o.Outcome, evidence))
	}
	return notes
}

// latestOutcome returns nil for a role that was in no experiment, or whose file the client does not load.
func (d rolesPage) latestOutcome(file *role.Role) *Outcome {
	outcome, ok := d.input.Outcomes[strings.ToLower(file.Name)]
	if !ok || !file.Loaded() {
		return nil
	}
	return &outcome
}

// permissionMode returns the mode that a role's file asks for or, if the user
// named a parent's mode, the one that it gets under that parent.
func (d rolesPage) permissionMode(file *role.Role) string {
	if d.input.ParentMode == "" {
		return file.Mode
	}
	return file.ModeUnder(d.input.ParentMode)
}

func describeTools(file *role.Role) string {
	switch {
	case file.Tools == nil:
		return "no tool list"
	case file.Inherits && file.Denied != nil:
		return "all but " + strings.Join(file.Denied, ", ")
	case file.Inherits:
		return "all"
	}
	return cmp.Or(strings.Join(file.Tools, ", "), "none")
}

type rolesJSON struct {
	doc.Envelope
	Roles []roleJSON `json:"roles"`
}

func (d rolesPage) json(e doc.Envelope) doc.JsonDocument {
	return rolesJSON{Envelope: e, Roles: list.Map(d.audits, d.newRoleJSON)}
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
	// Only with --role.
	Delegations []roleDelegationJSON `json:"delegations,omitempty"`
	Written     []string             `json:"files_written,omitempty"`
}

type roleDelegationJSON struct {
	Run      string         `json:"run"`
	Started  *string        `json:"started"`
	Cost     measure.Amount `json:"cost_usd"`
	KeptOut  measure.Amount `json:"kept_out"`
	Saved    measure.Amount `json:"net_saving_usd"`
	Findings int            `json:"findings"`
}

func (d rolesPage) newRoleJSON(audit spend.Audit) roleJSON {
	file := audit.File
	out := roleJSON{
		Name:       doc.OrNull(file.Name),
		File:       doc.OrNull(file.File),
		Client:     doc.OrNull(file.Client),
		Loaded:     file.Loaded(),
		Problem:    doc.OrNull(file.Problem),
		Tools:      file.Tools,
		Inherits:   file.Inherits,
		Model:      doc.OrNull(file.Model),
		Mode:       doc.OrNull(d.permissionMode(file)),
		Notes:      doc.OrEmpty(audit.Notes),
		Experiment: d.latestOutcome(file),
	}
	if audit.Seen != nil {
		out.Observed = new(newObservedJSON(audit.Seen))
		out.Observed.Violations = audit.Violations // by what this file grants
		out.Written = slices.Sorted(maps.Keys(audit.Seen.Detail.Written))
		out.Delegations = list.Map(audit.Seen.Detail.Delegations, func(w spend.Delegation) roleDelegationJSON {
			return roleDelegationJSON{
				Run: w.Run, Started: doc.TimeOrNull(w.Start), Cost: w.Cost, KeptOut: w.KeptOut, Saved: w.Saved, Findings: w.Findings,
			}
		})
	}
	return out
}
