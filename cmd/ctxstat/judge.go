package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// judgeFlags are the flags that make judgments.
type judgeFlags struct {
	ids               map[judgment.Status]*[]string
	findings, defects []string
	none, noDefects   bool
}

// judgeableID is the id of a finding or defect, which could pass for the start of a run's.
var judgeableID = regexp.MustCompile(`^[fd]?\d\d?,?$`)

func judgeCommand(a *app, flags *pflag.FlagSet) action {
	d := judgeFlags{ids: map[judgment.Status]*[]string{}}
	d.ids[judgment.Accepted] = flags.StringSlice("accept", nil,
		"accept the findings or defects `ID,...`, or all that are unjudged")
	d.ids[judgment.Rejected] = flags.StringSlice("reject", nil, "reject `ID,...`")
	d.ids[judgment.Duplicate] = flags.StringSlice("duplicate", nil, "mark `ID,...` as repeating another")
	d.ids[judgment.NotAFinding] = flags.StringSlice("not-finding", nil, "mark `ID,...` as no finding at all, which counts against nobody")
	d.ids[judgment.Unjudged] = flags.StringSlice("undo", nil, "take back the judgments of `ID,...`")
	flags.StringArrayVar(&d.findings, "add-finding", nil, "add an accepted finding with this `TEXT`")
	flags.StringArrayVar(&d.defects, "add-defect", nil, "record an integration defect with this `TEXT`")
	flags.BoolVar(&d.none, "none", false, "confirm that the run has no findings")
	flags.BoolVar(&d.noDefects, "no-defects", false, "confirm that the run has no integration defects but those listed")
	name := flags.String("experiment", "", "go through the experiment `NAME`, in random order and with the arms hidden")
	j := judging{app: a}
	j.filter.roleFlag(flags)
	flags.IntVar(&j.sample, "sample", 0, "go through only `N` findings, chosen at random among those that no person has judged")
	flags.BoolVar(&j.again, "all", false, "go through the judged ones too")
	flags.BoolVar(&j.everything, "everything", false, "also look for findings in the answers that are no reviews")

	return func(ctx context.Context, args []string) (*report.Page, error) {
		ofRole := j.filter.role != "" && len(args) == 0
		switch {
		case flags.Changed("sample") && (j.sample < 1 || d.any()):
			return nil, usagef("--sample takes a number from 1, and no judgments by id")
		case *name != "" && (len(args) > 0 || d.any() || j.filter.role != ""):
			return nil, usagef("--experiment takes no run, no role and no judgments by id")
		case j.filter.role != "" && d.any():
			return nil, usagef("--role takes no judgments by id; name the run instead")
		case j.everything && (*name != "" || ofRole):
			return nil, usagef("--everything goes with one run")
		case d.any() && slices.ContainsFunc(args, judgeableID.MatchString):
			return nil, usagef("join ids with commas and no spaces, as in --accept f1,f2")
		case *name != "":
			return j.experiment(ctx, *name)
		case ofRole:
			return j.role(ctx)
		case len(args) == 0 && a.terminal != nil && !d.any() && j.sample == 0 && !j.again && !j.everything:
			return j.next(ctx)
		}
		t, err := a.oneRun(ctx, args)
		if err != nil {
			return nil, err
		}
		return j.run(ctx, t, d)
	}
}

// A judging is one sitting of the judge command.
type judging struct {
	*app
	filter            filter
	sample            int
	again, everything bool

	reports map[string]*finding.Gathered // by run; nil for one whose transcript is gone
	quit    bool                         // the person has ended the sitting
}

// run judges one run, by flags or by keys.
func (j *judging) run(ctx context.Context, t target, d judgeFlags) (*report.Page, error) {
	p, err := j.prepare(ctx, t)
	if err != nil {
		return nil, err
	}
	cases := j.sampled(j.casesOf(p))
	switch {
	case d.any():
		err = j.record(ctx, p, d)
	case j.terminal != nil:
		_, err = j.goThrough(ctx, cases)
	case j.sample > 0 || j.filter.role != "": // nobody is there to ask, so list them
		p.Findings = slices.DeleteFunc(p.Findings, func(f profile.Finding) bool {
			return !slices.ContainsFunc(cases, func(c judgeCase) bool { return c.id == f.ID })
		})
		return report.Judged(p, j.zone), nil
	}
	if err != nil {
		return nil, err
	}
	// Measure again, now with the new judgments.
	p, err = j.prepare(ctx, t)
	if err != nil {
		return nil, err
	}
	return report.Judged(p, j.zone), nil
}

// prepare stores a run, and returns its profile as the database has it.
func (j *judging) prepare(ctx context.Context, t target) (*profile.Profile, error) {
	if err := j.storeTarget(ctx, t); err != nil {
		return nil, err
	}
	if !j.everything {
		return j.storedProfile(ctx, t)
	}
	all := j.reportsOf(ctx, t.ledger.ID)
	if all == nil {
		return nil, fmt.Errorf("--everything needs the transcript of %s, which is gone", t.given)
	}
	// The database takes in only those of the other findings that have been judged.
	stored, err := j.db.Ledger(ctx, t.ledger.ID)
	if err != nil {
		return nil, err
	}
	t.ledger = t.ledger.WithFindings(all.Findings).WithFindings(stored.Findings)
	if err := j.storeTarget(ctx, target{ledger: stored.WithJudged(all.Findings, j.judgmentsOf(ctx, stored.ID))}); err != nil {
		return nil, err
	}
	return j.profile(ctx, t)
}

