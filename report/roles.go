package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// RolesInput is what is known of a project's roles.
type RolesInput struct {
	Dir        string                  // the project's folder
	Files      []*role.Role            // its role files
	Observed   []*spend.Role           // what each role did in the stored runs
	Runs       int                     // how many runs are stored
	Verdicts   experiment.RoleVerdicts // of each role's latest experiment, by the role's name in lower case
	ParentMode string                  // the parent's permission mode under which the roles' modes are shown, or ""
	Role       string                  // the one role to show in full, or ""
	All        bool                    // trim no table
	Zone       *time.Location          // nil means UTC
	Filtered   bool                    // the runs are only those that pass a filter, besides Role
	Args       []string                // of the command, to repeat in the next one
}

// run names one of the runs that were looked at.
func (in RolesInput) run() string {
	if in.Filtered {
		return "matching run"
	}
	return "stored run"
}

// A rolesPage builds the Page of a project's roles.
type rolesPage struct {
	*Page
	input  RolesInput
	audits []audit // one for each role file, and for each role that is known only from its runs
}

// Roles returns what each role may do, what it did and what it cost.
func Roles(in RolesInput) *Page {
	d := rolesPage{
		Page:   newPage("Roles"),
		input:  in,
		audits: auditRoles(in),
	}
	d.HideTitleInText = true
	if in.Role != "" {
		d.audits = slices.DeleteFunc(d.audits, func(a audit) bool { return !strings.EqualFold(a.File.Label(), in.Role) })
	}
	// This project's roles come first. Within each group the most expensive do.
	slices.SortStableFunc(d.audits, func(a, b audit) int { return cmp.Compare(d.distance(a), d.distance(b)) })
	d.Result = struct {
		Roles []audit `doc:"roles"`
	}{d.audits}
	if len(d.audits) == 0 && in.Role != "" {
		d.Suggest("No role file and no "+in.run()+" has the role "+in.Role+". For those that there are", "roles")
		return d.Page
	}
	if len(d.audits) == 0 {
		const format = "No roles were found: no files in %s of %s or of your home folder, " +
			"and no subagents in any %s."
		d.Say(doc.Plain, format, english.WordSeries(role.Folders(), "or"), in.Dir, in.run())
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
	if i := slices.IndexFunc(d.audits, func(a audit) bool { return a.Seen != nil }); i >= 0 {
		withFindings := slices.IndexFunc(d.audits, func(a audit) bool { return a.Seen != nil && a.Seen.Judged.All > 0 })
		d.Add(doc.BlankLine{})
		name := d.audits[max(i, withFindings)].Seen.Name
		d.Suggest("For one role's evidence and its next step", slices.Concat([]string{"roles"}, in.Args, []string{"--role", name})...)
	}
	return d.Page
}

// How near a role is to the project.
const (
	inProject = iota // it has a file there, or ran there
	ofUser           // it has a file in the user's own folder
	elsewhere
)

func (d rolesPage) distance(a audit) int {
	dir := filepath.ToSlash(d.input.Dir)
	switch {
	case strings.HasPrefix(filepath.ToSlash(a.File.File), dir+"/"):
		return inProject
	case a.Seen != nil && slices.Contains(a.Seen.Projects, dir):
		return inProject
	case a.File.File != "":
		return ofUser
	}
	return elsewhere
}

// addAllNotes adds each role's notes, and once those that several roles share.
func (d rolesPage) addAllNotes() {
	rolesOf := map[string][]string{} // by note
	var shared []string
	for _, a := range d.audits {
		for _, note := range d.notes(a) {
			rolesOf[note] = append(rolesOf[note], a.File.Label())
			if len(rolesOf[note]) == 2 {
				shared = append(shared, note)
			}
		}
	}
	for _, a := range d.audits {
		own := slices.DeleteFunc(d.notes(a), func(note string) bool { return len(rolesOf[note]) > 1 })
		if len(own) > 0 {
			d.Add(doc.Heading(d.nameAndPlace(a.File)), own)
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
func (d rolesPage) notes(a audit) doc.Bullets {
	file := a.File
	var notes doc.Bullets
	if !file.Loaded() {
		notes = append(notes, "Not loaded: "+file.Problem+".")
	} else if tools := describeTools(file); show.Widths.StringWidth(tools) > 2*doc.ReadableWidth {
		// The table of grants may have cut a list of this length.
		notes = append(notes, "Tools: "+tools+".")
	}
	notes = append(notes, doc.MessagesOf(a.Notes)...)
	if o := a.Verdict; o != nil {
		notes = append(notes, fmt.Sprintf("Its latest experiment, %s, says %s.", o.Experiment, o.Outcome))
	}
	return notes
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
