package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/launch"
	"github.com/ctxstat/ctxstat/cmd/ctxstat/internal/session"
	"github.com/ctxstat/ctxstat/report/show"
	"github.com/ctxstat/ctxstat/transcript"
)

// consent shows what is about to be spent and run, and asks. With nothing to show there is nothing to ask.
func (r *running) consent(lines []string) error {
	if lines == nil {
		return nil
	}
	fmt.Fprintln(r.Stderr, strings.Join(lines, "\n"))
	switch {
	case r.yes:
		return nil
	case r.Terminal == nil:
		return session.Usagef("run spends money, so without a terminal to ask at it needs --yes")
	}
	fmt.Fprint(r.Stderr, "Start? [y/N] ")
	key, err := r.NextKey("ynq\r\n")
	if err != nil || key != 'y' {
		fmt.Fprintln(r.Stderr, "no")
		return errors.Join(err, errors.New("nothing was started"))
	}
	fmt.Fprintln(r.Stderr, "yes")
	return nil
}

// describeTrials returns the pending trials, the cap and every command that they may run, or nil if none is pending.
func (r *running) describeTrials() []string {
	p := r.runner.Plan
	var tasks, arms, checks []string
	pending := 0
	for _, slot := range r.runner.Slots {
		if !slot.Pending() {
			continue
		}
		pending++
		if !slices.Contains(tasks, slot.Task.Name) {
			tasks = append(tasks, slot.Task.Name)
			checks = append(checks, describeCommand("Check of "+slot.Task.Name, slot.Task.Check)...)
			checks = append(checks, describeCommand("Score of "+slot.Task.Name, slot.Task.Score)...)
		}
	}
	if pending == 0 {
		return nil
	}
	lines := show.Wrap("", fmt.Sprintf("Experiment %s: %d of %d trials to do with %s, in clones of %s.",
		p.Name, pending, len(r.runner.Slots), p.Client, r.runner.Bench.Repo.Dir))
	lines = append(lines, show.Wrap("  Tasks: ", strings.Join(tasks, ", "))...)
	for _, arm := range p.Arms {
		arms = append(arms, arm.String())
		checks = append(checks, describeCommand("Arguments of "+arm.Name, shellWords(arm.Args))...)
		checks = append(checks, describeCommand("Hook or server of "+arm.Name, strings.Join(arm.Commands(), "\n"))...)
	}
	lines = append(lines, show.Wrap("  Arms: ", strings.Join(arms, ", "))...)
	lines = append(lines, describeCommand("Setup", p.Setup)...)
	lines = append(lines, describeCommand("Allowed", shellWords(p.Allow))...)
	lines = append(lines, checks...)
	lines = append(lines, r.describeAccount()...)
	lines = append(lines, r.describeForecast(len(tasks))...)
	if n := r.runner.Outdated(); n > 0 {
		lines = append(lines, show.Wrap("", fmt.Sprintf("%s will be set aside, since the plan or your model has changed. "+
			"Change it back, and they count again.", english.Plural(n, "earlier trial", "")))...)
	}
	for _, w := range r.runner.Warnings {
		lines = append(lines, show.Wrap("! ", w.Message)...)
	}
	return lines
}

// describeCommand returns a command whole, however long it is, with each of its lines apart.
func describeCommand(what, command string) (lines []string) {
	for line := range strings.Lines(command) {
		lines = append(lines, show.Clean("  "+what+": "+strings.TrimSpace(line)))
	}
	return lines
}

// describeAccount returns what the user's settings mean for the trials, and the cap.
func (r *running) describeAccount() (lines []string) {
	client := r.runner.Client
	var models []string
	for _, arm := range r.runner.Plan.Arms {
		model := arm.Model
		if model == "" && client.Model != "" {
			model = client.Model + ", from your settings"
		}
		if model = cmp.Or(model, "the client's default, as neither the plan nor your settings name one"); !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	for _, line := range [][2]string{
		{"Model", strings.Join(models, "; ")},
		{"Endpoint", client.Endpoint},
		{"Paid by", client.Payer},
		{"Your guards", strings.Join(client.Guards, ", ")},
		{"MCP servers", strings.Join(client.Servers, ", ")},
	} {
		if line[1] != "" {
			lines = append(lines, show.Wrap("  "+line[0]+": ", line[1])...)
		}
	}
	return append(lines, show.Wrap("", fmt.Sprintf("It stops at $%.2f at list price, give or take the requests under way.",
		r.runner.Plan.Budget))...)
}

func (r *running) describeForecast(tasks int) []string {
	f := r.runner.Forecast
	minutes := math.Ceil(f.Seconds / 60 / float64(min(r.jobs, tasks)))
	sentence := fmt.Sprintf("It will likely cost about $%.2f and take %s, going by %s.", f.Dollars, show.Plural(int(minutes), "minute"), f.Source)
	if f.Dollars > r.runner.Plan.Budget {
		sentence += " So it may stop before the end."
	}
	return show.Wrap("", sentence)
}

// preview gives each pending trial the line that would start it and, with --keep, its clone.
func (r *running) preview(ctx context.Context) error {
	for i := range r.runner.Slots {
		if slot := &r.runner.Slots[i]; slot.Pending() {
			slot.Result.CommandLine = r.commandLine(r.runner.Plan.Job(slot.Trial, r.runner.Client))
		}
	}
	fmt.Fprintln(r.Stderr, strings.Join(r.describeTrials(), "\n"))
	if r.keep {
		return r.runner.Preview(ctx)
	}
	return nil
}

func (r *running) commandLine(job launch.Job) string {
	job.Clone = "CLONE"
	job.Budget = r.runner.Plan.Budget
	env, words := r.runner.Client.CommandLine(job)
	return strings.Join(env, " ") + " " + shellWords(words) + " <<< " + shellWords([]string{job.Prompt})
}

func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = transcript.Quote(word)
	}
	return strings.Join(quoted, " ")
}
