package session

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
)

// ChosenRuns opens the database and returns the runs that pass a filter.
func (s *Session) ChosenRuns(ctx context.Context, f *Filter, open func(context.Context) error) ([]store.Summary, error) {
	if err := f.Settle(s.System); err != nil {
		return nil, err
	}
	if err := open(ctx); err != nil {
		return nil, err
	}
	runs, err := s.StoredFor(ctx, f)
	if err != nil {
		return nil, err
	}
	runs = f.Apply(runs, f.Period)
	if f.Period.IsAll() {
		return runs, nil
	}
	// A run without dates cannot be said to lie in the period.
	return slices.DeleteFunc(runs, func(run store.Summary) bool { return run.Earliest == 0 }), nil
}

// namedRuns returns the stored runs that arguments name. It fails if a filter would leave one of them out.
func (s *Session) namedRuns(ctx context.Context, args []string, f *Filter) ([]store.Summary, error) {
	runs, err := s.storedRuns(ctx, args)
	if err != nil || !f.Narrows() {
		return runs, err
	}
	passing, err := s.ChosenRuns(ctx, f, s.needDB)
	if err != nil {
		return nil, err
	}
	for i, run := range runs {
		if !slices.ContainsFunc(passing, func(other store.Summary) bool { return other.ID == run.ID }) {
			return nil, Usagef("%s does not pass the filters, so nothing was done; leave out the one or the others", args[i])
		}
	}
	return runs, nil
}

// storedRuns returns the stored runs that arguments name.
func (s *Session) storedRuns(ctx context.Context, args []string) ([]store.Summary, error) {
	var runs []store.Summary
	for _, arg := range args {
		if _, turns, _ := SplitTurns(arg); turns != nil {
			return nil, Usagef("%s names turns, but only whole runs can be removed or exported", arg)
		}
		id := arg
		if !IsID(arg) {
			ledger, err := s.ledgerOf(ctx, arg)
			if err != nil {
				return nil, err
			}
			id = ledger.ID
		}
		run, err := s.StoredRun(ctx, id)
		if err != nil {
			return nil, err
		}
		if run == nil {
			return nil, fmt.Errorf("%s is not a stored run; %s lists those", arg, s.Suggest("runs"))
		}
		runs = append(runs, *run)
	}
	return runs, nil
}

// IDsOf returns the ids of some runs.
func IDsOf(runs []store.Summary) []string {
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	return ids
}

// OnlyNamed returns those of the runs that pass the filter which arguments name, and warns of the other named ones.
func (s *Session) OnlyNamed(ctx context.Context, passing []store.Summary, args []string) ([]store.Summary, error) {
	named, err := s.storedRuns(ctx, args)
	return slices.DeleteFunc(named, func(run store.Summary) bool {
		passes := slices.ContainsFunc(passing, func(other store.Summary) bool { return other.ID == run.ID })
		if !passes {
			s.Warnings = append(s.Warnings,
				transcript.Warnf("no-match", "Run %s does not pass the filters, and is left out.", profile.ShortID(run.ID)))
		}
		return !passes
	}), err
}

// Redactor returns the open database's if --redact was given, and else one that hides nothing.
func (s *Session) Redactor(ctx context.Context, redact bool) (ledger.Redactor, error) {
	if !redact {
		return "", nil
	}
	return s.DB.Redactor(ctx)
}

// SheetName returns a sheet's file as a user would type it, or its bare name if it is a teammate's.
func SheetName(s store.Sheet) string { return cmp.Or(fromHere(s.Path), s.Name) }

