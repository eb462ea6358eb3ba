package plan

import (
	"cmp"
	"context"
	"strconv"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/measure/token"
)

// Resolve finds what each task starts from, and checks its bugs against that.
// head is the commit of a task that names none.
func (p *Plan) Resolve(ctx context.Context, r repo.Repo, stage *repo.Stage, head string) error {
	for i := range p.Tasks {
		task := &p.Tasks[i]
		if err := task.resolve(ctx, r, stage, head); err != nil {
			return err
		}
		task.PlanInHistory = stage.InHistory(ctx, task.Start.Commit, p.File)
	}
	return nil
}

func (t *Task) resolve(ctx context.Context, r repo.Repo, stage *repo.Stage, head string) error {
	find := func(key, name string) (string, error) {
		id, found := r.Commit(ctx, name)
		if !found {
			return "", t.source.errorf(key, "the repository has no commit %s; git log lists those that it has", name)
		}
		return id, nil
	}
	commit, err := find("commit", cmp.Or(t.commit, head))
	if err != nil {
		return err
	}
	written := t.Bugs
	if t.undo == "" {
		t.Start, err = stage.At(ctx, commit, t.commit+" "+t.Prompt+" "+t.Check)
		if err != nil {
			return t.source.errorf("commit", "%v", err)
		}
	} else {
		fix, err := find("undo", t.undo)
		if err != nil {
			return err
		}
		bug := profile.Bug{Name: "fixed by " + profile.ShortID(fix)}
		t.Start, bug.Places, err = stage.Undo(ctx, commit, fix)
		if err != nil {
			return t.source.errorf("undo", "%v", err)
		}
		t.Bugs = append(t.Bugs, bug)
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
