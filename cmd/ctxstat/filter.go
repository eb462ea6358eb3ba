package main

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
)

// A filter chooses stored runs.
type filter struct {
	project, user, client, role string
	label                       experiment.Label
	neverAccepted               *bool // nil lets both pass
	month, since, until         string
	zone                        string

	// Set by settle.
	period   charge.Period
	folder   string          // the project, read as a path
	withRole map[string]bool // the ids of the runs that have the role; set by storedFor
	groups   *spend.Groups
	projects spend.Projects // nil until they are needed
}

// whoFlags declares the flags that choose runs by where and by whom they were made.
func (f *filter) whoFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.project, "project", "", "only the project with this folder or `NAME`")
	flags.StringVar(&f.user, "user", "", "only the runs of the user `NAME`")
	flags.StringVar(&f.client, "client", "", "only the `CLIENT` "+client.IDs("or"))
	f.roleFlag(flags)
}

func (f *filter) roleFlag(flags *pflag.FlagSet) {
	flags.StringVar(&f.role, "role", "", "only the subagent role `NAME`")
}

// storedFor returns all stored runs, and readies a filter to choose among them.
func (a *app) storedFor(ctx context.Context, f *filter) ([]store.Summary, error) {
	runs, err := a.db.Runs(ctx, "")
	if err != nil {
		return nil, err
	}
	if f.project != "" {
		if _, err := a.projects(ctx, f); err != nil {
			return nil, err
		}
	}
	a.warnings = append(a.warnings, f.misses(runs)...)
	if f.role == "" {
		return runs, nil
	}
	f.withRole, err = a.db.RunsWithRole(ctx, f.role)
	if len(f.withRole) == 0 && len(runs) > 0 && a.command != "roles" {
		miss := transcript.Warnf("no-match", "No stored run has the role %s. For those that there are", f.role)
		a.warnings = append(a.warnings, miss.WithRemedy("roles"))
	}
	return runs, err
}

// projects returns the repository of each stored run's folder.
func (a *app) projects(ctx context.Context, f *filter) (spend.Projects, error) {
	if f.projects != nil {
		return f.projects, nil
	}
	checkouts, err := a.db.Checkouts(ctx)
	f.projects = spend.NewProjects(checkouts)
	if f.groups != nil {
		a.warnings = append(a.warnings, f.groups.Unmatched(checkouts, f.projects)...)
	}
	return f.projects, err
}

// projectOf returns the name under which a review lists a run.
func (f *filter) projectOf(run store.Summary) string {
	names := spend.Options{Projects: f.projects, Groups: f.groups}
	project, _ := names.Place(spend.Checkout{User: run.User, Folder: run.Project})
	return project
}

// whenFlags declares the flags that choose a period.
func (f *filter) whenFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.month, "month", "", "only the `MONTH` YYYY-MM, last or all")
	flags.StringVar(&f.since, "since", "", "only from the `DAY` YYYY-MM-DD on")
	flags.StringVar(&f.until, "until", "", "only up to and including the `DAY`")
	flags.StringVar(&f.zone, "tz", "", "cut days in the `ZONE`, such as UTC or Europe/Berlin (default: local time)")
}

// narrows reports whether any of the filter's flags was given.
func (f *filter) narrows() bool {
	return f.describe() != nil || f.asksForLabels() || f.month+f.since+f.until != ""
}

// settle checks the flags and works out the period.
func (f *filter) settle(sys system) (err error) {
	if f.client != "" {
		id, known := client.Parse(f.client)
		if !known {
			return usagef("--client %s is none of %s", f.client, client.IDs("and"))
		}
		f.client = string(id)
	}
	f.folder, _ = filepath.Abs(f.project) // without a current folder, it is matched by name
	zone := sys.zone
	if strings.EqualFold(f.zone, "UTC") {
		zone = time.UTC
	} else if f.zone != "" {
		zone, err = time.LoadLocation(f.zone)
		if err != nil {
			return usagef("--tz %s is not the name of a time zone, such as UTC or America/New_York", f.zone)
		}
	}
	f.period = charge.Period{Zone: zone}
	month := strings.ToLower(f.month)
	switch {
	case month != "" && (f.since != "" || f.until != ""):
		return usagef("give either --month, or --since and --until")
	case month == "last":
		current := charge.MonthOf(sys.now().In(zone))
		f.period = charge.MonthOf(current.From.AddDate(0, 0, -1))
	case month != "" && month != "all":
		first, err := parseDate("--month", "YYYY-MM", month, zone, "2006-1", "2006/1", "Jan 2006", "January 2006")
		if err != nil {
			return err
		}
		f.period = charge.MonthOf(first)
	}
	return f.settleDays(zone)
}

