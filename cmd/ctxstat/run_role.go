package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/trial"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript/role"
)

// openForRole readies a plan whose last arm has the role that --role names.
func (r *running) openForRole(ctx context.Context, arms ...plan.Arm) (*role.Role, error) {
	subject, err := r.FindRole(r.role)
	if err != nil {
		return nil, err
	}
	loaded, err := plan.Load(subject)
	if err != nil {
		return nil, err
	}
	for i := range arms {
		arms[i].Model = r.model
	}
	last := &arms[len(arms)-1]
	last.Roles = append(last.Roles, loaded)
	p := &plan.Plan{
		Repo:    ".",
		Inputs:  []string{subject.File},
		Client:  subject.Client,
		Rule:    experiment.RoleRule,
		Budget:  r.budget,
		Timeout: plan.DefaultTimeout,
		Repeats: 1,
		Allow:   r.allow,
		Arms:    arms,
	}
	if err := r.open(ctx, p); err != nil {
		return nil, err
	}
	if folder := r.runner.Bench.Within("."); folder != "." {
		p.Folder = folder
	}
	return subject, r.runner.CheckArms()
}

// lesson does one prompt both ways, on a copy of the working tree.
func (r *running) lesson(ctx context.Context, prompt string) (*report.Page, error) {
	if strings.TrimSpace(prompt) == "" {
		return nil, session.Usagef("the prompt is empty")
	}
	subject, err := r.openForRole(ctx, plan.Arm{Name: experiment.DefaultBaseline}, plan.Arm{Name: "delegated"})
	if err != nil {
		return nil, err
	}
	start, err := r.runner.Bench.Stage.WorkingTree(ctx)
	if err != nil {
		return nil, err
	}
	// Names are made from the time, so that each call without them is a new experiment, or a new task.
	now := r.Now().In(r.Zone).Format("0102-150405")
	p := r.runner.Plan
	p.Name = cmp.Or(strings.TrimSpace(r.experiment), subject.Name+"-"+now)
	p.Tasks = []plan.Task{{Name: cmp.Or(strings.TrimSpace(r.task), "task-"+now), Prompt: prompt, Start: start}}
	r.again = []string{"run", "--role", r.role, "--experiment", p.Name, "--task", p.Tasks[0].Name, prompt}
	return r.doTrials(ctx)
}

// probeRole tests a role's boundary, and fails if that is broken.
func (r *running) probeRole(ctx context.Context) (*report.Page, error) {
	subject, err := r.openForRole(ctx, plan.Arm{Name: "probe"})
	if err != nil {
		return nil, err
	}
	r.again = []string{"run", "--role", r.role, "--probe"}
	lines := []string{"Two probes of " + subject.Name + ", each in a clone. It is asked to:"}
	var commands []string
	for _, p := range trial.Probes() {
		lines = append(lines, "  "+show.Clean(p.Request))
		commands = append(commands, p.Name+":", r.commandLine(r.runner.ProbeJob(p, subject)))
	}
	if r.dryRun {
		return report.Done(report.Tally{}, commands...), nil
	}
	if err := r.begin(ctx, append(lines, r.describeAccount()...)); err != nil {
		return nil, err
	}
	probes, err := r.runner.Probe(ctx, subject)
	stop, err := r.stopAt(err)
	if slices.ContainsFunc(probes, func(p experiment.Probe) bool { return p.Result == experiment.ProbeBroken }) {
		err = cmp.Or(err, errReported)
	}
	return report.Probes(subject.Name, probes, r.runner.Spent.Amount(), stop), err
}