func (j *judging) judgmentsOf(ctx context.Context, id string) []judgment.Judgment {
	run, err := j.storedRun(ctx, id)
	if err != nil || run == nil {
		return nil // reading its profile will say what is wrong
	}
	return run.Judgments
}

// next goes through the runs of this folder that need judging, the latest first.
func (j *judging) next(ctx context.Context) (*report.Page, error) {
	var last *target
	for t, err := range j.runsHere(ctx) {
		if err != nil {
			return nil, err
		}
		p, err := j.profile(ctx, t)
		if err != nil {
			return nil, err
		}
		if p.Unjudged+p.UnjudgedDefects == 0 {
			last = cmp.Or(last, &t)
			continue
		}
		last = &t
		p, err = j.prepare(ctx, t)
		if err != nil {
			return nil, err
		}
		if _, err := j.goThrough(ctx, j.casesOf(p)); err != nil {
			return nil, err
		}
		if j.quit {
			break
		}
	}
	p, err := j.prepare(ctx, *last) // runsHere gives a run or an error
	if err != nil {
		return nil, err
	}
	return report.Judged(p, j.zone), nil
}

// role goes through the findings of one role in all stored runs, and ends with its page.
func (j *judging) role(ctx context.Context) (*report.Page, error) {
	runs, err := j.chosenRuns(ctx, &j.filter, j.currentDB)
	if err != nil {
		return nil, err
	}
	var cases []judgeCase
	profileOf := func(run store.Summary, l *ledger.Ledger) *profile.Profile {
		return j.measure(target{ledger: l}, run.Judgments)
	}
	err = store.Each(ctx, j.db, runs, profileOf, func(p *profile.Profile) error {
		cases = append(cases, j.casesOf(p)...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	cases = j.sampled(cases)
	if j.terminal == nil {
		var listed []report.RunFinding
		for _, c := range cases {
			listed = append(listed, report.RunFinding{Run: c.profile.ID, Finding: *c.finding})
		}
		return report.ToJudge(listed), nil
	}
	if _, err := j.goThrough(ctx, cases); err != nil {
		return nil, err
	}
	dir, err := projectFolder(".")
	if err != nil {
		return nil, err
	}
	j.noImport = true
	return j.rolesOf(ctx, report.RolesInput{Dir: role.EnclosingProject(dir, j.home())}, &j.filter)
}

// storedProfile measures what the database holds of a target, which may be more than its files do.
func (a *app) storedProfile(ctx context.Context, t target) (*profile.Profile, error) {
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
func (d judgeFlags) decisions() (profile.Decisions, error) {
	out := profile.Decisions{
		ByID:       map[string]judgment.Status{},
		Findings:   d.findings,
		Defects:    d.defects,
		NoFindings: d.none,
		NoDefects:  d.noDefects,
	}
	for _, status := range slices.Sorted(maps.Keys(d.ids)) {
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
func (a *app) record(ctx context.Context, p *profile.Profile, flags judgeFlags) error {
	decisions, err := flags.decisions()
	if err != nil {
		return err
	}
	judgments, err := p.Decide(decisions, a.clock())
	switch {
	case errors.Is(err, profile.ErrHasFindings):
		return errors.New("--none says that the run has no findings, but it has some; reject them with --reject all")
	case err != nil:
		return fmt.Errorf("%w, so nothing was recorded; list them with: %s", err, a.suggest("judge", p.Name))
	}
	return a.db.Judge(ctx, p.ID, judgments, a.account(), a.clock())
}

// experiment goes through the findings of an experiment's runs with their arms hidden.
func (j *judging) experiment(ctx context.Context, name string) (*report.Page, error) {
	stored, err := j.findExperiment(ctx, name)
	if err != nil {
		return nil, err
	}
	if j.terminal == nil {
		return nil, errors.New("judging an experiment blind needs a terminal; " +
			"elsewhere, judge each of its runs by id with --accept and --reject")
	}
	trials, profiles, err := j.trialsOf(ctx, stored)
	if err != nil {
		return nil, err
	}
	var cases []judgeCase
	for i, p := range profiles {
		for _, c := range j.casesOf(p) {
			c.blindAs = "task " + trials[i].Task
			cases = addBlind(cases, c)
		}
	}
	cases = j.sampled(blindOrder(cases))
	judged, err := j.goThrough(ctx, cases)
	if err != nil {
		return nil, err
	}
	return report.Done(report.Tally{Updated: judged},
		fmt.Sprintf("Judged %d of %d.", judged, len(cases)),
		"For the verdict:", j.verdictCommand(stored.name)), nil
}
