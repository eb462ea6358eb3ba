package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
)

// LabelRuns labels stored runs, which must have any turns that are named.
func (s *Session) LabelRuns(ctx context.Context, ids []string, labels store.Labelling) error {
	for _, id := range ids {
		if err := s.noteMove(ctx, id, labels); err != nil {
			return err
		}
		if labels.Turns == nil {
			continue
		}
		ledger, err := s.DB.Ledger(ctx, id)
		if err != nil {
			return err
		}
		if err := checkTurns(profile.ShortID(id), ledger, *labels.Turns); err != nil {
			return err
		}
	}
	return s.DB.Label(ctx, ids, labels, s.Clock())
}

// noteMove warns when a label takes a run out of the experiment that it is in.
func (s *Session) noteMove(ctx context.Context, id string, labels store.Labelling) error {
	if labels.Experiment == nil || labels.Clear {
		return nil
	}
	run, err := s.StoredRun(ctx, id)
	if run == nil {
		return err
	}
	for _, old := range run.Labels {
		elsewhere := old.Experiment != "" && !strings.EqualFold(old.Experiment, *labels.Experiment)
		replaced := labels.Turns == nil || labels.Turns.Overlaps(old.Turns)
		if elsewhere && replaced {
			s.Warnings = append(s.Warnings, transcript.Warnf("label-moved",
				"Run %s is no longer in the experiment %s, since a run is in one at a time. "+
					"To hold several roles against it, make them arms of one experiment.",
				profile.ShortID(id), old.Experiment))
		}
	}
	return nil
}

// StoreTarget stores the runs that a person named, if they are not stored as they are: all or none.
func (s *Session) StoreTarget(ctx context.Context, targets ...Target) error {
	var imports []store.Import
	for _, t := range targets {
		if t.Ledger.Empty() {
			return fmt.Errorf("%s has nothing to store: no response, and no pair of /context snapshots", t.Given)
		}
		record, err := store.Encode(t.Ledger)
		if err != nil {
			return err
		}
		imports = append(imports, store.Import{Record: record, Asked: true})
	}
	if err := s.CreateDB(ctx); err != nil {
		return err
	}
	_, err := s.DB.Put(ctx, imports, s.Account())
	return err
}

// Relabel changes the labels of the runs that arguments name.
func (s *Session) Relabel(ctx context.Context, args []string, change store.Labelling) (*report.Page, error) {
	var targets []Target
	var ids []string
	var changes []store.Labelling
	for _, arg := range args {
		// Turns are a label by themselves: they cut the run. If they are malformed, Resolve says so.
		_, change.Turns, _ = SplitTurns(arg)
		if change == (store.Labelling{}) {
			return nil, Usagef("give a label, such as --experiment, --task, --arm or --user")
		}
		t, err := s.Resolve(ctx, arg)
		if err != nil {
			return nil, err
		}
		if err := s.noteMove(ctx, t.Ledger.ID, change); err != nil {
			return nil, err
		}
		targets = append(targets, t)
		ids = append(ids, t.Ledger.ID)
		changes = append(changes, change)
	}
	if err := s.StoreTarget(ctx, targets...); err != nil {
		return nil, err
	}
	if err := s.DB.LabelEach(ctx, ids, changes, s.Clock()); err != nil {
		return nil, err
	}
	return report.Done(report.Tally{Updated: len(ids), Runs: ids}, fmt.Sprintf("Labelled %d run(s).", len(ids))), nil
}
