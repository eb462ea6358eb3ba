package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
)

// VerdictCommand returns the command that gives an experiment's verdict.
func (s *Session) VerdictCommand(name string) string {
	return s.Suggest("compare", "--experiment", name)
}

// A StoredExperiment is the runs and sheet rows that carry one experiment's name.
type StoredExperiment struct {
	Name   string
	runs   []store.Summary // oldest first
	rows   []experiment.Trial
	latest transcript.Time // of its runs and sheets
}

// Experiments returns all the stored experiments, the one that was last added to at the end.
func (s *Session) Experiments(ctx context.Context) ([]*StoredExperiment, error) {
	if err := s.needDB(ctx); err != nil {
		return nil, err
	}
	runs, err := s.DB.Runs(ctx, "")
	if err != nil {
		return nil, err
	}
	sheets, err := s.DB.Sheets(ctx)
	if err != nil {
		return nil, err
	}
	var all []*StoredExperiment
	// named finds or adds an experiment, in any letter case, and notes that it was in use at a time.
	named := func(name string, at transcript.Time) *StoredExperiment {
		e := ExperimentNamed(all, name)
		if e == nil {
			e = &StoredExperiment{Name: name}
			all = append(all, e)
		}
		e.latest = max(e.latest, at)
		return e
	}
	for _, run := range slices.Backward(runs) {
		for _, label := range run.Labels {
			if label.Experiment == "" {
				continue
			}
			e := named(label.Experiment, run.End)
			// A run has a label for each range of its turns, but is listed once.
			if len(e.runs) == 0 || e.runs[len(e.runs)-1].ID != run.ID {
				e.runs = append(e.runs, run)
			}
		}
	}
	for _, sheet := range sheets {
		for _, row := range sheet.Trials {
			e := named(row.Experiment, sheet.At)
			row.Path = fromHere(sheet.Path)
			e.rows = append(e.rows, row)
		}
	}
	slices.SortStableFunc(all, func(e, f *StoredExperiment) int { return cmp.Compare(e.latest, f.latest) })
	return all, nil
}

// ExperimentNamed returns the experiment with a name in any letter case, or nil.
func ExperimentNamed(all []*StoredExperiment, name string) *StoredExperiment {
	for _, e := range all {
		if strings.EqualFold(e.Name, name) {
			return e
		}
	}
	return nil
}

// FindExperiment returns the experiment with a name, or an error that lists those there are.
func (s *Session) FindExperiment(ctx context.Context, name string) (*StoredExperiment, error) {
	all, err := s.Experiments(ctx)
	if err != nil {
		return nil, err
	}
	if e := ExperimentNamed(all, name); e != nil {
		return e, nil
	}
	var names []string
	for _, e := range all {
		names = append(names, e.Name)
	}
	if names == nil {
		return nil, fmt.Errorf("there are no experiments yet; label a run with: %s",
			s.Suggest("import", "RUN", "--experiment", name, "--task", "T", "--arm", "single"))
	}
	return nil, fmt.Errorf("there is no experiment %q, only: %s", name, strings.Join(names, ", "))
}

// TrialsOf returns an experiment's trials: those of its runs, and then its sheets' rows.
// Only the former have profiles, so profiles[i] belongs to trials[i].
func (s *Session) TrialsOf(
	ctx context.Context, e *StoredExperiment,
) (trials []experiment.Trial, profiles []*profile.Profile, err error) {
	owners, err := s.storedOwners(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, run := range e.runs {
		ledger, err := s.DB.Ledger(ctx, run.ID)
		if err != nil {
			return nil, nil, err
		}
		for _, label := range run.Labels {
			if strings.EqualFold(label.Experiment, e.Name) {
				p := s.Measure(Target{Ledger: ledger, turns: label.Turns, pays: owners.Pays(run.ID)}, run.Judgments)
				trials = append(trials, experiment.FromProfile(label, p))
				profiles = append(profiles, p)
			}
		}
	}
	return append(trials, e.rows...), profiles, nil
}

// TermsOf returns the terms of the plan that last ran some trials, with its file as a user would type it.
func TermsOf(trials []experiment.Trial) experiment.Terms {
	terms := experiment.TermsOf(trials)
	if !Exists(terms.Plan) {
		terms.Plan = "" // it is a teammate's, or has moved
	}
	terms.Plan = fromHere(terms.Plan)
	return terms
}

// VerdictsAmong is latestVerdicts, but quick where none of some runs is in an experiment and there is no sheet.
func (s *Session) VerdictsAmong(ctx context.Context, runs []store.Summary) (experiment.RoleVerdicts, error) {
	sheets, err := s.DB.Sheets(ctx)
	if err != nil || len(sheets) == 0 && !slices.ContainsFunc(runs, func(run store.Summary) bool { return run.Labels != nil }) {
		return nil, err
	}
	return s.latestVerdicts(ctx)
}

// latestVerdicts returns the last verdict on each role, by its name in lower case.
func (s *Session) latestVerdicts(ctx context.Context) (experiment.RoleVerdicts, error) {
	all, err := s.Experiments(ctx)
	if err != nil {
		return nil, err
	}
	verdicts := experiment.RoleVerdicts{}
	for _, e := range all {
		trials, _, err := s.TrialsOf(ctx, e)
		if err != nil {
			return nil, err
		}
		verdicts.Add(e.Name, trials)
	}
	return verdicts, nil
}
