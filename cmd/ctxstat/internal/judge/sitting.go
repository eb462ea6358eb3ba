// Package judge records what a person makes of findings and defects, from flags or one key at a time.
package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/judgment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// Flags are the flags that make judgments.
type Flags struct {
	IDs               map[judgment.Status]*[]string
	Findings, Defects []string
	None, NoDefects   bool
}

// A Sitting is one sitting of the judge command.
type Sitting struct {
	*session.Session
	Filter            session.Filter
	Sample            int
	Again, Everything bool

	reports map[string]*finding.Gathered // by run; nil for one whose transcript is gone
	quit    bool                         // the person has ended the sitting
}

// Hold goes through an experiment if one is named, and else through a role, a run or this folder's runs.
func (j *Sitting) Hold(ctx context.Context, experiment string, args []string, d Flags) (*report.Page, error) {
	switch {
	case experiment != "":
		return j.experiment(ctx, experiment)
	case len(args) == 0 && j.Filter.Role != "":
		return j.role(ctx)
	case len(args) == 0 && j.Terminal != nil && !d.Any() && j.Sample == 0 && !j.Again && !j.Everything:
		return j.next(ctx)
	}
	t, err := j.OneRun(ctx, args)
	if err != nil {
		return nil, err
	}
	return j.run(ctx, t, d)
}

// run judges one run, by flags or by keys.
func (j *Sitting) run(ctx context.Context, t session.Target, d Flags) (*report.Page, error) {
	p, err := j.prepare(ctx, t)
	if err != nil {
		return nil, err
	}
	cases := j.sampled(j.casesOf(p))
	switch {
	case d.Any():
		err = j.record(ctx, p, d)
	case j.Terminal != nil:
		_, err = j.goThrough(ctx, cases)
	case j.Sample > 0 || j.Filter.Role != "": // nobody is there to ask, so list them
		p.Findings = slices.DeleteFunc(p.Findings, func(f profile.Finding) bool {
			return !slices.ContainsFunc(cases, func(c question) bool { return c.id == f.ID })
		})
		return report.Judged(p, j.Zone), nil
	}
	if err != nil {
		return nil, err
	}
	// Measure again, now with the new judgments.
	p, err = j.prepare(ctx, t)
	if err != nil {
		return nil, err
	}
	return report.Judged(p, j.Zone), nil
}

// prepare stores a run, and returns its profile as the database has it.
func (j *Sitting) prepare(ctx context.Context, t session.Target) (*profile.Profile, error) {
	if err := j.StoreTarget(ctx, t); err != nil {
		return nil, err
	}
	if !j.Everything {
		return j.storedProfile(ctx, t)
	}
	all := j.reportsOf(ctx, t.Ledger.ID)
	if all == nil {
		return nil, fmt.Errorf("--everything needs the transcript of %s, which is gone", t.Given)
	}
	// The database takes in only those of the other findings that have been judged.
	stored, err := j.DB.Ledger(ctx, t.Ledger.ID)
	if err != nil {
		return nil, err
	}
	t.Ledger = t.Ledger.WithFindings(all.Findings).WithFindings(stored.Findings)
	if err := j.StoreTarget(ctx, session.Target{Ledger: stored.WithJudged(all.Findings, j.judgmentsOf(ctx, stored.ID))}); err != nil {
		return nil, err
	}
	return j.Profile(ctx, t)
}

func (j *Sitting) judgmentsOf(ctx context.Context, id string) []judgment.Judgment {
	run, err := j.StoredRun(ctx, id)
	if err != nil || run == nil {
		return nil // reading its profile will say what is wrong
	}
	return run.Judgments
}

