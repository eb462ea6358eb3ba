// Package plan reads and writes the plans of "ctxstat run": which tasks to do, and in which ways.
package plan

import (
	"cmp"
	"encoding/json"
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
	Name    string
	File    string // as it was given; empty for a plan that flags made
	Repo    string // a folder in the repository
	Client  transcript.Client
	Rule    experiment.Rule
	Budget  float64 // dollars, for one call
	Timeout time.Duration
	Repeats int
	Setup   string
	Allow   []string
	Arms    []Arm // the baseline first
	Tasks   []Task

	// Folder is where in a clone the agent works, from its root. It is empty for the root itself.
	Folder string
	// Inputs are the files that the plan names.
	Inputs []string
	// UsersModel and UsersEffort are those of the user's settings, which an arm that names none runs on.
	UsersModel, UsersEffort string

	source *table // of a plan that was read
}

// An Arm is one way to do the tasks.
type Arm struct {
	Name          string
	Model, Effort string
	Args          []string
	Roles         []launch.Role
}

// String returns the arm's name, with what sets it apart.
func (a Arm) String() string {
	traits := []string{a.Model, a.Effort}
	for _, r := range a.Roles {
		traits = append(traits, r.Name, r.Model)
	}
	if words := strings.Fields(strings.Join(traits, " ")); len(words) > 0 {
		return a.Name + " (" + strings.Join(words, " ") + ")"
	}
	return a.Name
}

// A Task is what each arm is asked to do.
type Task struct {
	Name, Prompt, Check string
	Start               repo.State // set by Resolve
	Bugs                []profile.Bug
	PlanInHistory       bool // set by Resolve too

	commit, undo string // as they were written
	source       *table
}

// Scored reports whether bugs or a check decide the task, so that nobody has to judge its findings.
func (t *Task) Scored() bool { return len(t.Bugs) > 0 || t.Check != "" }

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
		parts = append(parts, r.Text, r.Model)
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
		Prompt:   client.Delegating(t.Task.Prompt, t.Arm.Roles),
		Model:    t.Arm.Model,
		Effort:   t.Arm.Effort,
		Roles:    t.Arm.Roles,
		Allow:    p.Allow,
		Args:     t.Arm.Args,
		Findings: len(t.Task.Bugs) > 0,
	}
}

// Refuse returns an error about a key of the plan, with its line.
func (p *Plan) Refuse(key string, err error) error {
	if p.source == nil {
		return err
	}
	return p.source.errorf(key, "%v", err)
}
