package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/child"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/outfile"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/plan"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/trial"
	"github.com/ctxstat/ctxstat/measure/experiment"
	"github.com/ctxstat/ctxstat/measure/profile"
	"github.com/ctxstat/ctxstat/report"
	"github.com/ctxstat/ctxstat/report/doc"
	"github.com/ctxstat/ctxstat/transcript"
)

// A running is one call of the run command.
type running struct {
	*app
	role, experiment, task, model string
	jobs                          int
	gate                          bool
	budget                        float64
	allow                         []string
	probe, yes, dryRun, keep      bool

	runner *trial.Runner
	again  []string // the words of the command that would take this one up, less its flags
	// unheeded takes the signals that would stop ctxstat while a client spends on.
	unheeded chan os.Signal
}

// lessonBudget is the cap in dollars where there is no plan.
const lessonBudget = 2

func runCommand(a *app, flags *pflag.FlagSet) action {
	r := &running{app: a, unheeded: make(chan os.Signal, 1)}
	flags.StringVar(&r.role, "role", "", "do a prompt with and without the role with this `NAME` or file")
	flags.Float64Var(&r.budget, "budget", lessonBudget, "stop at `USD`; with a plan, in place of its budget_usd")
	flags.StringArrayVar(&r.allow, "allow", nil, "with --role: let commands like `PATTERN` run, such as 'npm test *'")
	flags.StringVar(&r.experiment, "experiment", "", "with --role: add to the experiment `NAME`")
	flags.StringVar(&r.task, "task", "", "with --role: the task's `NAME`")
	flags.StringVar(&r.model, "model", "", "with --role: run the main agent on `MODEL` (default: yours)")
	flags.IntVar(&r.jobs, "jobs", 1, "do `N` tasks at once, under the one cap")
	flags.BoolVar(&r.gate, "gate", false, "exit with 1 if an arm's quality is clearly lower, or short of require")
	flags.BoolVar(&r.probe, "probe", false, "with --role: test whether it can write, or run what is not allowed")
	flags.BoolVarP(&r.yes, "yes", "y", false, "start without asking")
	flags.BoolVar(&r.dryRun, "dry-run", false, "print the command lines, and start no client")
	flags.BoolVar(&r.keep, "keep", false, "leave each trial's clone in place")
	return func(ctx context.Context, args []string) (*report.Page, error) {
		lessonFlag := slices.ContainsFunc([]string{"allow", "experiment", "task"}, flags.Changed)
		switch {
		case !(r.budget > 0 && r.budget < 1e6):
			return nil, session.Usagef("--budget takes dollars, above 0")
		case r.probe && (r.role == "" || len(args) > 0 || lessonFlag):
			return nil, session.Usagef("--probe takes a --role, and no prompt, --allow, --experiment or --task")
		case !r.probe && len(args) != 1:
			return nil, session.Usagef("run takes one plan, or --role and one prompt in quotes")
		case r.jobs < 1:
			return nil, session.Usagef("--jobs takes a number from 1")
		case r.gate && (r.role != "" || r.dryRun):
			return nil, session.Usagef("--gate goes with a plan, and not with --dry-run")
		case r.role == "" && (lessonFlag || r.model != ""):
			return nil, session.Usagef("--allow, --experiment, --task and --model go with --role; a plan has its own")
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		defer r.cleanUp()
		switch {
		case r.probe:
			return r.probeRole(ctx)
		case r.role != "":
			return r.lesson(ctx, args[0])
		}
		return r.planFile(ctx, args[0])
	}
}

func (r *running) planFile(ctx context.Context, file string) (*report.Page, error) {
	p, err := plan.Read(file)
	if errors.Is(err, os.ErrNotExist) && strings.Contains(file, " ") && filepath.Ext(file) != ".toml" {
		return nil, session.Usagef("%q is no plan; a prompt goes with --role NAME", file)
	}
	if err != nil {
		return nil, err
	}
	r.again = []string{"run", file}
	if r.flags.Changed("budget") {
		p.Budget = r.budget
	}
	if err := r.open(ctx, p); err != nil {
		return nil, err
	}
	return r.doTrials(ctx)
}

// open finds the repository and the client of a plan, and readies its runner.
func (r *running) open(ctx context.Context, p *plan.Plan) (err error) {
	if err := r.checkOutput(ctx, r.output, p.Inputs); err != nil {
		return err
	}
	if dir := filepath.Dir(r.output); !session.IsFolder(dir) {
		return outfile.Explain(r.output, os.ErrNotExist)
	}
	r.runner = &trial.Runner{
		Plan:     p,
		Host:     r.Host(),
		Prices:   r.Prices(),
		Account:  r.Account(),
		Now:      r.Clock,
		Keep:     r.keep,
		Progress: &trial.Progress{Out: r.Stderr, Live: session.IsTerminal(r.Stderr)},
		Jobs:     r.jobs,
	}
	r.runner.Bench, err = trial.NewBench(ctx, p.Repo, r.runner.Host)
	if err != nil {
		return p.Refuse("repo", err)
	}
	r.runner.Client, err = launch.Find(p.Client, r.runner.Host, r.runner.Bench.Checkout)
	if err != nil {
		return p.Refuse("client", err)
	}
	p.UsersModel = r.runner.Client.Model
	p.UsersEffort = r.runner.Client.Effort
	err = r.OpenDB(ctx)
	r.runner.DB = r.DB
	return err
}

func (r *running) cleanUp() {
	signal.Stop(r.unheeded)
	if r.runner != nil && r.runner.Bench != nil {
		r.runner.Bench.Close()
	}
}

// doTrials does the trials that are missing, and returns the verdict as far as they got.
func (r *running) doTrials(ctx context.Context) (*report.Page, error) {
	runner := r.runner
	if err := runner.Survey(ctx); err != nil {
		return nil, err
	}
	out := report.PlanRun{Role: r.role, Zone: r.Zone, Estimate: runner.Forecast.Cost()}
	out.Result = &experiment.Evaluation{Name: runner.Plan.Name, Terms: runner.Plan.Terms()}
	var failure error
	if r.dryRun {
		if err := r.preview(ctx); err != nil {
			return nil, err
		}
	} else {
		if err := r.begin(ctx, r.describeTrials()); err != nil {
			return nil, err
		}
		out.Stop, failure = r.stopAt(runner.Run(ctx))
		if failure != nil && out.Stop == nil {
			return nil, failure // no trial was begun
		}
		if err := r.evaluate(context.WithoutCancel(ctx), &out); err != nil {
			return nil, errors.Join(failure, err)
		}
	}
	if r.gate && failure == nil {
		out.Gate = out.Result.Gate()
		failure = r.failureOf(out.Gate)
	}
	for _, slot := range runner.Slots {
		out.Trials = append(out.Trials, slot.Result)
	}
	out.Spent = runner.Spent.Amount()
	for _, w := range runner.Warnings {
		// The verdict says it of each trial that it leaves out.
		if !slices.ContainsFunc(out.Result.Warnings, func(said transcript.Warning) bool { return said.Code == w.Code }) {
			r.Warnings = append(r.Warnings, w)
		}
	}
	return report.Trials(out), failure
}

// begin gets the user's consent to what some lines describe, if there are any, and opens the database for writing.
func (r *running) begin(ctx context.Context, lines []string) error {
	if err := r.consent(lines); err != nil {
		return err
	}
	child.NotifyOfSuspension(r.unheeded)
	signal.Notify(r.unheeded, syscall.SIGPIPE)
	err := r.CreateDB(ctx)
	r.runner.DB = r.DB
	return err
}

// stopAt returns what the document and the exit code are to say of an error in the trials.
func (r *running) stopAt(err error) (*report.Stop, error) {
	breakdown, brokeDown := errors.AsType[*trial.Breakdown](err)
	if !brokeDown {
		return nil, err
	}
	stop := &report.Stop{Reason: breakdown.Reason, Remedy: breakdown.Remedy, Again: r.commandAgain()}
	if r.format == doc.Text && r.output == "" {
		return stop, errReported
	}
	return stop, errors.New(stop.Again.After(stop.Reason+". "+stop.Remedy+". To do what is missing", r.DBFlag))
}

// commandAgain returns the command that would take this one up, under the same cap and prices.
func (r *running) commandAgain() transcript.Command {
	words := slices.Clone(r.again)
	for _, pattern := range r.allow {
		words = append(words, "--allow", pattern)
	}
	for _, name := range []string{"budget", "prices", "model", "jobs"} {
		if r.flags.Changed(name) {
			words = append(words, "--"+name, r.flags.Lookup(name).Value.String())
		}
	}
	if r.gate {
		words = append(words, "--gate")
	}
	if r.keep {
		words = append(words, "--keep")
	}
	return transcript.NewCommand(words...)
}

// evaluate fills in the verdicts that have a pair to rest on and, for a lesson, the comparison.
func (r *running) evaluate(ctx context.Context, out *report.PlanRun) error {
	all, err := r.Experiments(ctx)
	stored := session.ExperimentNamed(all, out.Result.Name)
	if err != nil || stored == nil {
		return err
	}
	trials, profiles, err := r.TrialsOf(ctx, stored)
	if err != nil {
		return err
	}
	// It is an error only if one of the arms has no trial yet.
	if result, err := experiment.Evaluate(stored.Name, trials, out.Result.Terms); err == nil {
		result.Verdicts = slices.DeleteFunc(result.Verdicts, func(v experiment.Verdict) bool { return v.Pairs == nil && !r.gate })
		// The runner has said so of each trial, and knows which arms have roles.
		result.Warnings = slices.DeleteFunc(result.Warnings, func(w transcript.Warning) bool { return w.Code == "no-delegation" })
		out.Result = result
	}
	if r.role != "" && len(trials) == 2 && len(profiles) == 2 && out.Stop == nil {
		if trials[0].Arm != out.Result.Baseline {
			slices.Reverse(profiles)
		}
		out.Comparison = profile.Compare(profiles[0], profiles[1])
	}
	return nil
}
