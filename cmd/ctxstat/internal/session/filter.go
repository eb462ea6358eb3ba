package session

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// A Filter chooses stored runs.
type Filter struct {
	Project, User, Client, Role string
	Label                       experiment.Label
	NeverAccepted               *bool // nil lets both pass
	Month, Since, Until         string
	Zone                        string

	// Set by Settle.
	Period   charge.Period
	folder   string          // the project, read as a path
	withRole map[string]bool // the ids of the runs that have the role; set by StoredFor
	Groups   *spend.Groups
	projects spend.Projects // nil until they are needed
}

// StoredFor returns all stored runs, and readies a filter to choose among them.
func (s *Session) StoredFor(ctx context.Context, f *Filter) ([]store.Summary, error) {
	runs, err := s.DB.Runs(ctx, "")
	if err != nil {
		return nil, err
	}
	if f.Project != "" {
		if _, err := s.Projects(ctx, f); err != nil {
			return nil, err
		}
	}
	s.Warnings = append(s.Warnings, f.misses(runs)...)
	if f.Role == "" {
		return runs, nil
	}
	f.withRole, err = s.DB.RunsWithRole(ctx, f.Role)
	if len(f.withRole) == 0 && len(runs) > 0 && s.Command != "roles" {
		miss := transcript.Warnf("no-match", "No stored run has the role %s. For those that there are", f.Role)
		s.Warnings = append(s.Warnings, miss.WithRemedy("roles"))
	}
	return runs, err
}

// Projects returns the repository of each stored run's folder.
func (s *Session) Projects(ctx context.Context, f *Filter) (spend.Projects, error) {
	if f.projects != nil {
		return f.projects, nil
	}
	checkouts, err := s.DB.Checkouts(ctx)
	f.projects = spend.NewProjects(checkouts)
	if f.Groups != nil {
		s.Warnings = append(s.Warnings, f.Groups.Unmatched(checkouts, f.projects)...)
	}
	return f.projects, err
}

// projectOf returns the name under which a review lists a run.
func (f *Filter) projectOf(run store.Summary) string {
	names := spend.Options{Projects: f.projects, Groups: f.Groups}
	project, _ := names.Place(spend.Checkout{User: run.User, Folder: run.Project})
	return project
}

// Narrows reports whether any of the filter's flags was given.
func (f *Filter) Narrows() bool {
	return f.Describe() != nil || f.asksForLabels() || f.Month+f.Since+f.Until != ""
}

// Settle checks the flags and works out the period.
func (f *Filter) Settle(sys System) (err error) {
	if f.Client != "" {
		id, known := client.Parse(f.Client)
		if !known {
			return Usagef("--client %s is none of %s", f.Client, client.IDs("and"))
		}
		f.Client = string(id)
	}
	f.folder, _ = filepath.Abs(f.Project) // without a current folder, it is matched by name
	zone := sys.Zone
	if strings.EqualFold(f.Zone, "UTC") {
		zone = time.UTC
	} else if f.Zone != "" {
		zone, err = time.LoadLocation(f.Zone)
		if err != nil {
			return Usagef("--tz %s is not the name of a time zone, such as UTC or America/New_York", f.Zone)
		}
	}
	f.Period = charge.Period{Zone: zone}
	month := strings.ToLower(f.Month)
	switch {
	case month != "" && (f.Since != "" || f.Until != ""):
		return Usagef("give either --month, or --since and --until")
	case month == "last":
		current := charge.MonthOf(sys.Now().In(zone))
		f.Period = charge.MonthOf(current.From.AddDate(0, 0, -1))
	case month != "" && month != "all":
		first, err := parseDate("--month", "YYYY-MM", month, zone, "2006-1", "2006/1", "Jan 2006", "January 2006")
		if err != nil {
			return err
		}
		f.Period = charge.MonthOf(first)
	}
	return f.settleDays(zone)
}

