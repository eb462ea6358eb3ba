package trial

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/measure"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/ledger"
	"github.com/ctxstat/ctxstat/measure/list"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/store"
	"github.com/ctxstat/ctxstat/transcript"
)

// An earlier is a trial that a previous call did.
type earlier struct {
	ledger.Place
	profile *profile.Profile
}

// Survey resolves the plan's tasks, finds out which of its trials are done, and
// refuses a plan that could not be carried out. It changes nothing.
func (r *Runner) Survey(ctx context.Context) error {
	began, err := r.Recall(ctx)
	if err != nil {
		return err
	}
	done := r.done
	if err := r.resolve(ctx, began); err != nil {
		return err
	}
	if others := r.otherTasks(done); others != nil && r.Plan.File != "" {
		r.warn("not-in-plan", "The experiment also has tasks that the plan does not: %s. They count in the verdict; "+
			"take their runs out with ctxstat runs label RUN --clear.", strings.Join(others, ", "))
	}
	r.warnOfTasks()
	r.fillSlots(done)
	r.Forecast, err = r.forecast(ctx)
	return cmp.Or(err, r.CheckArms())
}

// CheckArms refuses arms that the user's settings rule out, or that could not be kept to the cap.
func (r *Runner) CheckArms() error {
	for _, arm := range r.Plan.Arms {
		for _, name := range arm.Paths() {
			holdsRoles := slices.ContainsFunc(r.Bench.roleFolders(), func(folder string) bool { return isInside(folder, name) })
			if holdsRoles {
				return arm.Refuse("files", fmt.Errorf("%s is for role files; name those in roles", name))
			}
			if r.Client.Guarded(name) {
				return arm.Refuse("files", fmt.Errorf("%s holds your guards, which stay in every trial; leave it out", name))
			}
			if err := r.checkRead(name, arm.Files[name]); err != nil {
				return arm.Refuse("files", err)
			}
		}
		models := []string{r.Plan.ModelOf(arm)}
		for _, role := range arm.Roles {
			if err := r.Client.Forbids(role); err != nil {
				return err
			}
			models = append(models, role.Model)
		}
		for _, model := range models {
			if r.Client.HasCap || model == "" {
				continue
			}
			if _, priced := r.Prices.Rates(&transcript.Request{Model: model, Time: r.Now()}); !priced {
				return fmt.Errorf("%s has no price, so the cap could not be kept; give its price with --prices FILE", model)
			}
		}
	}
	return nil
}

// checkRead refuses files that the client would not read, since the user would pay to compare two equal arms.
func (r *Runner) checkRead(name string, files repo.Files) error {
	for _, unread := range slices.Sorted(maps.Keys(r.Client.Unread)) {
		_, inFolder := files[strings.TrimPrefix(unread, name)]
		if unread == name || inFolder {
			return fmt.Errorf("%s would change nothing: %s", unread, r.Client.Unread[unread])
		}
	}
	return nil
}

// fillSlots gives each of the plan's trials the earlier one that stands for it, if there is one.
func (r *Runner) fillSlots(done []earlier) {
	r.done = done
	r.Slots = nil
	r.outdated = nil
	for _, t := range r.Plan.Trials(len(r.otherTasks(done))) {
		slot := Slot{Trial: t}
		slot.Result = experiment.Attempt{Task: t.Task.Name, Arm: t.Arm.Name, Repeat: t.Repeat, Status: experiment.Skipped}
		slot.Result.Bugs = list.Map(t.Task.Bugs, profile.Bug.Reach)
		repeat := 0
		for _, e := range done {
			mark := e.profile.Trial
			// With more time, a trial that was cut off might have finished.
			hadLessTime := mark.CutOffAfter > 0 && mark.CutOffAfter < r.Plan.Timeout.Seconds()
			switch {
			case !sameName(e.Task, t.Task.Name) || !sameName(e.Arm, t.Arm.Name):
			case mark.Conditions == r.Plan.Conditions(t) && !hadLessTime:
				repeat++
				if repeat == t.Repeat {
					slot.Result.Measure(e.profile)
					slot.Result.Status = statusOf(e.NeverAccepted)
					if e.HasScore {
						slot.Result.Score = measure.Amount{Value: e.Score, Basis: measure.Entered}
					}
				}
			case t.Repeat == 1 && !mark.IsAside():
				r.outdated = append(r.outdated, e)
			}
		}
		r.Slots = append(r.Slots, slot)
	}
}

// Outdated returns how many earlier trials will be set aside, since their task or arm has changed.
func (r *Runner) Outdated() int { return len(r.outdated) }

func sameName(a, b string) bool { return experiment.Fold(a) == experiment.Fold(b) }

// Recall reads the experiment's earlier trials, and returns the commit at which it began, or "" if it has not.
func (r *Runner) Recall(ctx context.Context) (head string, err error) {
	r.done, err = r.earlierTrials(ctx)
	for _, e := range r.done {
		head = cmp.Or(head, e.profile.Trial.Head)
	}
	return head, err
}