func (f *filter) settleDays(zone *time.Location) (err error) {
	layouts := []string{"2006-1-2", "2006/1/2", "20060102"}
	if f.since != "" {
		f.period.From, err = parseDate("--since", "YYYY-MM-DD", f.since, zone, layouts...)
		if err != nil {
			return err
		}
	}
	if f.until != "" {
		last, err := parseDate("--until", "YYYY-MM-DD", f.until, zone, layouts...)
		if err != nil {
			return err
		}
		if last.Before(f.period.From) {
			return usagef("--until %s is before --since %s", f.until, f.since)
		}
		// --until includes its day, and a period does not include its end.
		f.period.Until = last.AddDate(0, 0, 1)
	}
	return nil
}

func parseDate(flag, form, text string, zone *time.Location, layouts ...string) (time.Time, error) {
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, usagef("%s %s is not of the form %s", flag, text, form)
}

// apply returns the runs that pass and have a request in the period, or none that is dated.
func (f *filter) apply(runs []store.Summary, period charge.Period) []store.Summary {
	return slices.DeleteFunc(slices.Clone(runs), func(run store.Summary) bool {
		labels := run.Labels
		if labels == nil {
			labels = []experiment.Label{{}}
		}
		labelled := slices.ContainsFunc(labels, f.matches)
		chosen := labelled && f.inProject(run) && like(f.user, run.User) && like(f.client, string(run.Client))
		inPeriod := run.Earliest == 0 || period.Meets(run.Earliest, max(run.End, run.Earliest))
		return !chosen || !inPeriod || f.role != "" && !f.withRole[run.ID]
	})
}

func (f *filter) inProject(run store.Summary) bool {
	return f.project == "" ||
		run.Project == filepath.ToSlash(f.folder) ||
		run.Project == f.project ||
		strings.EqualFold(path.Base(run.Project), f.project) ||
		strings.EqualFold(f.projectOf(run), f.project)
}

// maxSuggested is how many names a warning offers in place of one that matches nothing.
const maxSuggested = 10

// misses warns of a project or user that none of the stored runs has, and names the latest that there are.
func (f *filter) misses(runs []store.Summary) []transcript.Warning {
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
	check("project", f.project, f.inProject, f.projectOf)
	hasUser := func(run store.Summary) bool { return like(f.user, run.User) }
	check("user", f.user, hasUser, func(run store.Summary) string { return run.User })
	return warnings
}

func (f *filter) asksForLabels() bool { return f.label != experiment.Label{} || f.neverAccepted != nil }

func (f *filter) matches(l experiment.Label) bool {
	if f.neverAccepted != nil && *f.neverAccepted != l.NeverAccepted {
		return false
	}
	return like(f.label.Experiment, l.Experiment) && like(f.label.Task, l.Task) && like(f.label.Arm, l.Arm)
}

// like reports whether a value passes a flag, which lets everything pass if it is not given.
func like(wanted, value string) bool { return wanted == "" || strings.EqualFold(wanted, value) }

// describe returns the filters besides the period, in words.
func (f *filter) describe() []string {
	var all []string
	if f.project != "" {
		all = append(all, "project "+f.project)
	}
	if f.user != "" {
		all = append(all, "user "+f.user)
	}
	if f.client != "" {
		all = append(all, "client "+f.client)
	}
	if f.role != "" {
		all = append(all, "role "+f.role)
	}
	return all
}