// ChosenSheets returns the stored sheets that pass a filter. Since a sheet has no
// project, user, client or date, a filter on those leaves it out unless its experiment is named.
func (s *Session) ChosenSheets(ctx context.Context, f *Filter) ([]store.Sheet, error) {
	if f.Label.Experiment == "" && (f.Describe() != nil || !f.Period.IsAll()) {
		return nil, nil
	}
	sheets, err := s.DB.Sheets(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(sheets, func(s store.Sheet) bool {
		return !slices.ContainsFunc(s.Trials, func(t experiment.Trial) bool { return f.matches(t.Label) })
	}), nil
}

// RemoveSheet removes the one sheet that passes a filter and has a path or, failing that, a file name or an id.
func (s *Session) RemoveSheet(ctx context.Context, name string, f *Filter) (*report.Page, error) {
	if err := s.needDB(ctx); err != nil {
		return nil, err
	}
	stored, err := s.ChosenSheets(ctx, f)
	if err != nil {
		return nil, err
	}
	path, _ := filepath.Abs(name) // without a current folder, it is matched by name
	found := slices.DeleteFunc(slices.Clone(stored), func(s store.Sheet) bool { return s.Path == "" || s.Path != path })
	if len(found) == 0 {
		found = slices.DeleteFunc(stored, func(s store.Sheet) bool {
			return s.Name != name && !strings.HasPrefix(s.ID, name)
		})
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%s names %d stored sheets; give the id of one, which %s lists",
			name, len(found), s.Suggest("runs"))
	}
	rows := len(found[0].Trials)
	if err := s.DB.RemoveSheet(ctx, found[0], s.Clock()); err != nil {
		return nil, err
	}
	sentence := fmt.Sprintf("Removed the %d row(s) of %s.", rows, SheetName(found[0]))
	return report.Done(report.Tally{Rows: rows}, sentence), nil
}

// RemoveRuns removes the stored runs that arguments name.
func (s *Session) RemoveRuns(ctx context.Context, args []string, f *Filter) (*report.Page, error) {
	runs, err := s.namedRuns(ctx, args, f)
	if err != nil {
		return nil, err
	}
	ids := list.AddSorted(nil, IDsOf(runs)...) // each once
	if err := s.DB.Remove(ctx, ids); err != nil {
		return nil, err
	}
	sentence := fmt.Sprintf("Removed %d run(s) with their labels and judgments. No transcript was touched.",
		len(ids))
	return report.Done(report.Tally{Removed: len(ids), Runs: ids}, sentence), nil
}

// runOrders has what a list of runs can be sorted by. They are stored in order of their starts.
var runOrders = map[string]func(report.RunRow) float64{
	"started": nil,
	"cost":    func(row report.RunRow) float64 { return row.Cost.Value },
	"peak":    func(row report.RunRow) float64 { return row.Peak.Value },
}

// ListRuns lists the first runs in an order, or all for a limit of 0.
func (s *Session) ListRuns(ctx context.Context, f *Filter, limit int, order string) (*report.Page, error) {
	figure, isKnown := runOrders[order]
	if !isKnown {
		return nil, Usagef("--sort %s is none of started, cost and peak", order)
	}
	runs, err := s.ChosenRuns(ctx, f, s.CurrentDB)
	if err != nil {
		return nil, err
	}
	owners, err := s.storedOwners(ctx)
	if err != nil {
		return nil, err
	}
	matching := len(runs)
	if limit <= 0 || limit > matching {
		limit = matching
	}
	if figure == nil {
		runs = runs[:limit]
	}
	var rows []report.RunRow
	rowOf := func(run store.Summary, l *ledger.Ledger) report.RunRow {
		p := profile.Of(l, profile.Options{Prices: s.Prices(), Judgments: run.Judgments, Pays: owners.Pays(run.ID), SkipItems: true})
		return report.NewRunRow(p, run.User, run.Labels)
	}
	add := func(row report.RunRow) error {
		rows = append(rows, row)
		return nil
	}
	if err := store.Each(ctx, s.DB, runs, rowOf, add); err != nil {
		return nil, err
	}
	if figure != nil {
		slices.SortStableFunc(rows, func(a, b report.RunRow) int { return cmp.Compare(figure(b), figure(a)) })
		rows = rows[:min(limit, len(rows))]
	}
	sheets, err := s.ChosenSheets(ctx, f)
	if err != nil {
		return nil, err
	}
	listed := make([]report.SheetRow, len(sheets))
	for i, sheet := range sheets {
		listed[i] = report.SheetRow{
			ID:         sheet.ID,
			File:       SheetName(sheet),
			Experiment: sheet.Trials[0].Experiment,
			Rows:       len(sheet.Trials),
		}
	}
	return report.Runs(rows, matching, listed, f.Period.Zone), nil
}
