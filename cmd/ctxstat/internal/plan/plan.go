// Package plan reads and writes the plans of "ctxstat run": which tasks to do, and in which ways.
package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/repo"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/transcript"
)

// DefaultTimeout is the longest that a trial takes, unless its plan says otherwise.
const DefaultTimeout = 20 * time.Minute

// A Plan is an experiment that is yet to be done.
type Plan struct {
	Name   string
	File   string // as it was given; empty for a plan that flags made
	Repo   string // a folder in the repository
	Client transcript.Client
	Kind   Kind // of its tasks that take a fix back
	Rule   experiment.Rule
	// Margin and Require are those of [experiment.Terms].
	Margin, Require float64
	Budget          float64 // dollars, for one call
	Timeout         time.Duration
	Repeats         int
	Setup           string
	Allow           []string
	Arms            []Arm // the baseline first
	Tasks           []Task

	// Folder is where in a clone the agent works, from its root. It is empty for the root itself.
	Folder string
	// Inputs are the files that the plan names.
	Inputs []string
	// UsersModel and UsersEffort are those of the user's settings, which an arm that names none runs on.
	UsersModel, UsersEffort string

	source *table // of a plan that was read
}

// A Kind is the work that a task makes of a fix.
type Kind string

// The kinds.
const (
	Review Kind = "review" // find the bug, which is back within a later change
	Locate Kind = "locate" // before the fix, find the places that must change
	Repair Kind = "fix"    // before the fix, make its tests pass
)

// Kinds returns all the kinds.
func Kinds() []Kind { return []Kind{Review, Locate, Repair} }

// An Arm is one way to do the tasks.
type Arm struct {
	Name          string
	Model, Effort string
	Args          []string
	Roles         []launch.Role
	// Files are put in each clone, by their paths from its root. Where there are none, the path is taken out.
	Files map[string]repo.Files

	revisions []revision
	source    *table
}

// A revision is a role that is to be read from the history.
type revision struct {
	role       int // in the arm's Roles
	file, name string
}

// Paths returns those of the arm's Files, each folder before what it holds.
func (a Arm) Paths() []string { return slices.Sorted(maps.Keys(a.Files)) }

// Commands returns those of the hooks and MCP servers in the arm's Files.
func (a Arm) Commands() (commands []string) {
	for _, root := range a.Paths() {
		files := a.Files[root]
		for _, name := range slices.Sorted(maps.Keys(files)) {
			commands = append(commands, launch.Commands(root+name, files.Text(name))...)
		}
	}
	return commands
}

// Refuse returns an error about a key of the arm, with its line.
func (a Arm) Refuse(key string, err error) error { return a.source.refuse(key, err) }

// String returns the arm's name, with what sets it apart.
func (a Arm) String() string {
	traits := []string{a.Model, a.Effort}
	for _, r := range a.Roles {
		traits = append(traits, r.Name, r.Model)
	}
	traits = append(traits, a.Paths()...)
	if words := strings.Fields(strings.Join(traits, " ")); len(words) > 0 {
		return a.Name + " (" + strings.Join(words, " ") + ")"
	}
	return a.Name
}

// A Task is what each arm is asked to do.
type Task struct {
	Name, Prompt string
	Check, Score string // commands
	// The rest is set by Resolve, apart from the bugs that were written down.
	Start         repo.State
	Bugs          []profile.Bug
	Diff          string   // of the change under review, for a role without a shell
	Tests         []string // the files that must fail the check at first, and are put back before it
	PlanInHistory bool

	base, commit string // as they were written
	undo         []string
	source       *table
}

// DiffFile is where a clone has its task's Diff.
const DiffFile = "review.diff"

// Scored reports whether bugs or a command decide the task, so that nobody has to judge its findings.
func (t *Task) Scored() bool { return len(t.Bugs) > 0 || t.Check != "" || t.Score != "" }

// HasAnswers reports whether the plan or the checkout holds what an agent is to find.
func (t *Task) HasAnswers() bool { return len(t.Bugs) > 0 || len(t.undo) > 0 }

// fullPrompt returns the prompt with what every arm is told of the task's diff and its findings.
func (t *Task) fullPrompt() string {
	prompt := t.Prompt
	if t.Diff != "" {
		prompt += "\n\nThe change is also in " + DiffFile + "."
	}
	if len(t.Bugs) > 0 {
		prompt += fmt.Sprintf("\n\nGive at most %d findings, the worst first.", profile.MostFindings(len(t.Bugs)))
	}
	return prompt
}

