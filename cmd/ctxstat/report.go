package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// A reviewing is one call of the report command.
type reviewing struct {
	*app
	filter           session.Filter
	cheaper, groups  string
	by               []string
	discount, budget string
	all, redact      bool
}

func reportCommand(a *app, flags *pflag.FlagSet) action {
	r := &reviewing{app: a}
	whenFlags(&r.filter, flags)
	whoFlags(&r.filter, flags)
	flags.StringVar(&r.groups, "groups", "", "name projects and teams by the sheet `FILE`")
	flags.StringVar(&r.discount, "discount", "", "take `PERCENT` off every price")
	flags.StringVar(&r.budget, "budget", "", "hold the total against `USD`")
	flags.BoolVar(&r.redact, "redact", false, "leave out prompts, titles, paths and branches")
	flags.StringSliceVar(&r.by, "by", nil, "give one table by `NAME,...`, of "+labelNames())
	flags.StringVar(&r.cheaper, "cheaper", "", "reprice at `MODEL` (default: each model's next cheaper one)")
	flags.BoolVar(&r.all, "all", false, "show the details too, with every row of every table")
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		if len(args) > 0 {
			return nil, session.Usagef("report takes no arguments; choose a month with --month, and add a folder with %s",
				a.Suggest("import"))
		}
		return r.run(ctx)
	}
}

func (r *reviewing) run(ctx context.Context) (*report.Page, error) {
	f := &r.filter
	options, shown, err := r.readFlags()
	if err != nil {
		return nil, err
	}
	if err := r.CurrentDB(ctx); err != nil {
		return nil, err
	}
	options.Redactor, err = r.Redactor(ctx, r.redact)
	if err != nil {
		return nil, err
	}
	f.Groups = options.Groups
	runs, err := r.StoredFor(ctx, f)
	if err != nil {
		return nil, err
	}
	options.Owners, options.Projects, err = r.ownersAndProjects(ctx)
	if err != nil {
		return nil, err
	}
	// The review compares with the period before, so it needs that period's runs too.
	reach := f.Period
	if before, ok := options.MonthBefore(); ok {
		reach.From = before.From
	}
	review, err := r.AddUp(ctx, f.Apply(runs, reach), options)
	if err != nil {
		return nil, err
	}
	shown.Verdicts, err = r.VerdictsAmong(ctx, runs)
	if err != nil {
		return nil, err
	}
	shown.Months = monthsOf(f.Apply(runs, charge.Period{}), f.Period)
	shown.Searched = []string{r.DBPath()}
	if r.NamedDB() == "" && !r.NoImport {
		shown.Searched = append(r.SearchedFolders(), shown.Searched...)
	}
	if r.redact {
		shown.Searched = nil
		r.hidePaths()
	}
	shown.Filters = f.Describe()
	if review.Runs() == 0 && r.output != "" && r.output != "-" {
		fmt.Fprintln(r.Stderr, "ctxstat: no requests were found for this review; the file says where there are some")
	}
	return report.Review(review, shown), nil
}

// ownersAndProjects looks up both at once, since they take about as long. Call it only after the
// runs are listed, or the shared requests of a run that is stored in between would count twice.
func (r *reviewing) ownersAndProjects(ctx context.Context) (charge.Owners, spend.Projects, error) {
	var owners charge.Owners
	var ownersErr error
	var group sync.WaitGroup
	group.Go(func() { owners, ownersErr = r.DB.Owners(ctx) })
	projects, err := r.Projects(ctx, &r.filter)
	group.Wait()
	return owners, projects, cmp.Or(err, ownersErr)
}

// hidePaths takes the paths out of what the command itself would add to a redacted review.
func (r *reviewing) hidePaths() {
	r.PrintWarnings() // for whoever made it
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w transcript.Warning) bool { return w.Code != "unreadable" })
	for i, w := range r.Warnings {
		r.Warnings[i] = transcript.Warnf(w.Code, "A file could not be read, and is not counted.")
	}
	r.PricesFile = "" // so that no later warning names it, or its models
	if r.DBFlag != "" {
		r.DBFlag = filepath.Base(r.DBFlag)
	}
	if project := r.filter.Project; filepath.IsAbs(project) || strings.HasPrefix(project, ".") || session.IsFolder(project) {
		r.filter.Project = filepath.Base(project)
	}
}

func (r *reviewing) readFlags() (o spend.Options, shown report.ReviewOptions, err error) {
	f := &r.filter
	if r.cheaper != "" {
		if _, priced := r.Prices().Rates(&transcript.Request{Model: r.cheaper}); !priced {
			return o, shown, fmt.Errorf("--cheaper %s is not in the price table; add it with --prices FILE", r.cheaper)
		}
	}
	if err := f.Settle(r.System); err != nil {
		return o, shown, err
	}
	if f.Month == "" && f.Since == "" && f.Until == "" {
		f.Period = charge.MonthOf(r.Now().In(f.Period.Zone))
	}
	o = spend.Options{Scope: charge.Scope{Period: f.Period, Role: f.Role, Cheaper: r.cheaper}}
	o.OmitsLimits = f.Role != "" || f.Project != ""
	shown.All = r.all || r.format == doc.CSV

	percent, err := strconv.ParseFloat(cmp.Or(strings.TrimSuffix(r.discount, "%"), "0"), 64)
	switch {
	case err != nil || !(percent >= 0 && percent < 100):
		return o, shown, session.Usagef("--discount takes a percentage below 100, such as 15 or 12.5")
	case percent > 0 && percent < 1 && !strings.HasSuffix(r.discount, "%"):
		return o, shown, session.Usagef("--discount %s could be a share or a percentage; write %g or %[1]s%%", r.discount, 100*percent)
	}
	if percent > 0 { // otherwise there is no need to wait for the prices yet
		r.Prices().Discount = percent / 100
	}
	shown.Budget, err = strconv.ParseFloat(cmp.Or(strings.TrimPrefix(r.budget, "$"), "0"), 64)
	if r.budget != "" && (err != nil || !(shown.Budget > 0) || math.IsInf(shown.Budget, 0)) {
		return o, shown, session.Usagef("--budget takes dollars as a plain number, such as 1500")
	}
	for _, name := range r.by {
		i := slices.IndexFunc(charge.Named(), func(l charge.Label) bool { return strings.EqualFold(l.String(), strings.TrimSpace(name)) })
		if i < 0 || slices.Contains(o.By, charge.Named()[i]) {
			return o, shown, session.Usagef("--by takes %s, each once, and not %q", labelNames(), name)
		}
		o.By = append(o.By, charge.Named()[i])
	}
	if r.groups != "" {
		text, err := r.ReadText(r.groups, textfile.MaxBytes)
		if err != nil {
			return o, shown, err
		}
		o.Groups, err = spend.ReadGroups(text, r.groups)
		return o, shown, err
	}
	return o, shown, nil
}

func labelNames() string {
	return english.WordSeries(list.Map(charge.Named(), charge.Label.String), "and")
}

// monthsOf returns the months in which runs began or ended, in a period's zone.
func monthsOf(runs []store.Summary, period charge.Period) []string {
	var months []string
	for _, run := range runs {
		for _, at := range []transcript.Time{run.Start, run.End} {
			if month := at.In(period.Zone).Format("2006-01"); at != 0 && !slices.Contains(months, month) {
				months = append(months, month)
			}
		}
	}
	slices.Sort(months)
	return months
}