// next goes through the runs of this folder that need judging, the latest first.
func (j *Sitting) next(ctx context.Context) (*report.Page, error) {
	var last *session.Target
	for t, err := range j.RunsHere(ctx) {
		if err != nil {
			return nil, err
		}
		p, err := j.Profile(ctx, t)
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
	p, err := j.prepare(ctx, *last) // RunsHere gives a run or an error
	if err != nil {
		return nil, err
	}
	return report.Judged(p, j.Zone), nil
}

// role goes through the findings of one role in all stored runs, and ends with its page.
func (j *Sitting) role(ctx context.Context) (*report.Page, error) {
	runs, err := j.ChosenRuns(ctx, &j.Filter, j.CurrentDB)
	if err != nil {
		return nil, err
	}
	var cases []question
	profileOf := func(run store.Summary, l *ledger.Ledger) *profile.Profile {
		return j.Measure(session.Target{Ledger: l}, run.Judgments)
	}
	err = store.Each(ctx, j.DB, runs, profileOf, func(p *profile.Profile) error {
		cases = append(cases, j.casesOf(p)...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	cases = j.sampled(cases)
	if j.Terminal == nil {
		var listed []report.RunFinding
		for _, c := range cases {
			listed = append(listed, report.RunFinding{Run: c.profile.ID, Finding: *c.finding})
		}
		return report.ToJudge(listed), nil
	}
	if _, err := j.goThrough(ctx, cases); err != nil {
		return nil, err
	}
	dir, err := session.ProjectFolder(".")
	if err != nil {
		return nil, err
	}
	j.NoImport = true
	return j.RolesOf(ctx, report.RolesInput{Dir: role.EnclosingProject(dir, j.Home())}, &j.Filter)
}

// storedProfile measures what the database holds of a target, which may be more than its files do.
func (j *Sitting) storedProfile(ctx context.Context, t session.Target) (*profile.Profile, error) {
	ledger, err := j.DB.Ledger(ctx, t.Ledger.ID)
	if err != nil {
		return nil, err
	}
	t.Ledger = ledger
	return j.Profile(ctx, t)
}

// Any reports whether the flags make a judgment.
func (d Flags) Any() bool {
	for _, ids := range d.IDs {
		if len(*ids) > 0 {
			return true
		}
	}
	return d.None || d.NoDefects || d.Findings != nil || d.Defects != nil
}

// decisions returns what the flags say, in the terms of package measure.
func (d Flags) decisions() (profile.Decisions, error) {
	out := profile.Decisions{
		ByID:       map[string]judgment.Status{},
		Findings:   d.Findings,
		Defects:    d.Defects,
		NoFindings: d.None,
		NoDefects:  d.NoDefects,
	}
	for _, status := range slices.Sorted(maps.Keys(d.IDs)) {
		for _, id := range *d.IDs[status] {
			id = strings.ToLower(strings.TrimSpace(id))
			if id != "" && strings.Trim(id, "0123456789") == "" {
				id = "f" + id // a bare number is a finding's
			}
			if earlier, twice := out.ByID[id]; twice && earlier != status {
				return out, session.Usagef("%s cannot be both %s and %s", id, earlier, status)
			}
			out.ByID[id] = status
		}
	}
	out.Rest = out.ByID["all"]
	delete(out.ByID, "all")

	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	if slices.ContainsFunc(d.Findings, blank) {
		return out, session.Usagef("--add-finding takes a description")
	}
	if slices.ContainsFunc(d.Defects, blank) {
		return out, session.Usagef("--add-defect takes a description")
	}
	return out, nil
}

// record stores the judgments that flags make: all of them, or none if one is wrong.
func (j *Sitting) record(ctx context.Context, p *profile.Profile, flags Flags) error {
	decisions, err := flags.decisions()
	if err != nil {
		return err
	}
	judgments, err := p.Decide(decisions, j.Clock())
	switch {
	case errors.Is(err, profile.ErrHasFindings):
		return errors.New("--none says that the run has no findings, but it has some; reject them with --reject all")
	case err != nil:
		return fmt.Errorf("%w, so nothing was recorded; list them with: %s", err, j.Suggest("judge", p.Name))
	}
	return j.DB.Judge(ctx, p.ID, judgments, j.Account(), j.Clock())
}

// experiment goes through the findings of an experiment's runs with their arms hidden.
func (j *Sitting) experiment(ctx context.Context, name string) (*report.Page, error) {
	stored, err := j.FindExperiment(ctx, name)
	if err != nil {
		return nil, err
	}
	if j.Terminal == nil {
		return nil, errors.New("judging an experiment blind needs a terminal; " +
			"elsewhere, judge each of its runs by id with --accept and --reject")
	}
	trials, profiles, err := j.TrialsOf(ctx, stored)
	if err != nil {
		return nil, err
	}
	var cases []question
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
		"For the verdict:", j.VerdictCommand(stored.Name)), nil
}
