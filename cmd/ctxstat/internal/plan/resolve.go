package plan

import (
	"cmp"
	"context"
	"strconv"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/measure/finding"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/token"
)

// Resolve finds what each task starts from, and checks its bugs against that.
// head is the commit of a task that names none.
func (p *Plan) Resolve(ctx context.Context, r repo.Repo, stage *repo.Stage, head string) error {
	if len(p.Tasks) == 0 {
		return p.source.errorf("task", "the plan has no [[task]]; add one, with a name and a prompt")
	}
	if err := p.FindFixes(ctx, r); err != nil {
		return err
	}
	for i := range p.Arms {
		if err := p.Arms[i].resolve(ctx, p.Client, r, stage); err != nil {
			return err
		}
	}
	for i := range p.Tasks {
		task := &p.Tasks[i]
		if err := task.resolve(ctx, p.Kind, r, stage, head); err != nil {
			return err
		}
		task.PlanInHistory = stage.InHistory(ctx, task.Start.Commit, p.File)
		if p.Require > 0 && !task.Scored() {
			return task.source.errorf("", "require needs every task to have known bugs, a score or a check")
		}
	}
	return nil
}

func (t *Task) findCommit(ctx context.Context, r repo.Repo, key, name string) (string, error) {
	id, found := r.Commit(ctx, name)
	if !found {
		return "", t.source.errorf(key, "the repository has no commit %s; git log lists those that it has", name)
	}
	return id, nil
}

// FindFixes gives each task's fixes their full ids.
func (p *Plan) FindFixes(ctx context.Context, r repo.Repo) (err error) {
	for _, task := range p.Tasks {
		for i, name := range task.undo {
			task.undo[i], err = task.findCommit(ctx, r, "undo."+strconv.Itoa(i), name)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// takeBack starts the task from its fixes, as its kind has it.
func (t *Task) takeBack(ctx context.Context, kind Kind, stage *repo.Stage, base, commit string) (err error) {
	fixes := make([]*repo.Fix, len(t.undo))
	for i, id := range t.undo {
		fixes[i], err = stage.Fix(ctx, id)
		if err != nil {
			return err
		}
	}
	switch fix := fixes[0]; kind {
	case Locate:
		for _, place := range fix.Places(2 * profile.MatchLines) {
			t.Bugs = append(t.Bugs, profile.Bug{Name: place.String(), Places: []finding.Citation{place}})
		}
		t.Start, err = stage.Before(ctx, fix)
		return err
	case Repair:
		t.Tests = fix.TestFiles
		t.Start, err = stage.WithTestsOf(ctx, fix)
		return err
	case Review:
	}
	start, places, err := stage.WithBugs(ctx, base, commit, fixes)
	if err != nil {
		return err
	}
	for i, fix := range fixes {
		t.Bugs = append(t.Bugs, profile.Bug{Name: "fixed by " + profile.ShortID(fix.ID), Places: places[i]})
	}
	t.Start = start
	t.Diff, err = stage.LastDiff(ctx, start.Commit)
	return err
}

func (t *Task) resolve(ctx context.Context, kind Kind, r repo.Repo, stage *repo.Stage, head string) error {
	commit, err := t.findCommit(ctx, r, "commit", cmp.Or(t.commit, head))
	if err != nil {
		return err
	}
	base := commit + "~"
	if t.base != "" {
		base, err = t.findCommit(ctx, r, "base", t.base)
		if err != nil {
			return err
		}
	}
	written := t.Bugs
	if len(t.undo) == 0 {
		t.Start, err = stage.At(ctx, commit, t.commit+" "+t.Prompt+" "+t.Check)
		if err != nil {
			return t.source.refuse("commit", err)
		}
	} else if err := t.takeBack(ctx, kind, stage, base, commit); err != nil {
		return t.source.refuse("undo", err)
	}
	for i, bug := range written {
		place := bug.Places[0]
		key := "bugs." + strconv.Itoa(i)
		text, found := stage.File(ctx, t.Start.Commit, place.Path)
		if !found {
			return t.source.errorf(key, "commit %s has no file %s; give its path from the repository's root",
				profile.ShortID(commit), place.Path)
		}
		if lines := token.Lines([]byte(text)); place.Line > lines {
			return t.source.errorf(key, "%s has only %d lines at commit %s", place.Path, lines, profile.ShortID(commit))
		}
	}
	return nil
}
