package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure/charge"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/spend"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
	"github.com/ctxstat/ctxstat/transcript/client"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// A reviewing is one call of the report command.
type reviewing struct {
	*app
	filter           filter
	cheaper, groups  string
	by               []string
	discount, budget string
	all, redact      bool
}

func reportCommand(a *app, flags *pflag.FlagSet) action {
	r := &reviewing{app: a}
	r.filter.whenFlags(flags)
	r.filter.whoFlags(flags)
	flags.StringVar(&r.groups, "groups", "", "name projects and teams by the sheet `FILE`")
	flags.StringVar(&r.discount, "discount", "", "take `PERCENT` off every price")
	flags.StringVar(&r.budget, "budget", "", "hold the total against `USD`")
	flags.BoolVar(&r.redact, "redact", false, "leave out prompts, titles, paths and branches")
	flags.StringSliceVar(&r.by, "by", nil, "give one table by `NAME,...`, of "+labelNames())
	flags.StringVar(&r.cheaper, "cheaper", "", "reprice at `MODEL` (default: each model's next cheaper one)")
	flags.BoolVar(&r.all, "all", false, "show every row of every table")
	a.noImportFlag()
	return func(ctx context.Context, args []string) (*report.Page, error) {
		if len(args) > 0 {
			return nil, usagef("report takes no arguments; choose a month with --month, and add a folder with %s",
				a.suggest("import"))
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
	if err := r.currentDB(ctx); err != nil {
		return nil, err
	}
	options.Redactor, err = r.redactor(ctx, r.redact)
	if err != nil {
		return nil, err
	}
	f.groups = options.Groups
	runs, err := r.storedFor(ctx, f)
	if err != nil {
		return nil, err
	}
	options.Owners, options.Projects, err = r.ownersAndProjects(ctx)
	if err != nil {
		return nil, err
	}
	// The review compares with the period before, so it needs that period's runs too.
	reach := f.period
	if before, ok := options.MonthBefore(); ok {
		reach.From = before.From
	}
	review, err := r.addUp(ctx, f.apply(runs, reach), options)
	if err != nil {
		return nil, err
	}
	shown.Months = monthsOf(f.apply(runs, charge.Period{}), f.period)
	shown.Searched = []string{r.dbPath()}
	if r.namedDB() == "" && !r.noImport {
		shown.Searched = append(r.searchedFolders(), shown.Searched...)
	}
	if r.redact {
		shown.Searched = nil
		r.hidePaths()
	}
	shown.Filters = f.describe()
	if review.Runs() == 0 && r.output != "" && r.output != "-" {
		fmt.Fprintln(r.stderr, "ctxstat: no requests were found for this review; the file says where there are some")
	}
	if options.By != nil && r.format == doc.CSV {
		r.warnings = append(r.warnings, review.Warnings()...)
		r.printWarnings()
	}
	return report.Review(review, shown), nil
}

// ownersAndProjects looks up both at once, since they take about as long. Call it only after the
// runs are listed, or the shared requests of a run that is stored in between would count twice.
func (r *reviewing) ownersAndProjects(ctx context.Context) (charge.Owners, spend.Projects, error) {
	var owners charge.Owners
	var ownersErr error
	var group sync.WaitGroup
	group.Go(func() { owners, ownersErr = r.db.Owners(ctx) })
	projects, err := r.projects(ctx, &r.filter)
	group.Wait()
	return owners, projects, cmp.Or(err, ownersErr)
}

// hidePaths takes the paths out of what the command itself would add to a redacted review.
func (r *reviewing) hidePaths() {
	r.printWarnings() // for whoever made it
	r.warnings = slices.DeleteFunc(r.warnings, func(w transcript.Warning) bool { return w.Code != "unreadable" })
	for i, w := range r.warnings {
		r.warnings[i] = transcript.Warnf(w.Code, "A file could not be read, and is not counted.")
	}
	r.pricesFile = "" // so that no later warning names it, or its models
	if r.dbFlag != "" {
		r.dbFlag = filepath.Base(r.dbFlag)
	}
	if project := r.filter.project; filepath.IsAbs(project) || strings.HasPrefix(project, ".") || isFolder(project) {
		r.filter.project = filepath.Base(project)
	}
}

func (r *reviewing) readFlags() (o spend.Options, shown report.ReviewOptions, err error) {
	f := &r.filter
	if r.cheaper != "" {
		if _, priced := r.prices().Rates(&transcript.Request{Model: r.cheaper}); !priced {
			return o, shown, fmt.Errorf("--cheaper %s is not in the price table; add it with --prices FILE", r.cheaper)
		}
	}
	if err := f.settle(r.system); err != nil {
		return o, shown, err
	}
	if f.month == "" && f.since == "" && f.until == "" {
		f.period = charge.MonthOf(r.now().In(f.period.Zone))
	}
	o = spend.Options{Scope: charge.Scope{Period: f.period, Role: f.role, Cheaper: r.cheaper}}
	shown.All = r.all || r.format == doc.CSV

	percent, err := strconv.ParseFloat(cmp.Or(strings.TrimSuffix(r.discount, "%"), "0"), 64)
	switch {
	case err != nil || !(percent >= 0 && percent < 100):
		return o, shown, usagef("--discount takes a percentage below 100, such as 15 or 12.5")
	case percent > 0 && percent < 1 && !strings.HasSuffix(r.discount, "%"):
		return o, shown, usagef("--discount %s could be a share or a percentage; write %g or %[1]s%%", r.discount, 100*percent)
	}
	if percent > 0 { // otherwise there is no need to wait for the prices yet
		r.prices().Discount = percent / 100
	}
	shown.Budget, err = strconv.ParseFloat(cmp.Or(strings.TrimPrefix(r.budget, "$"), "0"), 64)
	if r.budget != "" && (err != nil || !(shown.Budget > 0) || math.IsInf(shown.Budget, 0)) {
		return o, shown, usagef("--budget takes dollars as a plain number, such as 1500")
	}
	for _, name := range r.by {
		i := slices.IndexFunc(charge.Named(), func(l charge.Label) bool { return strings.EqualFold(l.String(), strings.TrimSpace(name)) })
		if i < 0 || slices.Contains(o.By, charge.Named()[i]) {
			return o, shown, usagef("--by takes %s, each once, and not %q", labelNames(), name)
		}
		o.By = append(o.By, charge.Named()[i])
	}
	if r.groups != "" {
		text, err := r.readText(r.groups, textfile.MaxBytes)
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

// review adds up stored runs.
func (a *app) review(ctx context.Context, runs []store.Summary, o spend.Options) (*spend.Review, error) {
	owners, err := a.db.Owners(ctx)
	if err != nil {
		return nil, err
	}
	o.Owners = owners
	return a.addUp(ctx, runs, o)
}

// addUp is review for options that have the owners.
func (a *app) addUp(ctx context.Context, runs []store.Summary, o spend.Options) (*spend.Review, error) {
	o.Prices = a.prices()
	o.Now = a.now()
	o.Offers = client.Offers
	review := spend.NewReview(o)
	method := transcript.Digest(programStamp(), a.pricesDigest, fmt.Sprint(a.prices().Discount))
	keyOf := func(run store.Summary) (slot, key string) {
		slot, key = o.PartKey(run.ID, run.User, run.Earliest, max(run.End, run.Earliest), run.Judgments)
		return slot, method + key
	}
	partOf := func(run store.Summary, l *ledger.Ledger) *spend.Part {
		return spend.NewPart(l, run.User, run.Judgments, o)
	}
	add := func(part *spend.Part) error {
		review.Add(part)
		return nil
	}
	if err := store.EachDerived(ctx, a.db, runs, keyOf, partOf, add); err != nil {
		return nil, err
	}
	return review, nil
}

// programStamp differs between any two builds, so that no change of method can be served from an old cache.
func programStamp() string {
	path, _ := os.Executable() // if that fails, so does the next
	info, err := os.Stat(path)
	if err != nil {
		return rand.Text()
	}
	return fmt.Sprint(buildVersion(), info.Size(), info.ModTime().UnixNano())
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