// A Trial is one task in one arm.
type Trial struct {
	Task   *Task
	Arm    *Arm
	Repeat int // from 1
	Round  int // from 0; the trials of a round are those of one task and repeat
}

// Trials returns the trials in running order. Each task is done once before any is
// repeated. The arms' order turns round from task to task, and from repeat to
// repeat. earlier is the number of tasks that the experiment had before this plan.
func (p *Plan) Trials(earlier int) (trials []Trial) {
	for repeat := range p.Repeats {
		for t := range p.Tasks {
			for a := range p.Arms {
				if (earlier+t+repeat)%2 == 1 {
					a = len(p.Arms) - 1 - a
				}
				round := repeat*len(p.Tasks) + t
				trials = append(trials, Trial{Task: &p.Tasks[t], Arm: &p.Arms[a], Repeat: repeat + 1, Round: round})
			}
		}
	}
	return trials
}

// Conditions returns a digest of all that bears on what the agent does in a trial.
// It is stored, so a change to how it is made would have users pay for their trials again.
func (p *Plan) Conditions(t Trial) string {
	list := func(texts []string) string {
		encoded, _ := json.Marshal(append([]string{}, texts...)) // plain data
		return string(encoded)
	}
	parts := []string{
		string(p.Client), p.Setup, list(p.Allow),
		t.Task.Prompt, t.Task.Check, t.Task.Start.Commit, t.Task.Start.Index, t.Task.Start.Files,
		p.ModelOf(*t.Arm), cmp.Or(t.Arm.Effort, p.UsersEffort), list(t.Arm.Args),
	}
	for _, r := range t.Arm.Roles {
		parts = append(parts, cmp.Or(r.Text, r.Name), r.Model)
	}
	for _, path := range t.Arm.Paths() {
		parts = append(parts, path, t.Arm.Files[path].Digest())
	}
	if t.Task.Score != "" {
		parts = append(parts, t.Task.Score)
	}
	if p.Folder != "" {
		parts = append(parts, p.Folder)
	}
	return transcript.Digest(append(parts, t.Task.Start.Changes()...)...)
}

// ModelOf returns the model of an arm's main agent, or "" for the client's default.
func (p *Plan) ModelOf(arm Arm) string { return cmp.Or(arm.Model, p.UsersModel) }

// Job returns the call that does a trial, less its folder and its budget.
func (p *Plan) Job(t Trial, client *launch.Client) launch.Job {
	return launch.Job{
		Folder:   p.Folder,
		Prompt:   client.Delegating(t.Task.fullPrompt(), t.Arm.Roles),
		Model:    t.Arm.Model,
		Effort:   t.Arm.Effort,
		Roles:    t.Arm.Roles,
		Replaced: t.Arm.Paths(),
		Allow:    p.Allow,
		Args:     t.Arm.Args,
		Findings: len(t.Task.Bugs) > 0,
	}
}

// Refuse returns an error about a key of the plan, with its line.
func (p *Plan) Refuse(key string, err error) error { return p.source.refuse(key, err) }

// Undoes reports whether one of the plan's tasks takes a commit back.
func (p *Plan) Undoes(id string) bool {
	return slices.ContainsFunc(p.Tasks, func(t Task) bool { return slices.Contains(t.undo, id) })
}

// RepairCheck returns the check of the last task that repairs a fix, or "".
func (p *Plan) RepairCheck() (check string) {
	for _, t := range p.Tasks {
		if p.Kind == Repair && len(t.undo) > 0 {
			check = t.Check
		}
	}
	return check
}

// Terms returns what the plan's experiment is to be judged by.
func (p *Plan) Terms() experiment.Terms {
	return experiment.Terms{
		Rule:     p.Rule,
		Baseline: p.Arms[0].Name,
		Margin:   cmp.Or(p.Margin, experiment.DefaultMargin),
		Require:  p.Require,
		LastArm:  p.Arms[len(p.Arms)-1].Name,
		Planned:  p.Repeats * len(p.Tasks) * len(p.Arms),
		Plan:     p.File,
	}
}