// earlierTrials returns the experiment's trials, the oldest first, and then those that
// were set aside. Runs that a person labelled are not among them.
func (r *Runner) earlierTrials(ctx context.Context) (done []earlier, err error) {
	if r.DB == nil {
		return nil, nil
	}
	runs, err := r.DB.Runs(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, run := range slices.Backward(runs) {
		if len(run.Labels) != 1 || !strings.EqualFold(run.Labels[0].Experiment, r.Plan.Name) {
			continue
		}
		p, err := r.profile(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		if l := run.Labels[0]; p.Trial.Conditions != "" {
			p.Trial.Aside = ledger.Place{} // it has a label, so it is in the experiment
			place := ledger.Place{Experiment: l.Experiment, Task: l.Task, Arm: l.Arm, NeverAccepted: l.NeverAccepted}
			place.Score, place.HasScore = l.GivenScore.Value, l.GivenScore.Known()
			done = append(done, earlier{Place: place, profile: p})
		}
	}
	aside, err := r.DB.SetAside(ctx, r.Plan.Name)
	for _, id := range aside {
		p, err := r.profile(ctx, id)
		if err != nil {
			return nil, err
		}
		done = append(done, earlier{Place: p.Trial.Aside, profile: p})
	}
	return done, err
}

func (r *Runner) profile(ctx context.Context, id string) (*profile.Profile, error) {
	ledger, err := r.DB.Ledger(ctx, id)
	if err != nil {
		return nil, err
	}
	return profile.Of(ledger, profile.Options{Prices: r.Prices, SkipItems: true}), nil
}

// resolve settles the commit at which the experiment began, and with it what each task starts from.
func (r *Runner) resolve(ctx context.Context, began string) error {
	r.head = r.Bench.Head
	if r.Plan.File == "" {
		return nil // its one task is the working tree
	}
	r.head = cmp.Or(began, r.head)
	if _, found := r.Bench.Repo.Commit(ctx, r.head); !found {
		return r.Plan.Refuse("name", fmt.Errorf("the experiment %s began at commit %s, which this repository lacks; "+
			"give the plan another name", r.Plan.Name, profile.ShortID(r.head)))
	}
	return r.Plan.Resolve(ctx, r.Bench.Repo, r.Bench.Stage, r.head)
}

// warnOfTasks says, before anything is spent, what the tasks' clones will lack or give away.
func (r *Runner) warnOfTasks() {
	var exposed, links []string
	for _, task := range r.Plan.Tasks {
		if leak(&task, ledger.Trial{}) != "" {
			exposed = append(exposed, task.Name)
		}
		links = append(links, task.Start.LostLinks()...)
	}
	if exposed != nil {
		r.warn("plan-in-history", "The plan is in the history of %s, where an agent could look up the known bugs, so those trials "+
			"are left out of the verdict. Name an earlier commit, or keep the plan out of the repository.", strings.Join(exposed, ", "))
	}
	if links != nil {
		slices.Sort(links)
		r.warn("links-left-out", "The clones lack these links, which lead to your files outside the repository: %s. "+
			"If the task needs those files, copy them in the plan's setup.", strings.Join(slices.Compact(links), ", "))
	}
}

// otherTasks returns the tasks of the experiment that the plan does not have.
func (r *Runner) otherTasks(done []earlier) (others []string) {
	seen := map[string]bool{}
	for _, task := range r.Plan.Tasks {
		seen[experiment.Fold(task.Name)] = true
	}
	for _, e := range done {
		if name := experiment.Fold(e.Task); !seen[name] && !e.profile.Trial.IsAside() {
			seen[name] = true
			others = append(others, e.Task)
		}
	}
	return others
}

// update brings the experiment in line with the plan as it is now. Trials that no longer fit it
// are set aside, not lost. Those that fit get its bugs, its baseline and its rule.
func (r *Runner) update(ctx context.Context) error {
	done, err := r.earlierTrials(ctx) // another call may have done some while the user was asked
	if err != nil {
		return err
	}
	r.fillSlots(done)
	for _, e := range r.outdated {
		if err := r.remark(ctx, e.profile.ID, func(mark *ledger.Trial) { mark.Aside = e.Place }); err != nil {
			return err
		}
		if err := r.DB.Label(ctx, []string{e.profile.ID}, store.Labelling{Clear: true}, r.Now()); err != nil {
			return err
		}
	}
	for i := range r.Slots {
		if slot := &r.Slots[i]; !slot.Pending() {
			if err := r.enter(ctx, slot); err != nil {
				return err
			}
		}
	}
	return nil
}

// remark changes the mark of a stored trial.
func (r *Runner) remark(ctx context.Context, id string, change func(*ledger.Trial)) error {
	ledger, err := r.DB.Ledger(ctx, id)
	if err != nil {
		return err
	}
	mark := ledger.Trial
	change(&mark)
	if mark == ledger.Trial {
		return nil
	}
	mark.At = max(r.Now(), mark.At+1)
	return r.put(ctx, ledger.AsTrial(mark, ledger.Project), nil)
}
