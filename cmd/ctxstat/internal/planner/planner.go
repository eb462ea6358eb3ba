// Package planner makes the tasks of a plan from a repository's own fixes.
package planner

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/outfile"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/trial"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/transcript/textfile"
)

// A Planner is one call of the plan command.
type Planner struct {
	*session.Session
	Role  string     // a name or a file, as it was given
	Draft plan.Draft // as far as the flags fill it in

	bench        *trial.Bench
	earlierTasks int // of the plan that is added to
}

// Write writes a new plan of up to n tasks to a file, or to standard output.
func (p *Planner) Write(ctx context.Context, file string, n int) (page *report.Page, err error) {
	p.bench, err = trial.NewBench(ctx, ".", p.Host())
	if err != nil {
		return nil, err
	}
	defer p.bench.Close()
	if err := p.describe(file); err != nil {
		return nil, err
	}
	if err := p.findTasks(ctx, n, func(string) bool { return false }); err != nil {
		return nil, err
	}
	if err := p.PeekDB(ctx); err != nil {
		return nil, err
	}
	one, err := trial.Typical(ctx, p.DB, p.Prices(), p.Draft.Client)
	if err != nil {
		return nil, err
	}
	trials := 2 * max(len(p.Draft.Tasks), 1)
	p.Draft.Budget = one.Times(trials).Cap(trials)
	if file == "" || file == "-" {
		p.PrintWarnings()
		_, err := io.WriteString(p.Stdout, p.Draft.Text())
		return nil, err
	}
	return p.save(file, p.Draft.Text(), one.Times(trials))
}

// describe fills in what the draft tests, with paths from the folder of its file.
func (p *Planner) describe(file string) error {
	d := &p.Draft
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return err
	}
	fromPlan := func(path string) string {
		if relative, err := filepath.Rel(dir, path); err == nil {
			path = relative
		}
		return filepath.ToSlash(path)
	}
	if p.bench.Within(filepath.Join(dir, "plan")) == "" {
		d.Repo = fromPlan(p.bench.Repo.Dir)
	}
	if d.Check != "" {
		d.Kind = cmp.Or(d.Kind, plan.Repair)
	}
	if p.Role == "" {
		d.Client = cmp.Or(d.Client, launch.ClientOf(d.Cheaper))
		d.Kind = cmp.Or(d.Kind, plan.Review)
		return nil
	}
	subject, err := p.FindRole(p.Role)
	if err != nil {
		return err
	}
	d.Client = subject.Client
	d.Kind = cmp.Or(d.Kind, plan.KindFor(subject))
	d.Role = subject.Name
	if subject.File != "" {
		d.Role = fromPlan(subject.File)
	}
	_, err = plan.Load(subject)
	return err
}

// Add appends up to n tasks to a plan, from fixes that it has never named: one that a person
// has struck stays out. The cap rises if they would not fit well within it.
func (p *Planner) Add(ctx context.Context, file string, n int) (*report.Page, error) {
	old, err := plan.Read(file)
	if err != nil {
		return nil, err
	}
	saved, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	p.bench, err = trial.NewBench(ctx, old.Repo, p.Host())
	if err != nil {
		return nil, err
	}
	defer p.bench.Close()
	if err := cmp.Or(old.FindFixes(ctx, p.bench.Repo), p.PeekDB(ctx)); err != nil {
		return nil, err
	}
	p.Draft = plan.Draft{Kind: old.Kind, Setup: old.Setup, Check: cmp.Or(p.Draft.Check, old.RepairCheck())}
	p.earlierTasks = len(old.Tasks)
	isNamed := func(id string) bool { return old.Undoes(id) || bytes.Contains(saved, []byte(id[:plan.ShortFix])) }
	if err := p.findTasks(ctx, n, isNamed); err != nil {
		return nil, err
	}
	if p.Draft.Tasks == nil {
		p.PrintWarnings()
		return nil, fmt.Errorf("found no more fixes that make a %s task; add your own at the end of %s", old.Kind, file)
	}

	runner := &trial.Runner{Plan: old, DB: p.DB, Prices: p.Prices()}
	if _, err := runner.Recall(ctx); err != nil {
		return nil, err
	}
	one, err := runner.ForecastOf(ctx, "")
	if err != nil {
		return nil, err
	}
	trials := len(p.Draft.Tasks) * len(old.Arms) * old.Repeats
	p.Draft.Budget = max(old.Budget, one.Times(trials).Cap(trials))
	text := p.Draft.Extended(string(saved))
	if _, err := plan.Parse(file, []byte(text)); err != nil {
		return nil, fmt.Errorf("the new tasks do not fit the plan, which is as it was: %w", err)
	}
	return p.save(file, text, one.Times(trials))
}

func (p *Planner) save(file, text string, forecast trial.Forecast) (*report.Page, error) {
	err := outfile.Write(file, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	if err != nil {
		return nil, err
	}
	written := report.WrittenPlan{File: file, Kind: string(p.Draft.Kind), Budget: p.Draft.Budget, Estimate: forecast.Cost()}
	for _, task := range p.Draft.Tasks {
		fixes := list.Map(task.Fixes, func(f *repo.Fix) report.PlannedFix {
			return report.PlannedFix{Undo: f.ID, Subject: f.Subject, HasTest: f.HasTest}
		})
		written.Tasks = append(written.Tasks, report.PlannedTask{Name: p.Draft.NameOf(task), Commit: task.Commit, Fixes: fixes})
	}
	return report.Planned(written), nil
}