func (f *Filter) settleDays(zone *time.Location) (err error) {
	layouts := []string{"2006-1-2", "2006/1/2", "20060102"}
	if f.Since != "" {
		f.Period.From, err = parseDate("--since", "YYYY-MM-DD", f.Since, zone, layouts...)
		if err != nil {
			return err
		}
	}
	if f.Until != "" {
		last, err := parseDate("--until", "YYYY-MM-DD", f.Until, zone, layouts...)
		if err != nil {
			return err
		}
		if last.Before(f.Period.From) {
			return Usagef("--until %s is before --since %s", f.Until, f.Since)
		}
		// --until includes its day, and a period does not include its end.
		f.Period.Until = last.AddDate(0, 0, 1)
	}
	return nil
}

func parseDate(flag, form, text string, zone *time.Location, layouts ...string) (time.Time, error) {
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, Usagef("%s %s is not of the form %s", flag, text, form)
}

// Apply returns the runs that pass and have a request in the period, or none that is dated.
func (f *Filter) Apply(runs []store.Summary, period charge.Period) []store.Summary {
	return slices.DeleteFunc(slices.Clone(runs), func(run store.Summary) bool {
		labels := run.Labels
		if labels == nil {
			labels = []experiment.Label{{}}
		}
		labelled := slices.ContainsFunc(labels, f.matches)
		chosen := labelled && f.inProject(run) && Like(f.User, run.User) && Like(f.Client, string(run.Client))
		inPeriod := run.Earliest == 0 || period.Meets(run.Earliest, max(run.End, run.Earliest))
		return !chosen || !inPeriod || f.Role != "" && !f.withRole[run.ID]
	})
}

func (f *Filter) inProject(run store.Summary) bool {
	return f.Project == "" ||
		run.Project == filepath.ToSlash(f.folder) ||
		run.Project == f.Project ||
		strings.EqualFold(path.Base(run.Project), f.Project) ||
		strings.EqualFold(f.projectOf(run), f.Project)
}

// maxSuggested is how many names a warning offers in place of one that matches nothing.
const maxSuggested = 10

// misses warns of a project or user that none of the stored runs has, and names the latest that there are.
func (f *Filter) misses(runs []store.Summary) []transcript.Warning {
	var warnings []transcript.Warning
	check := func(kind, wanted string, has func(store.Summary) bool, nameOf func(store.Summary) string) {
		if len(runs) == 0 || slices.ContainsFunc(runs, has) {
			return
		}
		var names []string
		for _, run := range runs {
			if name := nameOf(run); len(names) < maxSuggested && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		warnings = append(warnings, transcript.Warnf("no-match",
			"No stored run has the %s %s. The latest have: %s.", kind, wanted, strings.Join(names, ", ")))
	}
	check("project", f.Project, f.inProject, f.projectOf)
	hasUser := func(run store.Summary) bool { return Like(f.User, run.User) }
	check("user", f.User, hasUser, func(run store.Summary) string { return run.User })
	return warnings
}

func (f *Filter) asksForLabels() bool { return f.Label != experiment.Label{} || f.NeverAccepted != nil }

func (f *Filter) matches(l experiment.Label) bool {
	if f.NeverAccepted != nil && *f.NeverAccepted != l.NeverAccepted {
		return false
	}
	return Like(f.Label.Experiment, l.Experiment) && Like(f.Label.Task, l.Task) && Like(f.Label.Arm, l.Arm)
}

// Like reports whether a value passes a flag, which lets everything pass if it is not given.
func Like(wanted, value string) bool { return wanted == "" || strings.EqualFold(wanted, value) }

// Describe returns the filters besides the period and the labels, in words.
func (f *Filter) Describe() []string {
	return slices.Concat(phrase("project", f.Project), phrase("user", f.User), phrase("client", f.Client), phrase("role", f.Role))
}

// DescribeLabels returns the filters on labels, in words.
func (f *Filter) DescribeLabels() []string {
	return slices.Concat(phrase("experiment", f.Label.Experiment), phrase("task", f.Label.Task), phrase("arm", f.Label.Arm))
}

// phrase returns such words as "user ann", or none for a flag that was not given.
func phrase(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag + " " + value}
}
