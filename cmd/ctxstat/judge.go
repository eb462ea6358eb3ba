package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/report"
)

// judgeFlags are the flags that make judgments.
type judgeFlags struct {
	ids               map[measure.Status]*[]string
	findings, defects []string
	none, noDefects   bool
}

// judgeableID is the id of a finding or defect, which could pass for the start of a run's.
var judgeableID = regexp.MustCompile(`^[fd]?\d\d?,?$`)

func judgeCommand(a *app, flags *pflag.FlagSet) action {
	d := judgeFlags{ids: map[measure.Status]*[]string{}}
	d.ids[measure.Accepted] = flags.StringSlice("accept", nil,
		"accept the findings or defects `ID,...`, or all that are unjudged")
	d.ids[measure.Rejected] = flags.StringSlice("reject", nil, "reject `ID,...`")
	d.ids[measure.Duplicate] = flags.StringSlice("duplicate", nil, "mark `ID,...` as repeating another")
	d.ids[measure.Unjudged] = flags.StringSlice("undo", nil, "take back the judgments of `ID,...`")
	flags.StringArrayVar(&d.findings, "add-finding", nil, "add an accepted finding with this `TEXT`")
	flags.StringArrayVar(&d.defects, "add-defect", nil, "record an integration defect with this `TEXT`")
	flags.BoolVar(&d.none, "none", false, "confirm that the run has no findings")
	flags.BoolVar(&d.noDefects, "no-defects", false, "confirm that the run has no integration defects but those listed")
	name := flags.String("experiment", "", "go through the experiment `NAME`, in random order and with the arms hidden")
	sample := flags.Int("sample", 0, "go through only `N` findings, chosen at random")
	again := flags.Bool("all", false, "go through the judged ones too")
	return func(ctx context.Context, args []string) (*report.Document, error) {
		switch {
		case flags.Changed("sample") && (*sample < 1 || d.any()):
			return nil, usagef("--sample takes a number from 1, and no judgments by id")
		case *name != "" && (len(args) > 0 || d.any()):
			return nil, usagef("--experiment takes no run and no judgments by id")
		case d.any() && slices.ContainsFunc(args, judgeableID.MatchString):
			return nil, usagef("join ids with commas and no spaces, as in --accept f1,f2")
		case *name != "":
			return a.judgeExperiment(ctx, *name, *sample, *again)
		}
		t, err := a.oneRun(ctx, args)
		if err != nil {
			return nil, err
		}
		if err := a.storeTarget(ctx, t); err != nil {
			return nil, err
		}
		p, err := a.storedProfile(ctx, t)
		if err != nil {
			return nil, err
		}
		cases := casesOf(p, "", *again)
		if *sample > 0 {
			cases = shuffled(cases, *sample)
		}
		switch {
		case d.any():
			err = a.record(ctx, p, d)
		case a.terminal != nil:
			_, err = a.goThrough(ctx, cases)
		case *sample > 0: // nobody is there to ask, so list the sample
			p.Findings = slices.DeleteFunc(p.Findings, func(f measure.Finding) bool {
				return !slices.ContainsFunc(cases, func(c judgeCase) bool { return c.judgment.Key == f.JudgedAs })
			})
			return report.Judged(p, a.zone), nil
		}
		if err != nil {
			return nil, err
		}
		// Measure again, now with the new judgments.
		p, err = a.storedProfile(ctx, t)
		if err != nil {
			return nil, err
		}
		return report.Judged(p, a.zone), nil
	}
}

// storedProfile measures what the database holds of a target, which may be more than its files do.
func (a *app) storedProfile(ctx context.Context, t target) (*measure.Profile, error) {
	ledger, err := a.db.Ledger(ctx, t.ledger.ID)
	if err != nil {
		return nil, err
	}
	t.ledger = ledger
	return a.profile(ctx, t)
}

// any reports whether the flags make a judgment.
func (d judgeFlags) any() bool {
	for _, ids := range d.ids {
		if len(*ids) > 0 {
			return true
		}
	}
	return d.none || d.noDefects || d.findings != nil || d.defects != nil
}

// decisions returns what the flags say, in the terms of package measure.
func (d judgeFlags) decisions() (measure.Decisions, error) {
	out := measure.Decisions{
		ByID:       map[string]measure.Status{},
		Findings:   d.findings,
		Defects:    d.defects,
		NoFindings: d.none,
		NoDefects:  d.noDefects,
	}
	for _, status := range []measure.Status{measure.Accepted, measure.Rejected, measure.Duplicate, measure.Unjudged} {
		for _, id := range *d.ids[status] {
			id = strings.ToLower(strings.TrimSpace(id))
			if id != "" && strings.Trim(id, "0123456789") == "" {
				id = "f" + id // a bare number is a finding's
			}
			if earlier, twice := out.ByID[id]; twice && earlier != status {
				return out, usagef("%s cannot be both %s and %s", id, earlier, status)
			}
			out.ByID[id] = status
		}
	}
	out.Rest = out.ByID["all"]
	delete(out.ByID, "all")

	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	if slices.ContainsFunc(d.findings, blank) {
		return out, usagef("--add-finding takes a description")
	}
	if slices.ContainsFunc(d.defects, blank) {
		return out, usagef("--add-defect takes a description")
	}
	return out, nil
}

// record stores the judgments that flags make: all of them, or none if one is wrong.
func (a *app) record(ctx context.Context, p *measure.Profile, flags judgeFlags) error {
	decisions, err := flags.decisions()
	if err != nil {
		return err
	}
	judgments, err := p.Decide(decisions, a.clock())
	switch {
	case errors.Is(err, measure.ErrHasFindings):
		return errors.New("--none says that the run has no findings, but it has some; reject them with --reject all")
	case err != nil:
		return fmt.Errorf("%w, so nothing was recorded; list them with: %s", err, a.suggest("judge", p.Name))
	}
	return a.db.Judge(ctx, p.ID, judgments, a.account(), a.clock())
}

func (a *app) judgeExperiment(ctx context.Context, name string, sample int, again bool) (*report.Document, error) {
	stored, err := a.findExperiment(ctx, name)
	if err != nil {
		return nil, err
	}
	if a.terminal == nil {
		return nil, errors.New("judging an experiment blind needs a terminal; " +
			"elsewhere, judge each of its runs by id with --accept and --reject")
	}
	trials, profiles, err := a.trialsOf(ctx, stored)
	if err != nil {
		return nil, err
	}
	var cases []judgeCase
	for i, p := range profiles {
		cases = append(cases, casesOf(p, "task "+trials[i].Task, again)...)
	}
	cases = shuffled(cases, sample)
	judged, err := a.goThrough(ctx, cases)
	if err != nil {
		return nil, err
	}
	return report.Done(report.Tally{Updated: judged},
		fmt.Sprintf("Judged %d of %d.", judged, len(cases)),
		"For the verdict:", a.verdictCommand(stored.name)), nil
}

// shuffled returns the findings in random order and then the other cases or,
// if sample is positive, only that many findings.
func shuffled(cases []judgeCase, sample int) []judgeCase {
	rand.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	var findings, others []judgeCase
	for _, c := range cases {
		if c.finding != nil {
			findings = append(findings, c)
		} else {
			others = append(others, c)
		}
	}
	if sample > 0 {
		return findings[:min(sample, len(findings))]
	}
	return append(findings, others...)
}
