package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// findTasks gives the draft up to n tasks of its kind, from the fixes that skip does not rule out. It never pads.
func (p *Planner) findTasks(ctx context.Context, n int, skip func(id string) bool) error {
	d := &p.Draft
	if (d.Kind == plan.Repair) != (d.Check != "") {
		return session.Usagef("tasks of the kind fix, and only those, need --check COMMAND, which runs the tests; --kind chooses another")
	}
	history, err := p.bench.Stage.History(ctx, p.bench.Head, skip)
	if err != nil {
		return err
	}
	switch d.Kind {
	case plan.Review:
		d.Tasks, err = history.Reviews(ctx, n)
		p.warnOfGuessing()
	case plan.Locate:
		described := slices.DeleteFunc(history.Fixes, func(f *repo.Fix) bool { return len(strings.Fields(f.Subject)) < fewestWords })
		d.Tasks = list.Map(described[:min(n, len(described))], taskOf)
	case plan.Repair:
		p.findRepairs(ctx, history.Fixes, n)
	}
	if len(d.Tasks) < n {
		p.Warnings = append(p.Warnings, transcript.Warnf("few-fixes",
			"The history's fixes make only %d of the %d tasks. Few tasks settle only a large difference, "+
				"so add your own at the end of the plan.", len(d.Tasks), n))
	}
	return cmp.Or(err, ctx.Err())
}

// fewestWords is the length of the shortest subject that says what a fix is to do, as "Fixes #568" does not.
const fewestWords = 4

func taskOf(fix *repo.Fix) repo.Review { return repo.Review{Fixes: []*repo.Fix{fix}} }

func (p *Planner) warnOfGuessing() {
	if guessed := repo.Guessed(p.Draft.Tasks); guessed > repo.FairGuess {
		p.Warnings = append(p.Warnings, transcript.Warnf("easy-to-guess",
			"These changes touch so few places that citing them blindly would find %.0f%% of the bugs. "+
				"So the tasks may not tell a good reviewer from a poor one.", 100*guessed))
	}
}

// triesPerRepair limits how many fixes are tried for each task, since each try runs the check twice.
const triesPerRepair = 3

// findRepairs takes the fixes whose tests fail the check without them, and pass it with them.
func (p *Planner) findRepairs(ctx context.Context, fixes []*repo.Fix, n int) {
	d := &p.Draft
	fixes = slices.DeleteFunc(fixes, func(f *repo.Fix) bool { return f.TestFiles == nil })
	// The fixes that made no task for the earlier ones come up again, and must not use up the tries.
	tries := triesPerRepair * (p.earlierTasks + n)
	for i, fix := range fixes {
		if len(d.Tasks) == n || ctx.Err() != nil {
			return
		}
		if i == tries {
			p.Warnings = append(p.Warnings, transcript.Warnf("few-fixes",
				"Only %d of the %d fixes with tests were tried. Ask for more tasks, and more are.", tries, len(fixes)))
			return
		}
		result := "a task"
		if err := p.bench.TryRepair(ctx, p.Host(), fix, d.Setup, d.Check); err != nil {
			result = "no task, as " + err.Error()
		} else {
			d.Tasks = append(d.Tasks, taskOf(fix))
		}
		fmt.Fprintln(p.Stderr, show.Clean(profile.ShortID(fix.ID)+": "+result))
	}
}
